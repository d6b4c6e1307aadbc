//! Resolves names and writes bytecode.
//!
//! `flow` walks a script's statements. It has `action`, `value` and `fraction` turn each into ops, with the names in
//! `scope`, and hands those to the `assembler`. The `linker` holds what scripts share.

mod action;
mod assembler;
mod flow;
mod fraction;
mod linker;
mod lists;
mod scope;
mod value;

use dalsegno_format::bank::Contents;

pub use self::fraction::constant_time;
use self::linker::Linker;
pub use self::linker::Unit;
pub use self::scope::plain_grid;
use crate::names::Names;
use crate::report::Report;
use crate::{Compiled, Registers};

/// Adds every unit's script to the bank.
pub fn emit(bank: &mut Contents, names: Names, registers: Registers, units: &[Unit], report: Report) -> Compiled {
    let mut linker = Linker::new(bank, names, registers, units, report);
    for unit in units {
        let (script, markers) = flow::generate(&mut linker, unit);
        linker.add(unit, script, markers);
    }
    linker.finish()
}

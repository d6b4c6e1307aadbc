//! The compiler of Dalsegno's control language.
//!
//! Text is parsed line by line, put in order of tick, outlined into blocks and threads, and emitted as bytecode.
#![forbid(unsafe_code)]

mod checks;
mod chord;
mod emit;
mod events;
mod input;
mod lex;
mod limits;
mod message;
mod names;
mod order;
mod outline;
mod parse;
mod phrase;
mod procedures;
mod read;
mod report;
mod spin;
mod syntax;

pub use checks::{Checks, Expectation};
use dalsegno_format::bank::Contents;
pub use input::{Compiled, Owner, Program, Reach, Registers, ScriptFile, TextEvent};
pub use message::{Details, Message, Severity, suggest};
pub use phrase::{parse_grid, parse_time};

use crate::emit::Unit;
use crate::names::Names;
use crate::outline::Outline;
use crate::procedures::Procedures;
use crate::report::{Report, Ruler};

/// Compiles every program of a bank at once, since they name one another's labels and parts.
///
/// `contents` already holds all that scripts can name: registers, sequences (with `time`, `parts` and `end`),
/// players, sounds, buses, snapshots, pitch maps, curves, and lists with their symbols. This adds the scripts and their
/// symbols, sets each owner's `script` and each sequence's `markers`, and moves `end` out to the last command.
pub fn compile(contents: &mut Contents, programs: &[Program], registers: Registers) -> Compiled {
    let names = Names::of(contents);
    let mut report = Report::default();
    let procedures = Procedures::of(programs, &mut report);
    let mut units = Vec::new();
    for program in programs {
        let sequence = match program.owner {
            Owner::Sequence(index) => Some(&mut contents.sequences[index as usize]),
            Owner::Player(_) | Owner::Sound(_) => None,
        };
        let time = sequence.as_ref().map(|sequence| sequence.time.clone()).unwrap_or_default();
        let ruler = Ruler { time, ticks_per_quarter: program.ticks_per_quarter.max(1) };
        let errors = report.errors;
        let statements = read::read(program, sequence, (&names, &procedures), &ruler, &mut report);
        if report.errors > errors || report.is_full() {
            continue;
        }
        match Outline::of(&statements, &ruler) {
            Ok(outline) => units.push(Unit { owner: program.owner, ruler, statements, outline }),
            Err((index, problem)) => report.error(&ruler, &statements[index].line, problem),
        }
    }
    // A line that did not parse may have held a label or a variable, and each use of it would be a false error.
    if report.errors > 0 {
        return Compiled { messages: report.messages, reach: Reach::default() };
    }
    for unit in &units {
        if let Some((index, problem)) = spin::find(&unit.statements, &unit.outline) {
            report.error(&unit.ruler, &unit.statements[index].line, problem);
        }
    }
    emit::emit(contents, names, registers, &units, report)
}

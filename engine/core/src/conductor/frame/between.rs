//! What a bind comes to while its registers stand between whole numbers.
//!
//! Scripts compute in integers. So the expression is computed at the whole numbers round about, and the results are
//! joined by straight lines. At whole numbers that changes nothing, and in between there is no step.

use arrayvec::ArrayVec;

use super::reader::cell_of;
use super::state::Frame;
use crate::conductor::address::{Address, Cell};
use crate::conductor::banks::Asset;
use crate::conductor::script::{Halt, Thread};
use dalsegno_format::bank::{Op, Target};

/// Registers whose fractions one bind follows. Each costs one more computing of it, and any others are rounded.
const MOST: usize = 8;

/// The value for `address` of the expression at the thread's `pc`.
pub fn evaluate(f: &mut Frame, thread: &mut Thread, address: Address) -> Result<f64, Halt> {
    let start = *thread;
    let rounded = f.interpreter(start.script).evaluate(thread)?;
    let follows = f.registers.has_had_fractions() && (!address.is_whole() || matches!(address, Address::Register(_)));
    let cells = if follows { fractions_read(f, &start) } else { ArrayVec::new() };
    if cells.is_empty() {
        return Ok(address.in_own_units(rounded));
    }
    let value = interpolate(f, &start, address, &cells);
    cells.iter().for_each(|&(cell, exact)| _ = f.registers.write(cell, exact));
    value
}

/// The registers with a fraction that an expression reads, the largest fraction first. One that draws by chance has none.
fn fractions_read(f: &Frame, thread: &Thread) -> ArrayVec<(Cell, f32), MOST> {
    let (code, mut cells) = (f.scripts[thread.script].code, ArrayVec::<(Cell, f32), MOST>::new());
    for op in f.cx.banks.script(code).code[thread.pc as usize..].iter().take_while(|op| op.is_expression()) {
        match *op {
            Op::Random | Op::Pick(_) => return ArrayVec::new(),
            Op::Get(Target::Register(index)) => {
                let cell = cell_of(f.cx.as_ref(), Asset { index, ..code }, thread.scope);
                let exact = f.registers.exact(cell);
                if fraction(exact) > 0.0 && !cells.contains(&(cell, exact)) {
                    _ = cells.try_insert(cells.partition_point(|it| fraction(it.1) >= fraction(exact)), (cell, exact));
                }
            }
            _ => {}
        }
    }
    cells
}

fn fraction(value: f32) -> f32 {
    value - libm::floorf(value)
}

/// Steps from the corner below to the corner above, one register at a time, and leaves the registers there.
fn interpolate(f: &mut Frame, thread: &Thread, address: Address, cells: &[(Cell, f32)]) -> Result<f64, Halt> {
    let compute =
        |f: &mut Frame| f.interpreter(thread.script).evaluate(&mut { *thread }).map(|it| address.in_own_units(it));
    cells.iter().for_each(|&(cell, exact)| _ = f.registers.write(cell, libm::floorf(exact)));
    let mut last = compute(f)?;
    let mut sum = last;
    for &(cell, exact) in cells {
        f.registers.write(cell, libm::ceilf(exact));
        let next = compute(f)?;
        sum += f64::from(fraction(exact)) * (next - std::mem::replace(&mut last, next));
    }
    // As it will be stored, so that it is seen not to have changed.
    Ok(f64::from(sum as f32))
}

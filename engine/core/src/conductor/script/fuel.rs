//! What scripts may spend in one quantum.

use super::world::Load;
use crate::conductor::clock::NEVER;
use dalsegno_format::bank::{Bank, Op, Target};

/// For one script, at about one unit an op: a millisecond or two.
pub const SCRIPT_FUEL: u32 = 200_000;
/// For all scripts together.
pub const TOTAL_FUEL: u32 = 4 * SCRIPT_FUEL;
/// The cost of an op that acts on the world.
pub const ACTION: u32 = 64;

/// A script could not pay for its next op.
#[derive(Debug, PartialEq)]
pub struct OutOfFuel;

#[derive(Clone, Copy, Debug)]
pub struct Tank {
    left: u32,
    /// The quantum for which it was filled.
    quantum: u64,
}

impl Tank {
    pub const EMPTY: Self = Self { left: 0, quantum: NEVER };

    pub fn fill(&mut self, quantum: u64, full: u32) {
        if self.quantum != quantum {
            *self = Self { left: full, quantum };
        }
    }

    pub fn draw(&mut self, cost: u32) -> Result<(), OutOfFuel> {
        self.left = self.left.saturating_sub(cost);
        if self.left > 0 { Ok(()) } else { Err(OutOfFuel) }
    }
}

pub fn cost_of(op: Op, bank: &Bank, load: Load) -> u32 {
    use Target::{Register, Variable};
    match op {
        Op::Pick(list) => ACTION + bank.lists[list as usize].elements.len() as u32 / 4,
        Op::Playing => ACTION + load.sounds / 4,
        Op::Get(Register(_) | Variable(_)) => 2,
        Op::Get(_) => ACTION,
        Op::Set(Register(_) | Variable(_)) | Op::JumpUnless(_) => 4 + load.motions / 16,
        Op::Jump(_) | Op::Count(_) | Op::Repeat { .. } | Op::At(_) | Op::Halt => 1,
        _ if op.is_expression() => 1,
        _ => ACTION,
    }
}

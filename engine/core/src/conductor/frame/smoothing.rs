//! Writes to a register by the game or a controller, which its `smooth` may spread over time.

use super::state::Frame;
use super::values;
use crate::conductor::address::{Address, Cell};
use crate::conductor::cause::Cause;
use crate::conductor::ids::ScopeId;
use crate::conductor::motion::{Drive, Glide};
use crate::link::FOLLOW;

fn glide_of(f: &Frame, cell: Cell) -> Option<Glide> {
    let drive = FOLLOW.then(|| f.motions.drive_of(Address::Register(cell)))?;
    if let Some(Drive::Smooth(glide)) = drive { Some(glide) } else { None }
}

/// What a register is on its way to, or else what it holds.
pub fn goal(f: &Frame, cell: Cell) -> f32 {
    glide_of(f, cell).map_or_else(|| f.registers.exact(cell), |glide| glide.to as f32)
}

/// Ends any sweep or bind that a script has put on a register.
pub fn take_over(f: &mut Frame, cell: Cell) {
    if glide_of(f, cell).is_none() {
        values::end_motion(f, Address::Register(cell));
    }
}

pub fn write(f: &mut Frame, cell: Cell, value: f32, by: Option<ScopeId>, cause: Cause) {
    let (address, present) = (Address::Register(cell), glide_of(f, cell));
    let glide = values::glide_to(f, address, value.into(), f.cx.clock.frames(f.registers.smoothing(cell)), present);
    if !glide.filter(|_| FOLLOW).is_some_and(|glide| values::start_motion(f, address, Drive::Smooth(glide))) {
        present.inspect(|_| values::end_motion(f, address));
        values::write_register(f, cell, value, by, cause);
    }
}

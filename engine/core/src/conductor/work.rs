//! What things cost, in units of about a nanosecond on a desktop processor. The units are counted, never timed, so the
//! same work waits on every run and on every machine.

/// Looking at one entry of a table.
pub const LOOK: u32 = 3;
/// Going from a script to the rest of the conductor and back.
pub const ACTION: u32 = 40;
pub const EVENT: u32 = 60;
pub const WRITE: u32 = 30;
pub const VOICE_CHANGE: u32 = 150;
pub const VOICE_START: u32 = 500;
/// Adding a scope or a script, and taking it away again later.
pub const SCOPE: u32 = 400;

/// The cost of looking through this many entries.
pub fn looks(count: usize) -> u32 {
    (count as u32).saturating_mul(LOOK)
}

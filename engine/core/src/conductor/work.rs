//! What things cost, in units of about a nanosecond on a desktop processor. The units are counted, never timed, so the
//! same work waits on every run and on every machine.

use super::clock::Clock;
use dalsegno_format::QUANTUM;

/// Looking at one entry of a table.
pub const LOOK: u32 = 3;
/// Going from a script to the rest of the conductor and back.
pub const ACTION: u32 = 40;
pub const EVENT: u32 = 60;
pub const WRITE: u32 = 30;
pub const VOICE_CHANGE: u32 = 150;
/// Beyond that, working out a note's patch again, its modulators aside.
pub const PATCH: u32 = 400;
pub const VOICE_START: u32 = 500;
/// Adding a scope or a script, and taking it away again later.
pub const SCOPE: u32 = 400;

/// All the settling of one quantum at 48 kHz, scripts' actions included: about half of its time.
const MOST: u64 = 1_300_000;

/// The work of one quantum's settling. The game's own commands are not counted, nor is steering: no bank makes more of
/// either than the engine has voices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    quantum: u64,
    /// What it came to when a frame was last settled.
    settled: u32,
    present: u32,
    /// The first frame that may be settled without a command.
    pub resumes_at: u64,
}

impl Load {
    pub fn begin_frame(&mut self, clock: &Clock) {
        let is_same = std::mem::replace(&mut self.quantum, clock.quantum()) == clock.quantum();
        self.present = if is_same { self.settled } else { 0 };
    }

    #[inline]
    pub fn add(&mut self, work: u32) {
        self.present = self.present.saturating_add(work);
    }

    pub fn end_frame(&mut self, is_overworked: bool) {
        self.settled = self.present;
        self.resumes_at = if is_overworked { (self.quantum + 1) * QUANTUM as u64 } else { 0 };
    }

    /// Call while a frame is being settled.
    #[inline]
    pub fn is_full(&self, clock: &Clock) -> bool {
        u64::from(self.present) * u64::from(clock.rate) > MOST * 48_000
    }
}

/// The cost of looking through this many entries.
pub fn looks(count: usize) -> u32 {
    (count as u32).saturating_mul(LOOK)
}

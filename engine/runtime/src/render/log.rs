//! The renderer's end of a recording.

use arrayvec::ArrayVec;
use dalsegno_format::command::Command;
use rtrb::{Consumer, Producer};

/// Rings that one recording may use. Each is over twice the size of the last, so memory gives out first.
pub(crate) const MAX_RINGS: usize = 24;

/// A call that was carried out while recording.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Done {
    Command(Command),
    /// The game knows what it sent under this serial.
    Other(u64),
    /// The log goes on in the next ring.
    Continued,
    /// Calls are missing from here on.
    Gap,
}

/// Its frames count from the stage's origin.
pub(crate) struct Log {
    ring: Producer<(u64, Done)>,
    /// Larger rings, which the game sends ahead of calls that might not fit.
    spares: Consumer<Producer<(u64, Done)>>,
    /// Kept to be freed by the game.
    filled: Box<ArrayVec<Producer<(u64, Done)>, MAX_RINGS>>,
}

impl Log {
    pub(crate) fn new(ring: Producer<(u64, Done)>, spares: Consumer<Producer<(u64, Done)>>) -> Self {
        Self { ring, spares, filled: Box::default() }
    }

    pub(super) fn note(&mut self, frame: u64, done: Done) {
        // The last slot is kept for saying where the rest is.
        if self.ring.slots() == 1 && !self.filled.is_full() {
            let Ok(spare) = self.spares.pop() else {
                self.ring.push((frame, Done::Gap)).ok();
                return;
            };
            self.ring.push((frame, Done::Continued)).ok();
            self.filled.push(std::mem::replace(&mut self.ring, spare));
        }
        self.ring.push((frame, done)).ok();
    }
}

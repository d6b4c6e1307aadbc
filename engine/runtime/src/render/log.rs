//! The renderer's end of a recording.

use dalsegno_format::command::Command;
use rtrb::Producer;

/// A call that was carried out while recording.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Done {
    Command(Command),
    /// The game knows what it sent under this serial.
    Other(u64),
    /// Calls are missing from here on.
    Gap,
}

/// Its frames count from the stage's origin.
pub(crate) struct Log(pub Producer<(u64, Done)>);

impl Log {
    pub(super) fn note(&mut self, frame: u64, done: Done) {
        // The last slot is kept for saying that something is missing.
        let done = if self.0.slots() > 1 { done } else { Done::Gap };
        self.0.push((frame, done)).ok();
    }
}

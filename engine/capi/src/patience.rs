//! How long a call waits for the renderer.

use std::time::{Duration, Instant};

pub(crate) struct Patience {
    at_most: Duration,
    begun: Option<Instant>,
}

impl Patience {
    pub(crate) fn new(milliseconds: u32) -> Self {
        Self { at_most: Duration::from_millis(milliseconds.into()), begun: None }
    }

    /// Sleeps a little, unless the time is up. A browser can neither sleep nor tell the time, so there it always is.
    #[allow(clippy::disallowed_methods, reason = "this is the game's thread")]
    pub(crate) fn waits(&mut self) -> bool {
        let waits =
            !cfg!(target_family = "wasm") && self.begun.get_or_insert_with(Instant::now).elapsed() < self.at_most;
        if waits {
            std::thread::sleep(Duration::from_millis(1));
        }
        waits
    }
}

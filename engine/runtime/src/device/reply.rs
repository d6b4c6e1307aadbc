//! An answer from the device's thread. Waiting on a channel would make a thread-local, which leaks on a thread that is
//! already ending.

use std::sync::{Arc, OnceLock};

/// Dropped unanswered, it says no.
pub(super) struct Reply(Arc<OnceLock<bool>>);

impl Reply {
    /// Also gives what waits for the answer.
    pub(super) fn new() -> (Self, impl FnOnce() -> bool) {
        let answer = Arc::new(OnceLock::new());
        (Self(answer.clone()), move || *answer.wait())
    }

    pub(super) fn send(self, answer: bool) {
        self.0.set(answer).ok();
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.0.set(false).ok();
    }
}

//! Waiting for the renderer.

use std::time::{Duration, Instant};

/// Asks until there is an answer or the time is up. A browser can neither sleep nor tell the time, so there it asks once.
pub(super) fn wait_for<T>(at_most: Duration, answer: impl Fn() -> Option<T>) -> Option<T> {
    let begun = (!cfg!(target_family = "wasm")).then(Instant::now);
    while answer().is_none() && begun.is_some_and(|begun| begun.elapsed() < at_most) {
        std::thread::sleep(Duration::from_millis(1));
    }
    answer()
}

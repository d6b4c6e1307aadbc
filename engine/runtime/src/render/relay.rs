//! Copies the calls and the output for a tool in another process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rtrb::{Consumer, Producer, RingBuffer};

use super::log::Done;

/// Calls that may wait: over a second of a game that moves 200 emitters in every frame.
const CALLS: usize = 1 << 14;
/// Samples that may wait: over a second of stereo.
const SAMPLES: usize = 1 << 17;

#[derive(Default)]
pub(crate) struct RelayFlags {
    pub wants_output: AtomicBool,
    pub has_gap: AtomicBool,
}

/// The renderer's end. What finds a ring full is dropped.
pub(crate) struct Relay {
    calls: Producer<(u64, Done)>,
    output: Producer<f32>,
    flags: Arc<RelayFlags>,
}

/// The other end.
pub(crate) struct Relayed {
    /// Each with the engine's frame.
    pub calls: Consumer<(u64, Done)>,
    /// Each quantum comes after the count of its samples.
    pub output: Consumer<f32>,
    pub flags: Arc<RelayFlags>,
}

impl Relay {
    pub(crate) fn new() -> (Self, Relayed) {
        let ((calls, taken_calls), (output, taken_output)) = (RingBuffer::new(CALLS), RingBuffer::new(SAMPLES));
        let flags = Arc::<RelayFlags>::default();
        (Self { calls, output, flags: flags.clone() }, Relayed { calls: taken_calls, output: taken_output, flags })
    }

    pub(super) fn note(&mut self, frame: u64, done: Done) {
        if self.calls.push((frame, done)).is_err() {
            self.flags.has_gap.store(true, Ordering::Relaxed);
        }
    }

    pub(super) fn copy(&mut self, quantum: &[f32]) {
        if self.flags.wants_output.load(Ordering::Relaxed) && self.output.slots() > quantum.len() {
            _ = self.output.push(quantum.len() as f32);
            _ = self.output.push_partial_slice(quantum);
        }
    }
}

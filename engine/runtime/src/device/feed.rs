//! The audio that a speaker plays, which outlives any one stream.
#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crossbeam_utils::atomic::AtomicCell;
use dalsegno_mixer::Layout;

/// Boxed twice, because only a thin pointer can be swapped without a lock.
type Fill = Box<Box<dyn FnMut(&mut [f32], Layout, u32) + Send>>;

const _: () = assert!(AtomicCell::<Option<Fill>>::is_lock_free());

pub(super) struct Feed {
    /// Whoever plays borrows it for a buffer.
    fill: AtomicCell<Option<Fill>>,
    /// The speaker is closing, so nothing more is worth rendering or waiting for.
    pub is_closed: AtomicBool,
    pub has_panicked: AtomicBool,
    pub underruns: AtomicU64,
}

impl Feed {
    pub(super) fn new(fill: impl FnMut(&mut [f32], Layout, u32) + Send + 'static) -> Arc<Self> {
        let fill: Fill = Box::new(Box::new(fill));
        let (is_closed, has_panicked, underruns) = Default::default();
        Arc::new(Self { fill: AtomicCell::new(Some(fill)), is_closed, has_panicked, underruns })
    }

    /// Gives silence if another stream's callback is at work, or if filling panics.
    pub(super) fn pull(&self, out: &mut [f32], speakers: Layout, latency: u32) {
        let Some(mut fill) = (!self.is_closed.load(Relaxed)).then(|| self.fill.take()).flatten() else {
            return out.fill(0.0);
        };
        if catch_unwind(AssertUnwindSafe(|| fill(out, speakers, latency))).is_err() {
            out.fill(0.0);
            self.has_panicked.store(true, Relaxed);
        }
        self.fill.store(Some(fill));
    }
}

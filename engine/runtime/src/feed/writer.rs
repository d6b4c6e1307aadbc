//! The game's end of a feed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::import::to_i16;

/// Where the game writes the audio of a feed, from [`Engine::load_feed`](crate::Engine::load_feed).
///
/// Any thread may have it, and it never locks, allocates or waits. What has been written plays on once it is dropped.
#[derive(Debug)]
pub struct Feed {
    pub(super) ring: rtrb::Producer<i16>,
    pub(super) channels: usize,
    pub(super) underruns: Arc<AtomicU64>,
}

impl Feed {
    /// Adds as many frames of interleaved samples as there is room for, and says how many. Full scale is 1.
    pub fn write(&mut self, samples: &[f32]) -> usize {
        self.take(&mut samples.iter().map(|sample| to_i16(*sample)))
    }

    /// The same for 16-bit samples.
    pub fn write_i16(&mut self, samples: &[i16]) -> usize {
        self.take(&mut samples.iter().copied())
    }

    pub(super) fn take(&mut self, samples: &mut dyn ExactSizeIterator<Item = i16>) -> usize {
        let frames = samples.len().min(self.ring.slots()) / self.channels;
        let chunk = self.ring.write_chunk_uninit(frames * self.channels);
        chunk.map_or(0, |chunk| chunk.fill_from_iter(samples) / self.channels)
    }

    /// The frames that have been written and not yet played.
    pub fn fill(&self) -> usize {
        self.capacity() - self.ring.slots() / self.channels
    }

    /// The most that there can be.
    pub fn capacity(&self) -> usize {
        self.ring.buffer().capacity() / self.channels
    }

    /// How often it has run dry while it was playing.
    pub fn underruns(&self) -> u64 {
        self.underruns.load(Ordering::Relaxed)
    }
}

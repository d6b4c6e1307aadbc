//! A delay line that is written and read a quantum at a time.

use dalsegno_format::QUANTUM;

use crate::plane::{Plane, flush, vectors};
use crate::simd::{LANES, Vector, load, store};

/// Frames in a read: a quantum, and the further taps of a short filter.
pub const READ: usize = QUANTUM + 4;

/// A ring whose start is repeated after its end, so that no read wraps.
pub struct Delay {
    storage: Vec<f32>,
    /// Where the ring starts in `storage`: on a cache line.
    first: usize,
    len: usize,
    /// Where the next quantum goes.
    head: usize,
}

impl Delay {
    /// For reads that start at most `longest` frames back.
    pub fn new(longest: usize) -> Self {
        let len = longest.max(READ).next_multiple_of(QUANTUM);
        let storage = vec![0.0; len + 2 * QUANTUM + LANES];
        Self { first: storage.as_ptr().addr().wrapping_neg() % 64 / 4, storage, len, head: 0 }
    }

    /// The frames that start `back` before the next to be written.
    #[inline(always)]
    pub fn read(&self, back: usize) -> &[f32; READ] {
        let at = if back <= self.head { self.head - back } else { self.head + self.len - back.min(self.len) };
        self.storage[self.first + at..].first_chunk().unwrap_or(&[0.0; READ])
    }

    /// Appends a quantum. Flushing it here keeps subnormals and NaNs out of every feedback loop.
    #[inline(always)]
    pub fn write<S: Vector>(&mut self, simd: S, plane: &Plane) {
        let at = self.first + self.head;
        let out = &mut self.storage[at..at + QUANTUM];
        for at in vectors::<S>() {
            store(flush(simd, load(simd, &plane[..], at)), out, at);
        }
        if self.head < READ {
            self.storage.copy_within(at..at + QUANTUM, at + self.len);
        }
        self.head = if self.head + QUANTUM == self.len { 0 } else { self.head + QUANTUM };
    }

    pub fn clear(&mut self) {
        self.storage.fill(0.0);
    }
}

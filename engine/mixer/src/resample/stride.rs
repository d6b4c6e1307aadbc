//! Where a run's outputs fall in its window.
//!
//! Where a position must fit a lane of 32 bits, outputs go in groups of 16: a group starts from the exact position, and
//! counts on from there with 22 bits of fraction. The error stays below four millionths of a frame and never builds up.

use dalsegno_format::QUANTUM;
use dalsegno_format::run::{FRAME, Position, Run};
use fearless_simd::prelude::*;

use crate::simd::{LANES, Vector};

/// Bits of fraction in a position within a group. The other 10 hold 16 outputs at the largest step.
pub const FRACTION: u32 = 22;

/// A run, as a kernel sees it. Frames count from the window's first.
#[derive(Clone, Copy, Debug)]
pub struct Stride<'a>(pub &'a Run);

impl Stride<'_> {
    #[inline(always)]
    pub fn frames(self) -> usize {
        usize::from(self.0.frames).min(QUANTUM)
    }

    #[inline(always)]
    pub fn groups(self) -> usize {
        self.frames().div_ceil(LANES)
    }

    /// An output's exact position.
    #[inline(always)]
    pub fn position(self, output: usize) -> Position {
        (self.0.position % FRAME).wrapping_add(self.0.step.wrapping_mul(output as u64))
    }

    /// The step within a group.
    #[inline(always)]
    pub fn short_step(self) -> u32 {
        (self.0.step >> (32 - FRACTION)) as u32
    }

    #[inline(always)]
    pub fn places<S: Vector>(self, simd: S) -> Places<S> {
        Places {
            fraction: S::u32s::splat(simd, self.0.position as u32),
            group_step: S::u32s::splat(simd, self.0.step.wrapping_mul(LANES as u64) as u32),
            offsets: S::u32s::from_fn(simd, |lane| lane as u32) * self.short_step(),
            vector_step: S::u32s::splat(simd, self.short_step().wrapping_mul(S::WIDTH as u32)),
        }
    }

    /// The frame under a group's first tap, and the fraction past it.
    #[inline(always)]
    pub fn group_start(self, group: usize) -> (usize, u32) {
        let position = self.position(group * LANES);
        ((position >> 32) as usize, position as u32 >> (32 - FRACTION))
    }

    /// The same for any output.
    pub fn place(self, output: usize) -> (usize, u32) {
        let (base, fraction) = self.group_start(output / LANES);
        let at = fraction + (output % LANES) as u32 * self.short_step();
        (base + (at >> FRACTION) as usize, at % (1 << FRACTION))
    }
}

/// What [`Stride::place`] counts, for a vector of outputs at a time and with no trip through a scalar register.
pub struct Places<S: Vector> {
    /// That of the group's first output, in all 32 bits.
    fraction: S::u32s,
    group_step: S::u32s,
    /// How far each lane is from the first.
    offsets: S::u32s,
    vector_step: S::u32s,
}

impl<S: Vector> Places<S> {
    /// The places of one of the present group's vectors, from the frame under the group's first tap.
    #[inline(always)]
    pub fn at(&self, vector: usize) -> S::u32s {
        let mut offsets = self.offsets;
        for _ in 0..vector {
            offsets += self.vector_step;
        }
        (self.fraction >> (32 - FRACTION)) + offsets
    }

    #[inline(always)]
    pub fn next_group(&mut self) {
        self.fraction += self.group_step;
    }
}

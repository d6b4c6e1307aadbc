//! One channel of one quantum, and the arithmetic on it.

use std::ops::{Deref, DerefMut};

use dalsegno_format::QUANTUM;
use dalsegno_format::math::{OCTAVES_PER_DB, exp2};
use fearless_simd::prelude::*;

use crate::simd::{LANES, Vector, load, store};

/// Feedback and output below this (-300 dB) become zero, long before they could turn subnormal.
pub const TINY: f32 = 1e-15;

/// Louder input, up to infinity, is clipped to this before anything that remembers it.
pub const LOUDEST: f32 = 1e9;

/// A quantum of one channel, with a vector's space after it, so that no loop needs a scalar tail.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Plane([f32; QUANTUM + LANES]);

/// Each frame's own number.
pub static COUNTING: Plane = {
    let (mut plane, mut frame) = (Plane::SILENT, 0);
    while frame < plane.0.len() {
        plane.0[frame] = frame as f32;
        frame += 1;
    }
    plane
};

impl Plane {
    pub const SILENT: Self = Self([0.0; QUANTUM + LANES]);

    /// Silences the rest of the vector in which a run of `frames` ends.
    #[inline(always)]
    pub fn end_at(&mut self, frames: usize) {
        if frames < QUANTUM {
            self[frames..frames + LANES].copy_from_slice(&[0.0; LANES]);
        }
    }

    /// Adds `frames` of `input` to each of some planes, from frame `offset` on. The input must [end there](Self::end_at).
    #[inline(always)]
    pub fn add_part<S: Vector, const N: usize>(
        planes: &mut [Self; N],
        simd: S,
        offset: usize,
        frames: usize,
        input: &Self,
        gains: [Ramp; N],
    ) {
        let len = frames.next_multiple_of(LANES);
        if offset > QUANTUM || len > QUANTUM + LANES - offset {
            return;
        }
        if len == QUANTUM && gains.iter().fold(0, |bits, gain| bits | gain.slope.to_bits()) == 0 {
            for at in vectors::<S>() {
                let input = input.at(simd, at);
                for (plane, gain) in planes.iter_mut().zip(gains) {
                    store(plane.at(simd, offset + at) + input * gain.first, &mut plane[..], offset + at);
                }
            }
            return;
        }
        for at in (0..len / S::WIDTH).map(|vector| vector * S::WIDTH) {
            let input = input.at(simd, at);
            for (plane, gain) in planes.iter_mut().zip(gains) {
                store(plane.at(simd, offset + at) + input * gain.at(simd, at), &mut plane[..], offset + at);
            }
        }
    }

    /// Adds a whole quantum.
    #[inline(always)]
    pub fn add<S: Vector>(&mut self, simd: S, input: &Self, gain: Ramp) {
        Self::add_part(std::array::from_mut(self), simd, 0, QUANTUM, input, [gain]);
    }

    /// Becomes a whole quantum of `input`.
    #[inline(always)]
    pub fn set<S: Vector>(&mut self, simd: S, input: &Self, gain: Ramp) {
        for at in vectors::<S>() {
            store(load::<S, S::f32s>(simd, &input[..], at) * gain.at(simd, at), &mut self[..], at);
        }
    }

    #[inline(always)]
    pub fn scale<S: Vector>(&mut self, simd: S, gain: Ramp) {
        for at in vectors::<S>() {
            store(load::<S, S::f32s>(simd, &self[..], at) * gain.at(simd, at), &mut self[..], at);
        }
    }

    /// Multiplies it frame by frame.
    #[inline(always)]
    pub fn multiply<S: Vector>(&mut self, simd: S, gains: &Self) {
        for at in vectors::<S>() {
            store(self.at(simd, at) * gains.at(simd, at), &mut self[..], at);
        }
    }

    /// Applies [`tame`].
    #[inline(always)]
    pub fn tame<S: Vector>(&mut self, simd: S) {
        for at in vectors::<S>() {
            store(tame(simd, self.at(simd, at)), &mut self[..], at);
        }
    }

    /// The vector that starts at this frame.
    #[inline(always)]
    pub fn at<S: Vector>(&self, simd: S, at: usize) -> S::f32s {
        load(simd, &self[..], at)
    }

    /// The largest magnitude.
    #[inline(always)]
    pub fn peak<S: Vector>(&self, simd: S) -> f32 {
        let mut peak = S::f32s::splat(simd, 0.0);
        for at in vectors::<S>() {
            peak = peak.max(load::<S, S::f32s>(simd, &self[..], at).abs());
        }
        peak.reduce_max()
    }
}

impl Deref for Plane {
    type Target = [f32; QUANTUM + LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Plane {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The first frame of each vector in a quantum.
#[inline(always)]
pub fn vectors<S: Vector>() -> impl Iterator<Item = usize> {
    (0..QUANTUM / S::WIDTH).map(
        #[inline(always)]
        |vector| vector * S::WIDTH,
    )
}

/// Turns what is [`TINY`], or not a number, to zero.
#[inline(always)]
pub fn flush<S: Vector>(simd: S, values: S::f32s) -> S::f32s {
    values.abs().simd_ge(TINY).select(values, S::f32s::splat(simd, 0.0))
}

/// As [`flush`], and clips to [`LOUDEST`].
#[inline(always)]
pub fn tame<S: Vector>(simd: S, values: S::f32s) -> S::f32s {
    flush(simd, values).max(-LOUDEST).min(LOUDEST)
}

/// A gain in dB as a factor. From -120 down it is zero.
#[inline]
pub fn factor(decibels: f32) -> f32 {
    if decibels > -120.0 { exp2(decibels * OCTAVES_PER_DB) } else { 0.0 }
}

/// Like `clamp`, but NaN becomes `low`, and it is two instructions.
#[inline(always)]
pub fn bounded(value: f32, low: f32, high: f32) -> f32 {
    let value = if value > low { value } else { low };
    if value < high { value } else { high }
}

/// Where a move that takes a whole quantum has got to after `frames`.
#[inline(always)]
pub fn part_way(from: f32, to: f32, frames: usize) -> f32 {
    to + (from - to) * (1.0 - frames as f32 / QUANTUM as f32)
}

/// One over a run's frames. A table spares a division, and a test for a whole quantum that would be mispredicted.
#[inline(always)]
fn per_frame(frames: u16) -> f32 {
    static RECIPROCALS: [f32; QUANTUM] = {
        let (mut all, mut at) = ([0.0; QUANTUM], 0);
        while at < QUANTUM {
            all[at] = 1.0 / (at + 1) as f32;
            at += 1;
        }
        all
    };
    RECIPROCALS[usize::from(frames).wrapping_sub(1) % QUANTUM]
}

/// A value that moves in a straight line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ramp {
    pub first: f32,
    /// What each frame adds.
    pub slope: f32,
}

impl Ramp {
    pub const UNITY: Self = Self { first: 1.0, slope: 0.0 };

    #[inline(always)]
    pub fn flat(value: f32) -> Self {
        Self { first: value, slope: 0.0 }
    }

    /// From `first` now to `after` on the first frame of the next quantum.
    #[inline(always)]
    pub fn between(first: f32, after: f32) -> Self {
        Self { first, slope: (after - first) / QUANTUM as f32 }
    }

    /// From `first` now to `after` in so many frames.
    #[inline(always)]
    pub fn over(first: f32, after: f32, frames: u16) -> Self {
        Self { first, slope: (after - first) * per_frame(frames) }
    }

    /// The line between its ends over so many frames, each multiplied by one of `factors`.
    #[inline(always)]
    pub fn times(self, factors: [f32; 2], frames: u16) -> Self {
        Self::over(self.first * factors[0], (self.first + self.slope * f32::from(frames)) * factors[1], frames)
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        (self.first.to_bits() | self.slope.to_bits()) << 1 == 0
    }

    /// Its values from frame `at` on.
    #[inline(always)]
    pub fn at<S: Vector>(self, simd: S, at: usize) -> S::f32s {
        load::<S, S::f32s>(simd, &COUNTING[..], at) * self.slope + self.first
    }
}

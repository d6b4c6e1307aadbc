//! Finds how high the wave goes between its samples.

use std::f64::consts::PI;

use fearless_simd::{f32x16, prelude::*};

use crate::simd::{LANES, Vector, load};

/// Frames that are read on each side of a gap between two.
pub const REACH: usize = LANES;

/// Places in each gap at which the wave is worked out, and how far each reads. A long filter finds what a converter
/// will make, and the short one of BS.1770's meters what they will show, which is now and then more.
const PLACES: [(f64, usize); 6] = [(0.125, REACH), (0.25, REACH), (0.375, REACH), (0.5, REACH), (0.25, 6), (0.5, 6)];

pub struct TruePeak {
    /// For each place, and each pair of frames from the nearest outwards: the weights of their sum and difference.
    /// The place as far from the gap's other end has the same, but for the second's sign.
    weights: [[[f32; 2]; REACH]; PLACES.len()],
    /// The most that the wave can be above the samples round it.
    pub worst: f32,
}

impl TruePeak {
    pub fn new() -> Self {
        let (mut weights, mut worst) = ([[[0.0; 2]; REACH]; PLACES.len()], 1.0_f32);
        for ((place, reach), weights) in PLACES.into_iter().zip(&mut weights) {
            let weight = |x: f64| libm::sin(PI * x) / (PI * x) * (0.5 + 0.5 * libm::cos(PI * x / reach as f64));
            let mut sum = 0.0;
            for (pair, weights) in weights[..reach].iter_mut().enumerate() {
                let (before, after) = (weight(pair as f64 + place) as f32, weight(pair as f64 + 1.0 - place) as f32);
                *weights = [(before + after) / 2.0, (before - after) / 2.0];
                sum += before.abs() + after.abs();
            }
            worst = worst.max(sum);
        }
        Self { weights, worst }
    }

    /// The highest of the wave in the gap after each of the 16 frames from `first` on.
    #[inline(always)]
    pub fn after<S: Vector>(&self, simd: S, frames: &[f32], first: usize) -> f32x16<S> {
        let (frames, zero) = (&frames[first + 1 - REACH..first + LANES + REACH], f32x16::splat(simd, 0.0));
        let mut peaks = zero;
        for place in 0..PLACES.len() {
            let (mut even, mut odd) = (zero, zero);
            for pair in 0..PLACES[place].1 {
                let before: f32x16<S> = load(simd, frames, REACH - 1 - pair);
                let after: f32x16<S> = load(simd, frames, REACH + pair);
                even += (before + after) * self.weights[place][pair][0];
                odd += (before - after) * self.weights[place][pair][1];
            }
            peaks = peaks.max(even.abs() + odd.abs());
        }
        peaks
    }
}

//! A straight line between the two frames around each output, with weights of 14 bits.

use fearless_simd::prelude::*;

use super::fours::{Curve, cross, fraction, fraction_and_rest};
use crate::simd::{Vector, dot_pairs};

#[derive(Clone, Copy)]
pub struct Linear;

impl Curve for Linear {
    const SCALE: f32 = 1.0 / (32768.0 * 16384.0);

    fn plain(self, [_, before, after, _]: [i32; 4], at: u32) -> i32 {
        let t = fraction(at) / 2;
        before * (16384 - t) + after * t
    }

    #[inline(always)]
    fn weights<S: Vector>(self, _: S, at: S::u32s) -> [S::i32s; 2] {
        [(fraction_and_rest::<S>(at) >> 1).bitcast(); 2]
    }

    #[inline(always)]
    fn apply<S: Vector>([early, late]: [S::i32s; 2], [weights, _]: [S::i32s; 2]) -> S::i32s {
        dot_pairs::<S>(cross::<S>(late, early), weights)
    }
}

//! The Catmull-Rom spline, with weights of 14 bits computed on the spot.
//!
//! With `t` the fraction, `u = 1 - t`, `a = t u u / 2` and `b = t t u / 2`, the four weights are
//! `-a`, `u + 2a - b`, `t + 2b - a` and `-b`. They sum to exactly one however `a` and `b` are rounded, so the
//! rounding touches only the signal's curvature. Swapping `t` with `u` mirrors them, so a lane that holds the pair
//! `(t, u)` computes two weights with each instruction.

use fearless_simd::prelude::*;

use super::fours::{Curve, cross, fraction, fraction_and_rest};
use crate::simd::{Vector, dot_pairs};

#[derive(Clone, Copy)]
pub struct Cubic;

impl Curve for Cubic {
    const SCALE: f32 = 1.0 / (32768.0 * 16384.0);

    fn plain(self, frames: [i32; 4], at: u32) -> i32 {
        let t = fraction(at);
        let u = 32768 - t;
        let tu = (t * u) >> 16;
        let (a, b) = ((tu * u) >> 16, (tu * t) >> 16);
        frames[1] * (u / 2 + 2 * a - b) + frames[2] * (t / 2 + 2 * b - a) - frames[0] * a - frames[3] * b
    }

    #[inline(always)]
    fn weights<S: Vector>(self, simd: S, at: S::u32s) -> [S::i32s; 2] {
        let t_u = fraction_and_rest::<S>(at);
        let u_t = S::u16s::splat(simd, 32768) - t_u;
        let tu = simd.mul_high_unsigned(t_u, u_t);
        let (a_b, b_a) = (simd.mul_high_unsigned(tu, u_t), simd.mul_high_unsigned(tu, t_u));
        [((t_u >> 1) + b_a + b_a - a_b).bitcast(), a_b.bitcast()]
    }

    #[inline(always)]
    fn apply<S: Vector>([early, late]: [S::i32s; 2], [third_second, a_b]: [S::i32s; 2]) -> S::i32s {
        dot_pairs::<S>(cross::<S>(late, early), third_second) - dot_pairs::<S>(cross::<S>(early, late), a_b)
    }
}

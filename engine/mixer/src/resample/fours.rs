//! The loop shared by the kernels that read four frames for each output.
//!
//! A lane is one output. Its four frames arrive as two pairs of 16-bit values, which is what a multiply-and-add of
//! pairs (`pmaddwd`) wants.

use fearless_simd::prelude::*;

use super::stride::{FRACTION, Stride};
use crate::plane::Plane;
use crate::simd::{LANES, Unit, Vector, gather_fours, store, vectorized};

/// The frames that a group may load at a step of two or less. One test of this stands for those of its loads.
const NEAR_REACH: usize = 42;

/// A curve through four frames, read between the second and the third. Only the low [`FRACTION`] bits of `at` count.
pub trait Curve: Copy {
    /// What turns a result into a fraction of full scale.
    const SCALE: f32;

    fn plain(self, frames: [i32; 4], at: u32) -> i32;

    /// All that depends only on the place, in whatever form [`Self::apply`] wants.
    fn weights<S: Vector>(self, simd: S, at: S::u32s) -> [S::i32s; 2];

    fn apply<S: Vector>(pairs: [S::i32s; 2], weights: [S::i32s; 2]) -> S::i32s;
}

#[inline]
pub fn resample<C: Curve>(unit: Unit, curve: C, window: &[i16], stride: Stride, out: &mut Plane) {
    vectorized!(
        unit,
        simd => if stride.short_step() <= 2 << FRACTION {
            vector::<_, _, true>(simd, curve, window, stride, out);
        } else {
            vector::<_, _, false>(simd, curve, window, stride, out);
        },
        plain(curve, window, stride, out)
    );
}

fn plain<C: Curve>(curve: C, window: &[i16], stride: Stride, out: &mut Plane) {
    for (output, out) in out[..stride.frames()].iter_mut().enumerate() {
        let (first, at) = stride.place(output);
        let frames = &window[first..][..4];
        *out =
            curve.plain([frames[0].into(), frames[1].into(), frames[2].into(), frames[3].into()], at) as f32 * C::SCALE;
    }
}

#[inline(always)]
fn vector<S: Vector, C: Curve, const NEAR: bool>(simd: S, curve: C, window: &[i16], stride: Stride, out: &mut Plane) {
    let (step, mut places) = (stride.short_step(), stride.places(simd));
    // Weights are made a vector early. They and the sums each wait long on their own results, and end to end the
    // processor cannot look far enough ahead to overlap them.
    let mut at = places.at(0);
    let mut weights = curve.weights(simd, at);
    for (group, out) in out.as_chunks_mut::<LANES>().0[..stride.groups()].iter_mut().enumerate() {
        let (base, mut first) = stride.group_start(group);
        let frames = &window[base..];
        for vector in 0..LANES / S::WIDTH {
            let pairs = if NEAR {
                simd.near_fours(&frames[..NEAR_REACH], first, step, (at >> FRACTION).bitcast())
            } else {
                gather_fours(simd, frames, |lane| {
                    (first.wrapping_add(step.wrapping_mul(lane as u32)) >> FRACTION) as usize
                })
            };
            if vector + 1 == LANES / S::WIDTH {
                places.next_group();
            }
            at = places.at((vector + 1) % (LANES / S::WIDTH));
            let present = std::mem::replace(&mut weights, curve.weights(simd, at));
            store(C::apply::<S>(pairs, present).to_float::<S::f32s>() * C::SCALE, out, vector * S::WIDTH);
            first = first.wrapping_add(step.wrapping_mul(S::WIDTH as u32));
        }
    }
}

/// The fraction of a frame as 14 bits, in units of 2^-15.
#[inline(always)]
pub fn fraction(at: u32) -> i32 {
    (at >> (FRACTION - 15) & 0x7ffe) as i32
}

/// In each lane, the pair of [`fraction`] and what it lacks of one.
#[inline(always)]
pub fn fraction_and_rest<S: Vector>(at: S::u32s) -> S::u16s {
    let fraction = (at >> (FRACTION - 15)) & 0x7ffe;
    (fraction - (fraction << 16) + (1 << 31)).bitcast()
}

/// In each lane, the first value of `a`'s pair and the second of `b`'s.
#[inline(always)]
pub fn cross<S: Vector>(a: S::i32s, b: S::i32s) -> S::i32s {
    (a & 0xffff) | (b & !0xffff)
}

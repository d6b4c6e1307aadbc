//! The loop shared by the kernels that read four frames for each output.
//!
//! A lane is one output. Its position must fit 32 bits, so outputs go in groups of 16: a group starts from the exact
//! position, and counts on from there with 22 bits of fraction. The error stays below four millionths of a frame and
//! never builds up. A lane's four frames arrive as two pairs of 16-bit values, which is what a multiply-and-add of
//! pairs (`pmaddwd`) wants.

use fearless_simd::prelude::*;

use super::Stride;
use crate::mixer::plane::Plane;
use crate::mixer::simd::{LANES, Unit, Vector, gather_fours, store, vectorized};

/// Bits of fraction in a position within a group. The other 10 hold 16 outputs at the largest step.
pub const FRACTION: u32 = 22;

/// A curve through four frames, read between the second and the third. Only the low [`FRACTION`] bits of `at` count.
pub trait Curve: Copy {
    /// What turns a result into a fraction of full scale.
    const SCALE: f32;

    fn plain(self, frames: [i32; 4], at: u32) -> i32;

    fn vector<S: Vector>(self, simd: S, pairs: [S::i32s; 2], at: S::u32s) -> S::i32s;
}

#[inline]
pub fn resample<C: Curve>(unit: Unit, curve: C, window: &[i16], stride: Stride, out: &mut Plane) {
    vectorized!(
        unit,
        simd => if short_step(stride) <= 2 << FRACTION {
            vector::<_, _, true>(simd, curve, window, stride, out);
        } else {
            vector::<_, _, false>(simd, curve, window, stride, out);
        },
        plain(curve, window, stride, out)
    );
}

#[inline(always)]
fn short_step(stride: Stride) -> u32 {
    (stride.step >> (32 - FRACTION)) as u32
}

/// The frame where a group starts, and the fraction past it.
#[inline(always)]
fn group_start(stride: Stride, group: usize) -> (usize, u32) {
    let position = stride.at(group * LANES);
    ((position >> 32) as usize, position as u32 >> (32 - FRACTION))
}

fn plain<C: Curve>(curve: C, window: &[i16], stride: Stride, out: &mut Plane) {
    for (output, out) in out[..stride.frames].iter_mut().enumerate() {
        let (base, fraction) = group_start(stride, output / LANES);
        let at = fraction + (output % LANES) as u32 * short_step(stride);
        let frames = &window[base + (at >> FRACTION) as usize..][..4];
        *out =
            curve.plain([frames[0].into(), frames[1].into(), frames[2].into(), frames[3].into()], at) as f32 * C::SCALE;
    }
}

#[inline(always)]
fn vector<S: Vector, C: Curve, const NEAR: bool>(simd: S, curve: C, window: &[i16], stride: Stride, out: &mut Plane) {
    let step = short_step(stride);
    let offsets = S::u32s::from_fn(simd, |lane| lane as u32) * step;
    for (group, out) in out.as_chunks_mut::<LANES>().0[..stride.frames.div_ceil(LANES)].iter_mut().enumerate() {
        let (base, mut first) = group_start(stride, group);
        let frames = &window[base..];
        for vector in 0..LANES / S::WIDTH {
            let at = offsets + first;
            let pairs = if NEAR {
                simd.near_fours(frames, first, step, (at >> FRACTION).bitcast())
            } else {
                gather_fours(simd, frames, |lane| {
                    (first.wrapping_add(step.wrapping_mul(lane as u32)) >> FRACTION) as usize
                })
            };
            store(curve.vector(simd, pairs, at).to_float::<S::f32s>() * C::SCALE, out, vector * S::WIDTH);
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

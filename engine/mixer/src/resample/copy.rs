//! No resampling: a voice at the output's rate and on a whole frame comes out exactly as it is stored.

use fearless_simd::prelude::*;

use super::stride::Stride;
use crate::plane::Plane;
use crate::simd::{Vector, load, store};

const SCALE: f32 = 1.0 / 32768.0;

pub fn plain(window: &[i16], stride: Stride, out: &mut Plane) {
    for (out, &frame) in out[..stride.frames()].iter_mut().zip(window) {
        *out = f32::from(frame) * SCALE;
    }
}

#[inline(always)]
pub fn vector<S: Vector>(simd: S, window: &[i16], stride: Stride, out: &mut Plane) {
    for pair in 0..stride.frames().div_ceil(2 * S::WIDTH) {
        let at = pair * 2 * S::WIDTH;
        let (low, high) = load::<S, S::i16s>(simd, window, at).widen();
        store(low.to_float::<S::f32s>() * SCALE, &mut out[..], at);
        store(high.to_float::<S::f32s>() * SCALE, &mut out[..], at + S::WIDTH);
    }
}

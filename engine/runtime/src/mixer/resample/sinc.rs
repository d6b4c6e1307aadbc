//! The windowed sinc: each output is the dot product of 16 to 128 frames with weights for its phase.
//!
//! A vector runs along the taps, so frames and weights are plain loads. The top bits of the fraction choose a row of
//! the [`Band`], and the next 16 say how far along its slopes to go. Each output leaves a vector of partial sums; a
//! vector's worth of those are then summed together, which costs far less than summing each alone.

use dalsegno_core::output::Position;
use fearless_simd::prelude::*;

use super::Stride;
use super::sinc_table::{Band, MAX_TAPS, phase_bits};
use crate::mixer::plane::Plane;
use crate::mixer::simd::{LANES, Unit, Vector, dot_pairs, load, vectorized};

#[inline]
pub fn resample(unit: Unit, band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    match band.taps {
        16 => with_taps::<16>(unit.narrow(), band, window, stride, out),
        32 => with_taps::<32>(unit, band, window, stride, out),
        64 => with_taps::<64>(unit, band, window, stride, out),
        _ => with_taps::<MAX_TAPS>(unit, band, window, stride, out),
    }
}

#[inline]
fn with_taps<const TAPS: usize>(unit: Unit, band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    vectorized!(unit, simd => vector::<_, TAPS>(simd, band, window, stride, out), plain(band, window, stride, out));
}

/// An output's first frame, its row, and its distance from the row's middle in 65536ths of the row.
#[inline(always)]
fn split(position: Position, taps: usize) -> (usize, usize, i16) {
    let (fraction, bits) = (position as u32, phase_bits(taps));
    ((position >> 32) as usize, (fraction >> (32 - bits)) as usize, (fraction >> (16 - bits)) as i16 ^ i16::MIN)
}

fn plain(band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    for (output, out) in out[..stride.frames].iter_mut().enumerate() {
        let (first, row, along) = split(stride.at(output), band.taps);
        let (weights, slopes) = band.rows()[row * 2 * band.taps..].split_at(band.taps);
        let mut sum = 0;
        for ((&frame, &weight), &slope) in window[first..].iter().zip(weights).zip(slopes) {
            sum += i32::from(frame) * (i32::from(weight) + ((i32::from(slope) * i32::from(along)) >> 16));
        }
        *out = sum as f32 * band.scale;
    }
}

#[inline(always)]
fn vector<S: Vector, const TAPS: usize>(simd: S, band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    let rows = &band.rows()[..(2 * TAPS) << phase_bits(TAPS)];
    let mut position = stride.phase;
    for out in out.chunks_exact_mut(S::WIDTH).take(stride.frames.div_ceil(S::WIDTH)) {
        let mut sums = [S::i32s::splat(simd, 0); LANES];
        for sum in &mut sums[..S::WIDTH] {
            let (first, row, along) = split(position, TAPS);
            let (frames, row) = (&window[first..first + TAPS], &rows[row * 2 * TAPS..][..2 * TAPS]);
            let along = S::i16s::splat(simd, along);
            for part in 0..TAPS / (2 * S::WIDTH) {
                let tap = part * 2 * S::WIDTH;
                let weights = load::<S, S::i16s>(simd, row, tap) + simd.mul_high(load(simd, row, TAPS + tap), along);
                *sum += dot_pairs::<S>(load::<S, S::i16s>(simd, frames, tap), weights);
            }
            position = position.wrapping_add(stride.step);
        }
        (simd.sum_rows(sums).to_float::<S::f32s>() * band.scale).store_slice(out);
    }
}

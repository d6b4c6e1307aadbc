//! The windowed sinc: each output is the dot product of 16 to 128 frames with weights for its phase.
//!
//! A vector runs along the taps, so frames and weights are plain loads. The top bits of an output's fraction choose a
//! row of the [`Band`], and the next 16 say how far along its slopes to go. Each output leaves a vector of partial
//! sums, and a vector's worth of those are summed together, which costs far less than summing each alone.

use dalsegno_format::run::{MAX_STEP, Position};
use fearless_simd::prelude::*;

use super::sinc_table::{Band, MAX_TAPS, phase_bits};
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
use super::sinc_wasm::vector;
use super::stride::Stride;
use crate::plane::Plane;
use crate::simd::{LANES, Unit, Vector, dot_pairs, load, unrolled, vectorized};

#[inline]
pub fn resample(unit: Unit, band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    match band.taps {
        16 => with_taps::<16>(unit.narrow(), band, window, stride, out),
        32 => with_taps::<32>(unit, band, window, stride, out),
        _ => with_taps::<MAX_TAPS>(unit, band, window, stride, out),
    }
}

/// The longest filters are rare, and share one copy of the code.
#[inline]
fn with_taps<const TAPS: usize>(unit: Unit, band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    vectorized!(
        unit,
        simd => vector(simd, if TAPS == MAX_TAPS { band.taps } else { TAPS }, band, window, stride, out),
        plain(band, window, stride, out)
    );
}

/// An output's first frame, where its row starts, and its distance from the row's middle in 65536ths of the row.
#[inline(always)]
fn split(position: Position, taps: usize) -> (usize, usize, i16) {
    let (fraction, bits) = (position as u32, phase_bits(taps));
    let row = (fraction >> (32 - bits)) as usize;
    ((position >> 32) as usize, row.wrapping_mul(2 * taps), (fraction >> (16 - bits)) as i16 ^ i16::MIN)
}

fn plain(band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    for (output, out) in out[..stride.frames()].iter_mut().enumerate() {
        let (first, row, along) = split(stride.position(output), band.taps);
        let (weights, slopes) = band.rows()[row..].split_at(band.taps);
        let mut sum = 0;
        for ((&frame, &weight), &slope) in window[first..].iter().zip(weights).zip(slopes) {
            sum += i32::from(frame) * (i32::from(weight) + ((i32::from(slope) * i32::from(along)) >> 16));
        }
        *out = sum as f32 * band.scale;
    }
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[inline(always)]
#[allow(unsafe_code)]
fn vector<S: Vector>(simd: S, taps: usize, band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    let (outputs, step, scale) = (stride.groups() * LANES, stride.0.step, band.scale);
    let rows = &band.rows()[..(2 * taps) << phase_bits(taps)];
    if step > MAX_STEP || (stride.position(outputs) >> 32) as usize + taps > window.len() {
        return;
    }
    let mut position = stride.position(0);
    for out in out[..outputs].chunks_exact_mut(S::WIDTH) {
        let mut sums = [S::i32s::splat(simd, 0); LANES];
        unrolled!(lane < S::WIDTH => {
            let (first, row, along) = split(position, taps);
            // SAFETY: positions only rise, and the last was checked against the window above. `rows` has a row for
            // every value of the bits that choose one.
            let (frames, row) = unsafe {
                let (frames, row) = (window.as_ptr().wrapping_add(first), rows.as_ptr().wrapping_add(row));
                (&*std::ptr::slice_from_raw_parts(frames, taps), &*std::ptr::slice_from_raw_parts(row, 2 * taps))
            };
            sums[lane] = dot(simd, frames, row, S::i16s::splat(simd, along));
            position = position.wrapping_add(step);
        });
        (simd.sum_rows(sums).to_float::<S::f32s>() * scale).store_slice(out);
    }
}

#[inline(always)]
fn dot<S: Vector>(simd: S, frames: &[i16], row: &[i16], along: S::i16s) -> S::i32s {
    let (weights, slopes) = row.split_at(frames.len());
    let (mut sum, mut tap) = (S::i32s::splat(simd, 0), 0);
    while tap < frames.len() {
        let weights = load::<S, S::i16s>(simd, weights, tap) + simd.mul_high(along, load(simd, slopes, tap));
        sum += dot_pairs::<S>(load::<S, S::i16s>(simd, frames, tap), weights);
        tap += 2 * S::WIDTH;
    }
    sum
}

//! The windowed sinc: each output is the dot product of 16 to 128 frames with weights for its phase.
//!
//! A vector runs along the taps, so frames and weights are plain loads. The top bits of an output's fraction choose a
//! row of the [`Band`], and the next 16 say how far along its slopes to go; those addresses are worked out first, a
//! vector at a time. Each output leaves a vector of partial sums, and a vector's worth of those are summed together,
//! which costs far less than summing each alone.

use dalsegno_core::QUANTUM;
use fearless_simd::prelude::*;

use super::sinc_table::{Band, MAX_TAPS, phase_bits};
use super::stride::{FRACTION, Stride};
use crate::mixer::plane::Plane;
use crate::mixer::simd::{LANES, Unit, Vector, dot_pairs, load, store, unrolled, vectorized};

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

fn plain(band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    let bits = phase_bits(band.taps);
    for (output, out) in out[..stride.frames()].iter_mut().enumerate() {
        let (first, at) = stride.place(output);
        let (row, along) = (at >> (FRACTION - bits), (at >> (FRACTION - bits - 16) & 0xffff) as i32 - 0x8000);
        let (weights, slopes) = band.rows()[row as usize * 2 * band.taps..].split_at(band.taps);
        let mut sum = 0;
        for ((&frame, &weight), &slope) in window[first..].iter().zip(weights).zip(slopes) {
            sum += i32::from(frame) * (i32::from(weight) + ((i32::from(slope) * along) >> 16));
        }
        *out = sum as f32 * band.scale;
    }
}

/// For each output: its first frame, the start of its row, and its distance from the row's middle, twice over.
#[repr(align(64))]
struct Addresses([[u32; QUANTUM]; 3]);

#[inline(always)]
#[allow(unsafe_code)]
fn vector<S: Vector>(simd: S, taps: usize, band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    let (bits, groups) = (phase_bits(taps), stride.groups());
    let rows = &band.rows()[..(2 * taps) << bits];
    let Some(last) = window.len().checked_sub(taps) else { return };

    let Addresses([firsts, starts, alongs]) = &mut Addresses([[0; QUANTUM]; 3]);
    let offsets = stride.offsets(simd);
    for group in 0..groups {
        let (base, fraction) = stride.group_start(group);
        let mut at = offsets + fraction;
        for vector in 0..LANES / S::WIDTH {
            let output = group * LANES + vector * S::WIDTH;
            let along = ((at >> (FRACTION - bits - 16)) & 0xffff) ^ 0x8000;
            store(((at >> FRACTION) + base as u32).min(last.min(1 << 30) as u32), firsts, output);
            store((at << (32 - FRACTION) >> (32 - bits)) << (2 * taps).ilog2(), starts, output);
            store(along | along << 16, alongs, output);
            at += stride.short_step().wrapping_mul(S::WIDTH as u32);
        }
    }

    let addresses = firsts.chunks_exact(S::WIDTH).zip(starts.chunks_exact(S::WIDTH)).zip(alongs.chunks_exact(S::WIDTH));
    for (out, ((firsts, starts), alongs)) in out[..groups * LANES].chunks_exact_mut(S::WIDTH).zip(addresses) {
        let mut sums = [S::i32s::splat(simd, 0); LANES];
        unrolled!(lane < S::WIDTH => {
            // SAFETY: above, each first frame was held to `window.len() - taps`, and each row's number to `bits` bits.
            let (frames, row) = unsafe {
                let (frames, row) = (window.as_ptr().add(firsts[lane] as usize), rows.as_ptr().add(starts[lane] as usize));
                (&*std::ptr::slice_from_raw_parts(frames, taps), &*std::ptr::slice_from_raw_parts(row, 2 * taps))
            };
            sums[lane] = dot(simd, frames, row, S::u32s::splat(simd, alongs[lane]).bitcast());
        });
        (simd.sum_rows(sums).to_float::<S::f32s>() * band.scale).store_slice(out);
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

//! The sinc's vector kernel, arranged for the compilers in browsers.
//!
//! They make all of a block's loads before its arithmetic, so four outputs at once would overflow the registers. Here
//! each output's partial sums go to memory, and are summed afterwards.

use std::arch::wasm32::*;
use std::mem::MaybeUninit;

use dalsegno_format::QUANTUM;
use dalsegno_format::run::MAX_STEP;
use fearless_simd::{WasmSimd128, prelude::*};

use super::sinc_table::{Band, phase_bits};
use super::stride::Stride;
use crate::plane::Plane;
use crate::simd::LANES;

#[inline(always)]
#[allow(unsafe_code)]
pub fn vector(simd: WasmSimd128, taps: usize, band: &Band, window: &[i16], stride: Stride, out: &mut Plane) {
    let (outputs, step, bits) = (stride.groups() * LANES, stride.0.step, phase_bits(taps));
    let rows = &band.rows()[..(2 * taps) << bits];
    if step > MAX_STEP || (stride.position(outputs) >> 32) as usize + taps > window.len() {
        return;
    }
    let (mut sums, mut position) = ([MaybeUninit::<v128>::uninit(); QUANTUM], stride.position(0));
    // The high half of each lane is the distance from the row's middle.
    let (mut along, onward) = (u32x4_splat((position as u32) << bits ^ 1 << 31), u32x4_splat((step as u32) << bits));
    for sum in &mut sums[..outputs] {
        let frames = window.as_ptr().wrapping_add((position >> 32) as usize);
        let row = rows.as_ptr().wrapping_add((position as u32 >> (32 - bits)) as usize * 2 * taps);
        let even = u32x4_shr(along, 16);
        let odd = u32x4_shl(even, 16);
        let mut total = i32x4_splat(0);
        for tap in (0..taps / 8).map(|eighth| 8 * eighth) {
            // SAFETY: positions only rise, and the last was checked against the window above. `rows` has a row for
            // every value of the bits that choose one. These loads need no alignment.
            let (frames, weights, slopes) = unsafe {
                (
                    v128_load(frames.add(tap).cast()),
                    v128_load(row.add(tap).cast()),
                    v128_load(row.add(taps + tap).cast()),
                )
            };
            let (low, high) = (u32x4_shr(i32x4_dot_i16x8(slopes, even), 16), i32x4_dot_i16x8(slopes, odd));
            let weights = i16x8_add(weights, i16x8_shuffle::<0, 9, 2, 11, 4, 13, 6, 15>(low, high));
            total = i32x4_add(total, i32x4_dot_i16x8(frames, weights));
        }
        sum.write(total);
        (position, along) = (position.wrapping_add(step), u32x4_add(along, onward));
    }
    let scale = f32x4_splat(band.scale);
    for (out, sums) in out.as_chunks_mut::<4>().0.iter_mut().zip(sums[..outputs].as_chunks::<4>().0) {
        // SAFETY: the loop above wrote the first `outputs`.
        let [a, b, c, d] = unsafe { std::mem::transmute::<[MaybeUninit<v128>; 4], [v128; 4]>(*sums) };
        let scaled = f32x4_mul(f32x4_convert_i32x4(fold(fold(a, b), fold(c, d))), scale);
        fearless_simd::f32x4::simd_from(simd, scaled).store_slice(out);
    }
}

/// The sums of neighbouring lanes of `a`, then those of `b`.
#[inline(always)]
fn fold(a: v128, b: v128) -> v128 {
    i32x4_add(i32x4_shuffle::<0, 2, 4, 6>(a, b), i32x4_shuffle::<1, 3, 5, 7>(a, b))
}

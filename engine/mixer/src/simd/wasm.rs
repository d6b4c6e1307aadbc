//! What WebAssembly's SIMD does better than the portable code.

use std::arch::wasm32::*;

use fearless_simd::{WasmSimd128, i16x8, prelude::*};

use super::{LANES, Vector, load};

impl Vector for WasmSimd128 {
    /// There is no such instruction, and browsers make about nine of widening, multiplying and narrowing. A dot product
    /// with every other value cleared is one.
    #[inline(always)]
    fn mul_high(self, a: Self::i16s, b: Self::i16s) -> Self::i16s {
        let (a, b) = (v128::from(a), v128::from(b));
        let even = i32x4_dot_i16x8(v128_and(a, u32x4_splat(0xffff)), b);
        let odd = i32x4_dot_i16x8(v128_and(a, u32x4_splat(0xffff_0000)), b);
        i16x8_shuffle::<0, 9, 2, 11, 4, 13, 6, 15>(u32x4_shr(even, 16), odd).simd_into(self)
    }

    /// Only 32768 reads otherwise with a sign, and it is multiplied by 0.
    #[inline(always)]
    fn mul_high_unsigned(self, a: Self::u16s, b: Self::u16s) -> Self::u16s {
        self.mul_high(a.bitcast(), b.bitcast()).bitcast()
    }

    /// Written out, since the portable loop leaves all sixteen rows in memory, and copying them there is a call.
    #[inline(always)]
    fn transpose(self, rows: &mut [Self::f32s; LANES]) {
        let (low_ac, high_ac) = rows[0].interleave(rows[2]);
        let (low_bd, high_bd) = rows[1].interleave(rows[3]);
        (rows[0], rows[1]) = low_ac.interleave(low_bd);
        (rows[2], rows[3]) = high_ac.interleave(high_bd);
    }

    /// It loads eight frames from where the first lane reads.
    #[inline(always)]
    fn near_fours(self, frames: &[i16], first: u32, _step: u32, indexes: Self::i32s) -> [Self::i32s; 2] {
        let start = first >> 22;
        let frames = &frames[start as usize..][..10];
        let offsets = u32x4_sub(indexes.into(), u32x4_splat(start));
        let bytes = u32x4_add(u32x4_mul(offsets, u32x4_splat(0x0202_0202)), u32x4_splat(0x0302_0100));
        let (early, late) = (load::<_, i16x8<_>>(self, frames, 0), load::<_, i16x8<_>>(self, frames, 2));
        [i8x16_swizzle(early.into(), bytes).simd_into(self), i8x16_swizzle(late.into(), bytes).simd_into(self)]
    }
}

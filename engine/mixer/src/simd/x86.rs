//! What SSE2, AVX2 and AVX-512 do better than the portable code.

#[cfg(target_arch = "x86")]
use std::arch::x86::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::{Avx2, Avx512, Level, Sse2, f32x8, i16x8, i16x16, i16x32, i32x8, i32x16, kernel, prelude::*};

use super::{LANES, Unit, Vector, VectorUnit, load, unrolled};

pub fn detect(limit: VectorUnit, level: Level) -> Unit {
    let best = level.as_avx2().filter(|_| limit != VectorUnit::Baseline).map(Unit::Avx2);
    #[cfg(every_x86_unit)]
    let best = (level.as_avx512().filter(|_| limit == VectorUnit::Best).map(Unit::Avx512))
        .or(best)
        .or(level.as_sse2().map(Unit::Sse2));
    best.unwrap_or(Unit::Plain)
}

/// A method of [`Vector`] that is one instruction on two vectors.
///
/// The intrinsics for these are written as "widen, multiply, narrow". When one feeds another, LLVM merges the steps and
/// then cannot find the instruction again, which made the cubic twice as slow. Assembly it leaves alone.
macro_rules! instruction {
    ($method:ident, $unit:ident, $vector:ident, $register:ty, $($assembly:tt)*) => {
        #[inline(always)]
        #[allow(unsafe_code)]
        fn $method(self, a: Self::$vector, b: Self::$vector) -> Self::$vector {
            type V = <$unit as Simd>::$vector;
            kernel!(
                #[inline(always)]
                fn run(simd: $unit, a: V, b: V) -> V {
                    let (a, b): ($register, $register) = (a.into(), b.into());
                    let product: $register;
                    // SAFETY: the token proves that the processor has the instruction, which touches only these registers.
                    unsafe { assembly!(product, a, b, $($assembly)*) };
                    product.simd_into(simd)
                }
            );
            run(self, a, b)
        }
    };
}

macro_rules! assembly {
    ($out:ident, $a:ident, $b:ident, xmm_reg, $name:literal) => {
        std::arch::asm!(concat!($name, " {}, {}"), inout(xmm_reg) $a => $out, in(xmm_reg) $b, options(pure, nomem, nostack, preserves_flags))
    };
    ($out:ident, $a:ident, $b:ident, $class:ident, $name:literal) => {
        std::arch::asm!(concat!($name, " {}, {}, {}"), lateout($class) $out, in($class) $a, in($class) $b, options(pure, nomem, nostack, preserves_flags))
    };
}

impl Vector for Sse2 {
    instruction!(mul_high, Sse2, i16s, __m128i, xmm_reg, "pmulhw");
    instruction!(mul_high_unsigned, Sse2, u16s, __m128i, xmm_reg, "pmulhuw");

    /// SSE2 has no minimum or maximum of 32-bit lanes, but it can pack them.
    #[inline(always)]
    fn saturate(self, values: Self::i32s) -> Self::i32s {
        let packed = values.saturating_narrow(values);
        packed.zip_low(packed).bitcast()
    }
}

impl Vector for Avx2 {
    instruction!(mul_high, Avx2, i16s, __m256i, ymm_reg, "vpmulhw");
    instruction!(mul_high_unsigned, Avx2, u16s, __m256i, ymm_reg, "vpmulhuw");

    /// Shuffles are cheap only within a 128-bit half, so the halves meet last.
    #[inline(always)]
    fn sum_rows(self, rows: [Self::i32s; LANES]) -> Self::i32s {
        let low = sum_halves(self, [rows[0], rows[1], rows[2], rows[3]]);
        let high = sum_halves(self, [rows[4], rows[5], rows[6], rows[7]]);
        let (low, high) = (low.split(), high.split());
        low.0.combine(high.0) + low.1.combine(high.1)
    }

    #[inline(always)]
    fn transpose(self, rows: &mut [Self::f32s; LANES]) {
        let top = transpose_halves(self, [rows[0], rows[1], rows[2], rows[3]]);
        let bottom = transpose_halves(self, [rows[4], rows[5], rows[6], rows[7]]);
        for row in 0..4 {
            let (top, bottom) = (top[row].split(), bottom[row].split());
            (rows[row], rows[row + 4]) = (top.0.combine(bottom.0), top.1.combine(bottom.1));
        }
    }

    /// Each half of the vector loads eight frames from where its own first lane reads.
    #[inline(always)]
    fn near_fours(self, frames: &[i16], first: u32, step: u32, indexes: Self::i32s) -> [Self::i32s; 2] {
        // Neither reaches 32, and saying so spares the tests of the bounds.
        let (low, high) = ((first >> 22) as usize % 32, (first.wrapping_add(step << 2) >> 22) as usize % 32);
        let (low, high) = (&frames[low..low + 10], &frames[high..high + 10]);
        let early = load::<_, i16x8<_>>(self, low, 0).combine(load::<_, i16x8<_>>(self, high, 0));
        let late = load::<_, i16x8<_>>(self, low, 2).combine(load::<_, i16x8<_>>(self, high, 2));
        pick_pairs_in_halves(self, early, late, indexes)
    }
}

impl Vector for Avx512 {
    instruction!(mul_high, Avx512, i16s, __m512i, zmm_reg, "vpmulhw");
    instruction!(mul_high_unsigned, Avx512, u16s, __m512i, zmm_reg, "vpmulhuw");

    /// Likewise: within each quarter of the vector first, then across the quarters.
    #[inline(always)]
    fn sum_rows(self, mut rows: [Self::i32s; LANES]) -> Self::i32s {
        unrolled!(pair < 8 => rows[pair] = fold_in_quarters(self, rows[2 * pair], rows[2 * pair + 1]));
        unrolled!(pair < 4 => rows[pair] = fold_in_quarters(self, rows[2 * pair], rows[2 * pair + 1]));
        fold_quarters(self, fold_quarters(self, rows[0], rows[1]), fold_quarters(self, rows[2], rows[3]))
    }

    #[inline(always)]
    fn near_fours(self, frames: &[i16], _first: u32, _step: u32, indexes: Self::i32s) -> [Self::i32s; 2] {
        let frames = &frames[..34];
        pick_pairs(self, load(self, frames, 0), load(self, frames, 2), indexes)
    }
}

kernel!(
    /// In each half: the sum of that half of each row. Adding neighbours would become `vphaddd`, which is slower.
    #[inline(always)]
    fn sum_halves(simd: Avx2, rows: [i32x8<Avx2>; 4]) -> i32x8<Avx2> {
        let (a, b, c, d) = (rows[0].into(), rows[1].into(), rows[2].into(), rows[3].into());
        let ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let cd = _mm256_add_epi32(_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd)).simd_into(simd)
    }
);

kernel!(
    /// In each quarter: the sums of neighbouring lanes of `a`, then those of `b`.
    #[inline(always)]
    fn fold_in_quarters(simd: Avx512, a: i32x16<Avx512>, b: i32x16<Avx512>) -> i32x16<Avx512> {
        let (a, b) = (_mm512_castsi512_ps(a.into()), _mm512_castsi512_ps(b.into()));
        let even = _mm512_castps_si512(_mm512_shuffle_ps::<0b10_00_10_00>(a, b));
        let odd = _mm512_castps_si512(_mm512_shuffle_ps::<0b11_01_11_01>(a, b));
        _mm512_add_epi32(even, odd).simd_into(simd)
    }
);

kernel!(
    /// The sums of neighbouring quarters of `a`, then those of `b`.
    #[inline(always)]
    fn fold_quarters(simd: Avx512, a: i32x16<Avx512>, b: i32x16<Avx512>) -> i32x16<Avx512> {
        let even = _mm512_shuffle_i32x4::<0b10_00_10_00>(a.into(), b.into());
        _mm512_add_epi32(even, _mm512_shuffle_i32x4::<0b11_01_11_01>(a.into(), b.into())).simd_into(simd)
    }
);

kernel!(
    /// Transposes the four by four block in each half.
    #[inline(always)]
    fn transpose_halves(simd: Avx2, rows: [f32x8<Avx2>; 4]) -> [f32x8<Avx2>; 4] {
        let (a, b, c, d) = (rows[0].into(), rows[1].into(), rows[2].into(), rows[3].into());
        let (low_ac, high_ac) = (_mm256_unpacklo_ps(a, c), _mm256_unpackhi_ps(a, c));
        let (low_bd, high_bd) = (_mm256_unpacklo_ps(b, d), _mm256_unpackhi_ps(b, d));
        [
            _mm256_unpacklo_ps(low_ac, low_bd).simd_into(simd),
            _mm256_unpackhi_ps(low_ac, low_bd).simd_into(simd),
            _mm256_unpacklo_ps(high_ac, high_bd).simd_into(simd),
            _mm256_unpackhi_ps(high_ac, high_bd).simd_into(simd),
        ]
    }
);

kernel!(
    /// From each of two vectors, the two frames at each index, counted from the first index in the same half.
    #[inline(always)]
    fn pick_pairs_in_halves(simd: Avx2, a: i16x16<Avx2>, b: i16x16<Avx2>, indexes: i32x8<Avx2>) -> [i32x8<Avx2>; 2] {
        let indexes = _mm256_sub_epi32(indexes.into(), _mm256_shuffle_epi32::<0>(indexes.into()));
        let low_bytes =
            _mm256_set_epi64x(0x0c0c_0c0c_0808_0808, 0x0404_0404 << 32, 0x0c0c_0c0c_0808_0808, 0x0404_0404 << 32);
        let spread = _mm256_shuffle_epi8(_mm256_add_epi32(indexes, indexes), low_bytes);
        let bytes = _mm256_add_epi8(spread, _mm256_set1_epi32(0x0302_0100));
        [_mm256_shuffle_epi8(a.into(), bytes).simd_into(simd), _mm256_shuffle_epi8(b.into(), bytes).simd_into(simd)]
    }
);

kernel!(
    /// From each of two vectors, the two frames at each index.
    #[inline(always)]
    fn pick_pairs(simd: Avx512, a: i16x32<Avx512>, b: i16x32<Avx512>, indexes: i32x16<Avx512>) -> [i32x16<Avx512>; 2] {
        let words = (indexes + ((indexes + 1) << 16)).into();
        [
            _mm512_permutexvar_epi16(words, a.into()).simd_into(simd),
            _mm512_permutexvar_epi16(words, b.into()).simd_into(simd),
        ]
    }
);

/// A fixed number of requests, since a loop whose length differs for each voice is mispredicted.
#[inline(always)]
pub fn prefetch(first: *const i8, bytes: usize) {
    kernel!(
        #[inline(always)]
        fn spread(_simd: Sse2, first: *const i8, bytes: usize) {
            for seventh in 0..8 {
                _mm_prefetch::<_MM_HINT_T0>(first.wrapping_add(seventh * ((bytes + bytes / 8) / 8).min(64)));
                if bytes == 0 {
                    break;
                }
            }
        }
    );
    if let Some(simd) = Level::baseline().as_sse2() {
        spread(simd, first, bytes);
    }
}

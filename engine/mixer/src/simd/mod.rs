//! Chooses a vector unit at run time, and names the few operations that `fearless_simd` lacks.
//!
//! A kernel is written once, over a token `S: Vector`, and [`vectorized!`] compiles it for every unit. It must be
//! `#[inline(always)]` all the way down, or it is compiled without the unit's instructions. Kernels use integers, or
//! floats lane by lane with no fused multiply-add, so the width of the vector never shows in the result.

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86;

use fearless_simd::{Fallback, Level, prelude::*};

/// 32-bit lanes in the widest vector.
pub const LANES: usize = 16;

/// The widest vector unit that the mixer may use. All give the same bits, so this matters only for speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorUnit {
    /// The best that the processor has, up to AVX-512.
    #[default]
    Best,
    /// At most AVX2.
    Avx2,
    /// What every processor of the target has: SSE2, NEON or WebAssembly's SIMD.
    Baseline,
    /// None: the plain code that the vector kernels are tested against.
    Plain,
}

/// Proof that the processor has a vector unit.
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    /// A module with SIMD loads only where that runs, so it is spared a second copy of every kernel.
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    Plain,
    #[cfg(every_x86_unit)]
    Sse2(fearless_simd::Sse2),
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    Avx2(fearless_simd::Avx2),
    #[cfg(every_x86_unit)]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Wasm(fearless_simd::WasmSimd128),
}

impl Unit {
    /// The best unit that the processor has and `limit` allows.
    pub fn detect(limit: VectorUnit) -> Self {
        match (limit, Level::new()) {
            #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
            (VectorUnit::Plain, _) => Self::Plain,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (_, level) => x86::detect(limit, level),
            #[cfg(target_arch = "aarch64")]
            (_, Level::Neon(neon)) => Self::Neon(neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            _ => Self::Wasm(fearless_simd::WasmSimd128::assume_supported()),
            #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_feature = "simd128")))]
            _ => Self::Plain,
        }
    }

    /// This unit, with vectors of at most 256 bits.
    pub fn narrow(self) -> Self {
        match self {
            #[cfg(every_x86_unit)]
            Self::Avx512(wide) => wide.level().as_avx2().map_or(self, Self::Avx2),
            _ => self,
        }
    }
}

/// What [`Unit::Plain`] runs a vector kernel on: arrays of scalars.
#[cfg(any(every_x86_unit, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
pub fn portable() -> Fallback {
    Fallback::new()
}

/// In a build for size it is SSE2, which every such processor has, and which takes a third of the code.
#[cfg(not(any(every_x86_unit, not(all(target_arch = "x86_64", target_feature = "sse2")))))]
pub fn portable() -> fearless_simd::Sse2 {
    Level::baseline().as_sse2().expect("it is part of the target")
}

/// Evaluates `$body` with `$simd` as the unit's token. For [`Unit::Plain`] it evaluates `$plain` or, without one,
/// `$body` on [`portable`] vectors.
macro_rules! vectorized {
    ($unit:expr, $simd:ident => $body:expr) => {
        vectorized!($unit, $simd => $body, {
            let $simd = $crate::simd::portable();
            fearless_simd::Simd::vectorize($simd, #[inline(never)] || $body)
        })
    };
    ($unit:expr, $simd:ident => $body:expr, $plain:expr) => {{
        use $crate::simd::Unit;
        match $unit {
            #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
            Unit::Plain => $plain,
            #[cfg(every_x86_unit)]
            Unit::Sse2($simd) => fearless_simd::Simd::vectorize($simd, #[inline(never)] || $body),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Unit::Avx2($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
            #[cfg(every_x86_unit)]
            Unit::Avx512($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
            #[cfg(target_arch = "aarch64")]
            Unit::Neon($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Unit::Wasm($simd) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body),
        }
    }};
}
pub(crate) use vectorized;

/// A loop over at most [`LANES`] lanes, written out, so that arrays which it indexes stay in registers.
macro_rules! unrolled {
    ($lane:ident < $count:expr => $body:expr) => {
        $crate::simd::unrolled!($lane, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($lane:ident, $count:expr, $body:expr, $($each:literal)*) => {{
        $(if const { $each < $count } {
            let $lane: usize = $each;
            $body;
        })*
    }};
}
pub(crate) use unrolled;

/// A vector unit. The methods' bodies here are portable; a unit overrides those that it has a better way to do.
pub trait Vector: Simd {
    /// 32-bit lanes in a vector.
    const WIDTH: usize = <Self::f32s as SimdBase<Self>>::LEN;

    /// The high half of each signed product.
    #[inline(always)]
    fn mul_high(self, a: Self::i16s, b: Self::i16s) -> Self::i16s {
        let (low, high) = a.widening_mul(b);
        (low >> 16).narrow(high >> 16)
    }

    /// The high half of each unsigned product. No value is over 32768, and that is only ever multiplied by 0.
    #[inline(always)]
    fn mul_high_unsigned(self, a: Self::u16s, b: Self::u16s) -> Self::u16s {
        let (low, high) = a.widening_mul(b);
        (low >> 16).narrow(high >> 16)
    }

    /// Leaves each lane's nearest 16-bit value in its low half, and anything in its high half.
    #[inline(always)]
    fn saturate(self, values: Self::i32s) -> Self::i32s {
        values.max(i32::from(i16::MIN)).min(i32::from(i16::MAX))
    }

    /// Lane `n` is the sum of all the lanes of `rows[n]`.
    #[inline(always)]
    fn sum_rows(self, mut rows: [Self::i32s; LANES]) -> Self::i32s {
        for round in 1..=Self::WIDTH.ilog2() {
            for pair in 0..Self::WIDTH >> round {
                let (even, odd) = rows[2 * pair].deinterleave(rows[2 * pair + 1]);
                rows[pair] = even + odd;
            }
        }
        rows[0]
    }

    /// Swaps the rows and columns of the first [`Self::WIDTH`] vectors.
    #[inline(always)]
    fn transpose(self, rows: &mut [Self::f32s; LANES]) {
        for _ in 0..Self::WIDTH.ilog2() {
            let old = *rows;
            for row in 0..Self::WIDTH / 2 {
                (rows[2 * row], rows[2 * row + 1]) = old[row].interleave(old[row + Self::WIDTH / 2]);
            }
        }
    }

    /// As [`gather_fours`], where lane `n` reads at `(first + n * step) >> 22`, which is also `indexes[n]`, and the
    /// step is at most two frames. Such reads lie close enough for a unit to make them with two loads and a shuffle.
    #[inline(always)]
    fn near_fours(self, frames: &[i16], first: u32, step: u32, _indexes: Self::i32s) -> [Self::i32s; 2] {
        gather_fours(self, frames, |lane| (first.wrapping_add(step.wrapping_mul(lane as u32)) >> 22) as usize)
    }
}

impl Vector for Fallback {}
#[cfg(target_arch = "aarch64")]
impl Vector for fearless_simd::Neon {}

/// Four values in a row for each lane, from `index(lane)` on: the first two packed in one vector, then the last two.
#[inline(always)]
pub fn gather_fours<S: Vector>(simd: S, values: &[i16], index: impl Fn(usize) -> usize) -> [S::i32s; 2] {
    let mut fours = [0_u64; LANES];
    if let Some(last) = values.len().checked_sub(4) {
        // A limit in place of a bounds check leaves no branch between the loads.
        unrolled!(lane < S::WIDTH => {
            let four: [i16; 4] = values[index(lane).min(last)..].first_chunk().copied().unwrap_or_default();
            fours[lane] = zerocopy::transmute!(four);
        });
    }
    let low: S::i32s = load::<S, S::u64s>(simd, &fours, 0).bitcast();
    let (first, last) = low.deinterleave(load::<S, S::u64s>(simd, &fours, S::WIDTH / 2).bitcast::<S::i32s>());
    [first, last]
}

/// The vector that starts at `values[at]`.
#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S>>(simd: S, values: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &values[at..at.wrapping_add(V::LEN)])
}

/// Writes a vector from `values[at]` on.
#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(vector: V, values: &mut [V::Element], at: usize) {
    vector.store_slice(&mut values[at..at.wrapping_add(V::LEN)]);
}

/// Multiplies 16-bit values and adds the two products in each 32-bit lane.
#[inline(always)]
pub fn dot_pairs<S: Simd>(a: impl Bytes<Bytes = S::u8s>, b: impl Bytes<Bytes = S::u8s>) -> S::i32s {
    a.bitcast::<S::i16s>().pairwise_dot_product(b.bitcast::<S::i16s>())
}

/// Asks for `first` and the `count` values after it to be brought into the cache. They need not exist.
#[inline(always)]
pub fn prefetch<T>(_first: *const T, _count: usize) {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    x86::prefetch(_first.cast(), _count * size_of::<T>());
}

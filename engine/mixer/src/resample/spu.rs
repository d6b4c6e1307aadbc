//! The PlayStation's "Gaussian" interpolation: four weights from a table of 256 phases.
//!
//! The console drops 14 bits from each product before it adds them, and one more from the sum. So each product is
//! taken by itself, as a multiply-and-add of pairs with the other weight masked out.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::fours::Curve;
use super::stride::FRACTION;
use crate::simd::{Vector, dot_pairs, gather_fours};

/// For each phase, the weights of the four frames, oldest first.
pub struct Table([[i16; 4]; 256]);

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let half = half_bell();
    Table(std::array::from_fn(|phase| quarters(phase).map(|index| half[index])))
});

fn quarters(phase: usize) -> [usize; 4] {
    [255 - phase, 511 - phase, 256 + phase, phase]
}

/// The console's table: half of a windowed sinc, levelled so that every phase sums to about 255/256.
fn half_bell() -> [i16; 512] {
    let raw: [f64; 512] = std::array::from_fn(|index| {
        let x = 511.5 - index as f64;
        let window = 0.42 + 0.5 * libm::cos(2.0 * PI * x / 1023.0) + 0.08 * libm::cos(4.0 * PI * x / 1023.0);
        libm::sin(PI * x / 500.0) / x * window
    });
    let scale = 32640.0 * 128.0 / raw.iter().sum::<f64>();
    std::array::from_fn(|index| {
        let phase_sum: f64 = quarters(index % 256).iter().map(|&other| raw[other] * scale).sum();
        libm::round(raw[index] * scale - (phase_sum - 32640.0) / 4.0) as i16
    })
}

#[inline(always)]
fn phase(at: u32) -> usize {
    (at >> (FRACTION - 8) & 255) as usize
}

impl Curve for &Table {
    const SCALE: f32 = 1.0 / 32768.0;

    fn plain(self, frames: [i32; 4], at: u32) -> i32 {
        frames.iter().zip(self.0[phase(at)]).map(|(frame, weight)| (frame * i32::from(weight)) >> 14).sum::<i32>() >> 1
    }

    #[inline(always)]
    fn weights<S: Vector>(self, simd: S, at: S::u32s) -> [S::i32s; 2] {
        gather_fours(simd, self.0.as_flattened(), |lane| phase(at[lane]) * 4)
    }

    #[inline(always)]
    fn apply<S: Vector>([early, late]: [S::i32s; 2], weights: [S::i32s; 2]) -> S::i32s {
        (products::<S>(early, weights[0]) + products::<S>(late, weights[1])) >> 1
    }
}

#[inline(always)]
fn products<S: Vector>(pair: S::i32s, weights: S::i32s) -> S::i32s {
    (dot_pairs::<S>(pair, weights & 0xffff) >> 14) + (dot_pairs::<S>(pair, weights & !0xffff) >> 14)
}

#[test]
fn the_table_is_the_consoles() {
    let half = half_bell().map(i64::from);
    assert_eq!([half[0], half[255], half[256], half[511]], [-1, 4807, 4871, 22963]);
    assert_eq!(half.iter().sum::<i64>(), 4_177_922);
    assert_eq!(half.iter().zip(0..).map(|(weight, index)| weight * index).sum::<i64>(), 1_664_885_784);
}

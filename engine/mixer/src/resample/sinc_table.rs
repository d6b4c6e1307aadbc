//! The weights of the sinc resampler: a Kaiser-windowed low-pass for each band of steps.
//!
//! A voice that is read faster must lose its highs first, or they fold back. So each octave of steps above 1 has eight
//! bands with falling cutoffs, and twice the taps of the octave below, which keeps the slope as steep at the output.
//! A band holds only a few phases, each as its weights and their slopes, so that it fits the first-level cache.

use std::f64::consts::PI;
use std::sync::LazyLock;

use dalsegno_format::run::{FRAME, Position};

/// The cap on taps, reached above step 4. Steps above 8 use the band of step 8, and what lies above its cutoff aliases.
pub const MAX_TAPS: usize = 128;

const BANDS_PER_OCTAVE: usize = 8;
const OCTAVES: usize = 3;

/// The Kaiser window's shape. Its side lobes lie just under the noise of 16-bit weights.
const BETA: f64 = 8.2;

/// The cutoff over the output rate, at a band's fastest step.
const CUTOFF: f64 = 0.455;

pub static BANDS: LazyLock<Bands> = LazyLock::new(|| {
    let faster = (0..OCTAVES * BANDS_PER_OCTAVE).map(|band| {
        let (octave, part) = (band / BANDS_PER_OCTAVE, band % BANDS_PER_OCTAVE);
        let fastest = f64::from(1 << octave) * (1.0 + (part + 1) as f64 / BANDS_PER_OCTAVE as f64);
        Band::new(32 << octave, CUTOFF / fastest)
    });
    Bands(std::iter::once(Band::new(16, 0.5)).chain(faster).collect())
});

pub struct Bands(Vec<Band>);

impl Bands {
    #[inline]
    pub fn for_step(&self, step: Position) -> &Band {
        if step <= FRAME {
            return &self.0[0];
        }
        let below = (step - 1).min((FRAME << OCTAVES) - 1);
        let part = (below >> (below.ilog2() - BANDS_PER_OCTAVE.ilog2())) as usize % BANDS_PER_OCTAVE;
        &self.0[1 + (below.ilog2() as usize - 32) * BANDS_PER_OCTAVE + part]
    }
}

/// One low-pass.
pub struct Band {
    pub taps: usize,
    /// What turns a sum of products into a fraction of full scale.
    pub scale: f32,
    storage: Vec<i16>,
    /// Where the rows start in `storage`: on a cache line.
    first: usize,
}

/// Bits of a position's fraction that choose the row. A longer filter is smoother, and needs fewer rows.
#[inline(always)]
pub const fn phase_bits(taps: usize) -> u32 {
    if taps <= 32 { 6 } else { 11 - taps.ilog2() }
}

impl Band {
    /// For each phase: the weights at its middle, then how much each changes across it.
    #[inline(always)]
    pub fn rows(&self) -> &[i16] {
        &self.storage[self.first..]
    }

    /// `cutoff` is in cycles per frame of the sample.
    fn new(taps: usize, cutoff: f64) -> Self {
        let phases = 1 << phase_bits(taps);
        let edges: Vec<_> = (0..=phases).map(|edge| weights(taps, cutoff, edge as f64 / phases as f64)).collect();

        // As large as can be, for the least noise, with no weight past 16 bits and no sum past 32.
        let largest = edges.iter().flatten().fold(0.0, |largest, weight| weight.abs().max(largest));
        let heaviest = edges.iter().map(|row| row.iter().map(|weight| weight.abs()).sum()).fold(0.0, f64::max);
        let unit = (32765.0 / largest).min((65535 - 2 * taps) as f64 / heaviest);

        let mut storage = vec![0; phases * 2 * taps + 32];
        let first = storage.as_ptr().addr().wrapping_neg() % 64 / 2;
        for (row, edges) in storage[first..].chunks_exact_mut(2 * taps).zip(edges.windows(2)) {
            for (tap, (from, to)) in edges[0].iter().zip(&edges[1]).enumerate() {
                let slope = libm::round((to - from) * unit);
                // The kernel rounds the slope's share down, which loses a half on average.
                let bias = if slope == 0.0 { 0.0 } else { 0.5 };
                row[tap] = libm::round((from + to) / 2.0 * unit + bias) as i16;
                row[taps + tap] = slope as i16;
            }
        }
        Self { taps, scale: (1.0 / (unit * 32768.0)) as f32, storage, first }
    }
}

/// The weights for an output that lies `phase` of a frame after the centre tap. They sum to one.
fn weights(taps: usize, cutoff: f64, phase: f64) -> Vec<f64> {
    let half = (taps / 2) as f64;
    let weight = |tap| {
        let x = tap as f64 - (half - 1.0) - phase;
        let sinc = if x == 0.0 { 2.0 * cutoff } else { libm::sin(2.0 * PI * cutoff * x) / (PI * x) };
        sinc * bessel(BETA * BETA * (1.0 - x * x / (half * half)))
    };
    let raw: Vec<f64> = (0..taps).map(weight).collect();
    let sum: f64 = raw.iter().sum();
    raw.iter().map(|weight| weight / sum).collect()
}

/// The modified Bessel function I0, from the square of its argument.
fn bessel(square: f64) -> f64 {
    (1..=16).rev().fold(1.0, |sum, k| 1.0 + sum * (square / f64::from(4 * k * k)))
}

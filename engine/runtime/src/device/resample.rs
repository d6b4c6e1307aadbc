//! Converts the finished mix to a device that runs at another rate.
#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

use std::f64::consts::PI;

use dalsegno_mixer::MAX_CHANNELS;

/// A sample of each channel, and zeros after them.
pub(super) type Frame = [f32; MAX_CHANNELS];

/// Taps at the lower of the two rates. With the window below they keep 18 kHz at 44.1 kHz, and reject by 90 dB.
const TAPS: usize = 80;
/// Rows of the table. Straight lines between so many err by under -100 dB.
const PHASES: usize = 256;
/// Source frames fetched at once.
const FETCH: usize = 128;

/// A windowed sinc whose position is an exact fraction, so that it never drifts.
pub(super) struct Resampler {
    from: u32,
    to: u32,
    taps: usize,
    /// `PHASES + 1` rows of `taps`.
    table: Vec<f32>,
    source: Vec<Frame>,
    /// The window begins `remainder / to` of a frame after `source[start]`.
    start: usize,
    remainder: u32,
}

impl Resampler {
    pub(super) fn new(from: u32, to: u32) -> Self {
        let ratio = (f64::from(to) / f64::from(from)).min(1.0);
        let taps = 2 * (TAPS as f64 / ratio / 2.0).ceil() as usize;
        let (half, cutoff) = (taps as f64 / 2.0, 0.91 * ratio);
        let weight = |x: f64| {
            let sinc = if x == 0.0 { cutoff } else { libm::sin(PI * cutoff * x) / (PI * x) };
            let blackman_harris = [0.35875, 0.48829, 0.14128, 0.01168].iter().zip(0..);
            sinc * blackman_harris.map(|(a, k)| a * libm::cos(PI * f64::from(k) * x / half)).sum::<f64>()
        };
        let row = |phase| (0..taps).map(move |tap| tap as f64 + 1.0 - half - phase as f64 / PHASES as f64);
        let table = (0..=PHASES).flat_map(row).map(|x| weight(x) as f32).collect();
        Self { from, to, taps, table, source: vec![Frame::default(); taps + FETCH], start: FETCH, remainder: 0 }
    }

    /// Source frames between one being fetched and being put out, on average.
    pub(super) fn latency(&self) -> u32 {
        ((self.taps + FETCH) / 2) as u32
    }

    pub(super) fn fill(&mut self, out: &mut [Frame], mut fetch: impl FnMut(&mut [Frame])) {
        for frame in out {
            while self.start > FETCH {
                self.source.copy_within(FETCH.., 0);
                fetch(&mut self.source[self.taps..]);
                self.start -= FETCH;
            }
            let phase = u64::from(self.remainder) * PHASES as u64;
            let (row, blend) = (phase / u64::from(self.to), (phase % u64::from(self.to)) as f32 / self.to as f32);
            let (before, after) = self.table[row as usize * self.taps..].split_at(self.taps);
            let mut sum = Frame::default();
            for ((before, after), source) in before.iter().zip(after).zip(&self.source[self.start..]) {
                let weight = before + (after - before) * blend;
                sum = std::array::from_fn(|channel| sum[channel] + weight * source[channel]);
            }
            *frame = sum.map(|sample| sample.clamp(-1.0, 1.0));
            self.start += ((self.remainder + self.from) / self.to) as usize;
            self.remainder = (self.remainder + self.from) % self.to;
        }
    }
}

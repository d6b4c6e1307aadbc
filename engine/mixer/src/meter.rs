//! Level meters, slow enough that a game which looks once a video frame misses nothing.

use dalsegno_format::QUANTUM;
use fearless_simd::{f32x16, prelude::*};

use crate::plane::Plane;
use crate::simd::{LANES, Vector};

/// A bus's recent level after its gain, left and right, where 1 is full scale. Other speakers count on their side. The master's is before the limiter.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "attach", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Meter {
    /// It rises at once, and falls by about 29 dB a second.
    pub peak: [f32; 2],
    /// Averaged over about a tenth of a second.
    pub rms: [f32; 2],
    /// The dB that its compressors take off, and on the master the limiter too. It falls by half in 0.2 s.
    pub reduction: f32,
}

/// Below this (-100 dB) a meter reads zero.
const FLOOR: f32 = 1e-5;

/// How much of the peak and of the mean square is left after a quantum.
#[derive(Clone, Copy)]
pub struct Ballistics([f32; 2]);

impl Ballistics {
    pub fn new(rate: u32) -> Self {
        Self([0.3, 0.1].map(|seconds| libm::expf(-(QUANTUM as f32) / (rate as f32 * seconds))))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Levels {
    peak: [f32; 2],
    mean_square: [f32; 2],
    reduction: f32,
}

impl Levels {
    /// Lets a quantum pass.
    #[inline]
    pub fn fall(&mut self, ballistics: Ballistics) {
        self.reduction = if self.reduction > 0.01 { self.reduction * ballistics.0[0] } else { 0.0 };
        for speaker in 0..self.peak.len() {
            let (peak, mean_square) =
                (self.peak[speaker] * ballistics.0[0], self.mean_square[speaker] * ballistics.0[1]);
            self.peak[speaker] = if peak > FLOOR { peak } else { 0.0 };
            self.mean_square[speaker] = if mean_square > FLOOR * FLOOR { mean_square } else { 0.0 };
        }
    }

    /// Takes in what sounded during that quantum.
    #[inline(always)]
    pub fn measure<S: Vector>(&mut self, simd: S, ballistics: Ballistics, speaker: usize, plane: &Plane) {
        let mut squares = f32x16::splat(simd, 0.0);
        for frames in plane[..QUANTUM].chunks_exact(LANES) {
            let frames = f32x16::from_slice(simd, frames);
            squares += frames * frames;
        }
        self.peak[speaker] = self.peak[speaker].max(plane.peak(simd)).min(f32::MAX);
        let mean_square = squares.reduce_sum() / QUANTUM as f32;
        self.mean_square[speaker] = (self.mean_square[speaker] + mean_square * (1.0 - ballistics.0[1])).min(f32::MAX);
    }

    /// Takes in the dB by which it was turned down.
    #[inline]
    pub fn reduce(&mut self, decibels: f32) {
        self.reduction = self.reduction.max(decibels);
    }

    pub fn read(&self) -> Meter {
        Meter { peak: self.peak, rms: self.mean_square.map(f32::sqrt), reduction: self.reduction }
    }
}

/// How loud the output is. Silence is minus infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "attach", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Loudness {
    /// In LUFS, over the last 0.4 s.
    pub momentary: f32,
    /// In LUFS, over the last 3 s.
    pub short_term: f32,
    /// In LUFS, since the start, with quiet stretches left out.
    pub integrated: f32,
    /// The highest since the start, in dBTP.
    pub true_peak: f32,
}

impl Default for Loudness {
    fn default() -> Self {
        let silence = f32::NEG_INFINITY;
        Self { momentary: silence, short_term: silence, integrated: silence, true_peak: silence }
    }
}

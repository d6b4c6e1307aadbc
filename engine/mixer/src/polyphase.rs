//! Changes the rate of floating-point audio by a fixed ratio, for responses and the PlayStation's reverb.

use std::f64::consts::PI;

/// Rates with no small ratio share the nearest of this many phases.
const MOST_PHASES: u64 = 1024;
/// Sums kept side by side. Their number, not the vector unit, decides the rounding.
const SUMS: usize = 8;

/// A filter, tabulated at each place where an output frame can fall between two of input.
pub struct Polyphase {
    /// The output's rate.
    to: u64,
    phases: u64,
    taps: usize,
    weights: Box<[f32]>,
}

impl Polyphase {
    /// `kernel` gives the weight at a distance in frames of input, and is zero beyond `reach`.
    pub fn new(from: u32, to: u32, reach: f64, kernel: &dyn Fn(f64) -> f64) -> Self {
        let (mut divisor, mut rest) = (from, to);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let (phases, taps) =
            (u64::from(to / divisor).min(MOST_PHASES), (2 * reach.ceil() as usize).next_multiple_of(SUMS));
        let weight = |phase: u64, tap: usize| {
            let distance = tap as f64 - (taps / 2 - 1) as f64 - phase as f64 / phases as f64;
            if distance.abs() < reach { kernel(distance) as f32 } else { 0.0 }
        };
        let weights = (0..phases).flat_map(|phase| (0..taps).map(move |tap| weight(phase, tap))).collect();
        Self { to: to.into(), phases, taps, weights }
    }

    /// Frames of input that each output reads. It is centred on the last of their first half.
    pub fn taps(&self) -> usize {
        self.taps
    }

    /// One frame of output. `time` goes on by the input's rate for each.
    #[inline]
    pub fn at(&self, input: &[f32], time: u64) -> f32 {
        let (first, phase) = (time / self.to, time % self.to * self.phases / self.to);
        let frames = input[first as usize..][..self.taps].as_chunks::<SUMS>().0;
        let mut sums = [0.0; SUMS];
        for (frames, weights) in frames.iter().zip(self.weights[phase as usize * self.taps..].as_chunks::<SUMS>().0) {
            for lane in 0..SUMS {
                sums[lane] += frames[lane] * weights[lane];
            }
        }
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
    }
}

/// The ideal low-pass, which is zero at each whole number but zero.
pub fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { libm::sin(PI * x) / (PI * x) }
}

/// A response at another rate, with the same gain at each pitch that both rates can hold.
pub fn resample_response(frames: &[f32], from: u32, to: u32) -> Vec<f32> {
    const CROSSINGS: f64 = 24.0;
    if from == to {
        return frames.to_vec();
    }
    let (ratio, stretch) = (f64::from(from) / f64::from(to), (f64::from(from) / f64::from(to)).max(1.0));
    let filter = Polyphase::new(from, to, CROSSINGS * stretch, &|distance| {
        let angle = PI * distance / (CROSSINGS * stretch);
        sinc(distance / stretch) * (0.42 + 0.5 * libm::cos(angle) + 0.08 * libm::cos(2.0 * angle)) * ratio / stretch
    });
    let padded = [&vec![0.0; filter.taps / 2 - 1], frames, &vec![0.0; 2 * filter.taps]].concat();
    let len = (frames.len() + filter.taps / 2) as u64 * u64::from(to) / u64::from(from);
    (0..len).map(|frame| filter.at(&padded, frame * u64::from(from))).collect()
}

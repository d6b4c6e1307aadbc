//! The small tools of synthesis. All of them give the same bits on every machine.

use std::f64::consts::{PI, TAU};

/// The frequency of a key.
pub fn hertz(key: f64) -> f64 {
    440.0 * libm::exp2((key - 69.0) / 12.0)
}

/// Decibels as a factor.
pub fn amplitude(decibels: f64) -> f64 {
    libm::exp10(decibels / 20.0)
}

/// The sine of an angle given in whole turns.
pub fn sine(turns: f64) -> f64 {
    libm::sin(TAU * turns.fract())
}

/// The root of the mean square.
pub fn rms(samples: &[f64]) -> f64 {
    (samples.iter().map(|x| x * x).sum::<f64>() / samples.len().max(1) as f64).sqrt()
}

/// The greatest magnitude.
pub fn peak(samples: &[f64]) -> f64 {
    samples.iter().fold(0.0, |peak, x| x.abs().max(peak))
}

/// A seeded stream of numbers.
pub struct Random(u64);

impl Random {
    /// Neighbouring seeds give unrelated streams.
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15) | 1)
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f64 {
        self.0 ^= self.0 >> 12;
        self.0 ^= self.0 << 25;
        self.0 ^= self.0 >> 27;
        (self.0.wrapping_mul(0x2545_F491_4F6C_DD1D) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// White noise from -1 up to 1.
    pub fn noise(&mut self) -> f64 {
        2.0 * self.unit() - 1.0
    }
}

/// A two-pole state-variable filter, which stays stable while it is retuned.
#[derive(Clone, Copy, Default)]
pub struct Filter {
    slope: f64,
    damping: f64,
    scale: f64,
    state: [f64; 2],
}

/// What a [`Filter`] gives for one sample. Each has unity gain where it passes.
pub struct Bands {
    /// Below the frequency.
    pub low: f64,
    /// Around it.
    pub band: f64,
    /// Above it.
    pub high: f64,
}

impl Filter {
    /// A filter at rest.
    pub fn new(hertz: f64, q: f64, rate: f64) -> Self {
        let mut filter = Self::default();
        filter.tune(hertz, q, rate);
        filter
    }

    /// Moves it without disturbing what it holds.
    pub fn tune(&mut self, hertz: f64, q: f64, rate: f64) {
        self.slope = libm::tan(PI * (hertz / rate).min(0.45));
        self.damping = 1.0 / q;
        self.scale = 1.0 / (1.0 + self.slope * (self.slope + self.damping));
    }

    /// Filters one sample.
    #[inline]
    pub fn step(&mut self, input: f64) -> Bands {
        let high = (input - (self.slope + self.damping) * self.state[0] - self.state[1]) * self.scale;
        let band = self.slope * high + self.state[0];
        let low = self.slope * band + self.state[1];
        self.state = [band + self.slope * high, low + self.slope * band];
        Bands { low, band: band * self.damping, high }
    }
}

/// The part of `source` around a frequency, scaled to an RMS of 1.
pub fn band(source: impl Iterator<Item = f64>, hertz: f64, q: f64, rate: f64) -> Vec<f64> {
    // One band-pass falls by only 6 dB an octave, which leaves hiss on even the lowest band.
    let mut filters = [Filter::new(hertz, q, rate), Filter::new(hertz * 3.0, 0.7, rate)];
    let mut samples: Vec<f64> = source
        .map(|input| {
            let passed = filters[0].step(input).band;
            filters[1].step(passed).low
        })
        .collect();
    let scale = 1.0 / rms(&samples).max(f64::MIN_POSITIVE);
    samples.iter_mut().for_each(|sample| *sample *= scale);
    samples
}

/// A level that starts at 1 and has fallen by 60 dB after `seconds`.
pub fn dying(seconds: f64, rate: f64) -> impl Iterator<Item = f64> {
    let step = amplitude(-60.0 / (seconds * rate));
    std::iter::successors(Some(1.0), move |level| Some(if *level < 1e-9 { 0.0 } else { level * step }))
}

/// Brings the first `frames` of `samples` up from silence along half a cosine. Reversed, they fade out.
pub fn fade<'a>(samples: impl Iterator<Item = &'a mut f64>, frames: usize) {
    for (frame, sample) in samples.take(frames).enumerate() {
        *sample *= 0.5 - 0.5 * libm::cos(PI * frame as f64 / frames as f64);
    }
}

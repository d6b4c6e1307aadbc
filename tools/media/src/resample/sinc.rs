//! A windowed-sinc interpolator at any ratio.
//!
//! Loops need ratios that are exact fractions and reads that wrap, and banks need the same bytes on every machine.
//! General resampling libraries promise none of the three.

use std::f64::consts::PI;
use std::sync::LazyLock;

/// Zero crossings on each side. With `BETA` the stop band is 100 dB down, and the transition a tenth of the band.
const CROSSINGS: usize = 64;
const BETA: f64 = 10.0;

/// Where the kernel cuts when the rate falls, so that the transition ends at the new Nyquist frequency.
const ROLL_OFF: f64 = 0.95;

/// Phases between two frames; the kernel is interpolated between them.
const PHASES: usize = 256;

/// The points of [`PROTOTYPE`] between zero crossings.
const DENSITY: usize = 1024;

/// One side of the Kaiser-windowed sinc.
static PROTOTYPE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let point = |index: usize| {
        let x = index as f64 / DENSITY as f64;
        let window = bessel(BETA * (1.0 - (x / CROSSINGS as f64).powi(2)).sqrt()) / bessel(BETA);
        if index == 0 { 1.0 } else { (libm::sin(PI * x) / (PI * x) * window) as f32 }
    };
    (0..=CROSSINGS * DENSITY).map(point).collect()
});

/// The modified Bessel function of order zero.
fn bessel(x: f64) -> f64 {
    let (mut term, mut sum) = (1.0, 1.0);
    for k in 1..28 {
        term *= x * x / f64::from(4 * k * k);
        sum += term;
    }
    sum
}

/// The kernel for one ratio.
pub(super) struct Sinc {
    /// The frames that it reads on each side; a multiple of four.
    pub reach: usize,
    phases: usize,
    /// `2 * reach` taps for each phase, and for the one after the last.
    taps: Vec<f32>,
}

impl Sinc {
    /// `ratio` is the new rate over the old.
    pub fn new(ratio: f64) -> Self {
        let cutoff = if ratio < 0.999 { ratio * ROLL_OFF } else { 1.0 };
        let reach = ((CROSSINGS as f64 / cutoff).ceil() as usize).next_multiple_of(4);
        // A wider kernel is smoother, so fewer phases describe it as well.
        let phases = (PHASES as f64 * cutoff).ceil() as usize;
        let prototype = &PROTOTYPE[..];
        let mut taps = Vec::with_capacity((phases + 1) * 2 * reach);
        for phase in 0..=phases {
            let centre = (reach - 1) as f64 + phase as f64 / phases as f64;
            taps.extend((0..2 * reach).map(|tap| {
                let place = (tap as f64 - centre).abs() * cutoff * DENSITY as f64;
                let (index, fraction) = (place as usize, (place - (place as usize) as f64) as f32);
                prototype.get(index..index + 2).map_or(0.0, |p| (p[0] + (p[1] - p[0]) * fraction) * cutoff as f32)
            }));
        }
        Self { reach, phases, taps }
    }

    /// The signal at `fraction` past frame `reach - 1` of `window`, which has at least `2 * reach` frames.
    pub fn read(&self, window: &[f32], fraction: f64) -> f32 {
        let (place, length) = (fraction * self.phases as f64, 2 * self.reach);
        let phase = (place as usize).min(self.phases - 1);
        let [before, after] = [phase, phase + 1].map(|phase| dot(&self.taps[phase * length..][..length], window));
        before + (after - before) * (place - phase as f64) as f32
    }
}

/// Eight running sums, so that it vectorises with a fixed order of adding.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum()
}

//! Fits the mixer's 16 binaural filters to the measured head, and writes them to `engine/mixer/src/head.bin`.
//!
//! Third-order ambisonics can follow a head's responses exactly only up to about 1.4 kHz. Above that the filters are
//! fitted to what hearing goes by: each ear's level in thirds of an octave, and in each octave the difference in level
//! and the delay between the envelopes. They start as the responses' projection, and go down the gradient of that error.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::Range;

use anyhow::Result;
use dalsegno_bench::head::{Measurement, RATE, cues, read, spectrum};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

const TAPS: usize = 128;
/// The frame on which a click from the front arrives. The near ear hears one from the side some 15 frames sooner.
const ARRIVAL: f64 = 24.0;
const SIZE: usize = 512;
const BINS: usize = SIZE / 2 + 1;
/// The bins below this, 1.4 kHz, are fitted with their phase.
const EXACT: usize = 17;
const STEPS: i32 = 300;

// What each part of the error counts for, beside the levels and their differences, which count for one.
const PHASES: f64 = 3.0;
const DELAYS: f64 = 10.0;
/// Each bin's own level, which keeps the filters from combs.
const RIPPLE: f64 = 0.02;
/// The filters' energy, which keeps them tame below the lowest measurement.
const ENERGY: f64 = 0.002;

type Spectrum = Vec<Complex64>;

/// What the left ear should hear from one direction. The right hears what the left does from the mirror image.
struct Goal {
    harmonics: [f64; 16],
    mirror: usize,
    /// Its share of the sphere, and what it counts for: up to twice that on the horizon, where most sounds are.
    area: f64,
    weight: f64,
    spectrum: Spectrum,
    /// For each bin, what undoes the delay between the ears in its octave.
    turns: Spectrum,
}

/// So many bands to an octave, over the four octaves above [`EXACT`].
fn bands(parts: i32) -> impl Iterator<Item = Range<usize>> {
    let edge = move |band: i32| 1414.0 * 2_f64.powf(f64::from(band) / f64::from(parts)) * SIZE as f64 / f64::from(RATE);
    (0..4 * parts).map(move |band| edge(band).ceil() as usize..(edge(band + 1).ceil() as usize).min(BINS))
}

fn energy(spectrum: &[Complex64], band: &Range<usize>) -> f64 {
    spectrum[band.clone()].iter().map(Complex64::norm_sqr).sum()
}

fn goals(planner: &mut RealFftPlanner<f64>, head: &[Measurement]) -> Vec<Goal> {
    let nearest = |to: [f64; 3]| {
        let along = |at: &usize| head[*at].bearing.iter().zip(to).map(|(a, b)| a * b).sum::<f64>();
        (0..head.len()).max_by(|a, b| along(a).total_cmp(&along(b))).unwrap_or_default()
    };
    let goal = |Measurement { bearing, ears }: &Measurement| {
        let (level, ring) =
            (bearing[0].hypot(bearing[2]), head.iter().filter(|it| it.bearing[1] == bearing[1]).count());
        let mut turns = vec![Complex64::ONE; BINS];
        for (band, [_, delay]) in bands(1).zip(&cues(planner, ears)[3..]) {
            band.for_each(|bin| turns[bin] = Complex64::cis(-TAU * delay * bin as f64 * f64::from(RATE) / SIZE as f64));
        }
        let (area, mirror) = (level.max(0.02) / ring as f64, nearest([-bearing[0], bearing[1], bearing[2]]));
        let harmonics = dalsegno_mixer::harmonics(bearing.map(|axis| axis as f32)).map(f64::from);
        Goal {
            harmonics,
            mirror,
            area,
            weight: area * (1.0 + level.powi(8)),
            spectrum: spectrum(planner, &ears[0], SIZE),
            turns,
        }
    };
    let mut goals: Vec<_> = head.iter().map(goal).collect();
    let (area, weight) = goals.iter().fold((0.0, 0.0), |sums, goal| (sums.0 + goal.area, sums.1 + goal.weight));
    goals.iter_mut().for_each(|goal| (goal.area, goal.weight) = (goal.area / area, goal.weight / weight));

    // What all directions share is the loudspeaker's and the ear canal's. Taking it out leaves each ear half the power.
    let shared: Vec<_> = (0..BINS)
        .map(|bin| goals.iter().map(|it| 2.0 * it.area * it.spectrum[bin].norm_sqr()).sum::<f64>().sqrt())
        .collect();
    let (least, front) =
        (0.02 * shared.iter().copied().fold(0.0, f64::max), goals[nearest([0.0, 0.0, 1.0])].spectrum.clone());
    for Goal { spectrum, .. } in &mut goals {
        (0..BINS).for_each(|bin| spectrum[bin] *= Complex64::cis(-front[bin].arg()) / shared[bin].max(least));
        // The loudspeaker gave next to nothing below 170 Hz, where a head is hardly in the way.
        (spectrum[0], spectrum[1]) = (FRAC_1_SQRT_2.into(), (spectrum[2] * FRAC_1_SQRT_2).sqrt());
        (0..BINS).for_each(|bin| spectrum[bin] *= Complex64::cis(-TAU * ARRIVAL * bin as f64 / SIZE as f64));
    }
    goals
}

/// How the error grows with each bin of what is `heard` from one direction.
fn gradient(goal: &Goal, heard: &[Complex64], mirror: &Goal, other: &[Complex64]) -> Spectrum {
    let bin = |bin: usize| {
        let (found, wanted) = (heard[bin], goal.spectrum[bin]);
        let error = if bin < EXACT {
            PHASES * (found - wanted)
        } else {
            RIPPLE * found * (1.0 - wanted.norm() / (found.norm() + 1e-3))
        };
        error / (wanted.norm() + 0.1).powi(2)
    };
    let mut gradient: Spectrum = (0..BINS).map(bin).collect();
    for band in bands(3) {
        let found = energy(heard, &band);
        let scale = (found / energy(&goal.spectrum, &band)).ln() / found;
        band.for_each(|bin| gradient[bin] += heard[bin] * scale);
    }
    for band in bands(1) {
        let (own, far) = (energy(heard, &band), energy(other, &band));
        let difference = (own / far).ln() - (energy(&goal.spectrum, &band) / energy(&mirror.spectrum, &band)).ln();
        // The ears should be alike once the measured delay is undone.
        let shared: Complex64 = band.clone().map(|bin| heard[bin] * (other[bin] * goal.turns[bin]).conj()).sum();
        let (scale, pull) =
            ((difference + DELAYS * shared.norm_sqr() / (own * far)) / own, DELAYS * shared / (own * far));
        band.for_each(|bin| gradient[bin] += heard[bin] * scale - other[bin] * goal.turns[bin] * pull);
    }
    gradient
}

/// The taps of a spectrum, faded at both ends.
fn taps(planner: &mut RealFftPlanner<f64>, mut spectrum: Spectrum) -> Vec<f64> {
    let mut frames = vec![0.0; SIZE];
    (spectrum[0].im, spectrum[BINS - 1].im) = (0.0, 0.0);
    planner.plan_fft_inverse(SIZE).process(&mut spectrum, &mut frames).expect("the lengths fit");
    (0..TAPS).map(|tap| frames[tap] * window(tap) / SIZE as f64).collect()
}

fn window(tap: usize) -> f64 {
    ((tap + 1) as f64 / 9.0).min((TAPS - tap) as f64 / 64.0).min(1.0)
}

/// The sum of some spectra, each with its factor.
fn blend<'a>(parts: impl Iterator<Item = (f64, &'a Spectrum)>) -> Spectrum {
    let mut sum = vec![Complex64::ZERO; BINS];
    parts.for_each(|(factor, part)| sum.iter_mut().zip(part).for_each(|(sum, bin)| *sum += bin * factor));
    sum
}

fn main() -> Result<()> {
    let planner = &mut RealFftPlanner::new();
    let goals = goals(planner, &read()?);
    let projection = |harmonic: usize| {
        let scale = (2 * harmonic.isqrt() + 1) as f64;
        taps(planner, blend(goals.iter().map(|goal| (goal.area * goal.harmonics[harmonic] * scale, &goal.spectrum))))
    };
    let mut filters: Vec<_> = (0..16).map(projection).collect();
    let (mut momentum, mut mean_square) = (vec![0.0; 16 * TAPS], 0.0);
    for step in 0..STEPS {
        let spectra: Vec<_> = filters.iter().map(|filter| spectrum(planner, filter, SIZE)).collect();
        let heard: Vec<_> = goals.iter().map(|goal| blend(goal.harmonics.into_iter().zip(&spectra))).collect();
        let gradients: Vec<_> = goals
            .iter()
            .zip(&heard)
            .map(|(goal, own)| gradient(goal, own, &goals[goal.mirror], &heard[goal.mirror]))
            .collect();
        let slopes = |harmonic: usize| {
            let parts = goals.iter().map(|goal| goal.weight * goal.harmonics[harmonic]).zip(&gradients);
            taps(planner, blend(parts.chain((harmonic > 0).then_some((ENERGY, &spectra[harmonic])))))
        };
        let slopes: Vec<_> = (0..16).flat_map(slopes).collect();
        mean_square =
            0.99 * mean_square + 0.01 * slopes.iter().map(|slope| slope * slope).sum::<f64>() / slopes.len() as f64;
        let stride =
            6e-4 * (1.0 - f64::from(step) / f64::from(STEPS)) / (mean_square / (1.0 - 0.99_f64.powi(step + 1))).sqrt();
        for (at, tap) in filters.iter_mut().flatten().enumerate() {
            momentum[at] = 0.9 * momentum[at] + slopes[at];
            *tap -= stride * window(at % TAPS) * momentum[at];
        }
    }
    let bytes: Vec<_> =
        filters.iter().flatten().flat_map(|tap| ((tap * 16384.0).round() as i16).to_le_bytes()).collect();
    Ok(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/../../engine/mixer/src/head.bin"), bytes)?)
}

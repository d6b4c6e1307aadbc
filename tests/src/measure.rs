//! Measures of one channel of audio. Frequencies assume [`RATE`].

use std::f64::consts::TAU;

use realfft::RealFftPlanner;

use crate::RATE;

/// The frames at which sound begins after at least 5 ms of silence, which is anything below -80 dB.
pub fn onsets(samples: &[f32]) -> Vec<usize> {
    first_of_each_burst(samples.iter().map(|sample| sample.abs() > 1e-4))
}

/// The frames at which tones below 2 kHz jump by a hundredth of their peak, or fade in under a millisecond.
pub fn clicks(samples: &[f32]) -> Vec<usize> {
    // The third difference of such a tone stays under this, and that of a step is twice the step.
    let limit = (0.02 * peak(samples)).max(3e-4);
    let rough = samples.array_windows().map(|[a, b, c, d]| (d - 3.0 * c + 3.0 * b - a).abs() > limit);
    first_of_each_burst([false; 3].into_iter().chain(rough))
}

fn first_of_each_burst(frames: impl Iterator<Item = bool>) -> Vec<usize> {
    let mut last = None;
    let marked = frames.enumerate().filter(|(_, marked)| *marked).map(|(frame, _)| frame);
    marked.filter(|&frame| last.replace(frame).is_none_or(|last| frame - last > RATE / 200)).collect()
}

/// The largest size of a sample.
pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// The RMS level in dB, where a full-scale sine is 0 and [`crate::tone`] is -6.02.
pub fn level(samples: &[f32]) -> f64 {
    10.0 * (2.0 * samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / samples.len() as f64).log10()
}

/// The level of one frequency alone, on the scale of [`level`].
pub fn level_at(samples: &[f32], hz: f64) -> f64 {
    let (mut real, mut imaginary) = (0.0, 0.0);
    for (frame, sample) in windowed(samples).into_iter().enumerate() {
        let (sine, cosine) = (TAU * hz * frame as f64 / RATE as f64).sin_cos();
        (real, imaginary) = (real + sample * cosine, imaginary + sample * sine);
    }
    20.0 * (2.0 * f64::hypot(real, imaginary) / (WINDOW[0] * samples.len() as f64)).log10()
}

/// The frequency of the strongest partial in Hz. It needs ten cycles or more.
pub fn pitch(samples: &[f32]) -> f64 {
    let power = power_spectrum(samples);
    let lobe = strongest_lobe(&power);
    let moment: f64 = lobe.clone().map(|bin| bin as f64 * power[bin]).sum();
    moment / power[lobe].iter().sum::<f64>() * RATE as f64 / samples.len() as f64
}

/// How far `hz` lies above `reference`.
pub fn cents(hz: f64, reference: f64) -> f64 {
    1200.0 * (hz / reference).log2()
}

/// The strongest partial over everything else, in dB.
pub fn sinad(samples: &[f32]) -> f64 {
    let mut power = power_spectrum(samples);
    let signal: f64 = power.drain(strongest_lobe(&power)).sum();
    10.0 * (signal / power.iter().sum::<f64>()).log10()
}

/// Fails the test unless `measured` is within `tolerance` of `expected`.
#[track_caller]
pub fn assert_near(measured: impl Into<f64>, expected: f64, tolerance: f64) {
    let measured = measured.into();
    assert!((measured - expected).abs() <= tolerance, "{measured} is not within {tolerance} of {expected}");
}

/// Fails the test unless the two have the same spectrum throughout, to within about 0.5 dB.
///
/// It leaves out phase, so it lets a sound move by a frame.
#[track_caller]
pub fn assert_sounds_alike(heard: &[f32], expected: &[f32], what: &str) {
    const LENGTH: usize = 1024;
    assert!(heard.len() == expected.len() && expected.len() >= LENGTH, "{what} has {} frames", heard.len());
    for start in (0..=expected.len() - LENGTH).step_by(LENGTH / 4) {
        let [heard, expected] = [heard, expected].map(|samples| power_spectrum(&samples[start..start + LENGTH]));
        let error: f64 = heard.iter().zip(&expected).map(|(a, b)| (a.sqrt() - b.sqrt()).powi(2)).sum();
        // The constant lets 16-bit noise pass in a silence.
        let decibels = 10.0 * (error / (expected.iter().sum::<f64>() + 0.1)).log10();
        assert!(decibels < -25.0, "{what} differs by {decibels:.1} dB around frame {}", start + LENGTH / 2);
    }
}

/// The seven-term Blackman-Harris window, whose side lobes lie far below 16-bit noise.
const WINDOW: [f64; 7] = [
    0.271_051_400_693_42,
    -0.433_297_939_234_48,
    0.218_122_999_543_11,
    -0.065_925_446_388_03,
    0.010_811_742_098_37,
    -0.000_776_584_825_22,
    0.000_013_887_217_35,
];

fn windowed(samples: &[f32]) -> Vec<f64> {
    let weight = |frame: usize| {
        let phase = TAU * frame as f64 / samples.len() as f64;
        WINDOW.iter().enumerate().map(|(term, size)| size * (term as f64 * phase).cos()).sum::<f64>()
    };
    samples.iter().enumerate().map(|(frame, &sample)| f64::from(sample) * weight(frame)).collect()
}

fn power_spectrum(samples: &[f32]) -> Vec<f64> {
    let transform = RealFftPlanner::new().plan_fft_forward(samples.len());
    let mut bins = transform.make_output_vec();
    transform.process(&mut windowed(samples), &mut bins).unwrap();
    bins.iter().map(|bin| bin.norm_sqr()).collect()
}

fn strongest_lobe(power: &[f64]) -> std::ops::Range<usize> {
    let top = (0..power.len()).max_by(|&a, &b| power[a].total_cmp(&power[b])).unwrap();
    top.saturating_sub(WINDOW.len())..power.len().min(top + WINDOW.len() + 1)
}

//! Measures the key that a recording sounds. Coins and bells have no period, so it goes by the spectrum.

use std::ops::Range;

use dalsegno_media::audio::Audio;
use realfft::RealFftPlanner;

const LOWEST_HZ: f64 = 40.0;
const OCTAVES: u32 = 8;
const STEPS_IN_AN_OCTAVE: u32 = 120;
const HARMONICS: u32 = 8;
/// Partials above this count for less, as they do for the ear.
const BRIGHTEST_HZ: f64 = 5000.0;
/// How far a partial may stray, with vibrato or in an ensemble: a quarter of a semitone.
const WIDTH: f64 = 0.015;
/// A clear partial has this many times the power of what lies round it: 14 dB. Noise reaches about 8 dB.
const CLEAR: f64 = 25.0;
const LONGEST_SECONDS: f64 = 2.0;

/// The partial whose harmonics are strongest, if it stands clear.
pub(super) fn key_of(audio: Audio) -> Option<f64> {
    let Audio { rate, channels, .. } = audio.into_mono();
    let spectrum = Spectrum::of(body_of(channels.first()?, rate)?, rate)?;
    let steps = (0..OCTAVES * STEPS_IN_AN_OCTAVE).map(|step| f64::from(step) / f64::from(STEPS_IN_AN_OCTAVE));
    let all = steps.map(|octaves| LOWEST_HZ * libm::exp2(octaves)).filter(|hz| spectrum.resolves(*hz));
    let loudest = all.clone().map(|hz| spectrum.level(hz)).fold(0.0, f64::max);
    let harmonics = || (1..=HARMONICS).map(f64::from);
    let salience = |hz: f64| harmonics().map(|number| spectrum.level_at(hz * number) / number.sqrt()).sum();
    let partials = all.filter(|hz| spectrum.level(*hz) > loudest / 10.0).map(|hz| spectrum.centre(hz));
    let rough = greatest(partials, salience)?;
    let number = greatest(harmonics(), |number| spectrum.level_at(rough * number))?;
    let partial = (0..3).fold(rough * number, |hz, _| spectrum.centre(hz));
    let is_clear = spectrum.resolves(partial) && spectrum.prominence(partial) >= CLEAR;
    is_clear.then(|| 69.0 + 12.0 * libm::log2(partial / number / 440.0))
}

fn greatest(all: impl Iterator<Item = f64>, measure: impl Fn(f64) -> f64) -> Option<f64> {
    all.map(|it| (it, measure(it))).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(it, _)| it)
}

/// The stretch that holds nearly all of the energy, so that no silence round it takes up the window.
fn body_of(samples: &[f32], rate: f64) -> Option<&[f32]> {
    let energies = || samples.iter().map(|sample| f64::from(sample * sample));
    let total: f64 = energies().sum();
    let reaching = |share: f64| {
        let mut sum = 0.0;
        energies().position(|energy| {
            sum += energy;
            sum > share * total
        })
    };
    let (start, end) = (reaching(0.005)?, reaching(0.95)?);
    Some(&samples[start..=end.min(start + (LONGEST_SECONDS * rate.min(192_000.0)) as usize)])
}

struct Spectrum {
    powers: Vec<f64>,
    bins_per_hz: f64,
    /// The bins on each side that the window spreads a steady tone over.
    lobe: f64,
}

impl Spectrum {
    fn of(samples: &[f32], rate: f64) -> Option<Self> {
        let (count, size) = (samples.len() as f64, (4 * samples.len()).next_power_of_two());
        let hann = |at: usize| libm::sin(std::f64::consts::PI * (at as f64 + 0.5) / count).powi(2);
        let mut input: Vec<_> = samples.iter().enumerate().map(|(at, it)| f64::from(*it) * hann(at)).collect();
        input.resize(size, 0.0);
        let transform = RealFftPlanner::new().plan_fft_forward(size);
        let mut bins = transform.make_output_vec();
        transform.process(&mut input, &mut bins).ok()?;
        let powers = bins.iter().map(|bin| bin.norm_sqr()).collect();
        Some(Self { powers, bins_per_hz: size as f64 / rate, lobe: 2.0 * size as f64 / count })
    }

    fn resolves(&self, hz: f64) -> bool {
        hz * self.bins_per_hz > 2.0 * self.lobe
    }

    fn bins_within(&self, hz: f64, widths: f64) -> Range<usize> {
        let centre = hz * self.bins_per_hz;
        let reach = widths * (centre * WIDTH).max(self.lobe);
        ((centre - reach) as usize).min(self.powers.len())..((centre + reach) as usize + 1).min(self.powers.len())
    }

    fn power(&self, hz: f64) -> f64 {
        self.powers[self.bins_within(hz, 1.0)].iter().sum()
    }

    fn level(&self, hz: f64) -> f64 {
        self.power(hz).sqrt() / (hz / BRIGHTEST_HZ).max(1.0).powi(2)
    }

    /// Nothing for a partial that only lies near, as those of a bell may.
    fn level_at(&self, hz: f64) -> f64 {
        if (self.centre(hz) / hz - 1.0).abs() < WIDTH / 3.0 { self.level(hz) } else { 0.0 }
    }

    /// Where the power near a frequency lies.
    fn centre(&self, hz: f64) -> f64 {
        let moment: f64 = self.bins_within(hz, 1.0).map(|bin| bin as f64 * self.powers[bin]).sum();
        moment / self.power(hz) / self.bins_per_hz
    }

    /// The mean power near a frequency, over the median of a far wider band.
    fn prominence(&self, hz: f64) -> f64 {
        let mut around = self.powers[self.bins_within(hz, 20.0)].to_vec();
        around.sort_unstable_by(f64::total_cmp);
        let mean = self.power(hz) / self.bins_within(hz, 1.0).len() as f64;
        around.get(around.len() / 2).map_or(0.0, |median| mean / median)
    }
}

//! Which partials a patch has at one pitch, and how each moves while the note settles.

use super::patch::{HELD, Patch, Wave};
use super::signal::{amplitude, hertz, sine};

/// Snapshots of the spectrum, from the onset to the loop.
pub const STAGES: usize = 7;

/// More harmonics than this add only a faint buzz to the lowest notes.
const MOST_HARMONICS: i32 = 96;

/// A partial that never comes within 66 dB of the strongest is left out.
const FAINTEST: f64 = 5e-4;

/// One sine of a tone.
pub struct Partial {
    /// Its frequency over the fundamental's.
    pub ratio: f64,
    /// Its amplitude at each stage.
    pub levels: [f64; STAGES],
    /// See [`super::patch::Mode`].
    pub ring: f64,
}

impl Partial {
    /// Whether it can go into a table of one cycle.
    pub fn is_harmonic(&self) -> bool {
        self.ratio.fract() == 0.0 && self.ring == HELD
    }

    fn strongest(&self) -> f64 {
        self.levels.iter().fold(0.0, |most, level| level.abs().max(most))
    }
}

/// Brightness and noise follow the keyboard, but by less than the pitch does.
pub fn tracking(fundamental: f64) -> f64 {
    libm::pow(fundamental / hertz(60.0), 0.55)
}

/// The audible partials of `patch` on `fundamental`, up to `ceiling` hertz.
pub fn partials(patch: &Patch, fundamental: f64, ceiling: f64) -> Vec<Partial> {
    let stages = |level: &dyn Fn(f64) -> f64| {
        std::array::from_fn(|stage| {
            let progress = stage as f64 / (STAGES - 1) as f64;
            level(progress) * amplitude(-patch.fall * progress)
        })
    };
    // Short strings are stiffer.
    let stiffness = patch.stiffness * (fundamental / hertz(60.0)).max(0.3);
    let harmonics = (1..=MOST_HARMONICS).map(|number| {
        let k = f64::from(number);
        let ratio = k * ((1.0 + stiffness * k * k) / (1.0 + stiffness)).sqrt();
        let body = body(patch, ratio * fundamental);
        let level =
            |progress| source(patch.wave, number, progress) * rolloff(patch, fundamental, ratio, progress) * body;
        Partial { ratio, levels: stages(&level), ring: HELD }
    });
    let modes = patch.modes.iter().map(|&(ratio, level, ring)| Partial { ratio, levels: stages(&|_| level), ring });
    let mut partials: Vec<Partial> =
        harmonics.take_while(|partial| partial.ratio * fundamental < ceiling).chain(modes).collect();
    let floor = FAINTEST * partials.iter().map(Partial::strongest).fold(0.0, f64::max);
    partials.retain(|partial| partial.ratio * fundamental < ceiling && partial.strongest() > floor);
    partials
}

fn source(wave: Wave, number: i32, progress: f64) -> f64 {
    let k = f64::from(number);
    match wave {
        Wave::Silent => 0.0,
        Wave::Ramp { slope, even } => libm::pow(k, -slope) * if number % 2 == 0 { even } else { 1.0 },
        Wave::Comb { slope, at } => libm::pow(k, -slope) * sine(k * at / 2.0) / sine(at / 2.0),
        Wave::Fm { ratio, index: [onset, settled] } => {
            // Sideband n lies at 1 + n * ratio, and one below zero folds back with its sign turned.
            let index = onset * libm::pow(settled / onset, progress);
            let sideband = |at: i32| if (at - 1) % ratio == 0 { libm::jn((at - 1) / ratio, index) } else { 0.0 };
            sideband(number) - sideband(-number)
        }
    }
}

/// A two-pole low-pass, measured from the fundamental so that high notes keep their level.
fn rolloff(patch: &Patch, fundamental: f64, ratio: f64, progress: f64) -> f64 {
    let [onset, settled] = patch.brightness;
    let corner = onset * libm::pow(settled / onset, progress) * tracking(fundamental) / fundamental;
    let gain = |ratio: f64| {
        let squared = (ratio / corner) * (ratio / corner);
        amplitude(patch.resonance * bump(ratio / corner, 0.5)) / (1.0 + squared * squared).sqrt()
    };
    gain(ratio) / gain(1.0)
}

fn body(patch: &Patch, hertz: f64) -> f64 {
    amplitude(patch.body.iter().map(|&(centre, width, decibels)| decibels * bump(hertz / centre, width)).sum())
}

/// 1 where `ratio` is 1, and a half at the edges of a band `width` octaves wide.
fn bump(ratio: f64, width: f64) -> f64 {
    let distance = 2.0 * libm::log2(ratio) / width;
    libm::exp2(-distance * distance)
}

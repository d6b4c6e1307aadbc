//! A voice's pitch and filter.

use std::f32::consts::FRAC_1_SQRT_2;

use super::console::console_step;
use super::line::Line;
use dalsegno_format::bank::{OPEN, Patch};
use dalsegno_format::math::{OCTAVES_PER_CENT, OCTAVES_PER_DB, bounded, exp2, log2};
use dalsegno_format::run::{FRAME, MAX_STEP, Position};
use dalsegno_format::save::{Ramp, Steering};

/// Further, in cents, than any step can follow.
const FARTHEST: f32 = 48_000.0;

/// What a voice's step and filter are made from. Cutoffs are in octaves from the output rate.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Tone {
    /// The step at the sample's own pitch.
    unit_step: f64,
    /// The pitch, its own cutoff and the steered one, as [`Self::read_lines`] last found them.
    read: [f32; 3],
    /// The movement that the voice's step and filter were last made for.
    pub moved: [f32; 2],
    own_q: f32,
    /// [`OPEN`] as a cutoff.
    open: f32,
    pub rate: u32,
    /// The lines may differ from what was read.
    pub stale: bool,
    /// Whether its own filter does anything, or can come to.
    filtered: bool,
    /// Its pitch is held in the PlayStation's register.
    pub console: bool,

    own_cents: f32,
    cents: Line,
    /// Runs by the voice's age.
    glide: Line,
    own_cutoff: Line,
    cutoff: Line,
}

impl Tone {
    pub fn new(sample_rate: f64, rate: u32, console: bool) -> Self {
        let open = log2(OPEN / rate as f32);
        Self {
            unit_step: sample_rate / f64::from(rate) * FRAME as f64,
            read: [0.0, open, open],
            moved: [0.0; 2],
            own_q: FRAC_1_SQRT_2,
            open,
            rate,
            stale: true,
            filtered: false,
            console,
            own_cents: 0.0,
            cents: Line::flat(0.0),
            glide: Line::flat(0.0),
            own_cutoff: Line::flat(open),
            cutoff: Line::flat(open),
        }
    }

    /// Adopts a patch's pitch and filter. `lowest` is how far, in cents, envelopes and LFOs can lower its cutoff.
    #[inline]
    pub fn take(&mut self, patch: &Patch, resonance: f32, lowest: f32, now: u64, smoothing: u32) {
        self.own_cents = bounded(patch.tune, -FARTHEST, FARTHEST);
        self.own_q = FRAC_1_SQRT_2 * exp2(resonance * OCTAVES_PER_DB);
        let cutoff = log2(patch.cutoff / self.rate as f32);
        self.own_cutoff.aim(cutoff, now, 2 * smoothing);
        // Once in use the filter stays, since taking it out of a sounding voice would be heard.
        self.filtered =
            (self.filtered && smoothing > 0) || resonance > 0.0 || cutoff + lowest * OCTAVES_PER_CENT < self.open;
    }

    /// Heads for the steering's pitch and cutoff.
    #[inline]
    pub fn aim(&mut self, steering: &Steering, now: u64, smoothing: u32) {
        // Pitch and cutoff move once a quantum, so a leap takes longer, in steps that are too small to be heard as ticks.
        let frames = |leap: f32| (bounded(leap.abs(), 1.0, 12.0) * (2 * smoothing) as f32) as u32;
        let cents = bounded(steering.cents, -FARTHEST, FARTHEST);
        self.cents.aim(cents, now, frames((cents - self.cents.at(now)) / 300.0));
        let lowpass = steering.lowpass;
        let cutoff = if lowpass < OPEN { log2(lowpass.max(10.0) / self.rate as f32) } else { self.open };
        self.cutoff.aim(cutoff, now, frames(cutoff - self.cutoff.at(now)));
        self.stale |= now < self.cents.end.max(self.cutoff.end);
    }

    pub fn glide(&mut self, from_cents: f32, to_cents: f32, age: u64, frames: u32) {
        let [from, to] = [from_cents, to_cents].map(|cents| bounded(cents, -FARTHEST, FARTHEST));
        self.glide = Line::between(from, to, age, frames);
    }

    /// The steered pitch, the glide, its own cutoff and the steered one, of those that are on their way.
    pub fn saved(&self, now: u64, age: u64) -> [Option<Ramp>; 4] {
        [self.cents.saved(now), self.glide.saved(age), self.own_cutoff.saved(now), self.cutoff.saved(now)]
    }

    /// Puts each line back on its way, unless what it was heading for has changed.
    pub fn restore(&mut self, ramps: [Option<Ramp>; 4], now: u64, age: u64, frames: impl Fn(u64) -> u64) {
        let lines =
            [(&mut self.cents, now), (&mut self.glide, age), (&mut self.own_cutoff, now), (&mut self.cutoff, now)];
        for (number, ((line, time), ramp)) in lines.into_iter().zip(ramps).enumerate() {
            // Nothing else remembers where a portamento is heading.
            if let Some(ramp) = ramp.filter(|ramp| number == 1 || ramp.target == line.target) {
                *line = Line::restored(ramp, time, FARTHEST, &frames);
            }
        }
    }

    pub fn glide_cents(&self, age: u64) -> f32 {
        self.glide.at(age)
    }

    pub fn read_lines(&mut self, time: u64, age: u64) {
        let cents = self.own_cents + self.cents.at(time) + self.glide.at(age);
        self.read = [cents, self.own_cutoff.at(time), self.cutoff.at(time)];
        self.stale = age < self.glide.end || time < self.cents.end.max(self.cutoff.end).max(self.own_cutoff.end);
    }

    /// The step, with the pitch moved by `cents`.
    #[inline]
    pub fn step(&self, cents: f32) -> Position {
        self.step_at(self.read[0] + cents)
    }

    /// The lowest step from `time` and `age` on, if the pitch is moved by `cents` at least.
    pub fn slowest_step(&self, time: u64, age: u64, cents: f32) -> Position {
        let (steered, glide) = (self.cents.at(time).min(self.cents.target), self.glide.at(age).min(self.glide.target));
        self.step_at(self.own_cents + steered + glide + cents)
    }

    /// The highest step from `time` and `age` on, if nothing else moves the pitch.
    pub fn fastest_step(&self, time: u64, age: u64) -> Position {
        let (steered, glide) = (self.cents.at(time).max(self.cents.target), self.glide.at(age).max(self.glide.target));
        self.step_at(self.own_cents + steered + glide)
    }

    #[inline]
    fn step_at(&self, cents: f32) -> Position {
        let step = self.unit_step * f64::from(exp2(cents / 1200.0));
        let step = ((step + 0.5) as i64).clamp(1, MAX_STEP as i64) as Position;
        if self.console { console_step(step, self.rate).clamp(1, MAX_STEP) } else { step }
    }

    /// The cutoff over the output rate and the resonance, with its own cutoff moved by `cents`; zeros for no filter.
    #[inline]
    pub fn lowpass(&self, cents: f32) -> [f32; 2] {
        let [_, own, steered] = self.read;
        if !self.filtered && steered >= self.open {
            return [0.0; 2];
        }
        let own = own + cents * OCTAVES_PER_CENT;
        // A steered cutoff has no peak, so the resonance dies away over the first octave that it takes off.
        let peak = bounded(1.0 + steered - if own < self.open { own } else { self.open }, 0.0, 1.0);
        // Ten octaves below an open filter is 20 Hz.
        let cutoff = exp2(bounded(own, self.open - 10.0, steered));
        [bounded(cutoff, 1e-5, 0.45), FRAC_1_SQRT_2 + (self.own_q - FRAC_1_SQRT_2) * peak]
    }
}

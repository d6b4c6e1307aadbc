//! A voice's pitch and filter.

use std::f32::consts::FRAC_1_SQRT_2;

use super::console::console_step;
use super::line::Line;
use dalsegno_format::bank::OPEN;
use dalsegno_format::math::{OCTAVES_PER_CENT, bounded, exp2, log2};
use dalsegno_format::run::{FRAME, MAX_STEP, Position};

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
    pub own_q: f32,
    /// [`OPEN`] as a cutoff.
    pub open: f32,
    pub rate: u32,
    /// The lines may differ from what was read.
    pub stale: bool,
    /// Whether its own filter does anything, or can come to.
    pub filtered: bool,
    /// Its pitch is held in the PlayStation's register.
    pub console: bool,

    pub own_cents: f32,
    pub cents: Line,
    /// Runs by the voice's age.
    pub glide: Line,
    pub own_cutoff: Line,
    pub cutoff: Line,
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

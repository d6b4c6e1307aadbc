//! A bus's low-pass: the voices' filter with no resonance, on all of its planes at once.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::OPEN;
use dalsegno_format::run;

use super::effect::{Context, Effect};
use crate::filter::{Glide, State, Sweep};
use crate::plane::Ramp;
use crate::signal::{MAX_PLANES, Signal};
use crate::simd::{LANES, vectorized};

pub struct Lowpass {
    rate: f32,
    glide: Glide,
    states: [State; MAX_PLANES],
}

impl Lowpass {
    pub fn new(rate: u32) -> Self {
        Self { rate: rate as f32, glide: Glide::OFF, states: [[0.0; 2]; MAX_PLANES] }
    }

    /// Filters a batch of planes, from `first` on.
    fn filter(&mut self, context: &mut Context, bus: &mut Signal, sweep: &Sweep, first: usize) {
        let (unit, batch) = (context.unit, &mut *context.filters);
        for (plane, state) in bus.planes().iter().zip(self.states).skip(first).take(LANES) {
            let lane = batch.push(sweep, state, QUANTUM);
            batch.planes[lane] = *plane;
            batch.seed(lane, sweep);
        }
        batch.run(unit);
        let [from, to] = sweep.wet;
        for (lane, plane) in (0..LANES).zip(first..bus.planes().len()) {
            if self.states[plane] != [0.0; 2] {
                bus.mark_live(plane);
            }
            self.states[plane] = if self.glide.is_off() { [0.0; 2] } else { batch.state(lane) };
            let plane = &mut bus.planes_mut()[plane];
            vectorized!(unit, simd => {
                plane.scale(simd, Ramp::between(1.0 - from, 1.0 - to));
                plane.add(simd, &batch.planes[lane], Ramp::between(from, to));
            });
        }
    }
}

impl Effect for Lowpass {
    fn process(&mut self, context: &mut Context, bus: &mut Signal, _: Option<&Signal>) {
        let hertz = context.bus.lowpass;
        let setting =
            (hertz < OPEN).then(|| run::Lowpass { cutoff: (hertz / self.rate).clamp(1e-4, 0.45), q: FRAC_1_SQRT_2 });
        if context.fresh {
            self.glide = Glide::at(setting);
        }
        if let Some(sweep) = self.glide.advance(setting, QUANTUM) {
            (0..bus.planes().len()).step_by(LANES).for_each(|first| self.filter(context, bus, &sweep, first));
        }
    }

    /// It rings until its state has been flushed to zero, which is seen only a quantum at a time.
    fn tail(&self) -> usize {
        if self.glide.is_off() || self.states == [[0.0; 2]; MAX_PLANES] { 0 } else { QUANTUM }
    }
}

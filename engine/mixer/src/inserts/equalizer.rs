//! Passes, bells and shelves of the second order.
//!
//! Each is the trapezoidal state-variable filter, with its input, band and low outputs mixed. That has the curves of
//! the Audio EQ Cookbook, but unlike a biquad it stays stable and quiet while its weights glide. Each lane of a short
//! vector filters one plane.

use std::f64::consts::PI;

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::EffectKind;
use fearless_simd::{f32x4, prelude::*};

use crate::effects::{Context, Effect};
use crate::plane::{Plane, TINY};
use crate::signal::{MAX_PLANES, Signal};
use crate::simd::{Vector, load, store, vectorized};

/// With no input, a state below this (-160 dB) is dropped.
const RUNG_OUT: f32 = 1e-8;

/// Three for the recurrence, then those of the input, the band and the lows in the output.
type Weights = [f32; 6];

pub struct Equalizer {
    kind: EffectKind,
    rate: f64,
    /// `hz`, `q` and `gain`, and what they come to.
    tuned: ([f32; 3], Weights),
    /// Each plane's band-pass and low-pass integrators.
    states: [[f32; 2]; MAX_PLANES],
    /// A bit for each plane whose state is not zero.
    ringing: u32,
}

impl Equalizer {
    pub fn new(kind: EffectKind, rate: u32) -> Self {
        Self { kind, rate: rate.into(), tuned: Default::default(), states: [[0.0; 2]; MAX_PLANES], ringing: 0 }
    }

    fn weights(&self, settings: [f32; 3]) -> Weights {
        let [hertz, q, gain] = settings.map(f64::from);
        let (g, k, a) = (libm::tan(PI * (hertz / self.rate).min(0.49)), 1.0 / q, libm::exp10(gain / 40.0));
        let (g, k, [input, band, low]) = match self.kind {
            EffectKind::Highpass => (g, k, [1.0, -k, -1.0]),
            EffectKind::Bell => (g, k / a, [1.0, k * (a - 1.0 / a), 0.0]),
            EffectKind::Lowshelf => (g / a.sqrt(), k, [1.0, k * (a - 1.0), a * a - 1.0]),
            EffectKind::Highshelf => (g * a.sqrt(), k, [a * a, k * (1.0 - a) * a, 1.0 - a * a]),
            _ => (g, k, [0.0, 0.0, 1.0]),
        };
        let scale = 2.0 * g / (1.0 + g * (g + k));
        // The first is what the band loses, not what it keeps, which at a low cutoff would round to one.
        [-scale * (g + k), scale, scale * g, input, band / 2.0, low / 2.0].map(|weight| weight as f32)
    }
}

impl Effect for Equalizer {
    fn process(&mut self, context: &mut Context, bus: &mut Signal, _: Option<&Signal>) {
        let (settings, last) = ([context.values[0], context.values[1], context.values[2]], self.tuned.1);
        if settings != self.tuned.0 {
            self.tuned = (settings, self.weights(settings));
        }
        let weights = [if context.fresh { self.tuned.1 } else { last }, self.tuned.1];
        let (fed, busy) = (bus.live(), bus.live() | self.ringing);
        for (group, (planes, states)) in bus.planes_mut().chunks_mut(4).zip(self.states.chunks_mut(4)).enumerate() {
            if busy >> (4 * group) & 0b1111 != 0 {
                vectorized!(context.unit.narrow(), simd => filter(simd, weights, planes, states));
            }
        }
        self.ringing = 0;
        for plane in (0..bus.planes().len()).filter(|plane| busy >> plane & 1 == 1) {
            bus.mark_live(plane);
            let (state, least) = (&mut self.states[plane], if fed >> plane & 1 == 1 { TINY } else { RUNG_OUT });
            // NaN fails this too.
            if (least..f32::MAX).contains(&(state[0].abs() + state[1].abs())) {
                self.ringing |= 1 << plane;
                *state = state.map(|value| if value.abs() < TINY * TINY { 0.0 } else { value });
            } else {
                *state = [0.0; 2];
            }
        }
    }

    fn tail(&self) -> usize {
        if self.ringing == 0 { 0 } else { QUANTUM }
    }
}

/// Filters up to four planes, with weights that move from the first set to the second.
#[inline(always)]
fn filter<S: Vector>(simd: S, [from, to]: [Weights; 2], planes: &mut [Plane], states: &mut [[f32; 2]]) {
    let zero = f32x4::splat(simd, 0.0);
    let (mut weights, mut slopes, mut state) = ([zero; 6], [zero; 6], [[0.0; 4]; 2]);
    for n in 0..6 {
        (weights[n], slopes[n]) = (zero + from[n], zero + (to[n] - from[n]) / QUANTUM as f32);
    }
    for lane in 0..planes.len() {
        [state[0][lane], state[1][lane]] = states[lane];
    }
    let (mut band, mut low) = (f32x4::from_slice(simd, &state[0]), f32x4::from_slice(simd, &state[1]));
    let glides = from != to;
    for tile in 0..QUANTUM / 4 {
        let mut frames = [zero; 4];
        for lane in 0..4 {
            if let Some(plane) = planes.get(lane) {
                frames[lane] = load(simd, &plane[..], 4 * tile);
            }
        }
        frames = transposed(frames);
        for frame in &mut frames {
            let high = *frame - low;
            let next_band = (band + weights[0] * band) + weights[1] * high;
            let next_low = (low + weights[1] * band) + weights[2] * high;
            *frame = weights[3] * *frame + (weights[4] * (band + next_band) + weights[5] * (low + next_low));
            (band, low) = (next_band, next_low);
            if glides {
                for n in 0..6 {
                    weights[n] += slopes[n];
                }
            }
        }
        frames = transposed(frames);
        for lane in 0..4 {
            if let Some(plane) = planes.get_mut(lane) {
                store(frames[lane], &mut plane[..], 4 * tile);
            }
        }
    }
    for lane in 0..planes.len() {
        states[lane] = [band.as_slice()[lane], low.as_slice()[lane]];
    }
}

#[inline(always)]
fn transposed<S: Vector>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((early_ac, late_ac), (early_bd, late_bd)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) = (early_ac.interleave(early_bd), late_ac.interleave(late_bd));
    [first, second, third, fourth]
}

//! The chorus: two slowly wandering echoes on each side.
//!
//! An echo's delay moves by less than a frame in a quantum. So one quantum reads four fixed, neighbouring streams of
//! the delay line, and only the point on the cubic through them moves. No lane needs an address of its own.

use std::f32::consts::TAU;

use dalsegno_format::QUANTUM;

use super::delay::Delay;
use super::effect::{Context, Effect};
use super::sleep::Sleep;
use crate::plane::{Plane, Ramp, vectors};
use crate::signal::Signal;
use crate::simd::{Unit, Vector, load, store, vectorized};

/// Each echo's middle delay in seconds and its rate in Hz; the speakers take turns.
const ECHOES: [(f32, f32); 4] = [(0.011, 0.47), (0.013, 0.53), (0.019, 0.37), (0.017, 0.31)];
/// Seconds either side of the middle. At the fastest rate it bends the pitch by 10 cents.
const DEPTH: f32 = 0.0018;
const LONGEST: f32 = 0.021;
/// The four echoes together have the power of the input.
const LEVEL: f32 = 0.5;

pub struct Chorus {
    line: Delay,
    rate: f32,
    /// Each echo's place in its cycle, and its delay in frames there.
    echoes: [(f32, f32); 4],
    sleep: Sleep,
}

impl Chorus {
    pub fn new(rate: u32) -> Self {
        let rate = rate as f32;
        let reach = (LONGEST * rate) as usize + QUANTUM + 4;
        let mut chorus = Self { line: Delay::new(reach), rate, echoes: [(0.0, 0.0); 4], sleep: Sleep::new(reach) };
        chorus.clear();
        chorus
    }

    fn clear(&mut self) {
        self.line.clear();
        self.echoes = ECHOES.map(|(middle, _)| (0.0, middle * self.rate));
    }

    fn add_echoes(&mut self, unit: Unit, input: &Plane, out: &mut [Plane]) {
        let mut delays = [[0.0; 2]; 4];
        for (((phase, delay), (middle, hertz)), delays) in self.echoes.iter_mut().zip(ECHOES).zip(&mut delays) {
            *phase += hertz * QUANTUM as f32 / self.rate;
            *phase -= f32::from(*phase >= 1.0);
            *delays = [*delay, (middle + DEPTH * libm::sinf(TAU * *phase)) * self.rate];
            *delay = delays[1];
        }
        vectorized!(unit, simd => {
            self.line.write(simd, input);
            for (echo, delays) in delays.into_iter().enumerate() {
                add_echo(simd, &self.line, delays, &mut out[echo % out.len()]);
            }
        });
    }
}

impl Effect for Chorus {
    fn process(&mut self, context: &mut Context, bus: &mut Signal, send: Option<&Signal>) {
        let Some((input, peak)) = self.sleep.listen(context.unit, send) else { return };
        self.add_echoes(context.unit, input, bus.front_mut());
        if self.sleep.pass(peak) {
            self.clear();
        }
    }

    fn tail(&self) -> usize {
        self.sleep.tail()
    }
}

#[inline(always)]
fn add_echo<S: Vector>(simd: S, line: &Delay, [from, to]: [f32; 2], out: &mut Plane) {
    let whole = ((from + to) / 2.0) as usize + 1;
    let frames = line.read(QUANTUM + whole + 1);
    let place = Ramp::between(whole as f32 - from, whole as f32 - to);
    for at in vectors::<S>() {
        let (a, b): (S::f32s, S::f32s) = (load(simd, frames, at), load(simd, frames, at + 1));
        let (c, d): (S::f32s, S::f32s) = (load(simd, frames, at + 2), load(simd, frames, at + 3));
        // Newton's form, which is still good a little outside the middle two frames.
        let (t, slope) = (place.at(simd, at), c - b);
        let (bend, next_bend) = (slope - (b - a), (d - c) - slope);
        let echo = b + t * (slope + (t - 1.0) * (bend * 0.5 + (t + 1.0) * (next_bend - bend) * (1.0 / 6.0)));
        store(load::<S, S::f32s>(simd, &out[..], at) + echo * LEVEL, &mut out[..], at);
    }
}

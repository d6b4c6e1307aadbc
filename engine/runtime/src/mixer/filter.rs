//! The two-pole low-pass of voices and buses, run on many channels at once.
//!
//! Each output of a recursive filter waits for the one before, so a vector cannot run along time. Instead channels
//! wait in a [`Batch`], which is turned on its side so that each lane filters one of them.
//!
//! The filter is the trapezoidal state-variable one. Whatever its setting, a step never lengthens the state, and the
//! same holds for any blend of two settings' weights. So the weights may glide frame by frame and it stays stable.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use dalsegno_core::QUANTUM;
use dalsegno_core::output::Lowpass;
use fearless_simd::prelude::*;

use super::plane::{Plane, flush};
use super::simd::{LANES, Unit, Vector, load, store, vectorized};

/// The setting at which a filter is faded in and out.
const OPEN: Lowpass = Lowpass { cutoff: 0.45, q: FRAC_1_SQRT_2 };

/// One channel's memory: its band-pass and low-pass integrators.
pub type State = [f32; 2];

/// What a filter does over one run.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    weights: [f32; 3],
    slopes: [f32; 3],
    /// The filtered signal's share of the output, on the first frame and after the last.
    pub wet: [f32; 2],
}

/// Makes a filter follow its setting without clicks.
#[derive(Clone, Copy, Debug)]
pub struct Glide {
    goal: Lowpass,
    goal_weights: [f32; 3],
    weights: [f32; 3],
    wet: f32,
}

impl Glide {
    pub const OFF: Self = Self { goal: OPEN, goal_weights: [0.0; 3], weights: [0.0; 3], wet: 0.0 };

    /// A filter that is at its setting from the first frame.
    #[inline]
    pub fn at(setting: Option<Lowpass>) -> Self {
        setting.map_or(Self::OFF, |goal| Self { goal, goal_weights: weights(goal), weights: weights(goal), wet: 1.0 })
    }

    #[inline]
    pub fn is_off(&self) -> bool {
        self.wet == 0.0
    }

    /// Moves towards `setting` for `frames`. `None` means that the signal passes untouched.
    #[inline]
    pub fn advance(&mut self, setting: Option<Lowpass>, frames: usize) -> Option<Sweep> {
        if self.is_off() {
            setting?;
            *self = Self { wet: 0.0, ..Self::at(Some(OPEN)) };
        }
        let leaving = setting.is_none() && self.goal == OPEN;
        let wanted = setting.unwrap_or(OPEN);
        if wanted != self.goal {
            // A move of more than an octave in a quantum is heard as a click.
            let cutoff = wanted.cutoff.max(self.goal.cutoff * 0.5).min(self.goal.cutoff * 2.0);
            self.goal = Lowpass { cutoff, q: wanted.q };
            self.goal_weights = weights(self.goal);
        }
        let (from, to, was_wet) = (self.weights, self.goal_weights, self.wet);
        let slope = |n: usize| (to[n] - from[n]) / QUANTUM as f32;
        let slopes = [slope(0), slope(1), slope(2)];
        let reached = |n: usize| from[n] + slopes[n] * frames as f32;
        self.weights = if frames == QUANTUM { to } else { [reached(0), reached(1), reached(2)] };
        let fade = frames as f32 / QUANTUM as f32;
        self.wet = if leaving { (was_wet - fade).max(0.0) } else { (was_wet + fade).min(1.0) };
        Some(Sweep { weights: from, slopes, wet: [was_wet, self.wet] })
    }
}

#[inline]
fn weights(setting: Lowpass) -> [f32; 3] {
    // The tangent is `sine / cosine`, a Padé approximant that is within 0.02% up to the highest cutoff.
    let angle = PI * setting.cutoff.clamp(1e-5, OPEN.cutoff);
    let square = angle * angle;
    let (sine, cosine) = (angle * (945.0 - square * (105.0 - square)), 945.0 - square * (420.0 - 15.0 * square));
    let q = setting.q.max(0.01);
    let scale = 2.0 * q / (q * (cosine * cosine + sine * sine) + sine * cosine);
    [scale * cosine * cosine - 1.0, scale * sine * cosine, scale * sine * sine]
}

/// Channels that wait to be filtered together.
pub struct Batch {
    /// Each lane's signal, from its run's first frame.
    pub planes: [Plane; LANES],
    lanes: Lanes,
    len: usize,
    longest: usize,
}

#[derive(Default)]
#[repr(align(64))]
struct Lanes {
    states: [[f32; LANES]; 2],
    weights: [[f32; LANES]; 3],
    slopes: [[f32; LANES]; 3],
    frames: [f32; LANES],
}

impl Batch {
    pub fn new() -> Box<Self> {
        Box::new(Self { planes: [Plane::SILENT; LANES], lanes: Lanes::default(), len: 0, longest: 0 })
    }

    #[inline]
    pub fn room(&self) -> usize {
        LANES - self.len
    }

    /// Takes the next lane. The caller fills its plane.
    #[inline]
    pub fn push(&mut self, sweep: &Sweep, state: State, frames: usize) -> usize {
        let (lane, lanes) = (self.len, &mut self.lanes);
        (lanes.states[0][lane], lanes.states[1][lane], lanes.frames[lane]) = (state[0], state[1], frames as f32);
        for n in 0..3 {
            (lanes.weights[n][lane], lanes.slopes[n][lane]) = (sweep.weights[n], sweep.slopes[n]);
        }
        (self.len, self.longest) = (lane + 1, self.longest.max(frames));
        lane
    }

    /// Filters every lane in place and empties the batch. Planes and states can be read until the next push.
    pub fn run(&mut self, unit: Unit) {
        // Idle lanes share a vector with the rest. With no weights and no state they stay at zero.
        let lanes = &mut self.lanes;
        for row in lanes.states.iter_mut().chain(&mut lanes.weights).chain(&mut lanes.slopes) {
            row[self.len..].fill(0.0);
        }
        let unit = if self.len <= LANES / 2 { unit.narrow() } else { unit };
        vectorized!(unit, simd => for vector in 0..self.len.div_ceil(width_of(simd)) {
            self.run_vector(simd, vector * width_of(simd));
        });
        (self.len, self.longest) = (0, 0);
    }

    /// A lane's state after its last frame.
    #[inline]
    pub fn state(&self, lane: usize) -> State {
        [self.lanes.states[0][lane], self.lanes.states[1][lane]]
    }

    #[inline(always)]
    fn run_vector<S: Vector>(&mut self, simd: S, first: usize) {
        let (planes, lanes) = (&mut self.planes[first..first + S::WIDTH], &mut self.lanes);
        let (mut band, mut low): (S::f32s, S::f32s) =
            (load(simd, &lanes.states[0], first), load(simd, &lanes.states[1], first));
        let (mut weights, mut slopes, mut last) = ([band; 3], [band; 3], [band, low]);
        for n in 0..3 {
            (weights[n], slopes[n]) = (load(simd, &lanes.weights[n], first), load(simd, &lanes.slopes[n], first));
        }
        let mut left: S::f32s = load(simd, &lanes.frames, first);
        for tile in 0..self.longest.min(QUANTUM).div_ceil(S::WIDTH) {
            let mut frames = [band; LANES];
            for lane in 0..S::WIDTH {
                frames[lane] = load(simd, &planes[lane][..], tile * S::WIDTH);
            }
            simd.transpose(&mut frames);
            for frame in &mut frames[..S::WIDTH] {
                let (high, was_low) = (*frame - low, low);
                low = (low + weights[1] * band) + weights[2] * high;
                band = weights[0] * band + weights[1] * high;
                *frame = (was_low + low) * 0.5;
                weights = [weights[0] + slopes[0], weights[1] + slopes[1], weights[2] + slopes[2]];
                let running = left.simd_gt(0.0);
                last = [running.select(band, last[0]), running.select(low, last[1])];
                left -= 1.0;
            }
            simd.transpose(&mut frames);
            for lane in 0..S::WIDTH {
                store(frames[lane], &mut planes[lane][..], tile * S::WIDTH);
            }
        }
        store(flush(simd, last[0]), &mut lanes.states[0], first);
        store(flush(simd, last[1]), &mut lanes.states[1], first);
    }
}

#[inline(always)]
fn width_of<S: Vector>(_: S) -> usize {
    S::WIDTH
}

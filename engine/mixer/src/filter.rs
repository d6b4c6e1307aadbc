//! The two-pole low-pass of voices and buses, run on many channels at once.
//!
//! Each output of a recursive filter waits for the one before, so a vector cannot run along time. Instead channels
//! wait in a [`Batch`], which is turned on its side so that each lane filters one of them.
//!
//! The filter is the trapezoidal state-variable one. Whatever its setting, a frame never lengthens the state, and the
//! same holds for any blend of two settings' weights. So the weights may glide frame by frame and it stays stable.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use dalsegno_format::QUANTUM;
use dalsegno_format::run::Lowpass;
use fearless_simd::prelude::*;

use crate::plane::{COUNTING, Plane, bounded, flush, part_way};
use crate::simd::{LANES, Unit, Vector, load, store, unrolled, vectorized};

/// The setting at which a filter is faded in and out.
const OPEN: Lowpass = Lowpass { cutoff: 0.45, q: FRAC_1_SQRT_2 };

/// One channel's memory: its band-pass and low-pass integrators.
pub type State = [f32; 2];

/// What a filter does over one run. Each pair is for the first frame, and for the one after the last.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    settings: [Lowpass; 2],
    /// The filtered signal's share of the output.
    pub wet: [f32; 2],
}

/// Makes a filter follow its setting without clicks.
#[derive(Clone, Copy, Debug)]
pub struct Glide {
    now: Lowpass,
    wet: f32,
}

impl Glide {
    pub const OFF: Self = Self { now: OPEN, wet: 0.0 };

    /// A filter that is at its setting from the first frame.
    #[inline]
    pub fn at(setting: Option<Lowpass>) -> Self {
        setting.map_or(Self::OFF, |now| Self { now, wet: 1.0 })
    }

    #[inline]
    pub fn is_off(&self) -> bool {
        self.wet == 0.0
    }

    #[inline]
    pub fn is_wet(&self) -> bool {
        self.wet == 1.0
    }

    /// Moves towards `setting` for `frames`. `None` means that the signal passes untouched.
    #[inline(always)]
    pub fn advance(&mut self, setting: Option<Lowpass>, frames: usize) -> Option<Sweep> {
        if self.is_off() {
            setting?;
        }
        let (was, wanted) = (*self, setting.unwrap_or(OPEN));
        // A move of more than an octave in a quantum is heard as a click.
        self.now = Lowpass { cutoff: bounded(wanted.cutoff, was.now.cutoff * 0.5, was.now.cutoff * 2.0), q: wanted.q };
        if frames < QUANTUM {
            let (cutoff, q) =
                (part_way(was.now.cutoff, self.now.cutoff, frames), part_way(was.now.q, wanted.q, frames));
            self.now = Lowpass { cutoff, q };
        }
        let leaving = setting.is_none() && was.now == OPEN;
        if leaving || was.wet < 1.0 {
            let fade = frames as f32 / QUANTUM as f32;
            self.wet = bounded(if leaving { was.wet - fade } else { was.wet + fade }, 0.0, 1.0);
        }
        Some(Sweep { settings: [was.now, self.now], wet: [was.wet, self.wet] })
    }
}

/// The recurrence's three weights.
#[inline(always)]
fn weights<S: Vector>(cutoff: S::f32s, q: S::f32s) -> [S::f32s; 3] {
    // The tangent is `sine / cosine`, a Padé approximant that is within 0.02% up to the highest cutoff.
    let (angle, q) = (cutoff.max(0.0).min(OPEN.cutoff) * PI, q.max(0.01));
    let square = angle * angle;
    let sine = angle * (square * (square - 105.0) + 945.0);
    let cosine = square * (square * 15.0 - 420.0) + 945.0;
    let scale = (q + q) / (q * (cosine * cosine + sine * sine) + sine * cosine);
    [scale * cosine * cosine - 1.0, scale * sine * cosine, scale * sine * sine]
}

/// Channels that wait to be filtered together.
pub struct Batch {
    /// Each lane's signal, from its run's first frame.
    pub planes: [Plane; LANES],
    lanes: Lanes,
    /// The same signals by frame.
    turned: Turned,
    len: usize,
    longest: usize,
}

#[derive(Default)]
#[repr(align(64))]
struct Lanes {
    states: [[f32; LANES]; 2],
    cutoffs: [[f32; LANES]; 2],
    qs: [[f32; LANES]; 2],
    frames: [f32; LANES],
}

#[repr(align(64))]
struct Turned([[f32; LANES]; QUANTUM]);

impl Batch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            planes: [Plane::SILENT; LANES],
            lanes: Lanes::default(),
            turned: Turned([[0.0; LANES]; QUANTUM]),
            len: 0,
            longest: 0,
        })
    }

    #[inline]
    pub fn free_lanes(&self) -> usize {
        LANES - self.len
    }

    /// Takes the next lane. The caller fills its plane.
    #[inline]
    pub fn push(&mut self, sweep: &Sweep, state: State, frames: usize) -> usize {
        let (lane, lanes) = (self.len % LANES, &mut self.lanes);
        (lanes.states[0][lane], lanes.states[1][lane], lanes.frames[lane]) = (state[0], state[1], frames as f32);
        for (end, setting) in sweep.settings.iter().enumerate() {
            (lanes.cutoffs[end][lane], lanes.qs[end][lane]) = (setting.cutoff, setting.q);
        }
        (self.len, self.longest) = (lane + 1, self.longest.max(frames));
        lane
    }

    /// Call once a lane's plane is filled. A filter that is fading in starts from the signal's level, or it would ring.
    #[inline]
    pub fn seed(&mut self, lane: usize, sweep: &Sweep) {
        if sweep.wet[0] == 0.0 {
            (self.lanes.states[0][lane], self.lanes.states[1][lane]) = (0.0, self.planes[lane][0]);
        }
    }

    /// Filters every lane in place and empties the batch. Planes and states can be read until the next push.
    pub fn run(&mut self, unit: Unit) {
        vectorized!(unit, simd => self.run_on(simd));
        (self.len, self.longest) = (0, 0);
    }

    /// A lane's state after its last frame.
    #[inline]
    pub fn state(&self, lane: usize) -> State {
        [self.lanes.states[0][lane], self.lanes.states[1][lane]]
    }

    #[inline(always)]
    fn run_on<S: Vector>(&mut self, simd: S) {
        let (vectors, tiles) = (self.len.div_ceil(S::WIDTH), self.longest.min(QUANTUM).div_ceil(S::WIDTH));
        let mut rows = [S::f32s::splat(simd, 0.0); LANES];
        for (vector, planes) in self.planes.chunks_exact(S::WIDTH).take(vectors).enumerate() {
            for (tile, frames) in self.turned.0.chunks_exact_mut(S::WIDTH).take(tiles).enumerate() {
                unrolled!(lane < S::WIDTH => rows[lane] = planes[lane].at(simd, tile * S::WIDTH));
                simd.transpose(&mut rows);
                unrolled!(frame < S::WIDTH => store(rows[frame], &mut frames[frame], vector * S::WIDTH));
            }
        }
        for first in (0..self.len).step_by(2 * S::WIDTH) {
            self.filter_pair(simd, first % LANES);
        }
        for (vector, planes) in self.planes.chunks_exact_mut(S::WIDTH).take(vectors).enumerate() {
            for (tile, frames) in self.turned.0.chunks_exact(S::WIDTH).take(tiles).enumerate() {
                unrolled!(frame < S::WIDTH => rows[frame] = load(simd, &frames[frame], vector * S::WIDTH));
                simd.transpose(&mut rows);
                unrolled!(lane < S::WIDTH => store(rows[lane], &mut planes[lane][..], tile * S::WIDTH));
            }
        }
    }

    /// Two vectors go side by side where there are two, as a frame waits long enough for the one before.
    #[inline(always)]
    fn filter_pair<S: Vector>(&mut self, simd: S, first: usize) {
        let second = (first + S::WIDTH) % LANES;
        let [mut one, mut other] = [self.recurrence(simd, first), self.recurrence(simd, second)];
        let (mut done, longest) = (0, self.longest.min(QUANTUM));
        while done < longest {
            // A lane runs on past its last frame, but keeps the state that it had there.
            let next = one.next_end(simd, done).min(other.next_end(simd, done)).reduce_min();
            let end = (next as usize).max(done + 1).min(longest);
            for frame in &mut self.turned.0[done..end] {
                store(one.tick(load(simd, frame, first)), frame, first);
                if S::WIDTH < LANES {
                    store(other.tick(load(simd, frame, second)), frame, second);
                }
            }
            // Where they are one and the same, only the first has run.
            other.keep_state(simd, done, &mut self.lanes.states, second);
            one.keep_state(simd, done, &mut self.lanes.states, first);
            done = end;
        }
    }

    #[inline(always)]
    fn recurrence<S: Vector>(&self, simd: S, first: usize) -> Recurrence<S> {
        // Idle lanes share the vector. With no cutoff and no state they stay at zero.
        let (busy, zero) = (COUNTING.at(simd, first).simd_lt(self.len as f32), S::f32s::splat(simd, 0.0));
        let (lanes, mut state, mut ends) = (&self.lanes, [zero; 2], [[zero; 3]; 2]);
        for n in 0..2 {
            state[n] = busy.select(load(simd, &lanes.states[n], first), zero);
            ends[n] =
                weights::<S>(busy.select(load(simd, &lanes.cutoffs[n], first), zero), load(simd, &lanes.qs[n], first));
        }
        let frames: S::f32s = busy.select(load(simd, &lanes.frames, first), zero + QUANTUM as f32);
        let ([from, to], per_frame) = (ends, frames.recip());
        let slopes = [(to[0] - from[0]) * per_frame, (to[1] - from[1]) * per_frame, (to[2] - from[2]) * per_frame];
        Recurrence { state, weights: from, slopes, frames }
    }
}

/// A vector of filters at work.
struct Recurrence<S: Vector> {
    state: [S::f32s; 2],
    weights: [S::f32s; 3],
    slopes: [S::f32s; 3],
    /// How many each lane has.
    frames: S::f32s,
}

impl<S: Vector> Recurrence<S> {
    #[inline(always)]
    fn tick(&mut self, input: S::f32s) -> S::f32s {
        let ([band, low], [a, b, c]) = (self.state, self.weights);
        let high = input - low;
        self.state = [a * band + b * high, (low + b * band) + c * high];
        self.weights = [a + self.slopes[0], b + self.slopes[1], c + self.slopes[2]];
        (low + self.state[1]) * 0.5
    }

    /// Where each lane ends, for those that have more than `done` frames.
    #[inline(always)]
    fn next_end(&self, simd: S, done: usize) -> S::f32s {
        self.frames.simd_gt(done as f32).select(self.frames, S::f32s::splat(simd, QUANTUM as f32))
    }

    /// Stores the state of the lanes that have more than `done` frames.
    #[inline(always)]
    fn keep_state(&self, simd: S, done: usize, states: &mut [[f32; LANES]; 2], first: usize) {
        for (state, kept) in self.state.iter().zip(states) {
            let running = self.frames.simd_gt(done as f32);
            store(running.select(flush(simd, *state), load::<S, S::f32s>(simd, kept, first)), kept, first);
        }
    }
}

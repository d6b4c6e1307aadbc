//! The reverb: a network of 16 delay lines that feed one another through a Hadamard matrix.
//!
//! The matrix loses nothing, so each line's own gain and short low-pass set the decay exactly. Four all-passes smear
//! the input first, so that even the first echoes are dense. A delay cannot glide without bending the pitch, so a new
//! room is cross-faded: for a while each line is read at both its old length and its new one.

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Room;
use fearless_simd::prelude::*;

use super::delay::{Delay, READ};
use super::effect::{Context, Effect};
use super::sleep::Sleep;
use super::tuning::{LINES, LONGEST_PREDELAY, Tap, Tuning, line_frames};
use crate::plane::{Plane, Ramp, vectors};
use crate::signal::Signal;
use crate::simd::{Unit, Vector, load, store, vectorized};

/// The all-passes' delays beyond a quantum, in seconds.
const SMEARS: [f32; 4] = [0.0003, 0.0016, 0.0041, 0.0074];
const SMEAR_GAIN: f32 = 0.6;
/// The sign with which the input enters each line. The matrix spreads this pattern evenly over all of them.
const INPUT_SIGNS: u16 = 0b0111_1000_1000_1000;
/// The mixture that each speaker gets. No two have anything in common.
const RETURNS: [usize; 6] = [5, 10, 3, 12, 6, 9];
const FADE_QUANTA: usize = 16;

pub struct Reverb {
    rate: f32,
    predelay: Delay,
    smears: [(Delay, usize); 4],
    lines: [Delay; LINES],
    /// What each line gives out in this quantum, and then what it takes in.
    planes: Box<[Plane; LINES]>,
    /// `None` while it is asleep.
    tuning: Option<Tuning>,
    /// The tuning that it is leaving, and for how many quanta it has been doing so.
    fading: Option<(Tuning, usize)>,
    sleep: Sleep,
}

impl Reverb {
    pub fn new(rate: u32) -> Self {
        let rate = rate as f32;
        Self {
            rate,
            predelay: Delay::new((LONGEST_PREDELAY * rate) as usize + QUANTUM),
            smears: SMEARS.map(|seconds| READ + (seconds * rate) as usize).map(|frames| (Delay::new(frames), frames)),
            lines: std::array::from_fn(|line| Delay::new(line_frames(line, 1.0, rate) + 2)),
            planes: Box::new([Plane::SILENT; LINES]),
            tuning: None,
            fading: None,
            sleep: Sleep::new(((LONGEST_PREDELAY + 0.11) * rate) as usize + 6 * READ),
        }
    }

    /// Adds to `bus` what this room makes of a mono signal.
    pub fn add(&mut self, context: &Context, room: &Room, send: Option<&Signal>, bus: &mut Signal) {
        let Some((input, heard)) = self.sleep.listen(context.unit, send) else { return };
        let speakers = context.layout.reverberant();
        speakers.iter().for_each(|&plane| bus.mark_live(plane));
        let made = self.add_return(context.unit, room, input, bus.planes_mut(), speakers);
        if self.sleep.pass(heard.max(made)) {
            self.clear();
        }
    }

    fn clear(&mut self) {
        self.predelay.clear();
        self.smears.iter_mut().map(|(line, _)| line).chain(&mut self.lines).for_each(Delay::clear);
        (self.tuning, self.fading) = (None, None);
    }

    /// Adds a quantum of the return to these planes of `out`, and gives its peak.
    fn add_return(&mut self, unit: Unit, room: &Room, input: &Plane, out: &mut [Plane], speakers: &[usize]) -> f32 {
        if self.fading.is_none() && self.tuning.as_ref().is_none_or(|tuning| tuning.room != *room) {
            self.fading = self.tuning.replace(Tuning::new(room, self.rate)).map(|old| (old, 0));
        }
        let (Some(new), fading) = (self.tuning, self.fading) else { return 0.0 };
        let share = |quanta: usize| quanta as f32 / FADE_QUANTA as f32;
        let old = fading.as_ref().map(|(old, done)| (old, Ramp::between(1.0 - share(*done), 1.0 - share(done + 1))));
        self.fading = fading.filter(|(_, done)| done + 1 < FADE_QUANTA).map(|(old, done)| (old, done + 1));

        let mut smeared = Plane::SILENT;
        vectorized!(unit, simd => self.smear(simd, input, &new, old, &mut smeared));
        vectorized!(unit, simd => self.read_lines(simd, &new, old));
        let level = old.map_or(Ramp::between(new.level, new.level), |(old, share)| Ramp {
            first: new.level + (old.level - new.level) * share.first,
            slope: (old.level - new.level) * share.slope,
        });
        vectorized!(unit, simd => self.scatter(simd, &smeared, level, out, speakers))
    }

    /// Delays the input and passes it through the all-passes.
    #[inline(always)]
    fn smear<S: Vector>(
        &mut self,
        simd: S,
        input: &Plane,
        new: &Tuning,
        old: Option<(&Tuning, Ramp)>,
        out: &mut Plane,
    ) {
        self.predelay.write(simd, input);
        out[..QUANTUM].copy_from_slice(&self.predelay.read(QUANTUM + new.predelay)[..QUANTUM]);
        if let Some((old, share)) = old {
            let frames = self.predelay.read(QUANTUM + old.predelay);
            for at in vectors::<S>() {
                blend(simd, out, at, load(simd, frames, at), share);
            }
        }
        let fed_back = &mut self.planes[0];
        for (line, frames) in &mut self.smears {
            let delayed = line.read(*frames);
            for at in vectors::<S>() {
                let delayed: S::f32s = load(simd, delayed, at);
                let sum = load::<S, S::f32s>(simd, &out[..], at) + delayed * SMEAR_GAIN;
                store(sum, &mut fed_back[..], at);
                store(delayed - sum * SMEAR_GAIN, &mut out[..], at);
            }
            line.write(simd, fed_back);
        }
    }

    #[inline(always)]
    fn read_lines<S: Vector>(&mut self, simd: S, new: &Tuning, old: Option<(&Tuning, Ramp)>) {
        for (index, (line, plane)) in self.lines.iter().zip(self.planes.iter_mut()).enumerate() {
            let (tuned, frames) = (new.lines[index], line.read(new.lines[index].frames + 2));
            for at in vectors::<S>() {
                store(damped(simd, frames, at, tuned), &mut plane[..], at);
            }
            if let Some((old, share)) = old {
                let frames = line.read(old.lines[index].frames + 2);
                for at in vectors::<S>() {
                    blend(simd, plane, at, damped(simd, frames, at, old.lines[index]), share);
                }
            }
        }
    }

    /// Mixes the lines' outputs, returns one mixture to each speaker, and feeds all of them back with the input.
    #[inline(always)]
    fn scatter<S: Vector>(
        &mut self,
        simd: S,
        input: &Plane,
        level: Ramp,
        out: &mut [Plane],
        speakers: &[usize],
    ) -> f32 {
        let (mut peak, share) = (S::f32s::splat(simd, 0.0), (1.0 / speakers.len() as f32).sqrt());
        for at in vectors::<S>() {
            let mut lines = [peak; LINES];
            for line in 0..LINES {
                lines[line] = load(simd, &self.planes[line][..], at);
            }
            for round in 0..LINES.ilog2() {
                for pair in 0..LINES / 2 {
                    let low = ((pair >> round) << (round + 1)) | (pair & ((1 << round) - 1));
                    let high = low | 1 << round;
                    (lines[low], lines[high]) = (lines[low] + lines[high], lines[low] - lines[high]);
                }
            }
            let level = level.at(simd, at) * share;
            for speaker in 0..RETURNS.len() {
                if let Some(&plane) = speakers.get(speaker) {
                    let wet = lines[RETURNS[speaker]] * level;
                    peak = peak.max(wet.abs());
                    store(out[plane].at(simd, at) + wet, &mut out[plane][..], at);
                }
            }
            let input: S::f32s = load(simd, &input[..], at);
            for line in 0..LINES {
                let sum = if INPUT_SIGNS >> line & 1 == 0 { lines[line] + input } else { lines[line] - input };
                // Moving on by one line keeps the matrix from undoing itself on every second pass.
                store(sum * 0.25, &mut self.planes[(line + 1) % LINES][..], at);
            }
        }
        for (line, plane) in self.lines.iter_mut().zip(self.planes.iter()) {
            line.write(simd, plane);
        }
        peak.reduce_max()
    }
}

impl Effect for Reverb {
    fn process(&mut self, context: &mut Context, bus: &mut Signal, send: Option<&Signal>) {
        self.add(context, &context.mix.room, send, bus);
    }

    fn tail(&self) -> usize {
        self.sleep.tail()
    }
}

/// A line's output after its gain and low-pass.
#[inline(always)]
fn damped<S: Vector>(simd: S, frames: &[f32; READ], at: usize, tap: Tap) -> S::f32s {
    let before = load::<S, S::f32s>(simd, frames, at) + load::<S, S::f32s>(simd, frames, at + 1);
    let after = load::<S, S::f32s>(simd, frames, at + 3) + load::<S, S::f32s>(simd, frames, at + 4);
    load::<S, S::f32s>(simd, frames, at + 2) * tap.centre + (before + after) * tap.sides
}

/// Gives `old` its share of one vector of a plane.
#[inline(always)]
fn blend<S: Vector>(simd: S, plane: &mut Plane, at: usize, old: S::f32s, share: Ramp) {
    let new: S::f32s = load(simd, &plane[..], at);
    store(new + (old - new) * share.at(simd, at), &mut plane[..], at);
}

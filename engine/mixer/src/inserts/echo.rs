//! The `delay` effect. A new time is cross-faded to, since gliding there would bend the pitch.

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::LONGEST_DELAY;

use super::blend::Wet;
use crate::effects::{Context, INAUDIBLE};
use crate::layout::Layout;
use crate::plane::{Plane, Ramp, bounded, tame};
use crate::signal::Signal;
use crate::simd::{Vector, store, vectorized};

const FADE_QUANTA: usize = 16;

pub struct Echo {
    rate: f32,
    lines: Box<[Line]>,
    /// Where the next quantum goes in each line.
    head: usize,
    /// In frames.
    delay: usize,
    /// The delay that it is leaving, and for how many quanta it has been doing so.
    fading: Option<(usize, usize)>,
    feedback: f32,
}

/// One plane's ring.
struct Line {
    frames: Box<[f32]>,
    /// Frames written since it woke. What lies further back counts as silence, so it never has to be cleared.
    written: usize,
    /// How many of the latest were inaudible.
    quiet: usize,
}

/// How the lines are read and fed in one quantum.
struct Pass {
    head: usize,
    delay: usize,
    /// The old delay and its share.
    old: Option<(usize, Ramp)>,
    feedback: Ramp,
}

impl Echo {
    pub fn new(rate: u32, layout: Layout) -> Self {
        let len = ((LONGEST_DELAY * rate as f32) as usize).next_multiple_of(QUANTUM) + QUANTUM;
        let lines =
            (0..layout.planes()).map(|_| Line { frames: vec![0.0; len].into(), written: 0, quiet: 0 }).collect();
        Self { rate: rate as f32, lines, head: 0, delay: 1, fading: None, feedback: 0.0 }
    }

    fn frames_wanted(&self, context: &Context) -> usize {
        let [time, beats, ..] = context.wanted;
        let mut seconds = if beats > 0.0 { beats * bounded(context.mix.beat, 0.001, 1000.0) } else { time };
        while seconds > LONGEST_DELAY {
            seconds /= 2.0;
        }
        (seconds.max(0.001) * self.rate + 0.5) as usize
    }
}

impl Wet for Echo {
    fn make(&mut self, context: &Context, input: &Signal, out: &mut Signal) {
        let (wanted, feedback) = (self.frames_wanted(context), context.values[2]);
        if self.tail() == 0 {
            (self.delay, self.fading, self.feedback) = (wanted, None, feedback);
        } else if self.fading.is_none() && wanted != self.delay {
            self.fading = Some((std::mem::replace(&mut self.delay, wanted), 0));
        }
        let share = |quanta: usize| 1.0 - quanta as f32 / FADE_QUANTA as f32;
        let old = self.fading.map(|(delay, done)| (delay, Ramp::between(share(done), share(done + 1))));
        let pass = Pass { head: self.head, delay: self.delay, old, feedback: Ramp::between(self.feedback, feedback) };
        let reach = old.map_or(0, |old| old.0).max(self.delay);
        for (plane, line) in self.lines.iter_mut().enumerate() {
            if input.is_live(plane) || line.written > 0 {
                out.mark_live(plane);
                let (input, out) = (&input.planes()[plane], &mut out.planes_mut()[plane]);
                let peak = vectorized!(context.unit, simd => line.run(simd, &pass, input, out));
                line.quiet = if peak > INAUDIBLE { 0 } else { line.quiet + QUANTUM };
                if line.quiet >= reach.min(line.written) {
                    (line.written, line.quiet) = (0, 0);
                }
            }
        }
        self.fading = self.fading.map(|(delay, done)| (delay, done + 1)).filter(|(_, done)| *done < FADE_QUANTA);
        (self.head, self.feedback) = ((self.head + QUANTUM) % self.lines[0].frames.len(), feedback);
    }

    fn tail(&self) -> usize {
        if self.lines.iter().any(|line| line.written > 0) { self.delay } else { 0 }
    }
}

impl Line {
    /// Gives a quantum of echoes and takes one of input. Returns the peak of what it stored.
    #[inline(always)]
    fn run<S: Vector>(&mut self, simd: S, pass: &Pass, input: &Plane, out: &mut Plane) -> f32 {
        let (mut other, mut fed) = (Plane::SILENT, Plane::SILENT);
        // A delay of less than a quantum hears what this quantum stores, so that is done a piece at a time.
        let piece = pass.old.map_or(QUANTUM, |old| old.0).min(pass.delay).min(QUANTUM);
        for start in (0..QUANTUM).step_by(piece) {
            let end = (start + piece).min(QUANTUM);
            self.read(pass.head + start, pass.delay, &mut out[start..end]);
            if let Some((delay, _)) = pass.old {
                self.read(pass.head + start, delay, &mut other[start..end]);
            }
            for at in (start..end).step_by(S::WIDTH) {
                let mut echo = out.at(simd, at);
                if let Some((_, share)) = pass.old {
                    echo += (other.at(simd, at) - echo) * share.at(simd, at);
                    store(echo, &mut out[..], at);
                }
                store(tame(simd, input.at(simd, at) + echo * pass.feedback.at(simd, at)), &mut fed[..], at);
            }
            self.frames[pass.head + start..pass.head + end].copy_from_slice(&fed[start..end]);
            self.written = self.written.saturating_add(end - start);
        }
        fed.peak(simd)
    }

    /// Copies what was stored `delay` frames before `at`.
    #[inline]
    fn read(&self, at: usize, delay: usize, out: &mut [f32]) {
        let (unwritten, out) = out.split_at_mut(delay.saturating_sub(self.written).min(out.len()));
        unwritten.fill(0.0);
        let first = (at + unwritten.len() + self.frames.len() - delay) % self.frames.len();
        let (early, late) = out.split_at_mut(out.len().min(self.frames.len() - first));
        early.copy_from_slice(&self.frames[first..first + early.len()]);
        late.copy_from_slice(&self.frames[..late.len()]);
    }
}

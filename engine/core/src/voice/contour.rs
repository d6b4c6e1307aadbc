//! An envelope laid out in frames, as a function of a voice's age.

use super::modulate::shape;
use super::time::{NEVER, frames_in, ramp_frames};
use dalsegno_format::bank::{Envelope, EnvelopeShape, ModCurve};
use dalsegno_format::math::{OCTAVES_PER_DB, bounded, exp2, float, log2};

/// 80 dB down, where a fall in decibels ends. The 16 dB below it would keep a fifth more voices in the mix.
const FLOOR: f32 = 1e-4;

/// The gain at which a full-scale sample at the centre moves only the last of 16 bits.
const LAST_BIT: f32 = 4.3e-5;

/// A decay or a release.
#[derive(Clone, Copy, Debug)]
struct Fall {
    start: u64,
    end: u64,
    from: f32,
    to: f32,
    slope: f32,
    shape: EnvelopeShape,
}

impl Fall {
    const NONE: Self = Self { start: NEVER, end: NEVER, from: 0.0, to: 0.0, slope: 0.0, shape: EnvelopeShape::Linear };

    /// A fall in decibels goes no lower than `floor` before it drops to `to`.
    fn new(shape: EnvelopeShape, from: f32, [to, floor]: [f32; 2], start: u64, frames: u32) -> Self {
        let (whole, distance) = match shape {
            _ if from <= to => (1.0, 0.0),
            EnvelopeShape::Timed => (1.0, 1.0),
            EnvelopeShape::Decibels => (96.0 * OCTAVES_PER_DB, log2(from / to.max(floor)).max(0.0)),
            EnvelopeShape::Linear | EnvelopeShape::Convex => (1.0, from - to),
        };
        let length = (distance / whole * frames as f32 + 0.5) as u32;
        Self { start, end: start + u64::from(length), from, to, slope: whole / frames.max(1) as f32, shape }
    }

    #[inline]
    fn at(&self, age: u64) -> f32 {
        if age >= self.end {
            return self.to;
        }
        let gone = float(age - self.start) * self.slope;
        match self.shape {
            EnvelopeShape::Decibels => self.from * exp2(-gone),
            EnvelopeShape::Timed => self.to + (self.from - self.to) * (1.0 - gone) * (1.0 - gone),
            EnvelopeShape::Linear | EnvelopeShape::Convex => self.from - gone,
        }
    }
}

/// One envelope of one voice.
#[derive(Clone, Copy, Debug)]
pub struct Contour {
    release: Fall,
    decay: Fall,
    attack_start: u32,
    attack_end: u32,
    release_frames: u32,
    release_shape: EnvelopeShape,
}

impl Contour {
    /// For pitch or cutoff, which may move as fast as they like.
    pub fn new(envelope: &Envelope, rate: u32) -> Self {
        Self::laid_out(envelope, rate, 0)
    }

    /// For the level: a fall that would click is slowed just enough not to.
    pub fn for_level(envelope: &Envelope, rate: u32) -> Self {
        let ramp = ramp_frames(rate);
        let rises_first = envelope.attack > 0.0 || envelope.hold > 0.0;
        let mut contour = Self::laid_out(envelope, rate, if rises_first { ramp / 4 } else { 0 });
        // A fall in decibels does most of its work in the first tenth of its time.
        let shortest = if envelope.shape == EnvelopeShape::Decibels { 3 * ramp } else { ramp };
        if contour.release_frames < shortest {
            (contour.release_frames, contour.release_shape) = (ramp, EnvelopeShape::Linear);
        }
        contour
    }

    fn laid_out(envelope: &Envelope, rate: u32, shortest_decay: u32) -> Self {
        let attack_start = frames_in(envelope.delay, rate);
        // The first frame is already one step up, so that a note sounds on its own frame.
        let attack_end = attack_start.saturating_add(frames_in(envelope.attack, rate).saturating_sub(1));
        let decay_start = u64::from(attack_end) + u64::from(frames_in(envelope.hold, rate));
        let sustain = if envelope.sustain > FLOOR { envelope.sustain.min(1.0) } else { 0.0 };
        let decay_frames = frames_in(envelope.decay, rate).max(shortest_decay);
        Self {
            release: Fall::NONE,
            decay: Fall::new(envelope.shape, 1.0, [sustain, FLOOR], decay_start, decay_frames),
            attack_start,
            attack_end,
            release_frames: frames_in(envelope.release, rate),
            release_shape: envelope.shape,
        }
    }

    #[inline]
    pub fn at(&self, age: u64) -> f32 {
        if age >= self.release.start {
            self.release.at(age)
        } else if age >= self.decay.start {
            self.decay.at(age)
        } else if age >= u64::from(self.attack_end) {
            1.0
        } else if age >= u64::from(self.attack_start) {
            let risen =
                float(age + 1 - u64::from(self.attack_start)) / (self.attack_end - self.attack_start + 1) as f32;
            if self.decay.shape == EnvelopeShape::Convex { shape(ModCurve::Convex, risen) } else { risen }
        } else {
            0.0
        }
    }

    /// Its mean level within `reach` of `age`.
    #[inline]
    pub fn mean(&self, age: u64, reach: u64) -> f32 {
        let start = age - reach;
        if self.stage(start).0 >= age + reach {
            return self.at(age);
        }
        (0..16).map(|part| self.at(start + reach * (2 * part + 1) / 16)).sum::<f32>() / 16.0
    }

    /// Its level, or its peak if that is still to come.
    pub fn loudness(&self, age: u64) -> f32 {
        if age < self.decay.start.min(self.release.start) { 1.0 } else { self.at(age) }
    }

    /// Falls away from `age` on, which may lie ahead. With a low `gain`, a fall in decibels is out of hearing sooner.
    pub fn release(&mut self, age: u64, gain: f32) {
        let floor = bounded(LAST_BIT / gain, FLOOR, 10.0 * FLOOR);
        self.release = Fall::new(self.release_shape, self.at(age), [0.0, floor], age, self.release_frames);
    }

    /// The age at which the stage after this one begins, and whether the level moves until then.
    pub fn stage(&self, age: u64) -> (u64, bool) {
        if age >= self.release.start {
            return if age < self.release.end { (self.release.end, true) } else { (NEVER, false) };
        }
        let stages = [
            (u64::from(self.attack_start), false),
            (u64::from(self.attack_end), true),
            (self.decay.start, false),
            (self.decay.end, true),
        ];
        let (end, moves) = stages.into_iter().find(|(end, _)| age < *end).unwrap_or((NEVER, false));
        (end.min(self.release.start), moves)
    }

    /// The age from which it stays at 0.
    pub fn end(&self) -> u64 {
        let dies_first = self.decay.to == 0.0 && self.decay.end <= self.release.start;
        if dies_first { self.decay.end } else { self.release.end }
    }

    /// The frames before it starts to rise.
    pub fn delay(&self) -> u32 {
        self.attack_start
    }
}

//! All of a voice's gain but its envelope: where it is aimed, the gate that parks it, and the fade that ends it.

use super::line::{Course, Line};
use super::time::ramp_frames;
use dalsegno_format::gain::Direction;
use dalsegno_format::math::bounded;
use dalsegno_format::save::{Ramp, Steering};

/// A gain below this, 96 dB down, counts as silence.
const INAUDIBLE: f32 = 1.6e-5;

/// The most that a voice is amplified, 60 dB, so that no sum of voices overflows.
const LOUDEST: f32 = 1000.0;

/// The fields are in order of use: while nothing here moves, only the first two are read.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Fader {
    /// The product of `course`, `gate` and `fade` once they have all arrived.
    settled: Direction,
    /// One of them is on its way.
    moving: bool,
    channels: u8,
    own_gain: f32,
    own_pan: f32,
    /// Its own gain and pan with the steering's.
    course: Course,
    /// Closes while the voice is parked.
    pub gate: Gate,
    fade: Line,
    /// Its half of a restore's cross-fade.
    rise: Line,
}

impl Fader {
    /// For a sample of so many channels. It is silent until it is [aimed](Self::aim).
    pub fn new(channels: u8) -> Self {
        let (settled, course, fade) = (Direction::default(), Course::NOWHERE, Line::flat(1.0));
        let (gate, rise) = (Gate::OPEN, Line::flat(1.0));
        Self { settled, moving: false, channels, own_gain: 1.0, own_pan: 0.0, course, gate, fade, rise }
    }

    pub fn own_gain(&self) -> f32 {
        self.own_gain
    }

    /// What its pan leaves on the louder side, and what its fade leaves.
    pub fn pan_and_fade(&self, steering: &Steering, now: u64) -> [f32; 2] {
        [Direction::of_pan(bounded(self.own_pan + steering.pan, -1.0, 1.0), self.channels).peak(), self.fade.at(now)]
    }

    /// Sets what the next [`Self::aim`] adds the steering to.
    pub fn set_own(&mut self, gain: f32, pan: f32) {
        (self.own_gain, self.own_pan) = (gain, pan);
    }

    /// Heads for what its own settings and the steering come to.
    #[inline]
    pub fn aim(&mut self, steering: &Steering, now: u64, frames: u32) {
        let gain = bounded(self.own_gain * steering.gain, 0.0, LOUDEST);
        // Far below hearing, products of gains would turn subnormal.
        let gain = if gain < INAUDIBLE / 64.0 { 0.0 } else { gain };
        let direction = Direction::of_pan(bounded(self.own_pan + steering.pan, -1.0, 1.0), self.channels);
        self.course.aim(direction.scaled(gain), now, frames);
    }

    /// Comes up from silence, and leaves all else on its way.
    pub fn rise(&mut self, now: u64, frames: u32) {
        self.rise = Line::between(0.0, 1.0, now, frames);
    }

    /// Starts to fall to silence for good, and says so, unless an earlier fade ends first.
    pub fn fade_out(&mut self, now: u64, frames: u32) -> bool {
        let is_first = self.fade_end().is_none_or(|end| now + u64::from(frames) < end);
        if is_first {
            self.fade = Line::between(self.fade.at(now), 0.0, now, frames);
        }
        is_first
    }

    pub fn saved_course(&self, now: u64) -> [Option<Ramp>; Direction::AXES] {
        self.course.saved(now)
    }

    pub fn restore_course(&mut self, ramps: [Option<Ramp>; Direction::AXES], now: u64, frames: &dyn Fn(u64) -> u64) {
        self.course.restore(ramps, now, 2.0 * LOUDEST, frames);
    }

    pub fn saved_fade(&self, now: u64) -> Option<Ramp> {
        self.fade.saved(now)
    }

    pub fn restore_fade(&mut self, ramp: Ramp, now: u64, frames: impl Fn(u64) -> u64) {
        self.fade = Line::restored(Ramp { target: 0.0, slope: ramp.slope.abs(), ..ramp }, now, 0.5, frames);
    }

    /// When its fade ends, if it is fading.
    #[inline]
    pub fn fade_end(&self) -> Option<u64> {
        (self.fade.target == 0.0).then_some(self.fade.end)
    }

    /// Takes stock after a change or an arrival. Gives the next frame on which something arrives.
    #[inline]
    pub fn plan(&mut self, now: u64) -> Option<u64> {
        let ends = self.course.ends().chain([self.gate.0.end, self.fade.end, self.rise.end]);
        let next = ends.filter(|&end| end > now).min();
        self.moving = next.is_some();
        self.settled = self.course.target().scaled(self.gate.0.target * self.fade.target);
        next
    }

    #[inline]
    pub fn at(&self, now: u64) -> Direction {
        if !self.moving {
            return self.settled;
        }
        self.course.at(now).scaled(self.gate.0.at(now) * self.fade.at(now) * self.rise.at(now))
    }

    /// The gain that it is aimed at, as far as it has faded, whatever its gate.
    #[inline]
    pub fn loudness(&self, now: u64) -> f32 {
        self.course.target().peak() * self.fade.at(now)
    }

    #[inline]
    pub fn is_silent(&self) -> bool {
        self.course.target().peak() < INAUDIBLE
    }
}

/// A gain that goes between 0 and 1, always at the same speed.
#[derive(Clone, Copy, Debug)]
pub struct Gate(Line);

impl Gate {
    pub const OPEN: Self = Self(Line::flat(1.0));
    pub const SHUT: Self = Self(Line::flat(0.0));

    /// One that is shut now, and opens.
    pub fn opening(now: u64, rate: u32) -> Self {
        Self(Line::between(0.0, 1.0, now, ramp_frames(rate)))
    }

    /// None once it has arrived.
    pub fn saved(&self, now: u64) -> Option<Ramp> {
        self.0.saved(now)
    }

    /// One that is `open` or shut, or on its way there. Any values are safe.
    pub fn restored(ramp: Option<Ramp>, open: bool, now: u64, frames: impl Fn(u64) -> u64) -> Self {
        let target = f32::from(open);
        let on_its_way = |ramp: Ramp| {
            let slope = if open { -ramp.slope.abs() } else { ramp.slope.abs() };
            let mut line = Line::restored(Ramp { slope, ..ramp }, now, 0.5, frames);
            line.target = target;
            line
        };
        Self(ramp.map_or(Line::flat(target), on_its_way))
    }

    pub fn is_moving(&self, now: u64) -> bool {
        now < self.0.end
    }

    /// Sends it towards open or shut.
    pub fn swing(&mut self, open: bool, now: u64, rate: u32) {
        let target = f32::from(open);
        if self.0.target != target {
            let frames = if self.0.at(now) == target { 0 } else { self.frames_to(open, now, rate) };
            self.0.aim(target, now, frames);
        }
    }

    /// How long it would take to open or shut; at least a frame.
    pub fn frames_to(&self, open: bool, now: u64, rate: u32) -> u32 {
        (((f32::from(open) - self.0.at(now)).abs() * ramp_frames(rate) as f32 + 0.5) as u32).max(1)
    }
}

//! A value on its way to a target.

use dalsegno_format::gain::Direction;
use dalsegno_format::math::{bounded, float};
use dalsegno_format::save::Ramp;

/// A straight line that flattens out at `end`. It is a function of time, so nothing has to step it.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// When it arrives.
    pub end: u64,
    /// Where it arrives.
    pub target: f32,
    /// How far from the target it is for each frame still to go.
    slope: f32,
}

impl Line {
    pub const fn flat(target: f32) -> Self {
        Self { end: 0, target, slope: 0.0 }
    }

    pub fn between(from: f32, target: f32, now: u64, frames: u32) -> Self {
        match frames {
            0 => Self::flat(target),
            _ => Self { end: now + u64::from(frames), target, slope: (from - target) / frames as f32 },
        }
    }

    #[inline]
    pub fn at(&self, time: u64) -> f32 {
        self.target + self.slope * float(self.end.saturating_sub(time))
    }

    /// None once it has arrived.
    pub fn saved(&self, now: u64) -> Option<Ramp> {
        (self.end > now).then(|| Ramp { frames: self.end - now, target: self.target, slope: self.slope })
    }

    /// Any values are safe. `frames` turns the save's frames into those of now, and no value goes past `most`.
    pub fn restored(ramp: Ramp, now: u64, most: f32, frames: impl Fn(u64) -> u64) -> Self {
        let (saved, left) = (ramp.frames.min(u32::MAX.into()), frames(ramp.frames).clamp(1, u32::MAX.into()));
        let slope =
            bounded(ramp.slope * (float(saved) / float(left)), -2.0 * most / float(left), 2.0 * most / float(left));
        Self { end: now + left, target: bounded(ramp.target, -most, most), slope }
    }

    /// Heads for `target` from where it is. It keeps its course if it is already on the way there.
    pub fn aim(&mut self, target: f32, now: u64, frames: u32) {
        if target != self.target || frames == 0 {
            *self = Self::between(self.at(now), target, now, frames);
        }
    }
}

/// A direction on its way. An axis that a new aim leaves alone keeps its course.
#[derive(Clone, Copy, Debug)]
pub struct Course([Line; Direction::AXES]);

impl Course {
    pub const NOWHERE: Self = Self([Line::flat(0.0); Direction::AXES]);

    pub fn between(from: Direction, target: Direction, now: u64, frames: u32) -> Self {
        Self(std::array::from_fn(|axis| Line::between(from.axes[axis], target.axes[axis], now, frames)))
    }

    #[inline]
    pub fn at(&self, time: u64) -> Direction {
        Direction { axes: self.0.map(|axis| axis.at(time)) }
    }

    #[inline]
    pub fn target(&self) -> Direction {
        Direction { axes: self.0.map(|axis| axis.target) }
    }

    pub fn saved(&self, now: u64) -> [Option<Ramp>; Direction::AXES] {
        self.0.map(|axis| axis.saved(now))
    }

    /// Puts each axis back on its way, unless what it was heading for has changed.
    pub fn restore(
        &mut self,
        ramps: [Option<Ramp>; Direction::AXES],
        now: u64,
        most: f32,
        frames: &dyn Fn(u64) -> u64,
    ) {
        for (axis, ramp) in self.0.iter_mut().zip(ramps) {
            if let Some(ramp) = ramp.filter(|ramp| ramp.target == axis.target) {
                *axis = Line::restored(ramp, now, most, frames);
            }
        }
    }

    /// When each axis arrives.
    #[inline]
    pub fn ends(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|axis| axis.end)
    }

    /// When the last does.
    #[inline]
    pub fn end(&self) -> u64 {
        self.ends().fold(0, u64::max)
    }

    #[inline]
    pub fn aim(&mut self, target: Direction, now: u64, frames: u32) {
        for (axis, target) in self.0.iter_mut().zip(target.axes) {
            axis.aim(target, now, frames);
        }
    }
}

//! Where a voice reads its vocoder's output.

use dalsegno_format::run::{FRAME, Position};

use super::vocoder::BEHIND;
use super::{MOST_STEP, in_frames};

/// Frames that may be passed over or repeated just before a join.
const SLIP: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Place {
    pub frame: i64,
    pub fraction: u32,
}

impl Place {
    pub fn at(frames: f64) -> Self {
        Self { frame: libm::floor(frames) as i64, fraction: ((frames - libm::floor(frames)) * FRAME as f64) as u32 }
    }

    pub fn frames(self) -> f64 {
        self.frame as f64 + in_frames(self.fraction.into())
    }

    pub fn after(self, distance: Position) -> Self {
        let sum = Position::from(self.fraction) + distance;
        Self { frame: self.frame + (sum / FRAME) as i64, fraction: sum as u32 }
    }

    /// The step for a run of so many frames that ends on a whole one, from where the output can be copied.
    pub fn align(&mut self, frames: u16) -> Position {
        let (fraction, frames) = (Position::from(self.fraction), Position::from(frames));
        self.fraction -= (fraction % frames) as u32;
        FRAME - fraction / frames
    }

    /// The step for a run of so many frames, if the output is to reach `last` after `wait` and join what follows.
    ///
    /// It catches up early, since the edges of a join only cancel where both sides are read at the same step.
    pub fn land(&mut self, last: f64, wait: f64, step: Position, frames: u16) -> Position {
        let (behind, span) = (last - wait - self.frames(), f64::from(frames) * in_frames(step));
        let spare = wait - span - BEHIND as f64;
        if spare < 0.0 && behind.abs() < SLIP {
            *self = Self::at(last - wait);
            return step;
        }
        let within = if spare < 0.0 { wait } else { span.max(spare / 2.0) };
        (libm::round(step as f64 * (1.0 + behind / within).clamp(0.5, 2.0)) as Position).min(MOST_STEP)
    }
}

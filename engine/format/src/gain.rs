//! How loud a voice is and where it is heard from, in terms that hold for any set of speakers.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::math::sine;

/// Where a voice is heard from, as a vector whose length is a gain.
///
/// So one straight line takes a change of gain and of place together, and never leaps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Direction {
    /// Along the listener's diagonals: ahead and to the left, then ahead and to the right.
    pub axes: [f32; Self::AXES],
}

impl Direction {
    /// How many it has.
    pub const AXES: usize = 2;

    /// For a pan of -1 to 1. A sample of one channel turns and keeps its power. One of two has a channel on each axis,
    /// and the far one is only turned down.
    #[inline]
    pub fn of_pan(pan: f32, channels: u8) -> Self {
        let share = |x: f32| if x >= 1.0 { 1.0 } else { sine(x) };
        let axes = match channels {
            2 => [share(1.0 - pan), share(1.0 + pan)],
            _ if pan == 0.0 => [FRAC_1_SQRT_2; 2],
            _ => [share(0.5 - 0.5 * pan), share(0.5 + 0.5 * pan)],
        };
        Self { axes }
    }

    /// The same way, and longer by a factor.
    #[inline(always)]
    pub fn scaled(self, factor: f32) -> Self {
        Self { axes: self.axes.map(|axis| axis * factor) }
    }

    /// Its reach along the nearer axis, which is how loud it counts as.
    #[inline]
    pub fn peak(self) -> f32 {
        self.axes[0].max(self.axes[1])
    }
}

/// What a voice's signal is multiplied by on one frame. The mixer's panner shares it out among the speakers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gain {
    /// Where it is heard from, and how loudly its faders let it through.
    pub direction: Direction,
    /// Its envelope and tremolo.
    pub level: f32,
}

impl Gain {
    /// The direction with the level taken into it.
    #[inline(always)]
    pub fn vector(self) -> Direction {
        self.direction.scaled(self.level)
    }

    /// Whether no speaker can get as much as `limit`.
    #[inline(always)]
    pub fn is_below(self, limit: f32) -> bool {
        self.direction.axes.iter().all(|axis| (axis * self.level).abs() < limit)
    }
}

impl From<Direction> for Gain {
    #[inline(always)]
    fn from(direction: Direction) -> Self {
        Self { direction, level: 1.0 }
    }
}

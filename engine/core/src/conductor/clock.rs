//! The engine's time.

use dalsegno_format::QUANTUM;
use dalsegno_format::time::SECOND;

/// A frame that never comes.
pub const NEVER: u64 = u64::MAX;

/// A transport starts this far ahead, so that every event falls on its nearest frame.
pub const HALF_FRAME: i128 = SECOND / 2;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub rate: u32,
    pub now: u64,
    /// The frame that every countdown and transport stands at. They catch up only when something happens.
    pub synced: u64,
    /// The next frame to settle on, the ends of voices aside.
    pub wake: u64,
    /// Frames are being passed over, and nothing is mixed.
    pub skipping: bool,
}

impl Clock {
    pub fn new(rate: u32) -> Self {
        Self { rate, now: 0, synced: 0, wake: NEVER, skipping: false }
    }

    /// Seconds as whole frames.
    pub fn frames(&self, seconds: f32) -> u64 {
        libm::round(f64::from(seconds) * f64::from(self.rate)) as u64
    }

    /// The frame that is this many seconds from now.
    pub fn after(&self, seconds: f32) -> u64 {
        self.now.saturating_add(self.frames(seconds))
    }

    pub fn until(&self, frame: u64) -> u64 {
        frame.saturating_sub(self.now)
    }

    /// The first frame of the present quantum.
    pub fn quantum_start(&self) -> u64 {
        self.quantum() * QUANTUM as u64
    }

    /// A restore can bring a past that lies before frame 0, so frames that are in the past wrap.
    pub fn since(&self, frame: u64) -> u64 {
        self.now.wrapping_sub(frame)
    }

    pub fn seconds_since(&self, frame: u64) -> f32 {
        self.since(frame) as f32 / self.rate as f32
    }

    /// The number of the present quantum.
    pub fn quantum(&self) -> u64 {
        self.now / QUANTUM as u64
    }
}

/// Whole frames until `left` has passed at `pace` a frame.
pub fn frames_for(left: i128, pace: i128) -> u64 {
    u64::try_from((left.max(0) + pace - 1) / pace).unwrap_or(u64::MAX)
}

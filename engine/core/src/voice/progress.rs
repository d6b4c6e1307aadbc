//! How far a voice has come, for saves and for reloading a bank.

use super::{Line, Progress, Voice, ramp_frames};

/// Ages count as at most this many frames, some months, so that sums of them cannot overflow.
const OLDEST: u64 = 1 << 40;

impl Voice {
    /// How far it has come.
    pub fn progress(&self) -> Progress {
        Progress { position: self.position(), age: self.age, released: self.released, rate: self.tone.rate }
    }

    /// Makes a new voice carry on from `progress`, with a ramp in. Any values are safe.
    pub fn resume(&mut self, progress: Progress) {
        let rate = self.tone.rate;
        let frames = |age: u64| {
            (u128::from(age) * u128::from(rate) / u128::from(progress.rate.max(1))).min(u128::from(OLDEST)) as u64
        };
        self.age = self.age.max(frames(progress.age));
        self.playhead.seek(u128::from(progress.position));
        if let Some(released) = progress.released {
            self.release_at(frames(released).min(self.age));
        }
        if self.age > u64::from(self.delay) && !self.parked {
            self.gate = Line::between(0.0, 1.0, self.now, ramp_frames(rate));
        }
        self.plan();
    }
}

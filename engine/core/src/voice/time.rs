//! Times and lengths that all of a voice's parts share. They count the engine's frames.

use dalsegno_format::bank::Envelope;
use dalsegno_format::math::bounded;

/// A time that does not come.
pub const NEVER: u64 = u64::MAX;

/// The length of the ramp that keeps a stop or a change from clicking: 5 ms.
pub fn ramp_frames(rate: u32) -> u32 {
    (rate / 200).max(1)
}

/// A stage's seconds as frames.
pub fn frames_in(seconds: f32, rate: u32) -> u32 {
    (bounded(seconds, 0.0, Envelope::LONGEST) * rate as f32 + 0.5) as u32
}

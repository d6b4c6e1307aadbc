//! One sample being played: plain data that turns into [`Run`](dalsegno_format::run::Run)s.
//!
//! Envelopes, LFOs and ramps are functions of time, so a voice can pass over any distance at once. Gains are exact
//! at the ends of each run, and runs are cut wherever a gain changes course. Pitch and cutoff are worked out once a
//! quantum, for its middle.
//!
//! Times are the engine's frames. Whatever changes a voice acts at the frame that it was last advanced to.

mod advance;
mod console;
mod contour;
mod control;
mod level;
mod line;
mod modulate;
mod movement;
mod playhead;
mod progress;
mod start;
#[cfg(test)]
mod tests;
mod tone;

use self::{level::Level, line::Line, modulate::Strike, movement::Movement, playhead::Playhead, tone::Tone};
use dalsegno_format::bank::{Index, Looping, Profile};
pub use dalsegno_format::channel::Channel;
use dalsegno_format::run::Position;
pub use dalsegno_format::save::{Progress, Steering};

/// A time that does not come.
const NEVER: u64 = u64::MAX;

/// A gain below this, 96 dB down, counts as silence.
const INAUDIBLE: f32 = 1.6e-5;

/// The length of the ramp that keeps a stop or a change from clicking: 5 ms.
pub fn ramp_frames(rate: u32) -> u32 {
    (rate / 200).max(1)
}

/// Where and when a voice starts.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The output's frames a second.
    pub rate: u32,
    /// Its bank's.
    pub profile: Profile,
    /// Its bank's slot.
    pub bank: u8,
    /// Its bus's slot.
    pub bus: u16,
    /// Its first frame.
    pub now: u64,
}

/// One sample being played. The fields are in order of use: a steady voice reads only the first group.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Voice {
    now: u64,
    /// The next frame on which [`Self::plan`] has something to decide.
    corner: u64,
    /// The frames that it has run, pauses aside.
    age: u64,
    playhead: Playhead,
    /// On the present frame.
    gain: [f32; 2],
    /// The cutoff over the output rate, or 0 with no filter; then the resonance.
    lowpass: [f32; 2],
    /// To the room and to the chorus.
    sends: [f32; 2],
    sample: Index,
    bus: u16,
    bank: u8,
    /// It is making runs of its own.
    audible: bool,
    fresh: bool,
    gain_moves: bool,
    /// One of `sides`, `gate` and `fade` is on its way.
    ramping: bool,
    tone_moves: bool,
    finished: bool,
    parked: bool,
    frozen: bool,
    sounded: bool,

    /// The product of `sides`, `gate` and `fade`, while none of them moves.
    settled: [f32; 2],
    level: Level,
    tone: Tone,
    movement: Movement,

    /// Its own gain and pan with the steering's.
    sides: [Line; 2],
    /// Closes while it is parked.
    gate: Line,
    fade: Line,
    tail: Option<Tail>,
    steering: Steering,
    own_gain: f32,
    own_pan: f32,
    /// The age at which its sample starts.
    delay: u32,
    /// The age at which it was released.
    released: Option<u64>,
    strike: Strike,
    looping: Looping,
    stereo: bool,
}

/// What is heard while a paused voice dies away. The voice itself stands still, so that it resumes in time.
#[derive(Clone, Copy, Debug)]
struct Tail {
    playhead: Playhead,
    gain: [Line; 2],
    /// The frame on which it began and the voice's gate then, for a pause that ends on the same frame.
    began: (u64, Line),
}

impl Voice {
    /// Whether it makes runs, now or once its delay is over.
    pub fn is_mixed(&self) -> bool {
        self.tail.is_some() || (!self.finished && (!self.parked || self.now < self.gate.end))
    }

    /// Whether it is making runs now. This reads less of the voice than [`Self::is_mixed`].
    pub fn is_audible(&self) -> bool {
        self.audible
    }

    /// Whether it will never sound again.
    pub fn is_finished(&self) -> bool {
        self.finished && self.tail.is_none()
    }

    /// Whether it has been told of its note's end.
    pub fn is_released(&self) -> bool {
        self.released.is_some()
    }

    /// Whether it is fading out for good.
    pub fn is_fading(&self) -> bool {
        self.fade.target == 0.0
    }

    /// Whether it goes on for ever if it is left alone.
    pub fn is_endless(&self) -> bool {
        !self.finished && self.playhead.is_endless() && !self.is_fading() && self.level.end() == NEVER
    }

    /// Its gain on the louder side, parked or not. A note that is still rising counts as at its peak.
    pub fn loudness(&self) -> f32 {
        self.sides[0].target.max(self.sides[1].target) * self.fade.at(self.now) * self.level.loudness(self.age)
    }

    /// Whether its steering and controllers make it inaudible.
    pub fn is_silent(&self) -> bool {
        self.sides.iter().all(|side| side.target < INAUDIBLE)
    }

    /// Its place in its sample: passes of a loop do not count.
    pub fn position(&self) -> Position {
        self.playhead.place()
    }

    /// An index into its bank's samples.
    pub fn sample(&self) -> Index {
        self.sample
    }

    /// The extra pitch from [`Self::glide`].
    pub fn glide_cents(&self) -> f32 {
        self.tone.glide.at(self.age)
    }

    /// The frame after its last, if it is left alone. For a plain sample this is exact while the step stays as it is,
    /// and the step changes only between quanta. For a note it may be late.
    pub fn ends_at(&self) -> Option<u64> {
        let mut end = if self.is_fading() { self.fade.end } else { NEVER };
        if self.finished {
            end = self.now;
        } else if !self.frozen {
            let step = match self.level {
                Level::Flat => self.playhead.step,
                _ => self.slowest_step(),
            };
            let waiting = u64::from(self.delay).saturating_sub(self.age);
            let sample = self.playhead.frames_left(step).map_or(NEVER, |left| left.saturating_add(waiting));
            let envelope = Some(self.level.end()).filter(|&end| end != NEVER);
            end = end
                .min(self.now.saturating_add(envelope.map_or(sample, |end| sample.min(end.saturating_sub(self.age)))));
        }
        (end != NEVER).then(|| self.tail.map_or(end, |tail| end.max(tail.gain[0].end)))
    }

    /// How far past its sample's end the frame after its last falls: where the next link of a chain starts.
    pub fn overshoot(&self) -> Position {
        let mut playhead = self.playhead;
        playhead.travel(playhead.frames_left(playhead.step).unwrap_or(0));
        playhead.position.saturating_sub(playhead.limit)
    }
}

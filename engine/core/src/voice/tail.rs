//! What is heard while a paused voice dies away. The voice itself stands still, so that it resumes in time.

use super::fader::Gate;
use super::line::Course;
use super::playhead::Playhead;
use super::time::NEVER;
use dalsegno_format::gain::{Direction, Gain};
use dalsegno_format::run::{Position, Run};

#[derive(Clone, Copy, Debug)]
pub struct Tail {
    playhead: Playhead,
    course: Course,
    /// The frame on which it began and the voice's gate then, for a pause that ends on the same frame.
    began: (u64, Gate),
}

impl Tail {
    /// Carries on from a voice's playhead and gain, and is over when its gate would have shut.
    pub fn new(playhead: Playhead, gain: Gain, gate: Gate, now: u64, rate: u32) -> Self {
        let course = Course::between(gain.vector(), Direction::default(), now, gate.frames_to(false, now, rate));
        Self { playhead, course, began: (now, gate) }
    }

    /// What a restore makes of one: it only takes its time.
    pub fn silent(playhead: Playhead, now: u64, frames: u32) -> Self {
        // A course that is heading nowhere still ends when it is told to.
        let course = Course::between(Direction::default(), Direction::default(), now, frames);
        Self { playhead, course, began: (NEVER, Gate::SHUT) }
    }

    /// The frame after its last.
    #[inline]
    pub fn end(&self) -> u64 {
        self.course.end()
    }

    /// The gate that the voice had, if the tail has only just begun.
    pub fn gate_to_undo(&self, now: u64) -> Option<Gate> {
        (self.began.0 == now).then_some(self.began.1)
    }

    /// Plays up to `frames` from `now`. `voice` is a run of the voice's own that starts now.
    pub fn play(&mut self, now: u64, frames: u64, voice: Run) -> Option<Run> {
        let Playhead { position, step, unrolling, .. } = self.playhead;
        let (position, frames) = (position as Position, self.playhead.travel(frames));
        let [gain, gain_after] = [now, now + frames].map(|time| self.course.at(time).into());
        (frames > 0).then_some(Run { position, step, unrolling, frames: frames as u16, gain, gain_after, ..voice })
    }
}

//! Where a recording runs out, and what must be added there for the next to join it.
//!
//! A resampler reads frames on both sides of its position. So a recording rings on past its last frame, and leads in
//! before its first. Mixing is linear: two pieces that each have these edges add up to the uncut recording.

use std::ops::Range;

use dalsegno_format::gain::Gain;
use dalsegno_format::run::{FRAME, Position, Run, Unrolling, reach};

/// The most frames of output that an edge lasts. A recording at 8 kHz needs 192 of them at 192 kHz.
pub const LONGEST_EDGE: u64 = 256;

/// How a voice that joins an [`Ending`] comes in.
#[derive(Clone, Copy, Debug)]
pub struct Entrance {
    /// The frame of its sample that follows the ending. Those before it count as silence.
    pub first: u32,
    /// How far past that frame it is now.
    pub offset: i64,
    /// The frames of output before now in which it leads in. They lie in the present quantum.
    pub lead: u8,
}

/// The end of a sample, or of a pass of it, as a voice has played it or soon will.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    /// What the voice would play on the frame after its last.
    pub(super) run: Run,
    /// The frames of output that the voice plays.
    pub(super) began: u64,
    pub(super) stop: u64,
}

impl Ending {
    /// The voice's bank, sample, bus and step.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// How far past the sample's end a frame of output falls.
    pub fn overshoot(&self, frame: u64) -> i64 {
        let since = frame.wrapping_sub(self.stop) as i64;
        let at_stop = self.run.position.wrapping_sub(Position::from(self.run.unrolling.end) * FRAME) as i64;
        at_stop.saturating_add(since.saturating_mul(self.run.step as i64))
    }

    /// How far what joins it may be moved from its own place, to follow on exactly: a frame of the sample or of the
    /// output, whichever is longer. What is not resampled keeps to whole frames, and is not moved.
    pub fn slack(&self) -> i64 {
        if self.run.step == FRAME { 0 } else { self.run.step.max(FRAME) as i64 }
    }

    /// Whether the end is near enough to be joined on this frame. The voice may itself have been moved, its length may
    /// be as far out again, and the join is on the nearest frame.
    pub fn is_near(&self, frame: u64) -> bool {
        self.overshoot(frame).unsigned_abs() <= self.slack() as u64 * 5 / 2
    }

    /// The frames of output, on either side of the end, that an edge reaches.
    pub fn edges(&self) -> Range<u64> {
        let frames = ((reach(self.run.step) * FRAME).div_ceil(self.run.step) + 1).min(LONGEST_EDGE);
        let end = self.stop.saturating_add_signed(-self.overshoot(self.stop) / self.run.step as i64);
        end.saturating_sub(frames)..end + frames
    }

    /// The same for a voice that is stopped on `now`.
    pub fn stopped_at(self, now: u64) -> Self {
        let position = self.run.position.wrapping_add(now.wrapping_sub(self.stop).wrapping_mul(self.run.step));
        Self { run: Run { position, ..self.run }, stop: now, ..self }
    }

    /// For a voice that starts on `now` of a quantum that began on `quantum`.
    pub fn entrance(&self, first: u32, offset: i64, quantum: u64, now: u64) -> Entrance {
        Entrance { first, offset, lead: now.saturating_sub(quantum.max(self.began)) as u8 }
    }

    /// Gives the runs that make the voice ring out in `quantum`, as if only silence followed its end.
    ///
    /// They play its part of the quantum again to the full, and take away what it did play. That removes what a loop
    /// has let in of its own start, and keeps the rounding of positions, which depends on where a run begins.
    pub fn ring_out(&self, quantum: Range<u64>, mut emit: impl FnMut(&Run)) {
        if self.run.unrolling.repeats == 0 && self.stop >= quantum.end {
            return;
        }
        let once = Unrolling { repeats: 0, ..self.run.unrolling };
        if let Some(run) = self.during(&quantum, self.edges().end.max(self.stop)) {
            emit(&Run { unrolling: once, ..run });
        }
        if let Some(run) = self.during(&quantum, self.stop) {
            let gain = Gain { level: -run.gain.level, ..run.gain };
            emit(&Run { gain, gain_after: gain, ..run });
        }
    }

    /// The run in which `frames` of another sample lead in during `quantum`, at this one's pitch and gain. The caller
    /// fills in the sample.
    pub fn lead_in(&self, quantum: Range<u64>, frames: Range<u32>) -> Option<Run> {
        let (run, Range { start, end }) = (self.during(&quantum, quantum.end)?, frames);
        let position =
            (Position::from(start) * FRAME).wrapping_add_signed(self.overshoot(quantum.start + u64::from(run.offset)));
        Some(Run { position, unrolling: Unrolling { start, end, loop_start: 0, loop_end: end, repeats: 0 }, ..run })
    }

    /// The voice's run from its first frame in `quantum` up to `until`, if it is heard.
    fn during(&self, quantum: &Range<u64>, until: u64) -> Option<Run> {
        let (from, until) = (quantum.start.max(self.began), quantum.end.min(until));
        let position = self.run.position.wrapping_add(from.wrapping_sub(self.stop).wrapping_mul(self.run.step));
        (from < until && self.run.gain != Gain::default()).then(|| Run {
            position,
            offset: (from - quantum.start) as u16,
            frames: (until - from) as u16,
            ..self.run
        })
    }
}

//! A voice's place in its sample.

use std::ops::Range;

use dalsegno_format::run::{FRAME, Position, Unrolling};

/// Frames past this are never played, so that no position overflows. It is over six hours at 48 kHz.
const LAST_FRAME: u32 = (1 << 30) - Unrolling::MARGIN;

/// Moves through the unrolled signal.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Playhead {
    /// Below zero only for the first frames of a voice that joins another.
    pub position: i64,
    pub step: Position,
    /// Where the signal ends or, in an endless loop, where the position is moved back.
    pub limit: i64,
    pub unrolling: Unrolling,
}

impl Playhead {
    /// Plays up to `end`, or loops for ever if `looped` has any frames inside the sample.
    pub fn new(frames: u32, end: u32, looped: Option<Range<u32>>) -> Self {
        let frames = frames.min(LAST_FRAME);
        let end = end.min(frames);
        let unrolling = match looped.map(|looped| looped.start..looped.end.min(frames)) {
            Some(Range { start: loop_start, end: loop_end }) if loop_start < loop_end => {
                Unrolling { start: 0, end: end.max(loop_end), loop_start, loop_end, repeats: Unrolling::FOREVER }
            }
            _ => Unrolling { start: 0, end, loop_start: 0, loop_end: end, repeats: 0 },
        };
        let mut playhead = Self { position: 0, step: FRAME, limit: 0, unrolling };
        playhead.set_repeats(unrolling.repeats);
        playhead
    }

    pub fn is_endless(&self) -> bool {
        self.unrolling.repeats == Unrolling::FOREVER
    }

    pub fn has_ended(&self) -> bool {
        self.position >= self.limit
    }

    /// The frames still to be played at `step`.
    pub fn frames_left(&self, step: Position) -> Option<u64> {
        (!self.is_endless()).then(|| (self.limit.saturating_sub(self.position).max(0) as u64).div_ceil(step))
    }

    /// Goes to any place in the unrolled signal.
    pub fn seek(&mut self, position: i128) {
        self.position = if position < i128::from(self.limit) || !self.is_endless() {
            position.min(i64::MAX.into()) as i64
        } else {
            let earliest = self.limit - self.pass() as i64;
            earliest + ((position - i128::from(earliest)) as u128 % u128::from(self.pass())) as i64
        };
    }

    /// Moves on by `frames`, or to the end if that comes first, and returns how many it took.
    #[inline]
    pub fn travel(&mut self, frames: u64) -> u64 {
        let reached = self.step.checked_mul(frames).and_then(|way| self.position.checked_add(way.try_into().ok()?));
        if let Some(reached) = reached.filter(|reached| *reached < self.limit) {
            self.position = reached;
            return frames;
        }
        self.cross_limit(frames)
    }

    #[cold]
    fn cross_limit(&mut self, frames: u64) -> u64 {
        let frames = self.frames_left(self.step).map_or(frames, |left| left.min(frames));
        self.seek(i128::from(self.position) + i128::from(self.step) * i128::from(frames));
        frames
    }

    /// Makes the present pass of the loop the last.
    pub fn leave_loop(&mut self) {
        if self.is_endless() {
            self.set_repeats(self.passes_begun() as u32);
        }
    }

    /// The place in the sample itself.
    pub fn place(&self) -> Position {
        self.position.max(0) as Position - self.passes_begun().min(u64::from(self.unrolling.repeats)) * self.pass()
    }

    /// Passes after the first that have begun, if the loop were endless.
    fn passes_begun(&self) -> u64 {
        let into_loop = (self.position.max(0) as Position).saturating_sub(u64::from(self.unrolling.loop_start) * FRAME);
        into_loop.checked_div(self.pass()).unwrap_or(0)
    }

    fn pass(&self) -> Position {
        u64::from(self.unrolling.loop_end - self.unrolling.loop_start) * FRAME
    }

    fn set_repeats(&mut self, repeats: u32) {
        self.unrolling.repeats = repeats;
        let limit = match repeats {
            Unrolling::FOREVER => u64::from(self.unrolling.loop_end + Unrolling::MARGIN) * FRAME + self.pass(),
            _ => (u64::from(self.unrolling.end) * FRAME).saturating_add(u64::from(repeats) * self.pass()),
        };
        self.limit = limit.min(i64::MAX as u64) as i64;
    }
}

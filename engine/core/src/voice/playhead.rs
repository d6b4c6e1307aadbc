//! A voice's place in its sample.

use std::ops::Range;

use dalsegno_format::run::{FRAME, Position, Unrolling};

/// Frames past this are never played, so that no position overflows. It is over six hours at 48 kHz.
const LAST_FRAME: u32 = 1 << 30;

/// Moves through the unrolled signal.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Playhead {
    pub position: Position,
    pub step: Position,
    /// Where the signal ends or, in an endless loop, where the position is moved back.
    pub limit: Position,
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
        (!self.is_endless()).then(|| self.limit.saturating_sub(self.position).div_ceil(step))
    }

    /// Goes to any place in the unrolled signal.
    pub fn seek(&mut self, position: u128) {
        self.position = if position < u128::from(self.limit) || !self.is_endless() {
            position.min(u128::from(u64::MAX >> 1)) as Position
        } else {
            let earliest = self.limit - self.pass();
            earliest + ((position - u128::from(earliest)) % u128::from(self.pass())) as Position
        };
    }

    /// Moves on by `frames`, or to the end if that comes first, and returns how many it took.
    #[inline]
    pub fn travel(&mut self, frames: u64) -> u64 {
        let reached = u128::from(self.position) + u128::from(self.step) * u128::from(frames);
        if reached < u128::from(self.limit) {
            self.position = reached as Position;
            return frames;
        }
        self.cross_limit(frames)
    }

    #[cold]
    fn cross_limit(&mut self, frames: u64) -> u64 {
        let frames = self.frames_left(self.step).map_or(frames, |left| left.min(frames));
        self.seek(u128::from(self.position) + u128::from(self.step) * u128::from(frames));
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
        self.position - self.passes_begun().min(u64::from(self.unrolling.repeats)) * self.pass()
    }

    /// Passes after the first that have begun, if the loop were endless.
    fn passes_begun(&self) -> u64 {
        let into_loop = self.position.saturating_sub(u64::from(self.unrolling.loop_start) * FRAME);
        into_loop.checked_div(self.pass()).unwrap_or(0)
    }

    fn pass(&self) -> Position {
        u64::from(self.unrolling.loop_end - self.unrolling.loop_start) * FRAME
    }

    fn set_repeats(&mut self, repeats: u32) {
        self.unrolling.repeats = repeats;
        self.limit = match repeats {
            Unrolling::FOREVER => u64::from(self.unrolling.loop_end + Unrolling::MARGIN) * FRAME + self.pass(),
            _ => (u64::from(self.unrolling.end) * FRAME).saturating_add(u64::from(repeats) * self.pass()),
        };
    }
}

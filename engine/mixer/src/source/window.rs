//! Finds the stretch of a voice's unrolled signal that a resampler reads.
//!
//! Most windows lie inside one pass of the sample and are read in place. One that meets the start, the end or a loop's
//! seam is put together in scratch memory, so samples need no guard frames and a loop may be a single frame long.

use dalsegno_format::QUANTUM;
use dalsegno_format::run::{MAX_STEP, Run, Unrolling};

use crate::resample::MAX_TAPS;
use crate::simd::LANES;

/// Frames past its last tap that a kernel may load and not use.
const OVERREAD: usize = 40;

/// The frames of the unrolled signal that one run reads.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// Under the first output's first tap.
    pub first: i64,
    /// How many the output depends on.
    pub len: usize,
    /// How many must be there to load, since kernels work in whole vectors.
    pub reach: usize,
    /// Where the voice's next window starts, counted from `first`.
    pub advance: usize,
}

impl Window {
    /// Frames in the longest window, with all that may be loaded after it.
    pub const LONGEST: usize = QUANTUM * (MAX_STEP >> 32) as usize + MAX_TAPS + OVERREAD + 1;

    #[inline]
    pub fn of(run: &Run, taps: usize) -> Self {
        let frames = usize::from(run.frames);
        Self {
            first: (run.position as i64 >> 32) - ((taps - 1) / 2) as i64,
            len: whole_frames(run, frames - 1) + taps,
            reach: whole_frames(run, frames.next_multiple_of(LANES)) + taps + OVERREAD,
            advance: Self::advance_of(run),
        }
    }

    /// [`Self::advance`], which is the same for every resampler.
    #[inline]
    pub fn advance_of(run: &Run) -> usize {
        whole_frames(run, run.frames.into())
    }

    /// The frame of the sample where the window starts, if all of it follows on from there.
    #[inline]
    pub fn in_one_piece(&self, unrolling: &Unrolling) -> Option<usize> {
        let (frame, len) = piece_at(unrolling, self.first);
        frame.filter(|_| len >= self.len as u64)
    }
}

/// The frames of its sample that a run passes in so many outputs.
#[inline(always)]
fn whole_frames(run: &Run, outputs: usize) -> usize {
    ((u64::from(run.position as u32) + outputs as u64 * run.step) >> 32) as usize
}

/// The unrolled frame after the loop's last pass, if there is a loop.
#[inline]
fn end_of_passes(unrolling: &Unrolling) -> Option<u64> {
    let len = unrolling.loop_end.saturating_sub(unrolling.loop_start);
    match unrolling.repeats {
        _ if len == 0 => None,
        0 => None,
        Unrolling::FOREVER => Some(u64::MAX),
        repeats => Some(u64::from(unrolling.loop_end) + u64::from(repeats) * u64::from(len)),
    }
}

/// Which frame of the sample an unrolled frame is, or `None` for silence, and for how many frames that goes on.
#[inline]
fn piece_at(unrolling: &Unrolling, at: i64) -> (Option<usize>, u64) {
    if at < i64::from(unrolling.start) {
        return (None, at.abs_diff(unrolling.start.into()));
    }
    let (at, end) = (at as u64, u64::from(unrolling.end));
    let (loop_start, loop_end) = (u64::from(unrolling.loop_start), u64::from(unrolling.loop_end));
    let (frame, seam) = match end_of_passes(unrolling) {
        None => (at, u64::MAX),
        Some(_) if at < loop_end => (at, loop_end),
        Some(after) if at < after => {
            // An endless loop is moved back by whole passes, so a division is seldom needed.
            let (past, len) = (at - loop_end, loop_end - loop_start);
            (loop_start + if past < len { past } else { past % len }, loop_end)
        }
        Some(after) => (loop_end + (at - after), u64::MAX),
    };
    if frame < end { (Some(frame as usize), seam.min(end) - frame) } else { (None, seam - frame) }
}

/// Fills `out` with the unrolled signal from `first` on.
///
/// `read(done, frame, part)` supplies `part` from that frame of the sample; `done` is its place in `out`. Where passes
/// are `alike`, a short loop is read once and then copied, twice as much each time.
#[inline(always)]
pub fn assemble(
    unrolling: &Unrolling,
    first: i64,
    alike: bool,
    out: &mut [i16],
    mut read: impl FnMut(usize, usize, &mut [i16]),
) {
    let period = unrolling.loop_end.saturating_sub(unrolling.loop_start) as usize;
    let periodic_from = i64::from(unrolling.loop_start.max(unrolling.start)).max(first);
    let periodic_to = end_of_passes(unrolling).filter(|_| alike).unwrap_or(0);
    let mut done = 0;
    while done < out.len() {
        let (at, wanted) = (first + done as i64, (out.len() - done) as u64);
        let behind = (at - periodic_from).max(0) as usize;
        done += if behind >= period && (at.max(0) as u64) < periodic_to {
            let passes = behind - behind % period;
            let len = wanted.min(passes as u64).min(periodic_to - at as u64) as usize;
            out.copy_within(done - passes..done - passes + len, done);
            len
        } else {
            let (frame, len) = piece_at(unrolling, at);
            let part = &mut out[done..done + wanted.min(len) as usize];
            match frame {
                Some(frame) => read(done, frame, part),
                None => part.fill(0),
            }
            part.len()
        };
    }
}

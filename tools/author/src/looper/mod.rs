//! Finds loops, and smooths rough ones.

use std::ops::Range;

use crate::audio::Audio;

/// How to hide a loop's seam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Smoothing {
    /// A cross-fade of this many seconds.
    Crossfade(f64),
    /// The sum of this many rotations of the loop.
    Rotations(u32),
}

/// The best loop in `audio`, unless it is too short or silent.
pub fn find(_audio: &Audio) -> Option<Range<usize>> {
    unimplemented!("the looper")
}

/// Gives `audio` the best loop, cross-faded if its seam could be heard. Returns whether there is one.
pub fn auto(_audio: &mut Audio) -> bool {
    unimplemented!("the looper")
}

/// Smooths the seam of the loop that `audio` has.
pub fn smooth(_audio: &mut Audio, _smoothing: Smoothing) {
    unimplemented!("the looper")
}

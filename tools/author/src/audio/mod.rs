//! Audio files, decoded whole.

use std::ops::Range;

/// Decoded audio, with what its file says about playing it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Audio {
    /// Frames a second.
    pub rate: f64,
    /// One list of samples for each channel, all of one length. Full scale is 1, and a 16-bit value is `n / 32768`.
    pub channels: Vec<Vec<f32>>,
    /// The first frame of its loop, and the frame after the last.
    pub looped: Option<Range<usize>>,
    /// The key that it sounds, with its fine tuning as a fraction: 69.25 is a quarter of a semitone above A 440.
    pub root: Option<f64>,
}

impl Audio {
    /// Its length.
    pub fn frames(&self) -> usize {
        self.channels.first().map_or(0, Vec::len)
    }
}

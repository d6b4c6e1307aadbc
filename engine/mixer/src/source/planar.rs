//! Finds a channel in a sample's data, which holds one whole channel after the other.

use dalsegno_format::bank::Sample;

/// One channel's part of a sample's planar data. A mono sample gives the same for both.
#[inline]
pub fn channel_of<'a, T>(planar: &'a [T], sample: &Sample, channel: usize) -> &'a [T] {
    let half = planar.len() / 2;
    if sample.channels == 2 { &planar[channel * half..][..half] } else { planar }
}

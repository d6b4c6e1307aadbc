//! Decoded audio in memory, which every reader, writer and process shares.

pub(crate) mod speakers;

use std::ops::Range;

/// The most samples in a file, over all its channels: 93 minutes of stereo at 48 kHz, which decode to 2 GiB.
pub const MAX_SAMPLES: usize = 1 << 29;

/// The most channels in a file: seventh-order ambisonics.
pub const MAX_CHANNELS: usize = 64;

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
    /// The speakers of more than two channels, as a WAV file's channel mask. Without it they are in WAV's usual order.
    pub speakers: Option<u32>,
}

impl Audio {
    /// Its length.
    pub fn frames(&self) -> usize {
        self.channels.first().map_or(0, Vec::len)
    }

    /// Mixes all channels down to one: the mean of left and right.
    pub fn into_mono(self) -> Self {
        let mut audio = self.into_stereo_or_mono();
        if let [left, right] = &mut audio.channels[..] {
            left.iter_mut().zip(right).for_each(|(left, right)| *left = (*left + *right) / 2.0);
            audio.channels.truncate(1);
        }
        audio
    }

    /// Mixes more than two channels down to stereo, each by its speaker. The result never clips.
    pub fn into_stereo_or_mono(mut self) -> Self {
        if self.channels.len() > 2 {
            self.channels = speakers::mix_down(&self.channels, self.speakers.take());
        }
        self
    }
}

/// The nearest 16-bit value. Audio that came from 16 bits goes back unchanged.
pub fn to_i16(sample: f32) -> i16 {
    (sample * 32768.0).round_ties_even() as i16
}

//! Where a piece of audio lies in a bank, and how it is stored.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One piece of mono or stereo audio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Its path in the project, or its name in an instrument file.
    pub name: String,
    /// Frames a second. Fitting a loop can make it fractional.
    pub rate: f64,
    /// 1 or 2.
    pub channels: u8,
    /// Its length.
    pub frames: u32,
    /// The first frame of its loop, and the frame after the last.
    pub looped: Option<Range<u32>>,
    /// How `bytes` is to be read.
    pub codec: Codec,
    /// Its place in the bank's resident audio or, for a stream, in the streamed audio.
    pub bytes: Range<u64>,
}

/// How a sample is stored. In memory the channels are planar: all of the left, then all of the right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Codec {
    /// Little-endian 16-bit.
    Pcm16,
    /// PlayStation ADPCM: 28 frames in each block of 16 bytes. A loop starts and ends on a block.
    Adpcm(AdpcmHistory),
    /// Read and decoded while it plays.
    Stream(Stream),
}

/// The decoder's state at known blocks, so that a voice can start anywhere. A state is `[last, last but one]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AdpcmHistory {
    /// Before every [`Self::STRIDE`]th block on the first pass; the left channel's, then the right's.
    pub checkpoints: Vec<[i16; 2]>,
    /// Before the loop's first block on the first pass, for each channel.
    pub at_loop: [[i16; 2]; 2],
}

impl AdpcmHistory {
    /// Blocks between checkpoints: they add under 1% to a sample.
    pub const STRIDE: usize = 32;
}

/// What a stream needs at hand to start without waiting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    /// Decoded audio from each known entry point, in rising order.
    pub heads: Vec<StreamHead>,
}

/// A short stretch of a stream, kept decoded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamHead {
    /// The frames that it covers.
    pub frames: Range<u32>,
    /// Its planar 16-bit samples in the resident audio.
    pub bytes: Range<u64>,
}

//! Audio to ADPCM, with its loop fitted.

use std::ops::Range;

use dalsegno_core::bank::AdpcmHistory;

use crate::audio::Audio;

/// How hard the encoder searches.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// The best filter and shift for each block.
    Fast,
    /// A search over nibbles.
    #[default]
    Normal,
    /// A wider search.
    Max,
}

/// How to pack. The defaults suit a bank.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// How hard the encoder searches.
    pub effort: Effort,
}

/// Encoded audio.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packed {
    /// Whole blocks: all of the first channel, then all of the next.
    pub bytes: Vec<u8>,
    /// The decoder's state at known blocks.
    pub history: AdpcmHistory,
    /// Its length.
    pub frames: u32,
    /// The fitted loop.
    pub looped: Option<Range<u32>>,
    /// The rate at which it is in tune.
    pub rate: f64,
    /// Frames of silence put before the audio.
    pub lead_in: u32,
}

/// Encodes `audio`, fitting its loop to whole blocks.
pub fn pack(_audio: &Audio, _options: &Options) -> Packed {
    unimplemented!("the encoder")
}

//! What is asked of one piece of audio.

use std::ops::Range;

use dalsegno_media::instrument::LazyAudio;
use dalsegno_media::ps1;

use super::files::Version;
use crate::project::keys::{self, Loop};

/// The serial of the starter set, which is no file.
pub(super) const STARTER: usize = 0;

/// Where audio comes from. Equal origins give equal audio.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    File(Version),
    Library {
        serial: usize,
        sample: u32,
    },
    /// Of so many frames.
    Silence(usize),
}

/// The loop that a sample's user wants. ADPCM and Vorbis are made to fit one loop, so each use is a sample of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum LoopUse {
    Never,
    Own,
    OwnOrWhole,
    Exactly(Range<u32>),
}

/// All that is done to the audio.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    pub codec: keys::Codec,
    pub effort: ps1::Effort,
    /// Vorbis's, in hundredths.
    pub quality: i32,
    /// The quality was given for this file, and not for the whole bank.
    pub has_own_quality: bool,
    /// Whether Vorbis streams, if its length is not to decide.
    pub stream: Option<bool>,
    pub own_loop: Option<Loop>,
    pub loop_use: LoopUse,
    pub crossfade_micros: Option<u64>,
    pub rotations: Option<u32>,
    pub rate: Option<u32>,
    pub mono: bool,
    /// Where a stem is cut off, because its sequence's loop ends there.
    pub end_nanos: Option<u64>,
    /// Where a stem can be entered, in microseconds.
    pub entries: Vec<u64>,
}

impl Recipe {
    /// The entries as frames at this rate.
    pub fn entries_at(&self, rate: f64) -> Vec<u32> {
        self.entries.iter().map(|&micros| (micros as f64 * rate / 1e6) as u32).collect()
    }
}

pub(super) struct Request {
    /// As the bank stores it.
    pub name: String,
    pub origin: Origin,
    /// An instrument file's sample. Without one, the origin is an audio file.
    pub audio: Option<LazyAudio>,
    pub recipe: Recipe,
    /// The project's root key for it, over the file's own.
    pub root: Option<f64>,
}

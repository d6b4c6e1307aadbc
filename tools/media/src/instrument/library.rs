//! Instruments with their samples, which are decoded only when a bank needs them.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use dalsegno_format::bank::Instrument;

use crate::Message;
use crate::audio::Audio;

/// What an instrument file holds.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// Their zones index [`Self::samples`].
    pub instruments: Vec<Instrument>,
    /// Each with its name. A zone's root already counts the audio's own.
    pub samples: Vec<(String, LazyAudio)>,
    /// The other files that it was read from: an SFZ file's includes and samples.
    pub files: Vec<PathBuf>,
}

/// Audio that is made when it is asked for. Clones share their source.
#[derive(Clone)]
pub struct LazyAudio(Arc<dyn Fn() -> Result<Audio, Message> + Send + Sync>);

impl LazyAudio {
    /// Audio that `load` makes.
    pub fn new(load: impl Fn() -> Result<Audio, Message> + Send + Sync + 'static) -> Self {
        Self(Arc::new(load))
    }

    /// Makes the audio, anew each time.
    pub fn load(&self) -> Result<Audio, Message> {
        (self.0)()
    }
}

impl From<Audio> for LazyAudio {
    fn from(audio: Audio) -> Self {
        Self::new(move || Ok(audio.clone()))
    }
}

impl fmt::Debug for LazyAudio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LazyAudio")
    }
}

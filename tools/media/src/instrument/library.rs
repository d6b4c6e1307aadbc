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
pub struct LazyAudio {
    audio: Lazy<Audio>,
    file: Option<Lazy<Vec<u8>>>,
}

type Lazy<T> = Arc<dyn Fn() -> Result<T, Message> + Send + Sync>;

impl LazyAudio {
    /// Audio that `load` makes.
    pub fn new(load: impl Fn() -> Result<Audio, Message> + Send + Sync + 'static) -> Self {
        Self { audio: Arc::new(load), file: None }
    }

    /// The same, decoded from the file that `read` gives.
    pub fn in_file(self, read: impl Fn() -> Result<Vec<u8>, Message> + Send + Sync + 'static) -> Self {
        Self { file: Some(Arc::new(read)), ..self }
    }

    /// The bytes of its file, which a bank may be able to keep. There are none if it has no file to itself.
    pub fn file(&self) -> Result<Vec<u8>, Message> {
        self.file.as_ref().map_or(Ok(Vec::new()), |read| read())
    }

    /// Makes the audio, anew each time.
    pub fn load(&self) -> Result<Audio, Message> {
        (self.audio)()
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

//! A project in a temporary folder.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use dalsegno_author::build::{self, Built};
use dalsegno_media::audio::{Depth, write_wav};
use tempfile::TempDir;

use crate::{Audio, Midi, Options, Rendering, or_fail, shown};

/// A folder that lasts as long as this does.
#[derive(Debug)]
pub struct Project {
    folder: TempDir,
}

impl Project {
    /// A project with this `dalsegno.toml`.
    pub fn new(toml: &str) -> Self {
        Self::empty().file("dalsegno.toml", toml)
    }

    /// A folder with nothing in it.
    pub fn empty() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    /// Adds or replaces a file.
    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Adds a MIDI file.
    pub fn midi(self, name: &str, midi: &Midi) -> Self {
        self.file(name, midi.bytes())
    }

    /// Adds a 16-bit WAV file, with the audio's loop and root key.
    pub fn wav(self, name: &str, audio: &Audio) -> Self {
        self.wav_of(name, audio, Depth::Int16)
    }

    /// Adds a WAV file of any depth.
    pub fn wav_of(self, name: &str, audio: &Audio, depth: Depth) -> Self {
        let mut bytes = Cursor::new(Vec::new());
        write_wav(&mut bytes, audio, depth).unwrap();
        self.file(name, bytes.into_inner())
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// A path in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    /// Builds it, and fails the test with the messages if that fails.
    #[track_caller]
    pub fn build(&self) -> Built {
        built(self.folder(), &build::Options::default())
    }

    /// Every warning and error of building it, as they would be printed.
    pub fn messages(&self) -> String {
        shown(
            &build::build(self.folder(), &build::Options::default())
                .map_or_else(|errors| errors, |built| built.warnings),
        )
    }

    /// Builds it and renders a timeline for so many seconds. An empty timeline starts `main`, or the only sequence.
    #[track_caller]
    pub fn render(&self, timeline: &str, seconds: f64) -> Rendering {
        self.render_with(timeline, Options { seconds: Some(seconds), ..Options::default() })
    }

    /// As [`Self::render`]; with no `seconds` it runs until all is silent.
    #[track_caller]
    pub fn render_with(&self, timeline: &str, options: Options) -> Rendering {
        Rendering::of(&self.build(), timeline, options)
    }
}

/// Builds any input, and fails the test with the messages if that fails.
#[track_caller]
pub fn built(input: &Path, options: &build::Options) -> Built {
    or_fail(build::build(input, options))
}

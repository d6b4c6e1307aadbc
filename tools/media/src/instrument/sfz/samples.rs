//! The samples that an SFZ file names.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::paths::{locate, prefixed};
use super::syntax::{Place, cannot_use};
use crate::Message;
use crate::audio::{self, Audio};
use crate::instrument::{LazyAudio, Reading};
use crate::text::{self, Folders};

/// What a region needs to know about its sample.
#[derive(Clone)]
pub struct SampleInfo {
    /// Its place in the library.
    pub index: u32,
    pub frames: u32,
    pub looped: Option<Range<u32>>,
    pub root: Option<f32>,
    /// A built-in sample loops and is in tune, whatever the region says.
    pub built_in: bool,
}

pub struct Samples<'a> {
    folder: Option<&'a Path>,
    folders: Folders,
    by_name: HashMap<String, SampleInfo>,
    by_path: HashMap<PathBuf, SampleInfo>,
}

impl<'a> Samples<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        Self { folder, folders: Folders::default(), by_name: HashMap::new(), by_path: HashMap::new() }
    }

    /// Adds the sample to the library if it is new. It gives `None`, with a warning, for a generator that we lack.
    pub fn find(
        &mut self,
        prefixes: [&str; 2],
        written: &str,
        place: &Place,
        reading: &mut Reading,
    ) -> Result<Option<SampleInfo>, Message> {
        let written = written.trim_matches('"');
        let built_in = written.starts_with('*');
        let name =
            if built_in { written.to_lowercase() } else { prefixed(&mut self.folders, self.folder, prefixes, written) };
        if let Some(facts) = self.by_name.get(&name) {
            return Ok(Some(facts.clone()));
        }
        let facts = if !built_in {
            self.open(&name, place, reading)?
        } else if let Some(audio) = generated(&name) {
            SampleInfo { built_in, ..add(&name, &audio, audio.clone().into(), reading) }
        } else {
            let text = format!("the generator `{name}` is not supported, and its regions were left out");
            reading.warn_with(&text, || place.warning(&text));
            return Ok(None);
        };
        self.by_name.insert(name, facts.clone());
        Ok(Some(facts))
    }

    /// Decodes a file for its facts and its faults. The audio is not kept: a library can hold gigabytes.
    fn open(&mut self, name: &str, place: &Place, reading: &mut Reading) -> Result<SampleInfo, Message> {
        let folder = self.folder.ok_or_else(|| place.error("text that is not in a file can name no sample file"))?;
        let path = locate(&mut self.folders, folder, name);
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(facts) = self.by_path.get(&identity) {
            return Ok(facts.clone());
        }
        let mut warnings = Vec::new();
        let audio = audio::read_sample(&path, &mut warnings).map_err(|error| cannot_use(&error, place))?;
        for warning in warnings {
            reading.warn_with(&format!("{name} {}", warning.text), || warning);
        }
        reading.library.files.push(path.clone());
        let file = path.clone();
        let lazy = LazyAudio::new(move || audio::read_sample(&path, &mut Vec::new()).map(Audio::into_stereo_or_mono))
            .in_file(move || text::read_bytes(&file, audio::MAX_BYTES));
        let facts = add(name, &audio, lazy, reading);
        self.by_path.insert(identity, facts.clone());
        Ok(facts)
    }
}

fn add(name: &str, audio: &Audio, lazy: LazyAudio, reading: &mut Reading) -> SampleInfo {
    reading.library.samples.push((name.to_owned(), lazy));
    SampleInfo {
        index: reading.library.samples.len() as u32 - 1,
        frames: audio.frames() as u32,
        looped: audio.looped.as_ref().map(|looped| looped.start as u32..looped.end as u32),
        root: audio.root.map(|root| root as f32),
        built_in: false,
    }
}

/// Some cycles of A 440.
fn generated(name: &str) -> Option<Audio> {
    const CYCLE: usize = 112;
    let amplitude = match name {
        "*sine" => 32_767.0 / 32_768.0,
        "*silence" => 0.0,
        _ => return None,
    };
    let wave = (0..8 * CYCLE).map(|n| amplitude * libm::sin(std::f64::consts::TAU * n as f64 / CYCLE as f64) as f32);
    Some(Audio {
        rate: 440.0 * CYCLE as f64,
        channels: vec![wave.collect()],
        looped: Some(0..8 * CYCLE),
        root: Some(69.0),
        speakers: None,
    })
}

//! The audio that a request names: read, decoded, and made ready for its codec.

use std::hash::Hasher;
use std::ops::Range;

use dalsegno_format::bank::{Codec, Sample};
use dalsegno_media::audio::{self, Audio};
use dalsegno_media::instrument::LazyAudio;
use dalsegno_media::resample::resample;
use dalsegno_media::{looper, text};
use serde::{Deserialize, Serialize};

use super::request::{LoopUse, Origin, Recipe, Request, STARTER};
use crate::Message;
use crate::project::keys::{self, Loop};

/// The rates that a bank allows.
const RATES: std::ops::RangeInclusive<f64> = 1.0..=1e7;

pub(super) struct Original<'a> {
    pub request: &'a Request,
    /// What messages call it.
    pub name: String,
    /// Its file, if it has one of its own.
    pub bytes: Vec<u8>,
}

/// What was learnt in making audio ready. It names no file, so it holds for the same bytes anywhere.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Facts {
    pub source_frames: usize,
    pub source_rate: f64,
    pub root: Option<f64>,
    /// Its file or the project gives it a loop that is not all of it.
    pub has_inner_loop: bool,
    /// What it was divided by to fit 16 bits.
    pub peak: f32,
    pub rate: f64,
    pub channels: u8,
    pub frames: u32,
    pub looped: Option<Range<u32>>,
    /// Each with its frame in the file.
    pub markers: Vec<(usize, String)>,
    /// The text, place and help of each.
    warnings: Vec<(String, Option<String>, Option<String>)>,
}

impl Facts {
    /// Its entry in the table as 16-bit audio, with no name.
    pub fn sample(&self) -> Sample {
        let Self { rate, channels, frames, .. } = *self;
        let (looped, bytes) = (self.looped.clone(), 0..2 * u64::from(frames) * u64::from(channels));
        Sample { name: String::new(), rate, channels, frames, looped, codec: Codec::Pcm16, bytes }
    }

    pub fn warnings(&self, file: &str) -> Vec<Message> {
        let warning = |(text, place, help): &(String, Option<String>, Option<String>)| {
            let placed = place.iter().fold(Message::warning(file, text), Message::at);
            help.iter().fold(placed, Message::with_help)
        };
        self.warnings.iter().map(warning).collect()
    }
}

impl<'a> Original<'a> {
    pub fn read(request: &'a Request) -> Result<Self, Message> {
        let (name, bytes) = match (&request.origin, &request.audio) {
            (Origin::File(file), _) => {
                (file.path.display().to_string(), text::read_bytes(&file.path, audio::MAX_BYTES)?)
            }
            (_, Some(audio)) if request.recipe.codec != keys::Codec::Pcm => (request.name.clone(), audio.file()?),
            _ => (request.name.clone(), Vec::new()),
        };
        Ok(Self { request, name, bytes })
    }

    pub fn error(&self, text: impl Into<String>) -> Message {
        Message::error(&self.name, text)
    }

    /// Hashes what its audio is made from, by the quickest way.
    pub fn identify(&self, hasher: &mut impl Hasher) -> Result<(), Message> {
        match (&self.request.origin, &self.request.audio) {
            (Origin::Library { serial: STARTER, sample }, _) => hasher.write_u32(*sample),
            (_, Some(audio)) => {
                let Audio { rate, channels, looped, root, .. } = audio.load()?;
                hasher.write(format!("{rate} {} {looped:?} {root:?}", channels.len()).as_bytes());
                hasher.write(&channels.iter().flatten().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>());
            }
            _ => {}
        }
        hasher.write(&self.bytes);
        Ok(())
    }

    /// The loop that the project or else its file gives it, in seconds.
    pub fn own_loop(&self) -> Result<Option<[f64; 2]>, Message> {
        let mut audio = audio::decode(&self.name, &self.bytes, &mut Vec::new())?;
        place_loop(&mut audio, &self.request.recipe).map_err(|fault| self.error(fault))?;
        Ok(audio.looped.map(|frames| [frames.start, frames.end].map(|frame| frame as f64 / audio.rate)))
    }

    /// Decodes it, and does all that its recipe asks but encode it.
    pub fn prepare(&self) -> Result<(Audio, Facts), Message> {
        let (Request { recipe, audio: lazy, .. }, mut warnings) = (self.request, Vec::new());
        // Cue points have other uses too, so they place a loop that is asked for but never make one.
        let wants_loop = recipe.loop_use == LoopUse::OwnOrWhole && recipe.own_loop.is_none();
        let decode = if wants_loop { audio::decode } else { audio::decode_sample };
        let mut audio =
            lazy.as_ref().map_or_else(|| decode(&self.name, &self.bytes, &mut warnings), LazyAudio::load)?;
        // Some SoundFonts hold empty samples, for zones that only silence others.
        if audio.frames() == 0 && lazy.is_some() {
            audio.channels = vec![vec![0.0]];
        }
        let (source_frames, source_rate, root) = (audio.frames(), audio.rate, audio.root);
        if source_frames == 0 {
            return Err(self.error("this file holds no audio"));
        }
        if !RATES.contains(&source_rate) {
            return Err(self.error(format!("a sample rate of {source_rate} Hz cannot be played")));
        }
        audio = if recipe.mono { audio.into_mono() } else { audio.into_stereo_or_mono() };
        let has_inner_loop = match recipe.own_loop {
            Some(Loop::Frames([start, end])) => (start, end as usize) != (0, source_frames),
            Some(_) => false,
            None => audio.looped.as_ref().is_some_and(|frames| frames.len() + 1 < source_frames),
        };
        place_loop(&mut audio, recipe).map_err(|fault| self.error(fault))?;
        if let Some(nanos) = recipe.end_nanos {
            let end = ((nanos as f64 * source_rate / 1e9).round() as usize).max(1);
            audio.channels.iter_mut().for_each(|channel| channel.truncate(end));
        }
        // The ADPCM encoder resamples as it fits the loop, and once is better than twice.
        if let Some(rate) = recipe.rate.filter(|_| recipe.codec != keys::Codec::Adpcm) {
            audio = resample(audio, rate.into());
        }
        let facts = Facts {
            source_frames,
            source_rate,
            root,
            has_inner_loop,
            markers: match &self.request.origin {
                Origin::File(file) => audio::markers(&file.path).unwrap_or_default().1,
                _ => Vec::new(),
            },
            peak: fit_to_full_scale(&mut audio),
            rate: audio.rate,
            channels: audio.channels.len() as u8,
            frames: audio.frames().try_into().map_err(|_| self.error("this is too long for a bank"))?,
            looped: audio.looped.as_ref().map(|frames| frames.start as u32..frames.end as u32),
            warnings: warnings.iter().map(|it| (it.text.clone(), it.place.clone(), it.help.clone())).collect(),
        };
        Ok((audio, facts))
    }
}

/// Gives the audio the loop that the project says it has, and then the one that its user wants.
fn place_loop(audio: &mut Audio, recipe: &Recipe) -> Result<(), String> {
    let frames = audio.frames();
    match recipe.own_loop {
        Some(Loop::Frames([_, end])) if end as usize > frames => {
            return Err(format!("the project ends its loop at frame {end}, but it has only {frames} frames"));
        }
        Some(Loop::Frames([start, end])) => audio.looped = Some(start as usize..end as usize),
        Some(Loop::Whole(whole)) => audio.looped = whole.then_some(0..frames),
        Some(Loop::Search(_)) if recipe.loop_use != LoopUse::Never && !looper::auto(audio) => {
            return Err("`loop = \"auto\"` finds no loop here: it is too short or too quiet".into());
        }
        Some(Loop::Search(_)) | None => {}
    }
    audio.looped = match &recipe.loop_use {
        LoopUse::Never => None,
        LoopUse::Own => audio.looped.take(),
        LoopUse::OwnOrWhole => audio.looped.take().or(Some(0..frames)),
        LoopUse::Exactly(range) => Some(range.start as usize..frames.min(range.end as usize)),
    }
    .filter(|range| !range.is_empty());
    let crossfade = recipe.crossfade_micros.map(|micros| looper::Smoothing::Crossfade(micros as f64 / 1e6));
    if audio.looped.is_some() {
        let smoothings = crossfade.into_iter().chain(recipe.rotations.map(looper::Smoothing::Rotations));
        smoothings.for_each(|smoothing| looper::smooth(audio, smoothing));
    }
    Ok(())
}

/// Turns down what would clip, and gives what it was divided by.
fn fit_to_full_scale(audio: &mut Audio) -> f32 {
    let peak = audio.channels.iter().flatten().fold(1.0, |peak: f32, sample| peak.max(sample.abs()));
    if peak > 1.0 {
        audio.channels.iter_mut().flatten().for_each(|sample| *sample /= peak);
    }
    peak
}

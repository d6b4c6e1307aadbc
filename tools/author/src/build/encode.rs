//! One piece of audio, from its file to the bytes that a bank stores.

use std::ops::Range;

use dalsegno_format::bank::{Codec, Sample};
use dalsegno_media::audio::{self, Audio};
use dalsegno_media::instrument::LazyAudio;
use dalsegno_media::resample::resample;
use dalsegno_media::{looper, ps1, stream, text};

use super::files::Version;
use crate::Message;
use crate::project::keys::{self, Loop};

/// The rates that a bank allows.
const RATES: std::ops::RangeInclusive<f64> = 1.0..=1e7;

/// Where audio comes from. Equal origins give equal audio.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    File(Version),
    Library { serial: usize, sample: u32 },
}

/// The loop that a sample's user wants. ADPCM is made to fit one loop, so each use is a sample of its own.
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
    pub own_loop: Option<Loop>,
    pub loop_use: LoopUse,
    pub crossfade_micros: Option<u64>,
    pub rotations: Option<u32>,
    pub rate: Option<u32>,
    pub mono: bool,
    /// Where a stream can be entered, in microseconds.
    pub entries: Vec<u64>,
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

pub(super) struct Encoded {
    /// With no name, and with byte ranges that count from the start of the two buffers here.
    pub sample: Sample,
    pub resident: Vec<u8>,
    pub streamed: Vec<u8>,
    pub source_frames: usize,
    pub source_rate: f64,
    pub root: Option<f64>,
    /// The dB by which it was turned down to fit 16 bits.
    pub lowered: f32,
    pub warnings: Vec<Message>,
}

pub(super) fn encode(request: &Request) -> Result<Encoded, Message> {
    let (recipe, mut warnings) = (&request.recipe, Vec::new());
    let (file, bytes) = match &request.origin {
        Origin::File(file) => (file.path.display().to_string(), text::read_bytes(&file.path, audio::MAX_BYTES)?),
        Origin::Library { .. } => (request.name.clone(), Vec::new()),
    };
    // Cue points have other uses too, so they place a loop that is asked for but never make one.
    let wants_loop = recipe.loop_use == LoopUse::OwnOrWhole && recipe.own_loop.is_none();
    let decode = if wants_loop { audio::decode } else { audio::decode_sample };
    let mut audio = request.audio.as_ref().map_or_else(|| decode(&file, &bytes, &mut warnings), LazyAudio::load)?;
    // Some SoundFonts hold empty samples, for zones that only silence others.
    if audio.frames() == 0 && request.audio.is_some() {
        audio.channels = vec![vec![0.0]];
    }
    let (source_frames, source_rate, root) = (audio.frames(), audio.rate, audio.root);
    if source_frames == 0 {
        return Err(Message::error(file, "this file holds no audio"));
    }
    if !RATES.contains(&source_rate) {
        return Err(Message::error(file, format!("a sample rate of {source_rate} Hz cannot be played")));
    }
    audio = if recipe.mono { audio.into_mono() } else { audio.into_stereo_or_mono() };
    place_loop(&mut audio, recipe).map_err(|fault| Message::error(&file, fault))?;
    // The ADPCM encoder resamples as it fits the loop, and once is better than twice.
    if let Some(rate) = recipe.rate.filter(|_| recipe.codec != keys::Codec::Adpcm) {
        audio = resample(audio, rate.into());
    }
    let lowered = fit_to_full_scale(&mut audio);
    let too_long = |_| Message::error(&file, "this is too long for a bank");
    let mut sample = Sample {
        name: String::new(),
        rate: audio.rate,
        channels: audio.channels.len() as u8,
        frames: audio.frames().try_into().map_err(too_long)?,
        looped: audio.looped.as_ref().map(|frames| frames.start as u32..frames.end as u32),
        codec: Codec::Pcm16,
        bytes: 0..0,
    };
    let (resident, streamed) = match recipe.codec {
        keys::Codec::Pcm => (pcm16(&audio), Vec::new()),
        keys::Codec::Adpcm => {
            let options =
                ps1::Options { effort: recipe.effort, rate: recipe.rate.map(Into::into), ..Default::default() };
            let packed = ps1::pack(&audio, &options);
            (sample.rate, sample.frames, sample.looped) = (packed.rate, packed.frames, packed.looped);
            sample.codec = Codec::Adpcm(packed.history);
            (packed.bytes, Vec::new())
        }
        keys::Codec::Stream => {
            let entries: Vec<_> =
                recipe.entries.iter().map(|&micros| (micros as f64 * audio.rate / 1e6) as u32).collect();
            let packed = stream::pack(&audio, &bytes, &entries);
            sample = packed.sample;
            (packed.resident, packed.streamed)
        }
    };
    sample.bytes = 0..if streamed.is_empty() { resident.len() } else { streamed.len() } as u64;
    Ok(Encoded { sample, resident, streamed, source_frames, source_rate, root, lowered, warnings })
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

/// Turns down what would clip, and gives the dB.
fn fit_to_full_scale(audio: &mut Audio) -> f32 {
    let peak = audio.channels.iter().flatten().fold(1.0, |peak: f32, sample| peak.max(sample.abs()));
    if peak > 1.0 {
        audio.channels.iter_mut().flatten().for_each(|sample| *sample /= peak);
    }
    20.0 * libm::log10f(peak)
}

fn pcm16(audio: &Audio) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(2 * audio.frames() * audio.channels.len());
    for channel in &audio.channels {
        bytes.extend(channel.iter().flat_map(|&sample| audio::to_i16(sample).to_le_bytes()));
    }
    bytes
}

//! One sample alone: its outline, its loop seam, and PCM against ADPCM.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use dalsegno_author::Message;
use dalsegno_format::adpcm::{self, BLOCK_BYTES};
use dalsegno_format::bank::{Bank, Bus, Codec, Contents, Sample, Sound};
use dalsegno_media::audio::{self, Audio};
use dalsegno_media::ps1;
use dalsegno_perform::{Input, Options, Timeline};

/// Seconds of a sample that are played, at most.
const OPENING: f64 = 4.0;
/// Seconds played on each side of a seam.
const AROUND_SEAM: f64 = 0.75;

fn from_adpcm(bytes: &[u8], channels: usize, frames: u32) -> Vec<Vec<f32>> {
    let decode = |channel: &[u8]| {
        let mut history = [0; 2];
        let samples =
            channel.as_chunks::<BLOCK_BYTES>().0.iter().flat_map(|block| adpcm::decode_block(block, &mut history));
        samples.take(frames as usize).map(|sample| f32::from(sample) / 32_768.0).collect()
    };
    bytes.chunks((bytes.len() / channels).max(1)).map(decode).collect()
}

fn with_loop(channels: Vec<Vec<f32>>, rate: f64, looped: Option<&std::ops::Range<u32>>) -> Audio {
    Audio { rate, channels, looped: looped.map(|it| it.start as usize..it.end as usize), root: None, speakers: None }
}

/// The file that a sample was made from, which lies in `folder` unless the bank came ready built.
fn source(sample: &Sample, folder: &Path) -> Result<Audio, Message> {
    audio::read(&folder.join(&sample.name), &mut Vec::new()).map(Audio::into_stereo_or_mono)
}

/// A sample as the bank plays it.
pub fn as_stored(bank: &Bank, sample: &Sample, folder: &Path) -> Result<Audio, Message> {
    let channels = match sample.codec {
        Codec::Pcm16 => {
            let channels = bank.pcm(sample).chunks(sample.frames.max(1) as usize);
            channels.map(|channel| channel.iter().map(|sample| f32::from(*sample) / 32_768.0).collect()).collect()
        }
        Codec::Adpcm(_) => from_adpcm(bank.resident(&sample.bytes), sample.channels.into(), sample.frames),
        Codec::Stream(_) => return source(sample, folder),
    };
    Ok(with_loop(channels, sample.rate, sample.looped.as_ref()))
}

/// A sample in one codec or the other, whichever the bank has.
pub fn in_codec(bank: &Bank, sample: &Sample, folder: &Path, as_adpcm: bool) -> Result<Audio, Message> {
    match (as_adpcm, matches!(sample.codec, Codec::Adpcm(_))) {
        (false, true) => source(sample, folder),
        (true, false) => {
            let mut audio = as_stored(bank, sample, folder)?;
            let needed = audio.looped.as_ref().map_or(0, |it| it.end).max((OPENING * audio.rate) as usize);
            audio.channels.iter_mut().for_each(|channel| channel.truncate(needed));
            let packed = ps1::pack(&audio, &ps1::Options::default());
            Ok(with_loop(
                from_adpcm(&packed.bytes, audio.channels.len(), packed.frames),
                packed.rate,
                packed.looped.as_ref(),
            ))
        }
        _ => as_stored(bank, sample, folder),
    }
}

/// What is played of a sample.
#[derive(Clone, Copy, PartialEq)]
pub enum Excerpt {
    /// Some seconds, from so many in.
    From(f64),
    /// One crossing of the loop's seam, which falls in the middle.
    Seam,
}

pub fn excerpt(audio: &Audio, excerpt: Excerpt) -> Audio {
    let start = if let Excerpt::From(seconds) = excerpt { (seconds * audio.rate) as usize } else { 0 };
    let seam = excerpt == Excerpt::Seam;
    let looped = audio.looped.clone().unwrap_or(0..audio.frames());
    let (side, ramp) = ((AROUND_SEAM * audio.rate) as usize, (audio.rate / 50.0) as f32);
    let frames: Vec<usize> = match seam && !looped.is_empty() {
        true => looped.clone().cycle().skip(looped.len() - side % looped.len()).take(2 * side).collect(),
        false => (start..audio.frames().min(start + (OPENING * audio.rate) as usize)).collect(),
    };
    let gain =
        |at: usize| ((frames.len() - at).min(if seam || start > 0 { at } else { usize::MAX }) as f32 / ramp).min(1.0);
    let cut = |channel: &Vec<f32>| frames.iter().enumerate().map(|(at, frame)| channel[*frame] * gain(at)).collect();
    Audio { rate: audio.rate, channels: audio.channels.iter().map(cut).collect(), ..Audio::default() }
}

/// Interleaved stereo, through the engine's own resampler.
pub fn render(audio: &Audio, rate: u32) -> Result<Vec<f32>, Vec<Message>> {
    let pcm: Vec<u8> =
        audio.channels.iter().flatten().flat_map(|sample| audio::to_i16(*sample).to_le_bytes()).collect();
    let sample = Sample {
        name: String::new(),
        rate: audio.rate,
        channels: audio.channels.len() as u8,
        frames: audio.frames() as u32,
        looped: None,
        codec: Codec::Pcm16,
        bytes: 0..pcm.len() as u64,
    };
    let sound = Sound { name: "sample".into(), samples: vec![(0, 1.0)], ..Sound::default() };
    let contents =
        Contents { samples: vec![sample], sounds: vec![sound], buses: Bus::standard(), ..Contents::default() };
    let input = Input::bytes("the sample", contents.to_file(&pcm, &[])).map_err(|message| vec![message])?;
    let options =
        Options { timeline: Some(Timeline::parse("", "0 play sample")?), rate: Some(rate), ..Options::default() };
    dalsegno_perform::render(&input, &options).map(|rendered| rendered.samples)
}

/// The peak of each stretch of a few frames, and the frames that its sample has in the bank.
pub struct Outline(Vec<f32>, u32);

impl Outline {
    const STRIDE: usize = 64;

    fn of(audio: &Audio, frames: u32) -> Self {
        let peak = |start: usize| {
            let stretches = audio.channels.iter().flat_map(|channel| channel[start..].iter().take(Self::STRIDE));
            stretches.fold(0.0, |peak, sample| sample.abs().max(peak))
        };
        Self((0..audio.frames()).step_by(Self::STRIDE).map(peak).collect(), frames)
    }

    /// The peak between two frames.
    pub fn peak(&self, from: f64, to: f64) -> f32 {
        let [from, to] = [from, to].map(|frame| frame as usize / Self::STRIDE);
        self.0.iter().skip(from).take((to - from).max(1)).copied().fold(0.0, f32::max)
    }
}

/// The outlines of samples by name, each with the time of its file. A long stem takes seconds to read, and every edit
/// of the mix is a rebuild, so they last until their files change.
#[derive(Default)]
pub struct Outlines(HashMap<String, (Outline, Option<SystemTime>)>);

fn modified(folder: &Path, name: &str) -> Option<SystemTime> {
    folder.join(name).metadata().ok()?.modified().ok()
}

impl Outlines {
    pub fn of(&mut self, bank: &Bank, sample: &Sample, folder: &Path) -> &Outline {
        // Its settings may have given it another length or rate.
        if self.0.get(&sample.name).is_none_or(|(outline, _)| outline.1 != sample.frames) {
            let (time, audio) = (modified(folder, &sample.name), as_stored(bank, sample, folder).unwrap_or_default());
            self.0.insert(sample.name.clone(), (Outline::of(&audio, sample.frames), time));
        }
        &self.0[&sample.name].0
    }

    pub fn forget_changed(&mut self, folder: &Path) {
        self.0.retain(|name, (_, time)| time.is_some() && *time == modified(folder, name));
    }
}

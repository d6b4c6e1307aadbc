//! Audio files, decoded whole.

mod aiff;
mod caf;
pub(crate) mod chunks;
mod codec;
mod compressed;
mod cues;
pub(crate) mod demuxer;
mod describe;
mod dither;
#[cfg(feature = "encode")]
mod encode;
mod flac;
mod foreign;
mod gaps;
mod ima4;
mod lengths;
mod loop_tags;
mod mp4;
mod mpeg;
mod ogg;
mod packets;
mod pcm;
mod playing;
mod tags;
#[cfg(test)]
mod tests;
mod wav;
mod write;

use std::path::Path;

pub use self::cues::markers;
pub use self::describe::{Description, describe};
pub use self::dither::Dither;
#[cfg(feature = "encode")]
pub use self::encode::{tags_of_loop, write_flac, write_ogg};
pub use self::foreign::FOREIGN_EXTENSIONS;
pub use self::write::{Depth, WavSpec, WavWriter, write_wav};
pub use crate::buffer::{Audio, MAX_CHANNELS, MAX_SAMPLES, to_i16};
use crate::ps1::vag;
use crate::{Message, text};

/// The endings of the names of audio files that can be read.
pub const EXTENSIONS: &[&str] = &[
    "wav", "wave", "bwf", "rf64", "aif", "aiff", "aifc", "flac", "ogg", "oga", "mp3", "vag", "opus", "aac", "m4a",
    "m4b", "caf",
];

/// Those of them that yield to the rest. A folder often holds such a copy of each sound, for another platform.
pub const SECONDARY_EXTENSIONS: &[&str] = &["opus", "aac", "m4a", "m4b", "caf"];

/// The largest audio file.
pub const MAX_BYTES: u64 = 4 << 30;

/// Reads an audio file. Whatever had to be skipped or mended is added to `warnings`.
pub fn read(path: &Path, warnings: &mut Vec<Message>) -> Result<Audio, Message> {
    decode(&path.display().to_string(), &text::read_bytes(path, MAX_BYTES)?, warnings)
}

/// Decodes the bytes of an audio file, which it knows by its contents and not by its name.
pub fn decode(name: &str, bytes: &[u8], warnings: &mut Vec<Message>) -> Result<Audio, Message> {
    decode_named(bytes, Report { name, warnings, heeds_cues: true }).map(|decoded| decoded.audio)
}

/// Decodes a file as a sampler does, to which a WAV file's cue points are no loop.
pub fn decode_sample(name: &str, bytes: &[u8], warnings: &mut Vec<Message>) -> Result<Audio, Message> {
    decode_named(bytes, Report { name, warnings, heeds_cues: false }).map(|decoded| decoded.audio)
}

/// Reads a file as [`decode_sample`] decodes it.
pub(crate) fn read_sample(path: &Path, warnings: &mut Vec<Message>) -> Result<Audio, Message> {
    decode_sample(&path.display().to_string(), &text::read_bytes(path, MAX_BYTES)?, warnings)
}

/// Whether a file starts as audio that can be read does.
pub fn is_audio(head: &[u8]) -> bool {
    let marks: [(usize, &[u8]); 9] = [
        (8, b"WAVE"),
        (8, b"AIFF"),
        (8, b"AIFC"),
        (0, b"caff"),
        (0, b"fLaC"),
        (0, b"OggS"),
        (0, b"ID3"),
        (4, b"ftypM4A"),
        (0, b"VAGp"),
    ];
    marks.iter().any(|(at, mark)| head.get(*at..).is_some_and(|rest| rest.starts_with(mark)))
}

/// Audio, and how its file stored it.
struct Decoded {
    audio: Audio,
    container: &'static str,
    encoding: String,
}

fn decode_named(bytes: &[u8], mut report: Report) -> Result<Decoded, Message> {
    let untagged = tags::after_id3(bytes);
    let mut decoded = match (untagged.get(..4), untagged.get(8..12)) {
        (Some(b"RIFF" | b"RIFX" | b"RF64" | b"BW64"), Some(b"WAVE")) => wav::decode(untagged, &mut report)?,
        (Some(b"FORM"), Some(b"AIFF" | b"AIFC")) => aiff::decode(untagged, &mut report)?,
        (Some(b"caff"), _) => caf::decode(untagged, &mut report)?,
        _ if vag::is_vag(bytes) => {
            let audio = vag::decode(report.name, bytes, report.warnings)?;
            Decoded { audio, container: "VAG", encoding: "PlayStation ADPCM".into() }
        }
        _ => match foreign::identify(untagged) {
            Some(format) => return Err(report.unsupported(format)),
            None => compressed::decode(bytes, &mut report)?,
        },
    };
    let audio = &mut decoded.audio;
    if !(audio.rate > 0.0 && audio.rate.is_finite()) {
        return Err(report.error(format!("the header gives a sample rate of {}", audio.rate)));
    }
    let mut broken = 0;
    for sample in audio.channels.iter_mut().flatten().filter(|sample| !sample.is_finite()) {
        (*sample, broken) = (0.0, broken + 1);
    }
    if broken > 0 {
        report.warn(format!("{broken} samples are infinite or not numbers, and were silenced"));
    }
    playing::check_loop(audio, &mut report);
    Ok(decoded)
}

/// Makes messages about one file.
struct Report<'a> {
    name: &'a str,
    warnings: &'a mut Vec<Message>,
    /// Whether cue points may be a loop, and so are worth a warning.
    heeds_cues: bool,
}

impl Report<'_> {
    fn warn(&mut self, text: impl Into<String>) {
        self.warnings.push(Message::warning(self.name, text));
    }

    fn error(&self, text: impl Into<String>) -> Message {
        Message::error(self.name, text)
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Message {
        self.error(format!("the file is damaged: {cause}"))
    }

    fn unsupported(&self, format: &str) -> Message {
        self.error(format!("this is {format}, which cannot be decoded"))
            .with_help("export it as WAV, AIFF, FLAC or Ogg Vorbis")
    }

    fn check_size(&self, channels: usize, frames: usize) -> Result<(), Message> {
        if !(1..=MAX_CHANNELS).contains(&channels) {
            Err(self.error(format!("the file has {channels} channels; from 1 to {MAX_CHANNELS} can be read")))
        } else if frames.saturating_mul(channels) > MAX_SAMPLES {
            Err(self.error(format!("the audio is longer than the limit of {MAX_SAMPLES} samples over all channels")))
        } else {
            Ok(())
        }
    }
}

//! What a conversion is asked to do.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use dalsegno_format::bank::MAX_EFFECTS;
use dalsegno_media::ps1::{Decoder, Effort, Fit};
use serde::{Deserialize, Serialize};

use super::effect::Effect;

/// Files to convert, where to, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// Files, folders and globs.
    pub inputs: Vec<PathBuf>,
    /// The folder to write in.
    pub output: PathBuf,
    /// The format to write.
    pub to: Format,
    /// What is done to each file.
    pub settings: Settings,
}

/// What is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// One voice's ADPCM. With two channels asked for, the same as `Vagi`.
    Vag,
    /// Interleaved ADPCM for streaming.
    Vagi,
    /// PCM with the loop and root key.
    Wav,
    /// Ogg Vorbis, with the loop in its tags.
    #[serde(alias = "vorbis")]
    Ogg,
    /// FLAC, with the loop in its tags.
    Flac,
}

impl Format {
    pub(super) fn ending(self) -> &'static str {
        match self {
            Self::Vag | Self::Vagi => "vag",
            Self::Wav => "wav",
            Self::Ogg => "ogg",
            Self::Flac => "flac",
        }
    }

    pub(super) fn is_adpcm(self) -> bool {
        matches!(self, Self::Vag | Self::Vagi)
    }
}

/// What is done to each file. `None` leaves a thing as it is, or takes the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// In Hz.
    pub rate: Option<u32>,
    /// 1 or 2.
    pub channels: Option<u8>,
    /// Silence below this many dB is cut from both ends.
    pub trim: Option<f64>,
    /// The loop.
    #[serde(rename = "loop")]
    pub looped: Option<Loop>,
    /// Seconds of cross-fade at the seam.
    pub crossfade: Option<f64>,
    /// Rotations of the loop to sum.
    pub rotations: Option<u32>,
    /// What it is put through, in order.
    pub effects: Option<Vec<Effect>>,
    /// The integrated loudness to reach, in LUFS.
    pub loudness: Option<f64>,
    /// The peak to reach, in dB.
    pub peak: Option<f64>,
    /// The limiter's ceiling, in dB.
    pub limit: Option<f64>,
    /// The ceiling on the true peak, in dB.
    pub ceiling: Option<f64>,
    /// Whether to add triangular dither.
    pub dither: Option<bool>,
    /// Vorbis's quality, as in oggenc.
    pub quality: Option<f64>,
    /// The depth of WAV and FLAC: 16, 24, or 32 for WAV's floats.
    pub bits: Option<u8>,
    /// The root key.
    pub root: Option<f64>,
    /// How hard the ADPCM encoder searches.
    pub effort: Option<Effort>,
    /// Whose rounding it tunes for.
    pub decoder: Option<Decoder>,
    /// How a loop is fitted to ADPCM's blocks.
    pub fit: Option<Fit>,
    /// The bytes in each chunk of a VAGi file.
    pub interleave: Option<u32>,
    /// Whether to draw each seam beside its file.
    pub pictures: Option<bool>,
}

impl Settings {
    /// These, with whatever they leave open taken from `others`. A way of normalising replaces the other.
    pub fn or(self, others: Self) -> Self {
        Self {
            rate: self.rate.or(others.rate),
            channels: self.channels.or(others.channels),
            trim: self.trim.or(others.trim),
            looped: self.looped.or(others.looped),
            crossfade: self.crossfade.or(others.crossfade),
            rotations: self.rotations.or(others.rotations),
            loudness: self.loudness.or(others.loudness.filter(|_| self.peak.is_none())),
            peak: self.peak.or(others.peak.filter(|_| self.loudness.is_none())),
            limit: self.limit.or(others.limit),
            effects: self.effects.or(others.effects),
            ceiling: self.ceiling.or(others.ceiling),
            quality: self.quality.or(others.quality),
            dither: self.dither.or(others.dither),
            bits: self.bits.or(others.bits),
            root: self.root.or(others.root),
            effort: self.effort.or(others.effort),
            decoder: self.decoder.or(others.decoder),
            fit: self.fit.or(others.fit),
            interleave: self.interleave.or(others.interleave),
            pictures: self.pictures.or(others.pictures),
        }
    }

    /// The first setting that is out of range, and what is wrong with it.
    pub fn check(&self, to: Option<Format>) -> Result<(), (&'static str, String)> {
        fn within<T: PartialOrd + Display>(
            key: &'static str,
            value: Option<T>,
            range: RangeInclusive<T>,
        ) -> Result<(), (&'static str, String)> {
            let Some(value) = value.filter(|value| !range.contains(value)) else { return Ok(()) };
            Err((key, format!("must be from {} to {}, not {value}", range.start(), range.end())))
        }
        within("rate", self.rate, 1000..=384_000)?;
        within("channels", self.channels, 1..=2)?;
        within("trim", self.trim, -150.0..=0.0)?;
        within("crossfade", self.crossfade, 0.0..=600.0)?;
        within("rotations", self.rotations, 2..=64)?;
        within("loudness", self.loudness, -70.0..=0.0)?;
        within("peak", self.peak, -96.0..=0.0)?;
        within("limit", self.limit, -96.0..=0.0)?;
        within("ceiling", self.ceiling, -24.0..=0.0)?;
        within("quality", self.quality, -1.0..=10.0)?;
        within("root", self.root, 0.0..=127.0)?;
        within("interleave", self.interleave, 32..=0x2_0000)?;
        if self.effects.as_ref().is_some_and(|effects| effects.len() > MAX_EFFECTS) {
            return Err(("effects", format!("can be {MAX_EFFECTS} at most")));
        }
        match self {
            Self { bits: Some(32), .. } if to == Some(Format::Flac) => Err(("bits", "must be 16 or 24 for FLAC")),
            Self { bits: Some(bits), .. } if ![16, 24, 32].contains(bits) => Err(("bits", "must be 16, 24 or 32")),
            Self { interleave: Some(bytes), .. } if bytes % 16 != 0 => Err(("interleave", "must be a multiple of 16")),
            Self { loudness: Some(_), peak: Some(_), .. } => Err(("peak", "cannot be given together with a loudness")),
            _ => Ok(()),
        }
        .map_err(|(key, text)| (key, text.into()))
    }
}

/// The loop that each file is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub enum Loop {
    /// Whatever the file says.
    Own,
    /// None.
    None,
    /// The best that can be found.
    Auto,
    /// The whole file.
    Whole,
    /// The first frame and the frame after the last, in the input.
    Frames(usize, usize),
}

impl FromStr for Loop {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let frames = text.split_once(':').and_then(|(a, b)| Some((a.trim().parse().ok()?, b.trim().parse().ok()?)));
        match (text.trim().to_lowercase().as_str(), frames) {
            (_, Some((start, end))) if start < end => Ok(Self::Frames(start, end)),
            (_, Some(_)) => Err("a loop must end after it starts".into()),
            ("own", _) => Ok(Self::Own),
            ("none", _) => Ok(Self::None),
            ("auto", _) => Ok(Self::Auto),
            ("whole", _) => Ok(Self::Whole),
            _ => Err("a loop is auto, none, own, whole, or START:END in frames".into()),
        }
    }
}

/// A job file takes the command line's forms and the project file's.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a loop is \"auto\", \"none\", \"own\", \"whole\", or [START, END] in frames")]
enum Written {
    Word(String),
    Frames([usize; 2]),
    Whole(bool),
}

impl TryFrom<Written> for Loop {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match written {
            Written::Word(word) => word.parse(),
            Written::Frames([start, end]) => format!("{start}:{end}").parse(),
            Written::Whole(whole) => Ok(if whole { Self::Whole } else { Self::None }),
        }
    }
}

impl From<Loop> for Written {
    fn from(looped: Loop) -> Self {
        match looped {
            Loop::Frames(start, end) => Self::Frames([start, end]),
            word => Self::Word(format!("{word:?}").to_lowercase()),
        }
    }
}

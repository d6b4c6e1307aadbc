//! What `dalsegno info` says about an audio file.

use std::fmt;

use serde::Serialize;

use super::{Decoded, Report, decode_named};
use crate::Message;

/// An audio file in outline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Description {
    kind: &'static str,
    format: &'static str,
    encoding: String,
    rate: f64,
    channels: usize,
    frames: usize,
    seconds: f64,
    /// In dB; none for silence.
    peak: Option<f32>,
    #[serde(rename = "loop")]
    looped: Option<[usize; 2]>,
    root: Option<f64>,
}

/// Decodes an audio file, and outlines it.
pub fn describe(name: &str, bytes: &[u8], warnings: &mut Vec<Message>) -> Result<Description, Message> {
    let Decoded { audio, container, encoding } = decode_named(bytes, Report { name, warnings, heeds_cues: true })?;
    let peak = audio.channels.iter().flatten().fold(0.0_f32, |peak, sample| peak.max(sample.abs()));
    Ok(Description {
        kind: "audio",
        format: container,
        encoding,
        rate: audio.rate,
        channels: audio.channels.len(),
        frames: audio.frames(),
        seconds: audio.frames() as f64 / audio.rate,
        peak: (peak > 0.0).then(|| 20.0 * peak.log10()),
        looped: audio.looped.map(|looped| [looped.start, looped.end]),
        root: audio.root,
    })
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}, {} Hz, ", self.format, self.encoding, self.rate)?;
        match self.channels {
            1 => writeln!(f, "mono")?,
            2 => writeln!(f, "stereo")?,
            count => writeln!(f, "{count} channels")?,
        }
        writeln!(f, "length: {:.3} s, {} frames", self.seconds, self.frames)?;
        match self.peak {
            Some(peak) => write!(f, "peak: {peak:.1} dB")?,
            None => write!(f, "peak: silent")?,
        }
        if let Some([start, end]) = self.looped {
            write!(f, "\nloop: [{start}, {end}]")?;
        }
        if let Some(root) = self.root {
            write!(f, "\nroot: key {}, {:+.0} cents", root.round(), (root - root.round()) * 100.0)?;
        }
        Ok(())
    }
}

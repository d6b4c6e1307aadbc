//! A sound's frames, as the game gives them and as a bank holds them.

use std::ops::Range;

use crate::error::{Error, ErrorKind, Result};

/// The most samples over both channels, as for a file.
const MAX_SAMPLES: usize = 1 << 29;

/// The audio of a sound. PCM has one channel, or two that are interleaved, at 1,000 to 768,000 frames a second.
#[derive(Clone, Debug)]
#[must_use]
pub struct Audio<'a> {
    samples: Samples<'a>,
    rate: u32,
    channels: u32,
    looped: Option<Range<u32>>,
}

#[derive(Clone, Copy, Debug)]
enum Samples<'a> {
    File(&'a [u8]),
    Unsigned(&'a [u8]),
    Signed(&'a [i16]),
    Float(&'a [f32]),
}

impl<'a> Audio<'a> {
    /// The bytes of a file in any format that a project can use. It needs the feature `import`.
    pub fn file(bytes: &'a [u8]) -> Self {
        Self { samples: Samples::File(bytes), rate: 0, channels: 0, looped: None }
    }

    /// 8-bit samples, with silence at 128.
    pub fn pcm_u8(samples: &'a [u8], rate: u32, channels: u32) -> Self {
        Self { samples: Samples::Unsigned(samples), rate, channels, looped: None }
    }

    /// 16-bit samples.
    pub fn pcm_i16(samples: &'a [i16], rate: u32, channels: u32) -> Self {
        Self { samples: Samples::Signed(samples), rate, channels, looped: None }
    }

    /// Samples from -1 to 1. They are kept at 16 bits.
    pub fn pcm_f32(samples: &'a [f32], rate: u32, channels: u32) -> Self {
        Self { samples: Samples::Float(samples), rate, channels, looped: None }
    }

    /// The frames of PCM that repeat when the sound loops, in place of all of them. A file says this itself.
    pub fn loop_points(self, frames: Range<u32>) -> Self {
        Self { looped: Some(frames), ..self }
    }

    pub(crate) fn as_file(&self) -> Option<&'a [u8]> {
        if let Samples::File(bytes) = self.samples { Some(bytes) } else { None }
    }

    pub(crate) fn to_clip(&self) -> Result<Clip> {
        let (count, sample): (_, &dyn Fn(usize) -> i16) = match self.samples {
            Samples::File(all) | Samples::Unsigned(all) => (all.len(), &move |at| (i16::from(all[at]) - 128) << 8),
            Samples::Signed(all) => (all.len(), &move |at| all[at]),
            Samples::Float(all) => (all.len(), &move |at| to_i16(all[at])),
        };
        check_format(self.rate, self.channels)?;
        let channels = self.channels as usize;
        if count > MAX_SAMPLES || !count.is_multiple_of(channels) {
            return Err(refusal(format!("{count} samples are not whole frames, or are more than {MAX_SAMPLES}")));
        }
        let mut bytes = Vec::with_capacity(2 * count);
        for channel in 0..channels {
            (channel..count).step_by(channels).for_each(|at| bytes.extend(sample(at).to_le_bytes()));
        }
        Ok(Clip { rate: self.rate.into(), channels: channels as u8, looped: self.looped.clone(), bytes })
    }
}

/// Audio as a bank holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Frames a second.
    pub rate: f64,
    /// 1 or 2.
    pub channels: u8,
    /// The first frame of its loop, and the frame after the last.
    pub looped: Option<Range<u32>>,
    /// Little-endian 16-bit: all of the left, then all of the right.
    pub bytes: Vec<u8>,
}

/// NaN is silence.
pub(crate) fn to_i16(sample: f32) -> i16 {
    libm::roundevenf(sample * 32768.0) as i16
}

pub(crate) fn check_format(rate: u32, channels: u32) -> Result<()> {
    match (rate, channels) {
        (1000..=768_000, 1 | 2) => Ok(()),
        (_, 1 | 2) => Err(refusal(format!("the rate is {rate}, but must be from 1000 to 768000"))),
        _ => Err(refusal(format!("there are {channels} channels, but must be 1 or 2"))),
    }
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::Argument, message)
}

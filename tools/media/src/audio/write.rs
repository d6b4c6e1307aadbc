//! Writes WAV files, whole or as the audio comes.

use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

use super::Audio;
use super::wav::EXTENSIBLE;
use crate::buffer::to_i16;

/// What follows an encoding's tag in the GUID that an extensible header names it by.
const GUID_TAIL: &[u8] = b"\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";

/// How a WAV file stores a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// Rounded to the nearest value, and clipped.
    Int16,
    /// Likewise.
    Int24,
    /// As it is.
    #[default]
    Float,
}

impl Depth {
    fn bytes(self) -> u16 {
        match self {
            Self::Int16 => 2,
            Self::Int24 => 3,
            Self::Float => 4,
        }
    }
}

/// All of a WAV file but its samples.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WavSpec {
    /// Frames a second.
    pub rate: u32,
    /// Samples in a frame.
    pub channels: u16,
    /// How a sample is stored.
    pub depth: Depth,
    /// See [`Audio::looped`].
    pub looped: Option<Range<usize>>,
    /// See [`Audio::root`].
    pub root: Option<f64>,
    /// See [`Audio::speakers`].
    pub speakers: Option<u32>,
}

/// Writes audio with its loop and root key. A fractional rate is rounded.
pub fn write_wav(out: impl Write + Seek, audio: &Audio, depth: Depth) -> io::Result<()> {
    const FRAMES_AT_ONCE: usize = 1 << 14;
    let (rate, channels) = (audio.rate.round() as u32, audio.channels.len() as u16);
    let (looped, root, speakers) = (audio.looped.clone(), audio.root, audio.speakers);
    let mut writer = WavWriter::new(out, WavSpec { rate, channels, depth, looped, root, speakers })?;
    let mut interleaved = Vec::new();
    for start in (0..audio.frames()).step_by(FRAMES_AT_ONCE) {
        let frames = start..audio.frames().min(start + FRAMES_AT_ONCE);
        interleaved.clear();
        interleaved.extend(frames.flat_map(|frame| audio.channels.iter().map(move |channel| channel[frame])));
        writer.write(&interleaved)?;
    }
    writer.finish().map(drop)
}

/// Writes a WAV file piece by piece.
pub struct WavWriter<W> {
    out: W,
    spec: WavSpec,
    start: u64,
    /// Bytes of samples so far.
    length: u32,
    scratch: Vec<u8>,
}

impl<W: Write + Seek> WavWriter<W> {
    /// Leaves room for the chunks around the samples in the file's 32-bit length.
    const MAX_LENGTH: u32 = u32::MAX - 256;

    /// Writes the header.
    pub fn new(mut out: W, spec: WavSpec) -> io::Result<Self> {
        let block = spec.channels.checked_mul(spec.depth.bytes());
        if block.and_then(|block| spec.rate.checked_mul(block.into())).is_none_or(|bytes| bytes == 0) {
            let text = format!("a WAV file cannot hold {} channels at {} Hz", spec.channels, spec.rate);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, text));
        }
        let mut writer = Self { start: out.stream_position()?, out, spec, length: 0, scratch: Vec::new() };
        writer.out.write_all(&writer.header(0))?;
        Ok(writer)
    }

    /// Adds interleaved samples.
    pub fn write(&mut self, samples: &[f32]) -> io::Result<()> {
        self.scratch.clear();
        match self.spec.depth {
            Depth::Int16 => self.scratch.extend(samples.iter().flat_map(|&sample| to_i16(sample).to_le_bytes())),
            Depth::Int24 => self.scratch.extend(samples.iter().flat_map(|&sample| {
                let value = ((sample * 8_388_608.0).round_ties_even() as i32).clamp(-8_388_608, 8_388_607);
                let [low, middle, high, _] = value.to_le_bytes();
                [low, middle, high]
            })),
            Depth::Float => self.scratch.extend(samples.iter().flat_map(|sample| sample.to_le_bytes())),
        }
        self.length = u32::try_from(u64::from(self.length) + self.scratch.len() as u64)
            .ok()
            .filter(|&length| length <= Self::MAX_LENGTH)
            .ok_or_else(|| io::Error::new(io::ErrorKind::FileTooLarge, "a WAV file cannot hold more than 4 GiB"))?;
        self.out.write_all(&self.scratch)
    }

    /// Writes the loop and root key, and fills in the lengths.
    pub fn finish(mut self) -> io::Result<W> {
        let mut trailer = vec![0; self.length as usize % 2];
        if self.spec.looped.is_some() || self.spec.root.is_some() {
            push_chunk(&mut trailer, b"smpl", &self.sampler_chunk());
        }
        self.out.write_all(&trailer)?;
        let end = self.out.stream_position()?;
        self.out.seek(SeekFrom::Start(self.start))?;
        self.out.write_all(&self.header((end - self.start - 8) as u32))?;
        self.out.seek(SeekFrom::Start(end))?;
        self.out.flush()?;
        Ok(self.out)
    }

    fn header(&self, whole_length: u32) -> Vec<u8> {
        let WavSpec { rate, channels, depth, speakers, .. } = self.spec;
        let (block, is_float) = (channels * depth.bytes(), depth == Depth::Float);
        let tag: u16 = if is_float { 3 } else { 1 };
        let mut format = [if speakers.is_some() { EXTENSIBLE } else { tag }, channels].map(u16::to_le_bytes).concat();
        format.extend([rate, rate * u32::from(block)].map(u32::to_le_bytes).concat());
        format.extend([block, depth.bytes() * 8].map(u16::to_le_bytes).concat());
        let mut header = [*b"RIFF", whole_length.to_le_bytes(), *b"WAVE"].concat();
        // Every header but that of plain integers must state the size of its extension.
        if let Some(mask) = speakers {
            format.extend([22, depth.bytes() * 8].map(u16::to_le_bytes).concat());
            format.extend([&mask.to_le_bytes()[..], &tag.to_le_bytes(), GUID_TAIL].concat());
        } else if is_float {
            format.extend([0, 0]);
        }
        push_chunk(&mut header, b"fmt ", &format);
        if is_float {
            push_chunk(&mut header, b"fact", &(self.length / u32::from(block)).to_le_bytes());
        }
        header.extend([*b"data", self.length.to_le_bytes()].concat());
        header
    }

    fn sampler_chunk(&self) -> Vec<u8> {
        // The chunk cannot leave the key out, and a sampler would play key 0 five octaves up.
        let root = (self.spec.root.unwrap_or(60.0).clamp(0.0, 127.99) * 4_294_967_296.0).round() as u64;
        let loops = self.spec.looped.iter().filter(|looped| !looped.is_empty());
        let mut words = vec![0, 0, 1_000_000_000 / self.spec.rate, (root >> 32) as u32, root as u32, 0, 0];
        words.extend([loops.clone().count() as u32, 0]);
        words.extend(loops.flat_map(|looped| [0, 0, looped.start as u32, looped.end as u32 - 1, 0, 0]));
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }
}

fn push_chunk(out: &mut Vec<u8>, id: &[u8; 4], body: &[u8]) {
    out.extend([id, &(body.len() as u32).to_le_bytes(), body].concat());
}

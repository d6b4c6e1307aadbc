//! The sample formats of WAV, AIFF and CAF files.

use std::fmt;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoderOptions, well_known};
use symphonia::core::packet::PacketRef;

use super::chunks::Order;
use super::demuxer::{append, without_panics};
use super::{Report, ima4};
use crate::Message;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// `bits` of them count, from the top.
    Signed {
        bytes: usize,
        bits: usize,
        order: Order,
    },
    Unsigned8,
    Float {
        bytes: usize,
        order: Order,
    },
    ALaw,
    MuLaw,
    Ima4,
    /// A block holds `frames` frames of every channel in `bytes` bytes.
    Adpcm {
        codec: AudioCodecId,
        bytes: usize,
        frames: usize,
    },
}

impl Encoding {
    /// The bytes and the frames of the smallest piece that can be decoded.
    pub fn block(self, channels: usize) -> (usize, usize) {
        match self {
            Self::Signed { bytes, .. } | Self::Float { bytes, .. } => (bytes * channels, 1),
            Self::Unsigned8 | Self::ALaw | Self::MuLaw => (channels, 1),
            Self::Ima4 => (ima4::BLOCK_BYTES * channels, ima4::BLOCK_FRAMES),
            Self::Adpcm { bytes, frames, .. } => (bytes, frames),
        }
    }

    pub fn frames_in(self, length: usize, channels: usize) -> usize {
        let (bytes, frames) = self.block(channels);
        length.checked_div(bytes).unwrap_or(0).saturating_mul(frames)
    }

    /// Decodes interleaved samples into one list for each channel.
    pub fn decode(self, data: &[u8], channels: usize, report: &Report) -> Result<Vec<Vec<f32>>, Message> {
        report.check_size(channels, self.frames_in(data.len(), channels))?;
        let full_scale = |shifted: i32| shifted as f32 / 2_147_483_648.0;
        Ok(match self {
            Self::Signed { bytes: 2, order: Order::Little, .. } => {
                planar(data, channels, 2, |sample| f32::from(i16::from_le_bytes([sample[0], sample[1]])) / 32768.0)
            }
            Self::Signed { bytes: 4, bits: 24, order } if is_low_aligned(data, order) => {
                planar(data, channels, 4, |sample| full_scale((order.number(sample) << 8) as i32))
            }
            Self::Signed { bytes, order, .. } => planar(data, channels, bytes, |sample| {
                full_scale((order.number(sample) << (64 - 8 * bytes) >> 32) as i32)
            }),
            Self::Unsigned8 => planar(data, channels, 1, |sample| (f32::from(sample[0]) - 128.0) / 128.0),
            Self::Float { bytes: 4, order } => {
                planar(data, channels, 4, |sample| f32::from_bits(order.number(sample) as u32))
            }
            Self::Float { order, .. } => {
                planar(data, channels, 8, |sample| f64::from_bits(order.number(sample)) as f32)
            }
            Self::ALaw | Self::MuLaw => {
                let codec =
                    if self == Self::ALaw { well_known::CODEC_ID_PCM_ALAW } else { well_known::CODEC_ID_PCM_MULAW };
                let every_code: Vec<u8> = (0..=255).collect();
                let levels = decode_blocks(codec, &every_code, 1, (256, 256), report)?;
                planar(data, channels, 1, |sample| levels[0][usize::from(sample[0])])
            }
            Self::Ima4 => (0..channels).map(|channel| ima4::decode(data, channel, channels)).collect(),
            Self::Adpcm { codec, bytes, frames } => {
                // The last block may be short. Each byte that it lacks would have held two samples.
                let mut whole = data.to_vec();
                whole.resize(data.len().next_multiple_of(bytes), 0);
                let unit = if codec == well_known::CODEC_ID_ADPCM_MS { 1 } else { 4 * channels };
                let mut lacking = (whole.len() - data.len()).next_multiple_of(unit) * 2 / channels;
                if lacking >= frames {
                    whole.truncate(whole.len() - bytes);
                    lacking = 0;
                }
                let mut decoded = decode_blocks(codec, &whole, channels, (bytes, frames), report)?;
                decoded.iter_mut().for_each(|channel| channel.truncate(channel.len() - lacking));
                decoded
            }
        })
    }
}

fn planar(data: &[u8], channels: usize, bytes: usize, decode: impl Fn(&[u8]) -> f32) -> Vec<Vec<f32>> {
    let channel =
        |index| data.chunks_exact(bytes * channels).map(|frame| decode(&frame[index * bytes..][..bytes])).collect();
    (0..channels).map(channel).collect()
}

/// The standard puts 24 bits at the top of four bytes, but ALSA's recorder puts them at the bottom.
fn is_low_aligned(data: &[u8], order: Order) -> bool {
    let mut words = data.chunks_exact(4).map(|word| order.number(word));
    words.clone().any(|word| word & 0xff != 0) && words.all(|word| matches!(word >> 24, 0 | 0xff))
}

fn decode_blocks(
    codec: AudioCodecId,
    data: &[u8],
    channels: usize,
    (bytes, frames): (usize, usize),
    report: &Report,
) -> Result<Vec<Vec<f32>>, Message> {
    let mut parameters = AudioCodecParameters::new();
    // The decoders insist on a rate, and do nothing with it.
    parameters.for_codec(codec).with_sample_rate(48_000).with_channels(Channels::Discrete(channels as u16));
    parameters.with_frames_per_block(frames as u64).with_max_frames_per_packet(frames as u64);
    without_panics(report.name, || {
        let mut decoder = symphonia::default::get_codecs()
            .make_audio_decoder(&parameters, &AudioDecoderOptions::default())
            .map_err(|error| report.error(format!("the audio cannot be decoded: {error}")))?;
        let mut decoded = vec![Vec::new(); channels];
        for (index, block) in data.chunks_exact(bytes).enumerate() {
            let packet = PacketRef::new(0, 0_i64.into(), (frames as u64).into(), block);
            let damaged = |error| report.error(format!("block {} of the audio is damaged: {error}", index + 1));
            append(&decoder.decode_ref(&packet).map_err(damaged)?, &mut decoded);
        }
        Ok(decoded)
    })
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Signed { bits, .. } => write!(f, "{bits}-bit"),
            Self::Unsigned8 => f.write_str("8-bit"),
            Self::Float { bytes, .. } => write!(f, "{}-bit float", bytes * 8),
            Self::ALaw => f.write_str("A-law"),
            Self::MuLaw => f.write_str("mu-law"),
            Self::Adpcm { codec: well_known::CODEC_ID_ADPCM_MS, .. } => f.write_str("Microsoft ADPCM"),
            Self::Adpcm { .. } | Self::Ima4 => f.write_str("IMA ADPCM"),
        }
    }
}

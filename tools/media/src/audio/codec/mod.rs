//! The decoders of compressed audio. Each gives all that a packet holds, and leaves trimming to the container.

mod aac;
mod opus;
mod surround;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::*;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::packet::PacketRef;

pub use self::aac::{HIGH_EFFICIENCY, ends_in_high_band};
use self::opus::Opus;
pub use self::opus::{OpusHeader, UNPLACED_OPUS};
use self::surround::Surround;
use super::Report;
use super::demuxer::append;
use crate::Message;
use crate::buffer::speakers;

pub struct Decoder {
    kind: Kind,
    pub rate: u32,
    pub channels: usize,
    pub speakers: Option<u32>,
    /// What to call it.
    pub encoding: String,
}

enum Kind {
    Symphonia(Box<dyn AudioDecoder>),
    Surround(Box<Surround>),
    Opus(Box<Opus>),
}

impl Decoder {
    pub fn new(parameters: &AudioCodecParameters, report: &Report) -> Result<Self, Message> {
        let headers = parameters.extra_data.as_deref().unwrap_or_default();
        match parameters.codec {
            CODEC_ID_OPUS => return Self::opus(&OpusHeader::read(headers, report)?, report),
            CODEC_ID_AAC => aac::refusal(parameters).map_or(Ok(()), |name| Err(report.unsupported(name)))?,
            _ => {}
        }
        // Made for surround Vorbis too: it refuses codebooks of absurd size, for which lewton would allocate.
        let usual = symphonia::default::get_codecs()
            .make_audio_decoder(parameters, &AudioDecoderOptions::default())
            .map_err(|error| match (error, encoding(parameters)) {
                (Error::Unsupported(_), None) => report.unsupported("audio in an unknown encoding"),
                (error, _) => report.damaged(error),
            })?;
        let found = usual.codec_params();
        let (rate, channels) = (found.sample_rate.unwrap_or(0), found.channels.as_ref().map_or(0, Channels::count));
        report.check_size(channels, 0)?;
        let speakers = match found.channels {
            Some(Channels::Positioned(places)) if found.codec == CODEC_ID_ALAC => {
                speakers::stated(places.bits() as u32, channels)
            }
            _ => None,
        };
        let encoding = encoding(found).unwrap_or_else(|| usual.codec_info().long_name.into());
        let kind = match parameters.codec {
            CODEC_ID_VORBIS if channels > 2 => {
                Kind::Surround(Box::new(Surround::new(headers).map_err(|error| report.damaged(error))?))
            }
            _ => Kind::Symphonia(usual),
        };
        Ok(Self { kind, rate, channels, speakers, encoding })
    }

    pub fn opus(header: &OpusHeader, report: &Report) -> Result<Self, Message> {
        let kind = Kind::Opus(Box::new(Opus::new(header).ok_or_else(|| report.unsupported(UNPLACED_OPUS))?));
        Ok(Self { kind, rate: opus::RATE, channels: header.channels, speakers: None, encoding: "Opus".into() })
    }

    /// Adds a packet's samples to `channels`, which are in WAV's order, unless it is damaged.
    pub fn append(&mut self, packet: &[u8], channels: &mut [Vec<f32>]) -> Option<()> {
        match &mut self.kind {
            Kind::Symphonia(decoder) => {
                let buffer = decoder.decode_ref(&PacketRef::new(0, 0_i64.into(), 0_u64.into(), packet)).ok()?;
                (buffer.num_planes() == channels.len()).then(|| append(&buffer, channels))
            }
            Kind::Surround(decoder) => decoder.append(packet, in_vorbis_order(channels)),
            Kind::Opus(decoder) => decoder.append(packet, in_vorbis_order(channels)),
        }
    }
}

fn encoding(parameters: &AudioCodecParameters) -> Option<String> {
    Some(match parameters.codec {
        CODEC_ID_FLAC => format!("{}-bit lossless", parameters.bits_per_sample.unwrap_or(16)),
        CODEC_ID_VORBIS => "Vorbis".into(),
        CODEC_ID_MP3 => "MPEG layer 3".into(),
        CODEC_ID_AAC => "AAC".into(),
        CODEC_ID_ALAC => "Apple Lossless".into(),
        _ => return None,
    })
}

/// The place of each of WAV's channels in Vorbis and Opus, which put the centre between left and right, and the bass last.
pub fn vorbis_places(channels: usize) -> impl Iterator<Item = usize> {
    let places: &[usize] = match channels {
        3 | 5 => &[0, 2, 1],
        6 => &[0, 2, 1, 5, 3, 4],
        7 => &[0, 2, 1, 6, 5, 3, 4],
        8 => &[0, 2, 1, 7, 5, 6, 3, 4],
        _ => &[],
    };
    (0..channels).map(move |in_wav| *places.get(in_wav).unwrap_or(&in_wav))
}

fn in_vorbis_order(channels: &mut [Vec<f32>]) -> impl Iterator<Item = (usize, &mut Vec<f32>)> {
    vorbis_places(channels.len()).zip(channels)
}

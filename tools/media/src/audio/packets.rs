//! Decodes the packets of a compressed file, each to its place in time.

use std::io::ErrorKind;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::demuxer::{Demuxer, append};
use super::gaps::Gaps;
use super::surround::Surround;
use super::{Audio, MAX_SAMPLES, Report, flac, ogg};
use crate::Message;

/// Samples that one byte may decode to. Pure silence from the usual encoders stays under half of it.
const MAX_EXPANSION: usize = 4096;

/// Programs that copy Vorbis into new pages misplace them by up to one of its longest blocks.
const OGG_TOLERANCE: usize = 8192;

/// Frames in an MP3's packet. Encoders disagree on whether the header counts itself as one.
const MP3_PACKET: usize = 1152;

pub fn decode(demuxer: &mut Demuxer, bytes: &[u8], report: &mut Report) -> Result<Audio, Message> {
    let count = demuxer.parameters.channels.as_ref().map_or(0, |channels| channels.count());
    let mut decoder = Decoder::new(&demuxer.parameters, count)
        .map_err(|error| report.error(format!("the file is damaged: {error}")))?;
    report.check_size(count, 0)?;
    let rate = demuxer.parameters.sample_rate.unwrap_or(0);
    let mut audio = Audio { rate: rate.into(), channels: vec![Vec::new(); count], ..Audio::default() };
    let is_mp3 = demuxer.parameters.codec == CODEC_ID_MP3;
    let pages = bytes.starts_with(b"OggS").then(|| ogg::survey(bytes, demuxer.track.id));
    let mut gaps = Gaps {
        origin: 0,
        tolerance: if pages.is_some() { OGG_TOLERANCE } else { 0 },
        most_frames: bytes.len().saturating_mul(MAX_EXPANSION).min(MAX_SAMPLES) / count,
        holes: pages.as_ref().map_or(&[], |pages| &pages.holes),
        found: Vec::new(),
    };
    let (mut damaged, mut is_first) = (Vec::new(), true);
    while let Some(mut packet) = next_packet(demuxer, audio.frames(), report) {
        if is_mp3 {
            // symphonia trims to a length that may be only its guess from the first packets' bit rate.
            packet.trim_end = Duration::ZERO;
        } else {
            let timestamp = packet.pts.get().saturating_add_unsigned(packet.trim_start.get());
            if std::mem::take(&mut is_first) {
                let lacks_start = pages.as_ref().map_or(flac::lacks_start(bytes, &packet.data), |it| it.lacks_start);
                gaps.origin = if lacks_start { 0 } else { timestamp };
            }
            gaps.fill_to(timestamp, &mut audio);
        }
        if decoder.append(&packet, &mut audio.channels).is_none() {
            // Silence of the same length keeps the rest in time.
            damaged.push(audio.frames());
            let frames = audio.frames() + packet.dur.get().min(1 << 16) as usize;
            audio.channels.iter_mut().for_each(|channel| channel.resize(frames, 0.0));
        }
        report.check_size(count, audio.frames())?;
        if audio.frames() * count / MAX_EXPANSION > bytes.len() {
            return Err(
                report.error(format!("the file decodes to more than the limit of {MAX_EXPANSION} samples a byte"))
            );
        }
    }
    match &pages {
        Some(pages) => {
            gaps.fill_to(pages.end, &mut audio);
            if pages.lacks_end {
                report.warn(format!("the file is cut short: it breaks off after {} frames", audio.frames()));
            }
        }
        None if is_mp3 => end_mp3(demuxer, &mut audio, report),
        None => check_length(demuxer, &audio, report),
    }
    gaps.warn(report);
    if let Some(first) = damaged.first() {
        report.warn(format!("{} damaged packets were silenced, the first at frame {first}", damaged.len()));
    }
    Ok(audio)
}

fn next_packet(demuxer: &mut Demuxer, frame: usize, report: &mut Report) -> Option<Packet> {
    loop {
        match demuxer.reader.next_packet() {
            Ok(Some(packet)) if packet.track_id != demuxer.track.id => continue,
            Ok(packet) => return packet,
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {}
            Err(Error::ResetRequired) => {
                report.warn("the file is several streams joined end to end; only the first is read");
            }
            Err(error) => report.warn(format!("the file is damaged at frame {frame}, and ends there: {error}")),
        }
        return None;
    }
}

/// Takes off the encoder's padding, if the header knows where it is.
fn end_mp3(demuxer: &Demuxer, audio: &mut Audio, report: &mut Report) {
    let (Some(stated), Some(padding)) = (demuxer.track.num_frames, demuxer.track.padding) else {
        return report.warn("the MP3 has no gapless header, so its encoder's silence stays at both ends");
    };
    let frames = audio.frames();
    if frames.saturating_sub(padding as usize + MP3_PACKET) as u64 > stated {
        report.warn(format!("the header gives {stated} frames, but the file holds {frames}; all are read"));
    } else {
        audio.channels.iter_mut().for_each(|channel| channel.truncate(stated as usize));
        check_length(demuxer, audio, report);
    }
}

fn check_length(demuxer: &Demuxer, audio: &Audio, report: &mut Report) {
    if let Some(stated) = demuxer.track.num_frames.filter(|&stated| stated > audio.frames() as u64) {
        report.warn(format!("the file is cut short or damaged: it holds {} of its {stated} frames", audio.frames()));
    }
}

enum Decoder {
    Symphonia(Box<dyn AudioDecoder>),
    Surround(Box<Surround>),
}

impl Decoder {
    fn new(parameters: &AudioCodecParameters, channels: usize) -> Result<Self, Box<dyn std::error::Error>> {
        // Made in any case: it refuses codebooks of absurd size, for which lewton would allocate.
        let usual = symphonia::default::get_codecs().make_audio_decoder(parameters, &AudioDecoderOptions::default())?;
        Ok(match &parameters.extra_data {
            Some(headers) if parameters.codec == CODEC_ID_VORBIS && channels > 2 => {
                Self::Surround(Box::new(Surround::new(headers)?))
            }
            _ => Self::Symphonia(usual),
        })
    }

    /// Adds a packet's samples to `channels`, unless it is damaged.
    fn append(&mut self, packet: &Packet, channels: &mut [Vec<f32>]) -> Option<()> {
        match self {
            Self::Symphonia(decoder) => {
                let buffer = decoder.decode(packet).ok().filter(|buffer| buffer.num_planes() == channels.len())?;
                append(&buffer, channels);
                Some(())
            }
            Self::Surround(decoder) => decoder.append(packet, channels),
        }
    }
}

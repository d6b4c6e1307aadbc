//! Core Audio files. symphonia's reader refuses several kinds, rounds the rate and hides loops, so only its codecs serve.

mod layout;
mod markers;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_ALAC, CODEC_ID_FLAC, CODEC_ID_MP3};

use super::chunks::Order::{Big, Little};
use super::chunks::{Chunk, find};
use super::codec::{Decoder, HIGH_EFFICIENCY, OpusHeader};
use super::demuxer::without_panics;
use super::packets::{Packets, trim};
use super::pcm::Encoding;
use super::{Audio, Decoded, Report, loop_tags};
use crate::Message;

struct Format {
    rate: f64,
    kind: [u8; 4],
    flags: u32,
    /// This and `packet_frames` are 0 where the table of packets gives each its own.
    packet_bytes: usize,
    packet_frames: u64,
    channels: usize,
    bits: usize,
}

pub fn decode(bytes: &[u8], report: &mut Report) -> Result<Decoded, Message> {
    let chunks = read_chunks(bytes);
    let body = |id| find(&chunks, id).map(|chunk| chunk.body).unwrap_or_default();
    let format = Format::read(body(b"desc")).ok_or_else(|| report.error("the CAF file has no whole `desc` chunk"))?;
    let data = find(&chunks, b"data").ok_or_else(|| report.error("the CAF file has no `data` chunk"))?;
    report.check_size(format.channels, 0)?;
    // A count of edits comes first.
    let (samples, table) = (data.body.get(4..).unwrap_or_default(), body(b"pakt"));
    let mut delay = Big.u32(table, 16).unwrap_or(0) as usize;
    let mut length = table.get(8..16).map(|frames| Big.number(frames) as usize).filter(|&frames| frames > 0);

    let mut decoded = if let Some(encoding) = format.encoding() {
        let channels = encoding.decode(samples, format.channels, report)?;
        let mut audio = Audio { rate: format.rate, channels, ..Audio::default() };
        layout::apply(body(b"chan"), &mut audio);
        length = length.or(Some(encoding.frames_in(data.stated.saturating_sub(4), format.channels)));
        Decoded { audio, container: "CAF", encoding: encoding.to_string() }
    } else {
        let cookie = body(b"kuki");
        if format.kind == *b"opus" && delay == 0 {
            delay = OpusHeader::read(cookie, report).map_or(0, |header| header.pre_skip);
        }
        let decoded = without_panics(report.name, || decode_packets(&format, cookie, table, samples, report))?;
        if delay == 0 && matches!(&format.kind, b"aac " | b".mp3" | b"opus") {
            report.warn("the file has no gapless data, so its encoder's silence stays at both ends");
        }
        // ffmpeg counts a short last packet, and the delay, as if they were audio.
        let held = decoded.audio.frames().saturating_sub(delay);
        length = length.map(|length| if data.is_whole() { length.min(held) } else { length });
        decoded
    };
    trim(&mut decoded.audio, delay, length, report);
    markers::read(&chunks, &mut decoded.audio, report);
    let mut texts = body(b"info").get(4..).unwrap_or_default().split(|&byte| byte == 0).map(String::from_utf8_lossy);
    let tags: Vec<_> = std::iter::from_fn(|| Some((texts.next()?.into(), texts.next()?.into()))).collect();
    loop_tags::read(&tags, &mut decoded.audio, report);
    Ok(decoded)
}

/// The chunks that we use. A length of -1 runs to the end of the file.
fn read_chunks(file: &[u8]) -> Vec<Chunk<'_>> {
    let (mut chunks, mut bytes) = (Vec::new(), file.get(8..).unwrap_or_default());
    while let Some(([a, b, c, d, length @ ..], rest)) = bytes.split_first_chunk::<12>() {
        let stated = usize::try_from(i64::from_be_bytes(*length)).unwrap_or(rest.len());
        let chunk = Chunk { id: [*a, *b, *c, *d], body: &rest[..stated.min(rest.len())], stated, rest };
        let is_used = matches!(
            &chunk.id,
            b"desc" | b"data" | b"pakt" | b"kuki" | b"chan" | b"info" | b"inst" | b"regn" | b"mark"
        );
        if is_used && find(&chunks, &chunk.id).is_none() {
            chunks.push(chunk);
        }
        bytes = &rest[chunk.body.len()..];
    }
    chunks
}

fn decode_packets(
    format: &Format,
    cookie: &[u8],
    table: &[u8],
    mut data: &[u8],
    report: &mut Report,
) -> Result<Decoded, Message> {
    let mut packets = Packets::new(format.decoder(cookie, report)?, data.len());
    let mut sizes = table.get(24..).unwrap_or_default();
    if format.packet_bytes == 0 && table.is_empty() {
        return Err(report.error("the CAF file has no `pakt` chunk"));
    }
    loop {
        let mut or_listed = |fixed: u64| if fixed > 0 { Some(fixed) } else { take_number(&mut sizes) };
        let (Some(bytes), Some(frames)) = (or_listed(format.packet_bytes as u64), or_listed(format.packet_frames))
        else {
            break;
        };
        let Some(packet) = data.split_off(..bytes as usize) else { break };
        packets.push(packet, frames, report)?;
    }
    packets.finish("CAF", report)
}

/// A number of seven bits to a byte, in which all bytes but the last have the eighth.
fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let digits = bytes.split_off(..=bytes.iter().take(5).position(u8::is_ascii)?)?;
    Some(digits.iter().fold(0, |number, digit| number << 7 | u64::from(digit & 0x7f)))
}

/// AAC's settings, which lie in the third of three nested MPEG-4 descriptors, after the fields of the other two.
fn aac_config(mut cookie: &[u8]) -> Option<&[u8]> {
    let mut length = 0;
    for (tag, fields) in [(3, 3), (4, 13), (5, 0)] {
        cookie = cookie.strip_prefix(&[tag])?;
        length = take_number(&mut cookie)? as usize;
        cookie = cookie.get(fields..)?;
    }
    cookie.get(..length)
}

impl Format {
    fn read(body: &[u8]) -> Option<Self> {
        Some(Self {
            rate: f64::from_be_bytes(*body.first_chunk()?),
            kind: Big.u32(body, 8)?.to_be_bytes(),
            flags: Big.u32(body, 12)?,
            packet_bytes: Big.u32(body, 16)? as usize,
            packet_frames: Big.u32(body, 20)?.into(),
            channels: Big.u32(body, 24)? as usize,
            bits: Big.u32(body, 28)? as usize,
        })
    }

    fn encoding(&self) -> Option<Encoding> {
        let (is_float, order) = (self.flags & 1 != 0, if self.flags & 2 == 0 { Big } else { Little });
        match (&self.kind, self.packet_bytes / self.channels) {
            (b"lpcm", bytes @ (4 | 8)) if is_float => Some(Encoding::Float { bytes, order }),
            (b"lpcm", bytes @ 1..=8) if !is_float => Some(Encoding::Signed { bytes, bits: self.bits, order }),
            (b"alaw", _) => Some(Encoding::ALaw),
            (b"ulaw", _) => Some(Encoding::MuLaw),
            (b"ima4", _) => Some(Encoding::Ima4),
            _ => None,
        }
    }

    fn decoder(&self, cookie: &[u8], report: &Report) -> Result<Decoder, Message> {
        let (codec, settings) = match &self.kind {
            b"aac " => (CODEC_ID_AAC, aac_config(cookie)),
            // The older form of the cookie wraps the settings in two boxes.
            b"alac" if cookie.get(4..8) == Some(b"frma") => (CODEC_ID_ALAC, cookie.get(24..48)),
            b"alac" => (CODEC_ID_ALAC, Some(cookie)),
            // The stream's information comes after a box's header and its own.
            b"flac" if cookie.get(4..8) == Some(b"dfLa") => (CODEC_ID_FLAC, cookie.get(16..50)),
            b"flac" if !cookie.is_empty() => (CODEC_ID_FLAC, Some(cookie)),
            b".mp3" => (CODEC_ID_MP3, None),
            b"opus" => {
                let header = OpusHeader::read(cookie, report).unwrap_or_else(|_| OpusHeader::plain(self.channels));
                return Decoder::opus(&header, report);
            }
            b"aach" | b"aacp" => return Err(report.unsupported(HIGH_EFFICIENCY)),
            kind => return Err(report.unsupported(&format!("a CAF file of encoding `{}`", kind.escape_ascii()))),
        };
        let mut parameters = AudioCodecParameters::new();
        parameters.for_codec(codec).with_sample_rate(self.rate as u32);
        parameters.with_channels(Channels::Discrete(self.channels as u16)).extra_data = settings.map(Into::into);
        Decoder::new(&parameters, report)
    }
}

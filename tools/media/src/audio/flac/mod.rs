//! FLAC files. symphonia decodes their frames, but loses any that disagree with the file's header or stand before a tag.

mod frames;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_FLAC;

use self::frames::{Frame, Header};
use super::chunks::Order::{Big, Little};
use super::chunks::{Chunk, Order};
use super::codec::Decoder;
use super::packets::{Packets, check_length};
use super::tags::{self, Tag};
use super::{Decoded, Report, playing};
use crate::Message;

const STREAM_INFO: u8 = 0;
const APPLICATION: u8 = 2;
const COMMENTS: u8 = 4;

#[derive(Clone, Copy, Default, PartialEq)]
struct Format {
    rate: u32,
    channels: u8,
    bits: u8,
}

/// A recording of a broadcast starts with a frame.
pub fn is_flac(bytes: &[u8]) -> bool {
    let is_recording = || Header::at_start_of(bytes).is_some() && frames::find(bytes, |_| false)[0].bytes.is_some();
    bytes.starts_with(b"fLaC") || is_recording()
}

pub fn decode(bytes: &[u8], tags: &mut Vec<Tag>, report: &mut Report) -> Result<Decoded, Message> {
    let block = |wanted| blocks(bytes).find(|(kind, ..)| *kind == wanted).map(|(_, block, _)| block);
    tags.extend(block(COMMENTS).map(tags::in_comments).unwrap_or_default());
    let info = block(STREAM_INFO).and_then(|info| info.get(10..18)).map(|info| Big.number(info));
    let stated = info.map_or(Format::default(), |info| Format {
        rate: (info >> 44) as u32,
        channels: (info >> 41 & 7) as u8 + 1,
        bits: (info >> 36 & 31) as u8 + 1,
    });
    let body = blocks(bytes).last().map_or(bytes, |(.., rest)| rest);
    let mut trial = None;
    let frames = frames::find(body, |frame| {
        let Some(format) = Header::at_start_of(frame).map(|header| stated.with(&header)) else { return false };
        let decoder = trial.get_or_insert_with(|| (format, format.decoder(report)));
        if decoder.0 != format {
            *decoder = (format, format.decoder(report));
        }
        let mut channels = vec![Vec::new(); format.channels.into()];
        decoder.1.as_mut().is_ok_and(|decoder| decoder.append(frame, &mut channels).is_some())
    });
    let intact: Vec<_> = frames.iter().filter(|frame| frame.bytes.is_some()).collect();
    let format = match intact.first() {
        None if info.is_none() => return Err(report.damaged("its header is cut short")),
        None => stated,
        Some(first) => stated.with(&first.header),
    };
    if info.is_some() && (format.rate, format.channels) != (stated.rate, stated.channels) {
        report.warn("the header's rate or channels are not those of the audio, whose own are used");
    }

    let mut packets = Packets::new(format.decoder(report)?, bytes.len());
    let time = clock(&intact);
    // An excerpt starts late, but cleanly.
    packets.gaps.origin = intact.first().filter(|first| first.at == 0).map_or(0, |first| time(&first.header));
    let mut length = info.map_or(0, |info| (info & 0xf_ffff_ffff) as usize);
    let mut next = 0;
    for Frame { header, bytes, .. } in &frames {
        let own = stated.with(header);
        match bytes {
            // A damaged frame's header is believed if it is in its place.
            None if time(header) != next => continue,
            None => length = length.max(packets.frames() + header.frames as usize),
            Some(_) if (own.rate, own.channels) != (format.rate, format.channels) => {
                let frame = packets.frames();
                report.warn(format!("the rate or the channels change at frame {frame}; the rest is left out"));
                length = 0;
                break;
            }
            // A difference takes 33 bits, which symphonia would turn to noise.
            Some(_) if own.bits == 32 && header.is_joint => {
                return Err(report.unsupported("32-bit FLAC in joint stereo"));
            }
            Some(bytes) => {
                packets.fill_to(time(header));
                packets.push(bytes, header.frames, report)?;
            }
        }
        next = time(header) + header.frames as i64;
    }
    let mut decoded = packets.finish("FLAC", report)?;
    decoded.audio.rate = format.rate.into();
    check_length(&decoded.audio, length, report);
    playing::read_wav_chunks(&kept_chunks(bytes, b"riff", Little), Little, &mut decoded.audio, report);
    playing::read_aiff_chunks(&kept_chunks(bytes, b"aiff", Big), &mut decoded.audio, report);
    Ok(decoded)
}

impl Format {
    fn with(self, header: &Header) -> Self {
        Self {
            rate: header.rate.unwrap_or(self.rate),
            channels: header.channels,
            bits: header.bits.unwrap_or(self.bits),
        }
    }

    /// It is told of the widest range of block sizes, and of a rate that it accepts and does nothing with.
    fn decoder(self, report: &Report) -> Result<Decoder, Message> {
        let layout = 48_000 << 44 | u64::from(self.channels - 1) << 41 | u64::from(self.bits.saturating_sub(1)) << 36;
        let info = [&[0, 16, 255, 255, 0, 0, 0, 0, 0, 0][..], &layout.to_be_bytes(), &[0; 16]].concat();
        Decoder::new(AudioCodecParameters::new().for_codec(CODEC_ID_FLAC).with_extra_data(info.into()), report)
    }
}

/// Gives the time of a frame. Early encoders of varying block sizes numbered samples without saying so.
fn clock(intact: &[&Frame]) -> impl Fn(&Header) -> i64 + use<> {
    let mut pairs = intact.windows(2).map(|pair| (pair[0].header, pair[1].header));
    let counts_samples = pairs.any(|(one, next)| one.frames > 1 && next.number == one.number + one.frames);
    let block = intact.first().map_or(0, |first| first.header.frames);
    move |header| (header.number * if counts_samples || header.counts_samples { 1 } else { block }) as i64
}

/// The kind and contents of each block at the head of the file, and all that follows it.
fn blocks(bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8], &[u8])> {
    let mut rest = bytes.strip_prefix(b"fLaC").unwrap_or_default();
    std::iter::from_fn(move || {
        // A frame starts so, where the last block does not say that it is the last.
        let ([kind, length @ ..], after) = rest.split_first_chunk::<4>().filter(|(header, _)| header[0] != 0xff)?;
        let (block, after) = after.split_at_checked(Big.number(length) as usize)?;
        rest = if kind.is_ascii() { after } else { &[] };
        Some((kind & 0x7f, block, after))
    })
}

/// The chunks of the WAV or AIFF file that it was made from, which it keeps in application blocks.
fn kept_chunks<'a>(bytes: &'a [u8], application: &[u8], order: Order) -> Vec<Chunk<'a>> {
    let own = blocks(bytes).filter(|(kind, ..)| *kind == APPLICATION);
    own.filter_map(|(_, block, _)| Chunk::at_start_of(block.strip_prefix(application)?, order)).collect()
}

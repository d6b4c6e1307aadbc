//! MP4 and M4A files. symphonia finds the packets, but does not follow the edit list that trims them.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3, CODEC_ID_OPUS};

use super::chunks::Order::Big;
use super::codec::{Decoder, OpusHeader};
use super::demuxer::Demuxer;
use super::packets::{Packets, trim};
use super::tags::{Gapless, Tag};
use super::{Decoded, Report};
use crate::Message;

/// A stretch of the track that is to be played.
struct Edit {
    /// In the track's ticks.
    start: u64,
    /// In the movie's ticks. It is 0 where the writer did not know it.
    length: u64,
}

pub fn decode(mut demuxer: Demuxer, file: &[u8], tags: &[Tag], report: &mut Report) -> Result<Decoded, Message> {
    let mut next = demuxer.next_packet(0, report);
    if let (CODEC_ID_MP3, Some([_, _, _, mode, ..])) = (demuxer.parameters.codec, next.as_ref().map(|it| &*it.data)) {
        // Only its packets say whether an MP3 is mono.
        demuxer.parameters.with_channels(Channels::Discrete(if mode >> 6 == 3 { 1 } else { 2 }));
    }
    let decoder = Decoder::new(&demuxer.parameters, report)?;
    let rate = u128::from(decoder.rate);
    let frames_in = |ticks: u64, a_second: u32| {
        let a_second = u128::from(a_second.max(1));
        usize::try_from((u128::from(ticks) * rate + a_second / 2) / a_second).unwrap_or(usize::MAX)
    };
    let track_rate = demuxer.track.time_base.map_or(decoder.rate, |base| base.denom.get());
    let (mut packets, mut ticks) = (Packets::new(decoder, file.len()), 0_u64);
    while let Some(packet) = next {
        packets.push(&packet.data, frames_in(packet.dur.get(), track_rate) as u64, report)?;
        ticks = ticks.saturating_add(packet.dur.get());
        next = demuxer.next_packet(packets.frames(), report);
    }
    let mut decoded = packets.finish("MP4", report)?;
    let audio = &mut decoded.audio;

    let (movie_rate, edits) = edits(file, demuxer.track.id).unwrap_or_default();
    let stated = demuxer.track.duration.map_or(0, |stated| stated.get());
    // The last packet's duration leaves out the padding. Phones time packets by a clock, so more than that is drift.
    let end = Some(frames_in(ticks, track_rate)).filter(|end| audio.frames().saturating_sub(*end) < 2048);
    let end =
        if stated > ticks { frames_in(stated, track_rate) } else { end.unwrap_or(usize::MAX).min(audio.frames()) };
    let gapless = Gapless::in_tags(tags, audio.frames()).filter(|_| demuxer.parameters.codec == CODEC_ID_AAC);
    let start = edits.first().map_or(0, |edit| frames_in(edit.start, track_rate));
    let (delay, length) = match (gapless, &edits[..]) {
        (Some(Gapless { delay, length }), _) if start == 0 || start == delay => (delay, length),
        (_, [edit]) => {
            // The movie's ticks are often milliseconds, so the track's own end is the more exact where they agree.
            let (edited, whole) = (frames_in(edit.length, movie_rate), end.saturating_sub(start));
            let is_shorter = edit.length > 0 && edited.saturating_add(frames_in(1, movie_rate).max(1)) <= whole;
            (start, if is_shorter { edited } else { whole })
        }
        (_, []) if demuxer.parameters.codec == CODEC_ID_OPUS => {
            let header = OpusHeader::read(demuxer.parameters.extra_data.as_deref().unwrap_or_default(), report)?;
            (header.pre_skip, end.saturating_sub(header.pre_skip))
        }
        (_, []) => {
            if demuxer.parameters.codec == CODEC_ID_AAC {
                report.warn("the AAC has no gapless data, so its encoder's silence stays at both ends");
            }
            (0, end)
        }
        (_, edits) => {
            report.warn(format!("the file has {} edits; all is read from the start of the first", edits.len()));
            (start, end.saturating_sub(start))
        }
    };
    trim(audio, delay, Some(length), report);
    Ok(decoded)
}

/// The contents of each box of one kind, among those that follow one another in `bytes`.
fn boxes<'a>(mut bytes: &'a [u8], kind: &[u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let next = move || {
        let (header, length) = match Big.u32(bytes, 0)? {
            0 => (8, bytes.len()),
            1 => (16, usize::try_from(Big.number(bytes.get(8..16)?)).ok()?),
            length => (8, length as usize),
        };
        let (whole, rest) = bytes.split_at_checked(length)?;
        bytes = rest;
        Some((whole.get(4..8)?, whole.get(header..)?))
    };
    std::iter::from_fn(next).filter(move |(found, _)| found == kind).map(|(_, body)| body)
}

/// The movie's ticks a second, and the edits of a track that are not pauses.
fn edits(file: &[u8], id: u32) -> Option<(u32, Vec<Edit>)> {
    let first = |bytes, kind| boxes(bytes, kind).next();
    // Version 1 of a box has times of eight bytes.
    let width = |body: &[u8]| if body.first() == Some(&1) { 8 } else { 4 };
    let after_dates = |body: &[u8]| Big.u32(body, 4 + 2 * width(body));
    let movie = first(file, b"moov")?;
    let track = boxes(movie, b"trak").find(|track| first(track, b"tkhd").and_then(after_dates) == Some(id))?;
    let list = first(first(track, b"edts")?, b"elst")?;
    let width = width(list);
    let entries = list.get(8..)?.chunks_exact(2 * width + 4).filter(|entry| entry[width] < 0x80);
    let edit = |entry: &[u8]| Edit { length: Big.number(&entry[..width]), start: Big.number(&entry[width..2 * width]) };
    Some((after_dates(first(movie, b"mvhd")?)?, entries.map(edit).collect()))
}

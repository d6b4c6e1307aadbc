//! Vorbis, Opus and FLAC in Ogg, whose pages' times say where the audio starts and ends.

mod pages;

use symphonia::core::codecs::audio::well_known::{CODEC_ID_OPUS, CODEC_ID_VORBIS};

use super::codec::{Decoder, OpusHeader, UNPLACED_OPUS};
use super::demuxer::{open, without_panics};
use super::packets::{Packets, trim};
use super::tags::{self, Tag};
use super::{Decoded, Report, loop_tags};
use crate::Message;

/// Programs that copy Vorbis into new pages misplace them by up to one of its longest blocks.
const TOLERANCE: usize = 8192;

/// Files that were joined end to end are read as one, for as long as they agree in rate and channels. The tags are the
/// first one's. `stated` is a length known from elsewhere.
pub fn decode(
    bytes: &[u8],
    stated: Option<usize>,
    tags: &mut Vec<Tag>,
    report: &mut Report,
) -> Result<Decoded, Message> {
    let links = pages::links(bytes);
    let mut decoded = decode_link(links[0], stated, tags, report)?;
    let audio = &mut decoded.audio;
    for link in &links[1..] {
        let cause = match decode_link(link, None, &mut Vec::new(), report).map(|next| next.audio) {
            Ok(next) if next.rate == audio.rate && next.channels.len() == audio.channels.len() => {
                report.check_size(audio.channels.len(), audio.frames() + next.frames())?;
                audio.channels.iter_mut().zip(next.channels).for_each(|(channel, more)| channel.extend(more));
                continue;
            }
            Ok(_) => "has another rate or other channels",
            Err(_) => "cannot be decoded",
        };
        report.warn(format!("the stream that is joined on at frame {} {cause}; the rest is left out", audio.frames()));
        break;
    }
    Ok(decoded)
}

/// Windows' Vorbis codec may keep the headers in the `fmt ` chunk, and pad to a constant bit rate with a second stream.
pub fn decode_from_wav(
    format: &[u8],
    data: &[u8],
    stated: Option<usize>,
    report: &mut Report,
) -> Result<Decoded, Message> {
    let whole = pages::first_stream(&[if pages::has_headers(data) { &[] } else { format }, data].concat());
    if !pages::has_headers(&whole) {
        return Err(report.unsupported("Vorbis without its headers in a WAV file"));
    }
    let mut tags = Vec::new();
    let mut decoded = without_panics(report.name, || decode(&whole, stated, &mut tags, report))?;
    loop_tags::read(&tags, &mut decoded.audio, report);
    Ok(decoded)
}

fn decode_link(
    bytes: &[u8],
    stated: Option<usize>,
    tags: &mut Vec<Tag>,
    report: &mut Report,
) -> Result<Decoded, Message> {
    let mut demuxer = open(bytes).map_err(|error| match bytes.get(28..47) {
        Some([b'O', b'p', b'u', b's', .., family]) if *family > 1 => report.unsupported(UNPLACED_OPUS),
        _ => report.damaged(error),
    })?;
    tags.extend(tags::of(&mut *demuxer.reader));
    let mut survey = pages::survey(bytes, demuxer.track.id);
    let mut packets = Packets::new(Decoder::new(&demuxer.parameters, report)?, bytes.len());
    (packets.gaps.tolerance, packets.gaps.holes) = (TOLERANCE, std::mem::take(&mut survey.holes));
    let (mut start, mut padding, mut ahead) = (None, 0, 0);
    while let Some(packet) = demuxer.next_packet(packets.frames(), report) {
        let timestamp = packet.pts.get().saturating_add_unsigned(packet.trim_start.get());
        if start.is_none() {
            packets.gaps.origin = if survey.lacks_start || survey.starts_untimed { 0 } else { timestamp };
            start = Some(packets.gaps.origin);
        }
        packets.fill_to(timestamp);
        // symphonia trims every page to its time, but only the last may be.
        let excess = packet.trim_end.get();
        padding = if excess == 0 { 0 } else { padding + excess as usize };
        let due = packets.frames() + (packet.dur.get() + excess) as usize;
        packets.push(&packet.data, packet.dur.get() + excess, report)?;
        ahead += packets.frames() as i64 - due as i64;
    }
    // lewton gives part of the next packet's frames early, after a long block that a short one follows.
    if demuxer.parameters.codec == CODEC_ID_VORBIS {
        padding += usize::try_from(ahead).unwrap_or(0);
    }
    packets.fill_to(survey.end);
    let mut frames = packets.frames();
    match stated.filter(|&stated| stated > 0 && stated <= frames) {
        _ if !survey.lacks_end => frames = frames.saturating_sub(padding),
        Some(stated) => frames = stated,
        None => report.warn(format!("the file is cut short: it breaks off after {frames} frames")),
    }
    // What comes before time 0 is dropped, unless the last page shows that the first one's time was merely wrong.
    let early = start.unwrap_or(0).min(0).unsigned_abs() as usize;
    let mut delay = early.min(frames.saturating_sub(survey.end as usize));
    if let (CODEC_ID_OPUS, Some(header)) = (demuxer.parameters.codec, &demuxer.parameters.extra_data) {
        delay += OpusHeader::read(header, report)?.pre_skip;
    }
    let mut decoded = packets.finish("Ogg", report)?;
    trim(&mut decoded.audio, delay, Some(frames.saturating_sub(delay)), report);
    Ok(decoded)
}

//! What files say about playing their audio: its loop, root key and fine tuning.

use std::collections::BTreeMap;
use std::ops::Range;

use super::chunks::{Chunk, Order, find};
use super::{Audio, Report, cues};

/// Whether [`read_wav_chunks`] has a use for it.
pub fn is_in_wav(chunk: &Chunk) -> bool {
    matches!(&chunk.id, b"smpl" | b"inst" | b"acid" | b"wsmp" | b"cue ") || cues::is_notes(chunk)
}

/// Reads `smpl`, and failing that the root key of `inst` or `acid`, and the loop of `wsmp` or of the cue points.
pub fn read_wav_chunks(chunks: &[Chunk], order: Order, audio: &mut Audio, report: &mut Report) {
    let body = |id| find(chunks, id).map(|chunk| chunk.body).unwrap_or_default();
    let (sampler, acid) = (body(b"smpl"), body(b"acid"));
    // Editors that know no root key write 0.
    let is_key = |key: &u32| (1..128).contains(key);
    let sampler_root = order.u32(sampler, 12).filter(is_key).zip(order.u32(sampler, 16));
    let acid_root =
        order.u16(acid, 4).map(u32::from).filter(|key| is_key(key) && order.u32(acid, 0) > Some(0) && acid[0] & 2 != 0);
    audio.root = sampler_root
        .map(|(key, fraction)| f64::from(key) + f64::from(fraction) / 4_294_967_296.0)
        .or_else(|| corrected_root(body(b"inst")))
        .or(acid_root.map(f64::from))
        .or(audio.root);

    let count = order.u32(sampler, 28).unwrap_or(0) as usize;
    let mut loops = sampler.get(36..).unwrap_or_default().chunks_exact(24).take(count).filter_map(|entry| {
        let (kind, first, last) = (order.u32(entry, 4)?, order.u32(entry, 8)?, order.u32(entry, 12)?);
        // An unused loop is written as zeros.
        let passes = order.u32(entry, 20)?;
        (first > 0 || last > 0).then(|| (kind, first as usize..(last as usize).saturating_add(1), passes))
    });
    if let Some((kind, looped, passes)) = loops.next() {
        if matches!(kind, 1 | 2) {
            warn_of_direction(report);
        }
        if loops.any(|(_, other, _)| other != looped) {
            report.warn("the file has several loops; the first is used");
        }
        warn_of_count(passes.into(), report);
        audio.looped = Some(looped);
    } else if count > 0 && sampler.len() < 36 + 24 {
        report.warn("the `smpl` chunk is cut short, and its loop is lost");
    }
    if audio.looped.is_none() {
        audio.looped = wave_sample_loop(body(b"wsmp"), order);
    }
    if audio.looped.is_none() && report.heeds_cues {
        audio.looped = cues::read(chunks, order, audio.frames(), report);
    }
}

/// The loop of a chunk borrowed from DLS, as Xbox games have it.
fn wave_sample_loop(body: &[u8], order: Order) -> Option<Range<usize>> {
    let entry = body.get(order.u32(body, 0)? as usize..).filter(|_| order.u32(body, 16) > Some(0))?;
    let (start, length) = (order.u32(entry, 8)? as usize, order.u32(entry, 12)? as usize);
    Some(start..start.saturating_add(length))
}

/// Reads `INST`, whose loops refer to the markers of `MARK`.
pub fn read_aiff_chunks(chunks: &[Chunk], audio: &mut Audio, report: &mut Report) {
    let Some(instrument) = find(chunks, b"INST").map(|chunk| chunk.body) else { return };
    audio.root = corrected_root(instrument);
    let mut markers = BTreeMap::new();
    let mut rest = find(chunks, b"MARK").and_then(|chunk| chunk.body.get(2..)).unwrap_or_default();
    while let Some(&name_length) = rest.get(6) {
        markers.insert(Order::Big.number(&rest[..2]), Order::Big.number(&rest[2..6]) as usize);
        rest = rest.get((7 + usize::from(name_length)).next_multiple_of(2)..).unwrap_or_default();
    }
    // The sustain loop, then the release loop.
    let mut loops = instrument.get(8..).unwrap_or_default().chunks_exact(6).take(2);
    if let Some(entry) = loops.find(|entry| entry[..2] != [0, 0]) {
        if entry[1] == 2 {
            warn_of_direction(report);
        }
        match [&entry[2..4], &entry[4..]].map(|id| markers.get(&Order::Big.number(id))) {
            [Some(&start), Some(&end)] => audio.looped = Some(start..end),
            _ => report.warn("the loop refers to a marker that the file lacks, and is ignored"),
        }
    }
}

/// A key, then the cents by which playback should be corrected; so the audio itself is off by the opposite.
fn corrected_root(body: &[u8]) -> Option<f64> {
    match *body {
        [key @ 1..128, cents, ..] => Some(f64::from(key) - f64::from(cents.cast_signed()) / 100.0),
        _ => None,
    }
}

pub fn warn_of_count(passes: u64, report: &mut Report) {
    if passes > 0 {
        report.warn(format!("the loop has a play count of {passes}, which is ignored: it repeats until it is stopped"));
    }
}

pub fn warn_of_direction(report: &mut Report) {
    report.warn("backward and alternating loops are not supported; this one plays forward");
}

/// Keeps the loop inside the audio.
pub fn check_loop(audio: &mut Audio, report: &mut Report) {
    let Some(looped) = audio.looped.take() else { return };
    let (start, end, frames) = (looped.start, looped.end, audio.frames());
    if start >= end.min(frames) {
        return report
            .warn(format!("the loop from frame {start} to {end} holds none of the {frames} frames, and is ignored"));
    }
    // Many editors write the frame after the loop where its last frame belongs.
    if end > frames + 1 {
        report.warn(format!("the loop ends at frame {end}, past the audio; it now ends at {frames}"));
    }
    audio.looped = Some(start..end.min(frames));
}

/// A loop of which one end may be missing.
pub fn completed(start: Option<usize>, end: Option<usize>, frames: usize, report: &mut Report) -> Range<usize> {
    match (start, end) {
        (None, _) => report.warn("the loop has an end but no start, so it starts with the audio"),
        (_, None) => report.warn("the loop has a start but no end, so it ends with the audio"),
        _ => {}
    }
    start.unwrap_or(0)..end.unwrap_or(frames)
}

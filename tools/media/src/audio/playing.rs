//! What files say about playing their audio: its loop, root key and fine tuning.

use std::collections::BTreeMap;

use super::chunks::{Chunk, Order, find};
use super::{Audio, Report};

/// Reads `smpl`, and failing that the root key of `inst` or `acid`.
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
        (last > 0).then(|| (kind, first as usize..(last as usize).saturating_add(1)))
    });
    if let Some((kind, looped)) = loops.next() {
        if matches!(kind, 1 | 2) {
            warn_of_direction(report);
        }
        if loops.any(|(_, other)| other != looped) {
            report.warn("the file has several loops; the first is used");
        }
        audio.looped = Some(looped);
    }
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

fn warn_of_direction(report: &mut Report) {
    report.warn("backward and alternating loops are not supported; this one plays forward");
}

/// Reads LOOPSTART with LOOPLENGTH or LOOPEND, in any letter case and with or without a separator.
pub fn read_tags(tags: &[(String, String)], audio: &mut Audio, report: &mut Report) {
    let mut frames = |wanted: &str| {
        let is_wanted = |key: &str| key.replace(['_', '-', ' '], "").eq_ignore_ascii_case(wanted);
        let (key, value) = tags.iter().find(|(key, _)| is_wanted(key))?;
        let frames = tag_frames(value.trim_matches([' ', '\0']), audio.rate);
        if frames.is_none() {
            report.warn(format!("the tag {key}={value:?} is neither a count of frames nor a time, and is ignored"));
        }
        frames
    };
    let (start, length, end) = (frames("LOOPSTART"), frames("LOOPLENGTH"), frames("LOOPEND"));
    let [length, end] = [length, end].map(|frames| frames.filter(|&frames| frames > 0));
    if start.or(length).or(end).is_some() {
        let start = start.unwrap_or(0);
        audio.looped = Some(start..length.map(|length| start.saturating_add(length)).or(end).unwrap_or(audio.frames()));
    }
}

/// A count of frames, or a time such as `1:02.5`.
fn tag_frames(value: &str, rate: f64) -> Option<usize> {
    if !value.contains([':', '.']) {
        return value.parse().ok();
    }
    let add = |seconds: f64, field: &str| Some(seconds * 60.0 + field.parse::<f64>().ok().filter(|n| *n >= 0.0)?);
    Some((value.split(':').try_fold(0.0, add)? * rate).round() as usize)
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

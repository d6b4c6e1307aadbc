//! A WAV file's cue points: markers, and loops as Quake, the Source engine and Sound Forge have them.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::Report;
use super::chunks::{Chunk, Order, chunks, find};

struct Cue {
    frame: usize,
    /// More than 0 in a region.
    length: usize,
    label: String,
}

/// Whether it is the list that gives cue points their labels and lengths.
pub fn is_notes(chunk: &Chunk) -> bool {
    chunk.id.eq_ignore_ascii_case(b"LIST") && chunk.body.starts_with(b"adtl")
}

/// The loop is the cue points whose labels say so, or else the only region, or else one or two that have no names.
/// More than that are slices or bookmarks.
pub fn read(file: &[Chunk], order: Order, frames: usize, report: &mut Report) -> Option<Range<usize>> {
    let mut cues = cues(file, order);
    cues.iter_mut().for_each(|cue| cue.label = cue.label.to_lowercase());
    let is_loop = |cue: &Cue| cue.label.contains("loop");
    let is_labelled = cues.iter().any(is_loop);
    cues.retain(|cue| is_loop(cue) || !is_labelled);
    cues.sort_by_key(|cue| cue.frame);
    // Editors call a new one `Marker 1` or `Marker 00:00:01.50`. A lone one of those is seldom a loop.
    let is_unnamed = |cue: &Cue| cue.label.is_empty() || (cue.label.starts_with("marker") && cues.len() == 2);
    let regions: Vec<_> = cues.iter().filter(|cue| cue.length > 0).collect();
    match (&regions[..], &cues[..]) {
        ([region, others @ ..], _) if is_labelled || (others.is_empty() && cues.len() <= 2) => {
            if !others.is_empty() {
                report.warn("the file has several loops; the first is used");
            }
            Some(region.frame..region.frame.saturating_add(region.length))
        }
        ([], [end]) if is_labelled && end.label.contains("end") => {
            report.warn("a cue point ends a loop that none starts, so it starts with the audio");
            Some(0..end.frame)
        }
        ([], [start]) if is_labelled || is_unnamed(start) => {
            report.warn(format!(
                "the cue point at frame {} is taken to start a loop that ends with the audio",
                start.frame
            ));
            Some(start.frame..frames)
        }
        ([], [start, end, others @ ..])
            if is_labelled || (others.is_empty() && is_unnamed(start) && is_unnamed(end)) =>
        {
            if !others.is_empty() {
                report.warn("the file has several loops; the first is used");
            }
            Some(start.frame..end.frame)
        }
        (_, [_] | [_, _]) => {
            report.warn("the file's cue points are not taken for a loop, since no label has the word `loop`");
            None
        }
        _ => None,
    }
}

/// The rate of a WAV file, and the frame and label of each cue point, in order. No audio is read.
pub fn markers(path: &Path) -> Option<(f64, Vec<(usize, String)>)> {
    const MOST_BYTES: u64 = 1 << 22;
    const MOST_CHUNKS: usize = 4096;
    let (mut file, mut head, mut kept) = (File::open(path).ok()?, [0; 12], Vec::new());
    file.read_exact(&mut head).ok().filter(|()| head.ends_with(b"WAVE"))?;
    let (order, mut at) = (if head.starts_with(b"RIFX") { Order::Big } else { Order::Little }, 12);
    for _ in 0..MOST_CHUNKS {
        let mut header = [0; 8];
        if file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut header)).is_err() {
            break;
        }
        let length = order.number(&header[4..]).next_multiple_of(2);
        if matches!(&header[..4], b"fmt " | b"cue " | b"LIST" | b"list") && kept.len() as u64 + length < MOST_BYTES {
            kept.extend(header);
            (&file).take(length).read_to_end(&mut kept).ok()?;
        }
        at += 8 + length;
    }
    let file: Vec<_> = chunks(&kept, order).collect();
    let rate = order.u32(find(&file, b"fmt ")?.body, 4).filter(|rate| *rate > 0)?;
    let mut markers: Vec<_> = cues(&file, order).into_iter().map(|cue| (cue.frame, cue.label)).collect();
    markers.sort_by_key(|marker| marker.0);
    Some((rate.into(), markers))
}

fn cues(file: &[Chunk], order: Order) -> Vec<Cue> {
    let (mut lengths, mut labels) = (HashMap::new(), HashMap::new());
    for note in file.iter().filter(|chunk| is_notes(chunk)).flat_map(|list| chunks(&list.body[4..], order)) {
        let Some(id) = order.u32(note.body, 0) else { continue };
        match &note.id {
            b"ltxt" => lengths.extend(order.u32(note.body, 4).map(|length| (id, length as usize))),
            b"labl" => labels.extend([(id, &note.body[4..])]),
            _ => {}
        }
    }
    let list = find(file, b"cue ").map(|chunk| chunk.body).unwrap_or_default();
    let count = order.u32(list, 0).unwrap_or(0) as usize;
    let cue = |entry: &[u8]| {
        let (id, position, offset) = (order.u32(entry, 0)?, order.u32(entry, 4)?, order.u32(entry, 20)?);
        let label = crate::text::decode_field(labels.remove(&id).unwrap_or_default());
        Some(Cue {
            // Some writers fill in only the place in the order of play.
            frame: if offset == 0 { position } else { offset } as usize,
            length: lengths.remove(&id).unwrap_or(0),
            label,
        })
    };
    list.get(4..).unwrap_or_default().chunks_exact(24).take(count).filter_map(cue).collect()
}

//! The loop and root key of a CAF file.

use crate::audio::chunks::Order::Big;
use crate::audio::chunks::{Chunk, find};
use crate::audio::{Audio, Report, playing};

const MARKER_BYTES: usize = 28;
const LOOPS: u32 = 1;
const BACKWARD: u32 = 4;

/// The loop is the first region that is set to loop, or else lies between the markers of a sustain or release loop.
pub fn read(chunks: &[Chunk], audio: &mut Audio, report: &mut Report) {
    let body = |id| find(chunks, id).map(|chunk| chunk.body).unwrap_or_default();
    let root = Big.u32(body(b"inst"), 0).map(|key| f64::from(f32::from_bits(key)));
    audio.root = root.filter(|key| (1.0..128.0).contains(key));

    let mut regions = body(b"regn").get(8..).unwrap_or_default();
    let mut looping = std::iter::from_fn(|| {
        let (flags, count) = (Big.u32(regions, 4)?, Big.u32(regions, 8)? as usize);
        Some((flags, &regions.split_off(..count.checked_mul(MARKER_BYTES)?.checked_add(12)?)?[12..]))
    })
    .filter(|(flags, _)| flags & LOOPS != 0);
    let region = looping.next();
    if region.is_some() && looping.next().is_some() {
        report.warn("the file has several loops; the first is used");
    }
    if region.is_some_and(|(flags, _)| flags & BACKWARD != 0) {
        playing::warn_of_direction(report);
    }
    let markers = region.map_or(body(b"mark").get(8..).unwrap_or_default(), |(_, markers)| markers);
    let frame = |kind: &[u8; 4]| {
        let marker = markers.chunks_exact(MARKER_BYTES).find(|marker| marker.starts_with(kind))?;
        Some(f64::from_bits(Big.number(&marker[4..12])).round() as usize)
    };
    let kinds = [[b"slbg", b"slen"], [b"rlbg", b"rlen"]].into_iter().chain(region.map(|_| [b"rbeg", b"rend"]));
    if let Some([start, end]) = kinds.map(|kinds| kinds.map(frame)).find(|ends| *ends != [None; 2]) {
        audio.looped = Some(playing::completed(start, end, audio.frames(), report));
    }
}

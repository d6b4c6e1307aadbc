//! Lays a sample out to be read while it plays.

#[cfg(test)]
mod tests;

use std::ops::Range;

use dalsegno_format::bank::{Codec, Packed, Sample, Stream, StreamEncoding, StreamHead, StreamPage, Vorbis};
use dalsegno_format::run::Unrolling;

use crate::audio::{Audio, to_i16};
use crate::vorbis::{self, Correction, Packets};

/// How long a head lasts, which is how late a read may be. It shrinks towards the least as entry points grow many.
const HEAD_SECONDS: Range<f64> = 0.05..0.25;

/// The most that one stream's heads may take, so that all that it keeps in memory stays under 1 MiB.
const HEAD_BYTES: usize = 320 << 10;

/// A head that is decoded at load is at most this fraction of its stream, so that thousands of short ones stay small.
const HEAD_SHARE: usize = 40;

/// A stream as the only sample of a bank: its places count from the start of its own bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Paged {
    /// Its entry in the bank's table, without a name.
    pub sample: Sample,
    /// Its heads.
    pub resident: Vec<u8>,
    /// Its pages.
    pub streamed: Vec<u8>,
}

/// Packs mono or stereo audio, with its heads in 16 bits. It stays compressed if it was `kept` from an Ogg file.
///
/// `entries` are frames at which playback is known to start, the most important first. The start and the ends of the
/// loop need not be among them.
pub fn pack(audio: &Audio, kept: Option<Packets>, entries: &[u32]) -> Paged {
    let mut sample = Sample {
        name: String::new(),
        rate: audio.rate,
        channels: audio.channels.len() as u8,
        frames: audio.frames() as u32,
        looped: audio.looped.as_ref().map(|looped| looped.start as u32..looped.end as u32),
        codec: Codec::Pcm16,
        bytes: 0..0,
    };
    let (encoding, pages, streamed) = match kept.and_then(|kept| Some((vorbis_pages(&sample, &kept)?, kept))) {
        Some((pages, Packets { headers, bytes, .. })) => (StreamEncoding::Vorbis { headers }, pages, bytes),
        None => {
            let mut bytes = Vec::with_capacity(audio.frames() * audio.channels.len() * 2);
            let add = |frames| page(append_planar(audio, frames, &mut bytes), 0, &bytes);
            (StreamEncoding::Pcm16, page_frames(&sample).map(add).collect(), bytes)
        }
    };
    let mut resident = Vec::new();
    let head = |frames: Range<usize>| {
        let place = append_planar(audio, frames.clone(), &mut resident);
        StreamHead { frames: frames.start as u32..frames.end as u32, bytes: place.start as u64..place.end as u64 }
    };
    let heads = head_frames(&sample, entries, usize::MAX).into_iter().map(head).collect();
    (sample.codec, sample.bytes) = (Codec::Stream(Stream { heads, encoding, pages }), 0..streamed.len() as u64);
    Paged { sample, resident, streamed }
}

/// Makes `sample` a stream of `packets`, and gives its heads, which are decoded from them at load.
///
/// Only heads are corrected, so a stream with corrections has one more, at its end.
pub fn pack_vorbis(
    sample: &mut Sample,
    packets: &Packets,
    corrections: &[Correction],
    entries: &[u32],
) -> Option<Vec<Packed>> {
    let frames = sample.frames as usize;
    let mut stretches = head_frames(sample, entries, frames / HEAD_SHARE);
    if !corrections.is_empty() {
        add_head(&mut stretches, frames.saturating_sub(Unrolling::MARGIN as usize)..frames);
    }
    let (mut heads, mut packed) = (Vec::<StreamHead>::new(), Vec::new());
    for frames in stretches {
        let piece = vorbis::packed(packets, corrections, sample.channels, frames.clone())?;
        let start = heads.last().map_or(0, |last| last.bytes.end);
        let (frames, bytes) = (frames.start as u32..frames.end as u32, start..start + 2 * piece.samples());
        heads.push(StreamHead { frames, bytes });
        packed.push(piece);
    }
    let encoding = StreamEncoding::SharedVorbis(Vorbis { headers: 0, peak: packets.peak });
    sample.codec = Codec::Stream(Stream { heads, encoding, pages: vorbis_pages(sample, packets)? });
    sample.bytes = 0..packets.bytes.len() as u64;
    Some(packed)
}

fn page_frames(sample: &Sample) -> impl Iterator<Item = Range<usize>> {
    let (frames, page) = (sample.frames as usize, Stream::PAGE as usize);
    (0..frames).step_by(page).map(move |start| start..frames.min(start + page))
}

fn page(place: Range<usize>, skip: u16, bytes: &[u8]) -> StreamPage {
    StreamPage { bytes: place.start as u32..place.end as u32, skip, checksum: crc32fast::hash(&bytes[place]) }
}

fn vorbis_pages(sample: &Sample, packets: &Packets) -> Option<Vec<StreamPage>> {
    let fits = |(place, _): &(Range<usize>, u16)| place.len() <= Stream::MAX_PAGE_BYTES as usize;
    let page = |frames| packets.place(frames).filter(fits).map(|(place, skip)| page(place, skip, &packets.bytes));
    page_frames(sample).map(page).collect()
}

fn append_planar(audio: &Audio, frames: Range<usize>, bytes: &mut Vec<u8>) -> Range<usize> {
    let start = bytes.len();
    for channel in &audio.channels {
        bytes.extend(channel[frames.clone()].iter().flat_map(|&sample| to_i16(sample).to_le_bytes()));
    }
    start..bytes.len()
}

/// The stretches to keep decoded, rising and apart. None is longer than `most` frames, unless it is of the least length.
fn head_frames(sample: &Sample, entries: &[u32], most: usize) -> Vec<Range<usize>> {
    let (margin, frames) = (Unrolling::MARGIN as usize, sample.frames as usize);
    let budget = HEAD_BYTES / (2 * usize::from(sample.channels).max(1));
    let [shortest, longest] = [HEAD_SECONDS.start, HEAD_SECONDS.end].map(|seconds| (seconds * sample.rate) as usize);
    let (shortest, longest) = (shortest.min(budget / 4), longest.min(most.max(shortest)).min(budget / 4));

    let of_loop = sample.looped.iter().flat_map(|looped| [looped.start, looped.end]);
    let mut starts = Vec::new();
    for start in [0].into_iter().chain(of_loop).chain(entries.iter().copied()).map(|start| start as usize) {
        if start < frames && (starts.len() + 1) * (shortest + margin) <= budget && !starts.contains(&start) {
            starts.push(start);
        }
    }
    starts.sort_unstable();
    let length = (budget / starts.len().max(1) - margin).min(longest);
    let mut heads = Vec::new();
    for start in starts {
        // A resampler also reads the frames just before its position.
        add_head(&mut heads, start.saturating_sub(margin)..frames.min(start + length));
    }
    heads
}

fn add_head(heads: &mut Vec<Range<usize>>, frames: Range<usize>) {
    match heads.last_mut().filter(|last| last.end >= frames.start) {
        Some(last) => last.end = frames.end,
        None => heads.push(frames),
    }
}

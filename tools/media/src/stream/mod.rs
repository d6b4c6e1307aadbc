//! Lays a sample out to be read while it plays.

#[cfg(test)]
mod tests;
mod vorbis;

use std::ops::Range;

use dalsegno_format::bank::{Codec, Sample, Stream, StreamEncoding, StreamHead, StreamPage};
use dalsegno_format::run::Unrolling;

use crate::audio::{Audio, to_i16};

/// How long a head lasts, which is how late a read may be. It shrinks towards the least as entry points grow many.
const HEAD_SECONDS: Range<f64> = 0.05..0.25;

/// The most that one stream's heads may take, so that all that it keeps in memory stays under 1 MiB.
const HEAD_BYTES: usize = 320 << 10;

/// A stream as the only sample of a bank: its places count from the start of its own bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Packed {
    /// Its entry in the bank's table, without a name.
    pub sample: Sample,
    /// Its heads.
    pub resident: Vec<u8>,
    /// Its pages.
    pub streamed: Vec<u8>,
}

/// Packs mono or stereo audio. It stays compressed if `file` is the Ogg Vorbis file that it still equals.
///
/// `entries` are frames at which playback is known to start, the most important first. The start and the ends of the
/// loop need not be among them.
pub fn pack(audio: &Audio, file: &[u8], entries: &[u32]) -> Packed {
    let Pages { encoding, bytes, places } = vorbis::pages(audio, file).unwrap_or_else(|| pcm_pages(audio));
    let page = |(place, skip): (Range<usize>, u16)| StreamPage {
        bytes: place.start as u32..place.end as u32,
        skip,
        checksum: crc32fast::hash(&bytes[place]),
    };
    let pages = places.into_iter().map(page).collect();
    let mut resident = Vec::new();
    let head = |frames: Range<usize>| {
        let place = append_planar(audio, frames.clone(), &mut resident);
        StreamHead { frames: frames.start as u32..frames.end as u32, bytes: place.start as u64..place.end as u64 }
    };
    let heads = head_frames(audio, entries).into_iter().map(head).collect();
    let sample = Sample {
        name: String::new(),
        rate: audio.rate,
        channels: audio.channels.len() as u8,
        frames: audio.frames() as u32,
        looped: audio.looped.as_ref().map(|looped| looped.start as u32..looped.end as u32),
        codec: Codec::Stream(Stream { heads, encoding, pages }),
        bytes: 0..bytes.len() as u64,
    };
    Packed { sample, resident, streamed: bytes }
}

struct Pages {
    encoding: StreamEncoding,
    bytes: Vec<u8>,
    /// Each page's bytes, and the frames to skip in them.
    places: Vec<(Range<usize>, u16)>,
}

fn page_frames(audio: &Audio) -> impl Iterator<Item = Range<usize>> {
    let (frames, page) = (audio.frames(), Stream::PAGE as usize);
    (0..frames).step_by(page).map(move |start| start..frames.min(start + page))
}

fn pcm_pages(audio: &Audio) -> Pages {
    let mut bytes = Vec::with_capacity(audio.frames() * audio.channels.len() * 2);
    let places = page_frames(audio).map(|frames| (append_planar(audio, frames, &mut bytes), 0)).collect();
    Pages { encoding: StreamEncoding::Pcm16, bytes, places }
}

fn append_planar(audio: &Audio, frames: Range<usize>, bytes: &mut Vec<u8>) -> Range<usize> {
    let start = bytes.len();
    for channel in &audio.channels {
        bytes.extend(channel[frames.clone()].iter().flat_map(|&sample| to_i16(sample).to_le_bytes()));
    }
    start..bytes.len()
}

/// The stretches to keep decoded, rising and apart.
fn head_frames(audio: &Audio, entries: &[u32]) -> Vec<Range<usize>> {
    let margin = Unrolling::MARGIN as usize;
    let budget = HEAD_BYTES / (2 * audio.channels.len().max(1));
    let [shortest, longest] = [HEAD_SECONDS.start, HEAD_SECONDS.end].map(|seconds| (seconds * audio.rate) as usize);
    let (shortest, longest) = (shortest.min(budget / 4), longest.min(budget / 4));

    let of_loop = audio.looped.iter().flat_map(|looped| [looped.start, looped.end]);
    let mut starts = Vec::new();
    for start in [0].into_iter().chain(of_loop).chain(entries.iter().map(|&entry| entry as usize)) {
        if start < audio.frames() && (starts.len() + 1) * (shortest + margin) <= budget && !starts.contains(&start) {
            starts.push(start);
        }
    }
    starts.sort_unstable();
    let length = (budget / starts.len().max(1) - margin).min(longest);
    let mut heads: Vec<Range<usize>> = Vec::new();
    for start in starts {
        // A resampler also reads the frames just before its position.
        let frames = start.saturating_sub(margin)..audio.frames().min(start + length);
        match heads.last_mut().filter(|last| last.end >= frames.start) {
            Some(last) => last.end = frames.end,
            None => heads.push(frames),
        }
    }
    heads
}

//! Maps a voice's unrolled signal onto a stream's heads and pages.

use std::ops::Range;

use dalsegno_format::bank::{Bank, Codec, Index, Sample, Stream, StreamHead};
use dalsegno_format::run::{BankSlot, Unrolling};
use zerocopy::FromBytes;

use super::page::{Key, Route};

pub struct Signal<'a> {
    pub key: Key,
    sample: &'a Sample,
    bank: &'a Bank,
    heads: &'a [StreamHead],
    unrolling: Unrolling,
}

/// Frames of the signal that lie together.
pub enum Stretch<'a> {
    Silence,
    /// The left and the right channel; a mono sample's right is empty.
    Head([&'a [i16]; 2]),
    Page {
        number: u32,
        offset: usize,
    },
}

impl<'a> Signal<'a> {
    /// Gives nothing if the sample is no stream.
    pub fn new(slot: BankSlot, bank: &'a Bank, index: Index, unrolling: Unrolling) -> Option<Self> {
        // Without the feature no bank has streams, and saying so lets the rest be left out of the program.
        let sample = bank.samples.get(index as usize).filter(|_| cfg!(feature = "stream"))?;
        let Codec::Stream(stream) = &sample.codec else { return None };
        let key = Key { slot, checksum: bank.checksum(), sample: index };
        Some(Self { key, sample, bank, heads: &stream.heads, unrolling })
    }

    /// The sample once through.
    pub fn whole(slot: BankSlot, bank: &'a Bank, index: Index) -> Option<Self> {
        let end = bank.samples.get(index as usize)?.frames;
        Self::new(slot, bank, index, Unrolling { start: 0, end, loop_start: 0, loop_end: end, repeats: 0 })
    }

    /// The length of one pass of the loop, if it repeats.
    pub fn pass(&self) -> Option<i64> {
        let Unrolling { loop_start, loop_end, repeats, .. } = self.unrolling;
        (repeats > 0 && loop_start < loop_end).then(|| i64::from(loop_end - loop_start))
    }

    /// The sample's frames from unrolled frame `at` up to the next seam, and whether the loop repeats after them.
    fn place(&self, at: i64) -> (Range<i64>, bool) {
        let Unrolling { end, loop_start, loop_end, repeats, .. } = self.unrolling;
        let end = i64::from(end.min(self.sample.frames));
        let Some(pass) = self.pass() else { return (at..end, false) };
        let begun = ((at - i64::from(loop_start)) / pass).max(0);
        if repeats == Unrolling::FOREVER || begun < i64::from(repeats) {
            (at - begun * pass..end.min(loop_end.into()), true)
        } else {
            (at - i64::from(repeats) * pass..end, false)
        }
    }

    /// What lies at unrolled frame `at`, and for how many frames; at least one.
    pub fn stretch(&self, at: i64) -> (Stretch<'a>, usize) {
        let (frames, _) = self.place(at);
        if at < self.unrolling.start.into() {
            return (Stretch::Silence, (i64::from(self.unrolling.start) - at) as usize);
        }
        if frames.is_empty() {
            return (Stretch::Silence, usize::MAX);
        }
        let (frame, end) = (frames.start as u32, frames.end as u32);
        let next = self.heads.get(self.heads.partition_point(|head| head.frames.end <= frame));
        if let Some(head) = next.filter(|head| head.frames.start <= frame) {
            let planar = <[i16]>::ref_from_bytes(self.bank.resident(&head.bytes)).unwrap_or_default();
            let (left, right) = planar.split_at(head.frames.len().min(planar.len()));
            let offset = (frame - head.frames.start) as usize;
            let channels = [left, right].map(|channel| channel.get(offset..).unwrap_or_default());
            return (Stretch::Head(channels), (end.min(head.frames.end) - frame) as usize);
        }
        let (number, offset) = (frame / Stream::PAGE, frame % Stream::PAGE);
        let end = end.min(next.map_or(end, |head| head.frames.start));
        (Stretch::Page { number, offset: offset as usize }, (end - frame).min(Stream::PAGE - offset) as usize)
    }

    /// The first page that is needed from `at` on, and the unrolled frame at which it is.
    pub fn next_page(&self, mut at: i64) -> Option<(u32, i64)> {
        // Silence, then a head on each side of a seam. More in a row are a loop that lies wholly in a head.
        for _ in 0..4 {
            match self.stretch(at) {
                (Stretch::Page { number, .. }, _) => return Some((number, at)),
                (_, frames) => at = at.checked_add(i64::try_from(frames).ok().filter(|&n| n <= u32::MAX.into())?)?,
            }
        }
        None
    }

    /// The order of the pages from unrolled frame `at` on.
    pub fn route(&self, at: i64) -> Route {
        let Unrolling { loop_start, loop_end, .. } = self.unrolling;
        Route { looped: self.place(at).1.then(|| [loop_start / Stream::PAGE, (loop_end - 1) / Stream::PAGE]) }
    }
}

//! Audio that a file holds as Vorbis, and that is decoded when its bank is loaded.

use std::ops::Range;

use super::{Contents, Index};

/// The most that a bank's packed audio may decode to.
pub const MAX_DECODED_BYTES: u64 = 4 << 30;

/// The most frames that a Vorbis packet completes.
const PACKET_FRAMES: u64 = 4096;

/// A short sample, or a stream's head. Decoded to planar 16 bits, each follows the last, after the resident audio.
#[derive(Clone, Debug, PartialEq)]
pub struct Packed {
    /// How its packets are decoded.
    pub vorbis: Vorbis,
    /// Its packets in the streamed audio, each after its length in two little-endian bytes. The first only primes the
    /// decoder.
    pub bytes: Range<u64>,
    /// The CRC-32 of those bytes.
    pub checksum: u32,
    /// Frames that they decode to before it begins.
    pub skip: u16,
    /// 1 or 2.
    pub channels: u8,
    /// Its length.
    pub frames: u32,
    /// What is added to its samples from each of these on, to take the codec's noise away round a seam.
    pub corrections: Vec<(u32, Vec<i16>)>,
}

/// How some Vorbis packets are decoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vorbis {
    /// Which of [`Contents::vorbis_headers`] they follow.
    pub headers: Index,
    /// The decoded value that becomes full scale. It is over 1 for an Ogg file that would clip.
    pub peak: f32,
}

impl Contents {
    /// How many bytes the packed audio decodes to.
    pub fn decoded_length(&self) -> u64 {
        self.packed.iter().fold(0, |bytes, packed| bytes.saturating_add(2 * packed.samples()))
    }
}

impl Packed {
    /// Its samples, over all its channels.
    pub fn samples(&self) -> u64 {
        u64::from(self.frames) * u64::from(self.channels)
    }

    pub(super) fn is_valid(&self, headers: usize, streamed: u64) -> bool {
        let is_inside = |(first, values): &(u32, Vec<i16>)| u64::from(*first) + values.len() as u64 <= self.samples();
        self.vorbis.is_valid(headers)
            && (1..=2).contains(&self.channels)
            && self.bytes.start < self.bytes.end
            && self.bytes.end <= streamed
            && u64::from(self.frames) / PACKET_FRAMES <= (self.bytes.end - self.bytes.start) / 2
            && self.corrections.iter().all(is_inside)
    }
}

impl Vorbis {
    pub(super) fn is_valid(&self, headers: usize) -> bool {
        (self.headers as usize) < headers && self.peak >= 1.0
    }
}

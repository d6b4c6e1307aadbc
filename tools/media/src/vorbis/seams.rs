//! Keeps loops, chains and joins from clicking.
//!
//! The codec's noise on one side of a jump has nothing to do with that on the other, so a perfect seam would gain a
//! step. A short correction, added after decoding, fades the noise out towards each place that a jump may leave or
//! reach. There the audio is the original's, whatever it is joined to.

use std::f32::consts::PI;
use std::ops::Range;

use dalsegno_format::bank::{Packed, Vorbis};
use serde::{Deserialize, Serialize};

use super::packets::Packets;
use crate::audio::{Audio, to_i16};

/// Frames on each side of a seam that are exact. A join may lie a frame or two from where it was expected.
const EXACT: usize = 8;

/// Frames on each side by which the noise is back. A stream's heads must cover them: see `Unrolling::MARGIN`.
const REACH: usize = 128;

/// What to add to the decoded audio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    frames: Range<usize>,
    channels: Vec<Vec<i16>>,
}

/// The corrections for the ends of `audio` and of its loop, and for `entries`, the other frames at which it is joined.
pub fn corrections(audio: &Audio, packets: &Packets, entries: &[u32]) -> Option<Vec<Correction>> {
    let of_loop = audio.looped.iter().flat_map(|looped| [looped.start, looped.end]);
    let entries = entries.iter().map(|&entry| entry as usize).filter(|&entry| entry < audio.frames());
    let mut seams: Vec<_> = [0, audio.frames()].into_iter().chain(of_loop).chain(entries).collect();
    seams.sort_unstable();
    let mut decoder = packets.decoder()?;
    let correction = |near: &[usize]| {
        let frames = near[0].saturating_sub(REACH)..audio.frames().min(near[near.len() - 1] + REACH);
        let decoded = packets.decode(&mut *decoder, frames.clone())?;
        let channel = |(original, decoded): (&Vec<f32>, &Vec<i16>)| {
            let error = |(frame, &decoded): (usize, &i16)| {
                let error = f32::from(to_i16(original[frame])) - f32::from(decoded);
                (error * weight(near, frame)).round() as i16
            };
            frames.clone().zip(decoded).map(error).collect()
        };
        Some(Correction { channels: audio.channels.iter().zip(&decoded).map(channel).collect(), frames })
    };
    seams.chunk_by(|a, b| b - a < 2 * REACH).map(correction).collect()
}

/// How much of the noise is taken from a frame. `seams` rise.
fn weight(seams: &[usize], frame: usize) -> f32 {
    let next = seams.partition_point(|&seam| seam < frame);
    let around = &seams[next.saturating_sub(1)..seams.len().min(next + 1)];
    let distance = around.iter().map(|seam| seam.abs_diff(frame)).fold(REACH, usize::min);
    0.5 + 0.5 * libm::cosf(PI * distance.saturating_sub(EXACT) as f32 / (REACH - EXACT) as f32)
}

/// Some frames, to be decoded at load, with the corrections that lie wholly in them. It counts its bytes from the first
/// of `packets`, and their headers as the bank's first.
pub fn packed(packets: &Packets, corrections: &[Correction], channels: u8, frames: Range<usize>) -> Option<Packed> {
    let (bytes, skip) = packets.place(frames.clone())?;
    let mut planar = Vec::new();
    for correction in corrections.iter().filter(|it| frames.start <= it.frames.start && it.frames.end <= frames.end) {
        for (channel, values) in correction.channels.iter().enumerate() {
            // Most sounds begin or end in silence, which needs nothing.
            let mut needed = (0..values.len()).filter(|&index| values[index] != 0);
            let Some(first) = needed.next() else { continue };
            let start = channel * frames.len() + correction.frames.start - frames.start + first;
            planar.push((u32::try_from(start).ok()?, values[first..=needed.next_back().unwrap_or(first)].to_vec()));
        }
    }
    Some(Packed {
        vorbis: Vorbis { headers: 0, peak: packets.peak },
        checksum: crc32fast::hash(&packets.bytes[bytes.clone()]),
        bytes: bytes.start as u64..bytes.end as u64,
        skip,
        channels,
        frames: frames.len() as u32,
        corrections: planar,
    })
}

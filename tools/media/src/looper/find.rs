//! Finds two places in the steady part of a sound that are as alike as can be.

use std::ops::Range;

use super::{differences, dot};
use crate::buffer::Audio;

/// The shortest steady part that is worth searching.
const SHORTEST: usize = 128;

/// Ends that are tried, spread over the last half of the steady part. Every start is tried against each.
const ENDS: usize = 12;

/// Starts lie within this many frames of the attack, which bounds the work on a long recording.
const STARTS: usize = 1 << 17;

/// Seams that differ by less than this (-60 dB) are equally good, and the longer loop wins.
const PERFECT: f64 = 1e-6;

pub(super) struct Found {
    pub looped: Range<usize>,
    /// Between the sound around its two points; see [`differences`].
    pub difference: f64,
}

/// The best loop in `audio`, unless it is too short or silent.
pub fn find(audio: &Audio) -> Option<Range<usize>> {
    search(audio).map(|found| found.looped)
}

pub(super) fn search(audio: &Audio) -> Option<Found> {
    let steady = steady_part(audio).filter(|steady| steady.len() >= SHORTEST)?;
    // Each side of a point is compared over 25 ms, which holds a period of the lowest notes.
    let half = ((audio.rate / 40.0) as usize).clamp(8, steady.len() / 16);
    let slices = |frames: Range<usize>| audio.channels.iter().map(|c| &c[frames.clone()]).collect::<Vec<_>>();
    let mut best: Option<(f64, Found)> = None;
    for index in 0..ENDS {
        let end = steady.end - half - index * (steady.len() / 2) / ENDS;
        let last_start = (end - steady.len() / 4).min(steady.start + half + STARTS / 2);
        let places = differences(&slices(steady.start..last_start + half), &slices(end - half..end + half));
        for (difference, start) in places.into_iter().zip(steady.start + half..) {
            // A loop twice as long repeats less, and is worth a seam that differs a tenth more.
            let score = (difference + PERFECT) * (1.2 - 0.3 * (end - start) as f64 / steady.len() as f64);
            if best.as_ref().is_none_or(|(lowest, _)| score < *lowest) {
                best = Some((score, Found { looped: start..end, difference }));
            }
        }
    }
    best.map(|(_, found)| found)
}

/// From the end of the attack to where the sound falls away.
fn steady_part(audio: &Audio) -> Option<Range<usize>> {
    let hop = ((audio.rate / 20.0) as usize).min(audio.frames() / 16).max(1);
    let power = |index: usize| {
        audio.channels.iter().map(|channel| &channel[index * hop..][..hop]).map(|part| dot(part, part)).sum::<f64>()
    };
    let powers: Vec<f64> = (0..audio.frames() / hop).map(power).collect();
    let loudest = powers.iter().copied().fold(0.0, f64::max);
    // The typical level is that of what lies within 40 dB of the loudest, so silence around the sound has no say.
    let mut sounding: Vec<f64> = powers.iter().copied().filter(|&power| power > loudest * 1e-4).collect();
    sounding.sort_by(f64::total_cmp);
    let typical = *sounding.get(sounding.len() / 2)?;
    let first = powers.iter().position(|&power| power >= typical / 2.0)?;
    let last = powers.iter().rposition(|&power| power >= typical / 2.0)?;
    let (start, end) = (first * hop, (last + 1) * hop);
    Some(start + ((end - start) / 8).min((audio.rate / 2.0) as usize)..end)
}

//! The part of a recording that a stretcher can see, and the hits in it.

use std::collections::VecDeque;
use std::ops::Range;

/// Frames that are read, and searched for a hit, at a time.
pub const BLOCK: usize = 128;
/// How far past its position a voice is read.
pub const AHEAD: i64 = 8192;
const FRAMES: usize = 2 * AHEAD as usize;

/// A hit has this many times the power that lingers from before it.
const RISE: f32 = 2.0;
/// What lingers of that power after each block.
const LINGERS: f32 = 0.93;
/// A block's least power for a hit, about -66 dB.
const FLOOR: f32 = 256.0 * BLOCK as f32;
/// Hits that are closer are one.
const APART: i64 = 1024;

/// The two parts of a ring of `size` that hold `len` frames from `first` on, each with its place among those frames.
pub fn spans(first: i64, len: usize, size: usize) -> [(Range<usize>, usize); 2] {
    let start = first.rem_euclid(size as i64) as usize;
    let early = len.min(size - start);
    [(start..start + early, 0), (0..len - early, early)]
}

pub struct Input {
    ring: [Vec<i16>; 2],
    /// The frame after the last that has been read.
    pub end: i64,
    hits: VecDeque<i64>,
    /// The power that lingers, of the signal and of its slope.
    lingering: [f32; 2],
}

impl Input {
    pub fn new() -> Self {
        let hits = VecDeque::with_capacity(FRAMES / APART as usize + 2);
        Self { ring: [vec![0; FRAMES], vec![0; FRAMES]], end: 0, hits, lingering: [0.0; 2] }
    }

    /// Starts afresh, to read from `first` on.
    pub fn clear(&mut self, first: i64) {
        self.ring.iter_mut().for_each(|channel| channel.fill(0));
        (self.end, self.lingering) = (first, [0.0; 2]);
    }

    /// Forgets its hits, and takes this frame for one.
    pub fn begin_on(&mut self, frame: i64) {
        self.hits.clear();
        self.hits.push_back(frame);
    }

    pub fn holds(&self, frame: i64) -> bool {
        (self.end - AHEAD - AHEAD / 2..self.end).contains(&frame)
    }

    pub fn hits(&self) -> impl Iterator<Item = i64> {
        self.hits.iter().copied()
    }

    /// Adds the first [`BLOCK`] frames of each channel, which has one more.
    pub fn push(&mut self, channels: &[[i16; BLOCK + 1]]) {
        let mut sums = [0_i64; 2];
        for (ring, frames) in self.ring.iter_mut().zip(channels) {
            for (span, at) in spans(self.end, BLOCK, FRAMES) {
                ring[span.clone()].copy_from_slice(&frames[at..at + span.len()]);
            }
            for (&frame, &next) in frames.iter().zip(&frames[1..]) {
                sums[0] += i64::from(frame).pow(2);
                sums[1] += (i64::from(next) - i64::from(frame)).pow(2);
            }
        }
        let mut is_hit = false;
        for (lingering, power) in self.lingering.iter_mut().zip(sums.map(|sum| sum as f32)) {
            is_hit |= power > RISE * *lingering + FLOOR;
            *lingering = power.max(*lingering * LINGERS).max(1.0);
        }
        if self.hits.front().is_some_and(|hit| *hit < self.end - FRAMES as i64) {
            self.hits.pop_front();
        }
        if is_hit && self.hits.back().is_none_or(|hit| self.end - hit >= APART) {
            self.hits.push_back(self.end);
        }
        self.end += BLOCK as i64;
    }

    /// Writes a channel from `first` on, times `weights`.
    pub fn read(&self, channel: usize, first: i64, weights: &[f32], out: &mut [f32]) {
        for (span, at) in spans(first, weights.len(), FRAMES) {
            for ((out, &frame), weight) in out[at..].iter_mut().zip(&self.ring[channel][span]).zip(&weights[at..]) {
                *out = f32::from(frame) * weight;
            }
        }
    }

    pub fn frame(&self, channel: usize, frame: i64) -> f32 {
        self.ring[channel][frame.rem_euclid(FRAMES as i64) as usize].into()
    }
}

//! Keeps the output within full scale, or its true peak under a ceiling, and otherwise only delays it.
//!
//! The signal is cut into blocks of 16 frames, each with the gain that it can bear. The gain moves in straight lines
//! from one block's edge to the next: down towards any block in the look-ahead in time to meet it, then level for a
//! while, so that low notes are not distorted, then up until it is exactly one again.
//!
//! What the wave does between the samples of a block is known only once the next has come. So a ceiling takes one block
//! of the look-ahead, and adds no delay.

use dalsegno_format::QUANTUM;
use fearless_simd::{f32x16, prelude::*};

use super::effect::{Context, Effect};
use super::true_peak::TruePeak;
use crate::layout::{Layout, MAX_CHANNELS};
use crate::plane::{COUNTING, LOUDEST, Plane, TINY, bounded, factor};
use crate::signal::Signal;
use crate::simd::{LANES, Vector, load, store, vectorized};

/// Frames by which the output is delayed, at any rate.
pub const LATENCY: usize = 64;

const BLOCK: usize = LANES;
const AHEAD: usize = LATENCY / BLOCK;
const BLOCKS: usize = QUANTUM / BLOCK;
/// Seconds. The hold spans the gap between the peaks of a 20 Hz tone.
const HOLD: f32 = 0.025;
const RELEASE: f32 = 0.08;
/// The dB by which it aims under a ceiling, for the peaks that fall between the places where it looks.
const MARGIN: f32 = 0.1;

#[repr(C, align(64))]
pub struct Limiter {
    /// For each speaker, the end of the last quantum and then this one.
    delayed: [[f32; LATENCY + QUANTUM]; MAX_CHANNELS],
    /// For each block of `delayed`, the gain that brings it down to full scale.
    bearable: [f32; AHEAD + BLOCKS],
    gain: f32,
    /// Blocks until the gain may rise.
    holding: u32,
    hold: u32,
    /// The share of the way back to one that the gain goes in a block.
    release: f32,
    /// Nothing waits in the delay.
    empty: bool,
    layout: Layout,
    true_peak: TruePeak,
    /// The lowest gain in the last quantum, and ever.
    lowest: [f32; 2],
}

impl Limiter {
    pub fn new(layout: Layout, rate: u32) -> Self {
        let blocks_a_second = rate as f32 / BLOCK as f32;
        Self {
            delayed: [[0.0; LATENCY + QUANTUM]; MAX_CHANNELS],
            bearable: [1.0; AHEAD + BLOCKS],
            gain: 1.0,
            holding: 0,
            hold: (HOLD * blocks_a_second) as u32,
            release: 1.0 - libm::expf(-1.0 / (RELEASE * blocks_a_second)),
            empty: true,
            layout,
            true_peak: TruePeak::new(),
            lowest: [1.0; 2],
        }
    }

    /// Keeps the record of one that it replaces.
    pub fn follow(&mut self, old: &Self) {
        self.lowest[1] = old.lowest[1];
    }

    /// The most that it has ever taken off, in dB.
    pub fn deepest(&self) -> f32 {
        decibels_under(self.lowest[1])
    }

    /// Lowers what each block can bear to what keeps its wave under `ceiling`, for those whose wave is newly known.
    #[inline(always)]
    fn mind_true_peaks<S: Vector>(&mut self, simd: S, ceiling: f32) {
        for delayed in &self.delayed[..self.layout.channels()] {
            let mut peaks = [0.0; AHEAD + BLOCKS];
            for block in AHEAD - 2..AHEAD + BLOCKS {
                peaks[block] = load::<S, f32x16<S>>(simd, delayed, block * BLOCK).abs().reduce_max();
            }
            for block in AHEAD - 1..AHEAD + BLOCKS - 1 {
                if peaks[block - 1].max(peaks[block]).max(peaks[block + 1]) * self.true_peak.worst > ceiling {
                    let peak = self.true_peak.after(simd, delayed, block * BLOCK).reduce_max().max(peaks[block]);
                    self.bearable[block] = self.bearable[block].min(ceiling / peak);
                }
            }
        }
    }

    #[inline(always)]
    fn take<S: Vector>(&mut self, simd: S, input: &[Plane]) {
        let input = &input[..self.layout.channels()];
        self.bearable.copy_within(BLOCKS.., 0);
        for speaker in 0..input.len() {
            self.delayed[speaker].copy_within(QUANTUM.., 0);
        }
        self.empty = true;
        for block in 0..BLOCKS {
            let zero = f32x16::splat(simd, 0.0);
            let mut peaks = zero;
            for speaker in 0..input.len() {
                let frames: f32x16<S> = load(simd, &input[speaker][..], block * BLOCK);
                let frames = frames.abs().simd_ge(TINY).select(frames, zero).max(-LOUDEST).min(LOUDEST);
                peaks = peaks.max(frames.abs());
                store(frames, &mut self.delayed[speaker], LATENCY + block * BLOCK);
            }
            let over = peaks.simd_gt(1.0).any_true();
            self.bearable[AHEAD + block] = if over { 1.0 / peaks.reduce_max() } else { 1.0 };
            self.empty &= block < BLOCKS - AHEAD || !peaks.simd_gt(0.0).any_true();
        }
    }

    #[inline(always)]
    fn give<S: Vector>(&mut self, simd: S, out: &mut [Plane]) {
        let out = &mut out[..self.layout.channels()];
        let at_rest = self.gain == 1.0 && self.bearable == [1.0; AHEAD + BLOCKS];
        let along = load::<S, f32x16<S>>(simd, &COUNTING[..], 0) * (1.0 / BLOCK as f32);
        for block in 0..BLOCKS {
            let from = self.gain;
            if !at_rest {
                self.gain = self.gain_after(block);
                self.lowest = [self.lowest[0].min(self.gain), self.lowest[1].min(self.gain)];
            }
            let gain = along * (self.gain - from) + from;
            for speaker in 0..out.len() {
                let frames = load::<S, f32x16<S>>(simd, &self.delayed[speaker], block * BLOCK) * gain;
                // The gain's rounding may leave a peak one unit in the last place too high.
                store(frames.max(-1.0).min(1.0), &mut out[speaker][..], block * BLOCK);
            }
        }
    }

    #[inline(always)]
    fn gain_after(&mut self, block: usize) -> f32 {
        let lower = |a: f32, b: f32| if a < b { a } else { b };
        let (now, bearable) = (self.gain, &self.bearable[block..=block + AHEAD]);
        // Aiming a little past one makes the release arrive.
        let mut gain = if self.holding > 0 { now } else { now + (1.001 - now) * self.release };
        gain = lower(gain, lower(bearable[0], bearable[1]));
        for (blocks, &bearable) in bearable.iter().enumerate().skip(2) {
            gain = if bearable < 1.0 { lower(gain, now + (bearable - now) * (1.0 / blocks as f32)) } else { gain };
        }
        let pressed = bearable[0] < 1.0 && bearable[0] <= now * 1.02;
        self.holding = if pressed { self.hold } else { self.holding.saturating_sub(1) };
        gain
    }
}

impl Effect for Limiter {
    #[inline]
    fn process(&mut self, context: &mut Context, bus: &mut Signal, _: Option<&Signal>) {
        self.lowest[0] = 1.0;
        if bus.is_silent() && self.empty && self.gain == 1.0 {
            return;
        }
        let speakers = bus.first_mut(self.layout.channels());
        vectorized!(context.unit, simd => {
            self.take(simd, speakers);
            if let Some(ceiling) = context.mix.ceiling {
                self.mind_true_peaks(simd, factor(bounded(ceiling, -24.0, 0.0) - MARGIN));
            }
            self.give(simd, speakers);
        });
    }

    fn tail(&self) -> usize {
        if self.empty { 0 } else { LATENCY }
    }

    #[inline]
    fn reduction(&self) -> f32 {
        decibels_under(self.lowest[0])
    }
}

#[inline]
fn decibels_under(gain: f32) -> f32 {
    if gain < 1.0 { -20.0 * libm::log10f(gain) } else { 0.0 }
}

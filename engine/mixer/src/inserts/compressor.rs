//! A feed-forward compressor that goes by the peaks of its loudest channel.
//!
//! Each frame's level gives the reduction that is called for. That is held and let go at the `release`, and the result
//! is followed at the `attack`. Holding first keeps the gain steady between a wave's crests, so a tone comes out at the
//! level that the threshold and ratio say.

use dalsegno_format::QUANTUM;
use dalsegno_format::math::{OCTAVES_PER_DB, exp2, log2};
use fearless_simd::prelude::*;

use crate::effects::{Context, Effect};
use crate::plane::{COUNTING, Plane, Ramp, bounded, factor, flush, vectors};
use crate::signal::Signal;
use crate::simd::{Vector, load, store, vectorized};

/// A reduction of less than this many dB is over.
const RELEASED: f32 = 1e-3;
/// Louder input, up to infinity, counts as this (+60 dB), so that it is soon forgotten.
const LOUDEST: f32 = 1e3;

pub struct Compressor {
    rate: f32,
    /// The reduction in dB as it is held, and as it is applied. Slow times move these by less than an `f32` can show.
    held: f64,
    applied: f64,
    /// The most that was applied in the last quantum.
    deepest: f32,
    makeup: f32,
    /// `attack` and `release`, and the share of the way that each goes in a frame.
    times: ([f32; 2], [f64; 2]),
}

impl Compressor {
    pub fn new(rate: u32) -> Self {
        Self { rate: rate as f32, held: 0.0, applied: 0.0, deepest: 0.0, makeup: 0.0, times: Default::default() }
    }

    /// Turns the reductions that are called for into those that are applied.
    fn follow(&mut self, times: [f32; 2], reductions: &mut Plane) {
        if times != self.times.0 {
            self.times = (times, times.map(|seconds| -libm::expm1(-1.0 / f64::from(seconds * self.rate).max(1e-3))));
        }
        let ([attack, release], mut held, mut applied) = (self.times.1, self.held, self.applied);
        for reduction in &mut reductions[..QUANTUM] {
            let wanted = f64::from(*reduction);
            let fallen = held * (1.0 - release) + wanted * release;
            held = if wanted > fallen { wanted } else { fallen };
            applied = applied * (1.0 - attack) + held * attack;
            *reduction = applied as f32;
        }
        (self.held, self.applied) = if held.max(applied) < RELEASED.into() { (0.0, 0.0) } else { (held, applied) };
    }
}

impl Effect for Compressor {
    fn process(&mut self, context: &mut Context, bus: &mut Signal, sidechain: Option<&Signal>) {
        let [threshold, ratio, attack, release, knee, makeup] = context.values;
        let (unit, key, mut work) = (context.unit, sidechain.unwrap_or(bus), Plane::SILENT);
        let peak = vectorized!(unit, simd => loudest(simd, key, context.layout.measured(), &mut work));
        let makeups = Ramp::between(if context.fresh { makeup } else { self.makeup }, makeup);
        (self.makeup, self.deepest) = (makeup, 0.0);
        if peak > factor(threshold - knee / 2.0) {
            vectorized!(unit, _simd => reduce(&mut work, threshold, 1.0 - 1.0 / ratio, knee));
        } else if self.is_busy() || !makeups.is_zero() {
            work = Plane::SILENT;
        } else {
            return;
        }
        self.follow([attack, release], &mut work);
        vectorized!(unit, simd => {
            self.deepest = work.peak(simd);
            for (gain, frame) in work[..QUANTUM].iter_mut().zip(&COUNTING[..]) {
                *gain = exp2((makeups.first + makeups.slope * frame - *gain) * OCTAVES_PER_DB);
            }
            for plane in 0..bus.planes().len() {
                if bus.is_live(plane) {
                    bus.planes_mut()[plane].multiply(simd, &work);
                }
            }
        });
    }

    fn tail(&self) -> usize {
        0
    }

    fn is_busy(&self) -> bool {
        self.held + self.applied > 0.0
    }

    fn reduction(&self) -> f32 {
        self.deepest
    }
}

/// Fills `levels` with each frame's largest magnitude among the first `planes`, and gives the largest of all.
#[inline(always)]
fn loudest<S: Vector>(simd: S, signal: &Signal, planes: usize, levels: &mut Plane) -> f32 {
    for plane in 0..planes {
        if signal.is_live(plane) {
            for at in vectors::<S>() {
                let level = flush(simd, load(simd, &signal.planes()[plane][..], at)).abs().min(LOUDEST);
                store(level.max(levels.at(simd, at)), &mut levels[..], at);
            }
        }
    }
    levels.peak(simd)
}

/// Turns levels into the dB that are to be taken off them. Across the knee the slope comes in evenly.
#[inline(always)]
fn reduce(levels: &mut Plane, threshold: f32, slope: f32, knee: f32) {
    let (foot, bend) = (threshold - knee / 2.0, 0.5 / knee.max(1e-6));
    for level in &mut levels[..QUANTUM] {
        let over = bounded(log2(*level) * (1.0 / OCTAVES_PER_DB) - foot, 0.0, f32::MAX);
        let bent = bounded(over, 0.0, knee);
        *level = slope * (bent * bent * bend + (over - bent));
    }
}

//! Shares a voice out among the speakers. Nothing before it knows how many there are, or where.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::QUANTUM;
use dalsegno_format::gain::Gain;
use fearless_simd::{f32x16, prelude::*};

use crate::plane::{Plane, Ramp};
use crate::signal::Signal;
use crate::simd::{LANES, Unit, Vector, load, store, vectorized};

/// Speakers in the widest layout.
pub const MAX_SPEAKERS: usize = 2;

/// A value for each speaker of a layout, and zeros after them.
pub type PerSpeaker = [f32; MAX_SPEAKERS];

/// The speakers that a mixer feeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Left, then right.
    Stereo,
}

impl Layout {
    /// Channels in its output.
    #[inline(always)]
    pub const fn channels(self) -> usize {
        match self {
            Self::Stereo => 2,
        }
    }

    /// Planes of a bus that are heard. The first two are the left and the right in front.
    #[inline(always)]
    pub(crate) const fn planes(self) -> usize {
        self.channels()
    }

    /// How many of them, from the first, say how loud it is.
    #[inline(always)]
    pub(crate) const fn measured(self) -> usize {
        self.planes()
    }

    /// Adds the `live` ones of a bus's planes to a mono signal, with a gain that moves from one value to another.
    #[inline(always)]
    pub(crate) fn add_mono<S: Vector>(self, simd: S, planes: &[Plane], live: u32, gain: [f32; 2], mono: &mut Plane) {
        for plane in (0..self.measured()).filter(|plane| live >> plane & 1 == 1) {
            mono.add(simd, &planes[plane], Ramp::between(gain[0] * self.to_mono(), gain[1] * self.to_mono()));
        }
    }

    /// Fills a pair with a bus as stereo.
    #[inline(always)]
    pub(crate) fn fold<S: Vector>(self, simd: S, bus: &Signal, pair: &mut [Plane; 2]) {
        for side in 0..2 {
            pair[side].set(simd, &bus.planes()[side], Ramp::UNITY);
        }
    }

    /// The same, fit to be remembered. Gives its peak.
    #[inline(always)]
    pub(crate) fn fold_tamed<S: Vector>(self, simd: S, bus: &Signal, pair: &mut [Plane; 2]) -> f32 {
        self.fold(simd, bus, pair);
        pair[0].tame(simd);
        pair[1].tame(simd);
        pair[0].peak(simd).max(pair[1].peak(simd))
    }

    /// Adds a stereo reverb to a bus.
    pub(crate) fn surround(self, unit: Unit, pair: &[Plane; 2], bus: &mut Signal) {
        vectorized!(unit, simd => for side in 0..2 {
            bus.take(simd, side, &pair[side], 0, QUANTUM as u16, Ramp::UNITY);
        });
    }

    /// How much of a sample's `channel`, of so many `channels`, each speaker gets.
    #[inline(always)]
    pub(crate) fn pan(self, gain: Gain, channel: usize, channels: usize, placed: bool) -> PerSpeaker {
        match self {
            // What the far channel loses goes to the near speaker. At the side each has half of its power there.
            Self::Stereo if channels == 2 && placed => {
                let axes = gain.vector().axes;
                let (own, other) = (axes[channel], axes[1 - channel]);
                let kept = own - (1.0 - FRAC_1_SQRT_2) * (own - other).max(0.0);
                let crossed = FRAC_1_SQRT_2 * (other - own).max(0.0);
                if channel == 0 { [kept, crossed] } else { [crossed, kept] }
            }
            // The two speakers stand on a direction's axes. Mono feeds both, and each channel of stereo its own.
            Self::Stereo => {
                let [left, right] = gain.vector().axes;
                [if channel == 0 { left } else { 0.0 }, if channel == channels - 1 { right } else { 0.0 }]
            }
        }
    }

    /// What turns the sum of the speakers into a mono signal as loud as a voice in the middle.
    #[inline(always)]
    pub(crate) const fn to_mono(self) -> f32 {
        match self {
            Self::Stereo => FRAC_1_SQRT_2,
        }
    }

    /// Writes a quantum of the speakers' planes as frames.
    pub(crate) fn interleave(self, unit: Unit, planes: &[Plane], out: &mut [f32]) {
        match self {
            Self::Stereo => {
                let (left, right, out) = (&planes[0], &planes[1], &mut out[..2 * QUANTUM]);
                vectorized!(unit, simd => for at in (0..QUANTUM / LANES).map(|vector| vector * LANES) {
                    let left: f32x16<_> = load(simd, &left[..], at);
                    let (early, late) = left.interleave(load::<_, f32x16<_>>(simd, &right[..], at));
                    store(early, out, 2 * at);
                    store(late, out, 2 * at + LANES);
                });
            }
        }
    }
}

//! Shares a voice out among the speakers. Nothing before it knows how many there are, or where.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::QUANTUM;
use dalsegno_format::gain::Gain;
use fearless_simd::{f32x16, prelude::*};

use crate::plane::Plane;
use crate::simd::{LANES, Unit, load, store, vectorized};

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
    /// How many there are.
    #[inline(always)]
    pub const fn speakers(self) -> usize {
        match self {
            Self::Stereo => 2,
        }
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

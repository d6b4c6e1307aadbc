//! Between a bus of any layout and the effects that are mono or stereo.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::QUANTUM;

use crate::layout::{Layout, SURROUNDS};
use crate::plane::{Plane, Ramp};
use crate::signal::Signal;
use crate::simd::{Unit, Vector, vectorized};

impl Layout {
    /// What the left and the right take of each plane after the first two, when a bus is heard as stereo.
    #[inline(always)]
    const fn sides(self) -> &'static [[f32; 2]] {
        const MIDDLE: [f32; 2] = [FRAC_1_SQRT_2; 2];
        match self {
            _ if !SURROUNDS => &[],
            Self::Mono | Self::Stereo => &[],
            Self::Headphones => &[MIDDLE, [1.0 - FRAC_1_SQRT_2, FRAC_1_SQRT_2 - 1.0]],
            Self::Quad => &[[1.0, 0.0], [0.0, 1.0]],
            Self::Surround51 => &[MIDDLE, [0.0; 2], [1.0, 0.0], [0.0, 1.0]],
            Self::Surround71 => &[MIDDLE, [0.0; 2], [1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [0.0, 1.0]],
        }
    }

    /// Adds the `live` ones of a bus's planes to a mono signal, as loud as a voice in the middle, with a moving gain.
    #[inline(always)]
    pub(crate) fn add_mono<S: Vector>(self, simd: S, planes: &[Plane], live: u32, gain: [f32; 2], mono: &mut Plane) {
        for plane in 0..2 + self.sides().len() {
            let share =
                plane.checked_sub(2).map_or(1.0, |at| self.sides()[at][0] + self.sides()[at][1]) * FRAC_1_SQRT_2;
            if live >> plane & 1 == 1 && share != 0.0 {
                mono.add(simd, &planes[plane], Ramp::between(gain[0] * share, gain[1] * share));
            }
        }
    }

    /// Fills a pair with a bus as stereo.
    #[inline(always)]
    pub(crate) fn fold<S: Vector>(self, simd: S, bus: &Signal, pair: &mut [Plane; 2]) {
        for side in 0..2 {
            pair[side].set(simd, &bus.planes()[side], Ramp::UNITY);
            for (plane, shares) in (2..).zip(self.sides()) {
                if bus.is_live(plane) && shares[side] != 0.0 {
                    pair[side].add(simd, &bus.planes()[plane], Ramp::flat(shares[side]));
                }
            }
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

    /// Adds a stereo reverb to a bus, with each side's power shared among the speakers on that side.
    pub(crate) fn surround(self, unit: Unit, pair: &[Plane; 2], bus: &mut Signal) {
        let share = Ramp::flat((2.0 / self.reverberant().len() as f32).sqrt());
        vectorized!(unit, simd => for &plane in self.reverberant() {
            bus.take(simd, plane, &pair[plane % 2], 0, QUANTUM as u16, share);
        });
    }
}

//! One quantum of a bus: the planes of its layout, and then one for each send.
//!
//! A plane that nothing was added to is known to be silent, so that later stages can skip it.

use dalsegno_format::QUANTUM;

use crate::layout::HARMONICS;
use crate::plane::{Plane, Ramp};
use crate::simd::{Unit, Vector, vectorized};

/// The sends, each of them mono: to the reverb, then to the chorus.
pub const SENDS: usize = 2;

/// Planes on a bus of the widest layout.
pub const MAX_PLANES: usize = 2 + HARMONICS + SENDS;

pub struct Signal {
    planes: Box<[Plane]>,
    /// How many are not sends.
    heard: usize,
    /// A bit for each plane that is not known to be silent.
    live: u32,
}

impl Signal {
    pub fn new(heard: usize, sends: usize) -> Self {
        Self { planes: vec![Plane::SILENT; heard + sends].into(), heard, live: 0 }
    }

    #[inline(always)]
    pub fn is_silent(&self) -> bool {
        self.live == 0
    }

    #[inline(always)]
    pub fn is_live(&self, plane: usize) -> bool {
        self.live >> plane & 1 == 1
    }

    /// A bit for each plane that is not known to be silent.
    #[inline(always)]
    pub fn live(&self) -> u32 {
        self.live
    }

    /// How many of its planes are heard, rather than sent.
    #[inline(always)]
    pub fn heard(&self) -> usize {
        self.heard
    }

    /// The planes that are heard, then the sends'.
    #[inline(always)]
    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    /// For a change that leaves a silent plane silent. Any other must [mark](Self::mark_live) it.
    #[inline(always)]
    pub fn planes_mut(&mut self) -> &mut [Plane] {
        &mut self.planes
    }

    #[inline(always)]
    pub fn mark_live(&mut self, plane: usize) {
        self.live |= 1 << plane;
    }

    /// The planes that are heard, to be written to.
    #[inline(always)]
    pub fn heard_mut(&mut self) -> &mut [Plane] {
        self.first_mut(self.heard)
    }

    /// The left and the right, to be written to.
    #[inline(always)]
    pub fn front_mut(&mut self) -> &mut [Plane] {
        self.first_mut(2)
    }

    /// So many planes, to be written to.
    #[inline(always)]
    pub fn first_mut(&mut self, planes: usize) -> &mut [Plane] {
        self.live |= (1 << planes) - 1;
        &mut self.planes[..planes]
    }

    /// Adds `frames` of `input` to one plane, from frame `offset` on.
    #[inline(always)]
    pub fn take<S: Vector>(&mut self, simd: S, plane: usize, input: &Plane, offset: u16, frames: u16, gain: Ramp) {
        if !gain.is_zero() {
            self.take_all(simd, plane, input, offset, frames, [gain]);
        }
    }

    /// The same for a plane and the next.
    #[inline(always)]
    pub fn take_pair<S: Vector>(
        &mut self,
        simd: S,
        first: usize,
        input: &Plane,
        offset: u16,
        frames: u16,
        gains: [Ramp; 2],
    ) {
        if gains[0].is_zero() || gains[1].is_zero() {
            let which = usize::from(gains[0].is_zero());
            self.take(simd, first + which, input, offset, frames, gains[which]);
        } else {
            self.take_all(simd, first, input, offset, frames, gains);
        }
    }

    #[inline(always)]
    fn take_all<S: Vector, const N: usize>(
        &mut self,
        simd: S,
        first: usize,
        input: &Plane,
        offset: u16,
        frames: u16,
        gains: [Ramp; N],
    ) {
        let Some(planes) = self.planes[first..].first_chunk_mut() else { return };
        self.live |= ((1 << N) - 1) << first;
        if usize::from(frames) == QUANTUM {
            Plane::add_part(planes, simd, 0, QUANTUM, input, gains);
        } else {
            Plane::add_part(planes, simd, offset.into(), frames.into(), input, gains);
        }
    }

    /// Adds all of another signal of the same layout.
    #[inline]
    pub fn add_scaled(&mut self, unit: Unit, other: &Self, gain: Ramp) {
        self.add_planes(unit, other, other.planes.len(), gain);
    }

    /// Adds its first so many planes.
    pub fn add_planes(&mut self, unit: Unit, other: &Self, planes: usize, gain: Ramp) {
        let planes = if gain.is_zero() { 0 } else { planes.min(self.planes.len()) };
        vectorized!(unit, simd => for plane in 0..planes {
            if other.is_live(plane) {
                self.planes[plane].add(simd, &other.planes[plane], gain);
            }
        });
        self.live |= other.live & ((1 << planes) - 1);
    }

    pub fn scale(&mut self, unit: Unit, gain: Ramp) {
        vectorized!(unit, simd => for plane in 0..self.planes.len() {
            if self.is_live(plane) {
                self.planes[plane].scale(simd, gain);
            }
        });
    }

    #[inline]
    pub fn clear_plane(&mut self, plane: usize) {
        self.planes[plane] = Plane::SILENT;
        self.live &= !(1 << plane);
    }

    #[inline]
    pub fn clear(&mut self) {
        while self.live != 0 {
            self.clear_plane(self.live.trailing_zeros() as usize);
        }
    }
}

//! One quantum of a bus: a plane for each speaker of its layout, and then one for each send.
//!
//! A plane that nothing was added to is known to be silent, so that later stages can skip it.

use crate::panner::MAX_SPEAKERS;
use crate::plane::{Plane, Ramp};
use crate::simd::Vector;

/// The sends, each of them mono: to the reverb, then to the chorus.
pub const SENDS: usize = 2;

/// Planes on a bus of the widest layout.
pub const MAX_PLANES: usize = MAX_SPEAKERS + SENDS;

pub struct Signal {
    planes: Box<[Plane]>,
    speakers: usize,
    /// A bit for each plane that is not known to be silent.
    live: u32,
}

impl Signal {
    pub fn new(speakers: usize, sends: usize) -> Self {
        Self { planes: vec![Plane::SILENT; speakers + sends].into(), speakers, live: 0 }
    }

    #[inline(always)]
    pub fn is_silent(&self) -> bool {
        self.live == 0
    }

    #[inline(always)]
    pub fn is_live(&self, plane: usize) -> bool {
        self.live >> plane & 1 == 1
    }

    /// The speakers' planes, then the sends'.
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

    /// The speakers' planes, to be written to.
    #[inline(always)]
    pub fn speakers_mut(&mut self) -> &mut [Plane] {
        self.live |= (1 << self.speakers) - 1;
        &mut self.planes[..self.speakers]
    }

    /// Adds all of another bus of the same layout.
    #[inline(always)]
    pub fn add<S: Vector>(&mut self, simd: S, other: &Self) {
        for (index, (plane, added)) in self.planes.iter_mut().zip(other.planes()).enumerate() {
            if other.is_live(index) {
                plane.add(simd, added, Ramp::UNITY);
            }
        }
        self.live |= other.live;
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

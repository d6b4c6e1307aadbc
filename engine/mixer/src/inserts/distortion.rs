//! Distortion by the curve `x / sqrt(1 + x²)`, which is straight near zero and never reaches one.
//!
//! Each frame is the curve's mean between two inputs rather than its value at one. That weakens the harmonics which
//! would alias, and takes no delay to speak of. For this curve the mean is `(a + b) / (sqrt(1 + a²) + sqrt(1 + b²))`.

use dalsegno_format::QUANTUM;
use fearless_simd::prelude::*;

use super::blend::Wet;
use crate::effects::Context;
use crate::plane::{Plane, Ramp, factor, tame, vectors};
use crate::signal::{MAX_PLANES, Signal};
use crate::simd::{Vector, store, vectorized};

#[derive(Default)]
pub struct Distortion {
    drive: f32,
    /// Each plane's last input, after the drive.
    last: [f32; MAX_PLANES],
}

impl Wet for Distortion {
    fn make(&mut self, context: &Context, input: &Signal, out: &mut Signal) {
        let drive = factor(context.values[0]);
        let ramp = Ramp::between(if context.fresh || self.tail() == 0 { drive } else { self.drive }, drive);
        self.drive = drive;
        let (mut driven, mut roots) = (Plane::SILENT, Plane::SILENT);
        for plane in 0..input.heard() {
            // The rest only say where the last of those is heard from, and keep their ratio to it.
            let is_measured = plane < context.layout.measured();
            if !input.is_live(plane) && self.last[plane] == 0.0 {
                if is_measured {
                    roots.fill(1.0);
                }
                continue;
            }
            out.mark_live(plane);
            driven[0] = self.last[plane];
            vectorized!(context.unit, simd => {
                amplify(simd, &input.planes()[plane], ramp, &mut driven);
                if is_measured {
                    take_roots(simd, &driven, &mut roots);
                }
                average(simd, &driven, &roots, &mut out.planes_mut()[plane]);
            });
            self.last[plane] = driven[QUANTUM];
        }
    }

    fn tail(&self) -> usize {
        usize::from(self.last != [0.0; MAX_PLANES])
    }
}

/// Fills `driven` from its second frame on.
#[inline(always)]
fn amplify<S: Vector>(simd: S, input: &Plane, drive: Ramp, driven: &mut Plane) {
    for at in vectors::<S>() {
        store(tame(simd, input.at(simd, at)) * drive.at(simd, at), &mut driven[..], at + 1);
    }
}

#[inline(always)]
fn take_roots<S: Vector>(simd: S, driven: &Plane, roots: &mut Plane) {
    for at in vectors::<S>() {
        let value = driven.at(simd, at);
        store((value * value + 1.0).sqrt(), &mut roots[..], at);
    }
    roots[QUANTUM] = (driven[QUANTUM] * driven[QUANTUM] + 1.0).sqrt();
}

#[inline(always)]
fn average<S: Vector>(simd: S, driven: &Plane, roots: &Plane, out: &mut Plane) {
    for at in vectors::<S>() {
        let sum = driven.at(simd, at) + driven.at(simd, at + 1);
        store(sum / (roots.at(simd, at) + roots.at(simd, at + 1)), &mut out[..], at);
    }
}

//! What a bus gives to the centre speaker and the LFE.

use std::f32::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

use dalsegno_format::QUANTUM;

use crate::effects::{Context, INAUDIBLE};
use crate::layout::{CENTRE, LFE};
use crate::plane::{Plane, Ramp, bounded};
use crate::signal::Signal;
use crate::simd::vectorized;

/// The top of the LFE's band, in Hz.
const BASS: f32 = 120.0;

#[derive(Clone, Copy)]
pub struct Centre {
    /// The factors of the front pair, of their middle in the centre, and of the whole bus in the LFE.
    wanted: [f32; 3],
    last: [f32; 3],
    /// The tangent of the LFE's cutoff, and the two integrators of its low-pass.
    tangent: f32,
    state: [f32; 2],
}

const UNUSED: [f32; 3] = [1.0, 0.0, 0.0];

impl Centre {
    /// `centre` is a share of the power.
    pub fn new(centre: f32, lfe: f32, rate: u32) -> Self {
        let centre = bounded(centre, 0.0, 1.0);
        let wanted = [(1.0 - centre).sqrt(), centre.sqrt() * FRAC_1_SQRT_2, bounded(lfe, 0.0, 1.0)];
        Self { wanted, last: UNUSED, tangent: libm::tanf(PI * BASS / rate as f32), state: [0.0; 2] }
    }

    pub fn carry_on(&mut self, old: &Self) {
        (self.last, self.state) = (old.last, old.state);
    }

    #[inline]
    pub fn rings(&self) -> bool {
        self.state != [0.0; 2]
    }

    pub fn process(&mut self, context: &Context, bus: &mut Signal) {
        let (from, to) = (if context.fresh { self.wanted } else { self.last }, self.wanted);
        self.last = to;
        if from[2] + to[2] > 0.0 || self.rings() {
            let mut bass = Plane::SILENT;
            vectorized!(context.unit, simd => {
                context.layout.add_mono(simd, bus.planes(), bus.live(), [from[2], to[2]], &mut bass);
                bass.tame(simd);
                self.filter(&mut bass, bus.is_silent() || to[2] == 0.0);
                bus.take(simd, LFE, &bass, 0, QUANTUM as u16, Ramp::UNITY);
            });
        }
        if from[1] + to[1] > 0.0 && bus.live() & 0b11 != 0 {
            bus.mark_live(CENTRE);
            let (front, rest) = bus.planes_mut().split_at_mut(CENTRE);
            vectorized!(context.unit, simd => for side in front.iter_mut() {
                rest[0].add(simd, side, Ramp::between(from[1], to[1]));
                side.scale(simd, Ramp::between(from[0], to[0]));
            });
        }
    }

    fn filter(&mut self, plane: &mut Plane, is_unfed: bool) {
        let ([mut band, mut low], g) = (self.state, self.tangent);
        let scale = 1.0 / (1.0 + g * (g + SQRT_2));
        for frame in &mut plane[..QUANTUM] {
            let middle = scale * (band + g * (*frame - low));
            *frame = low + g * middle;
            (band, low) = (2.0 * middle - band, 2.0 * *frame - low);
        }
        let least = if is_unfed { INAUDIBLE } else { 1e-15 };
        self.state = if band.abs() + low.abs() > least { [band, low] } else { [0.0; 2] };
    }
}

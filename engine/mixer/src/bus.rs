//! One bus: what is added to it, and its effects, gain, meter and sends.
//!
//! What is bound for the reverb and the chorus passes through its effects and gain with the speakers' planes, so that
//! turning down or muffling a bus does the same to its sends.

use dalsegno_format::QUANTUM;

use crate::effects::{Chain, Context, Lowpass};
use crate::meter::{Ballistics, Levels, Meter};
use crate::panner::Layout;
use crate::plane::{Plane, Ramp};
use crate::signal::{SENDS, Signal};
use crate::simd::{Vector, vectorized};

pub struct Bus {
    pub signal: Signal,
    pub inserts: Chain,
    layout: Layout,
    levels: Levels,
    /// Its gain and sends in the last quantum, if it sounded then. A sound on a silent bus has nothing to glide from.
    last: Option<(f32, [f32; SENDS])>,
}

impl Bus {
    pub fn new(layout: Layout, rate: u32) -> Self {
        let (signal, inserts) =
            (Signal::new(layout.speakers(), SENDS), Chain::new([Box::new(Lowpass::new(rate)) as _]));
        Self { signal, inserts, layout, levels: Levels::default(), last: None }
    }

    /// Adds `frames` of `input` to one plane, from frame `offset` on.
    #[inline(always)]
    pub fn take<S: Vector>(&mut self, simd: S, plane: usize, input: &Plane, offset: u16, frames: u16, gain: Ramp) {
        if gain.is_zero() {
            return;
        }
        self.signal.mark_live(plane);
        let sums = &mut self.signal.planes_mut()[plane];
        if usize::from(frames) == QUANTUM {
            sums.add(simd, input, gain);
        } else {
            sums.add_part(simd, offset.into(), frames.into(), input, gain);
        }
    }

    /// Applies its effects and gain, and meters it. False if it is silent.
    #[inline(always)]
    pub fn shape(&mut self, context: &mut Context, ballistics: Ballistics) -> bool {
        self.levels.fall(ballistics);
        if self.signal.is_silent() && !self.inserts.rings() {
            self.last = None;
            return false;
        }
        self.shape_sound(context, ballistics);
        true
    }

    fn shape_sound(&mut self, context: &mut Context, ballistics: Ballistics) {
        context.fresh = self.last.is_none();
        self.inserts.process(context, &mut self.signal);
        let (to, speakers) = (context.bus.gain, self.layout.speakers());
        let gain = Ramp::between(self.last.map_or(to, |(gain, _)| gain), to);
        vectorized!(context.unit, simd => for plane in 0..speakers + SENDS {
            if self.signal.is_live(plane) && gain != Ramp::UNITY {
                self.signal.planes_mut()[plane].scale(simd, gain);
            }
            if self.signal.is_live(plane) && plane < speakers {
                self.levels.measure(simd, ballistics, plane, &self.signal.planes()[plane]);
            }
        });
    }

    /// Adds the bus's own sends to those of its voices.
    #[inline(always)]
    pub fn send<S: Vector>(&mut self, simd: S, sends: [f32; SENDS]) {
        let (last, speakers) = (self.last.map_or(sends, |(_, sends)| sends), self.layout.speakers());
        for send in 0..SENDS {
            let gain = Ramp::between(last[send] * self.layout.to_mono(), sends[send] * self.layout.to_mono());
            if !gain.is_zero() {
                self.signal.mark_live(speakers + send);
                let (heard, sent) = self.signal.planes_mut().split_at_mut(speakers);
                for speaker in 0..speakers {
                    sent[send].add(simd, &heard[speaker], gain);
                }
            }
        }
    }

    /// Ends a quantum in which it sounded with this gain and these sends.
    #[inline]
    pub fn remember(&mut self, gain: f32, sends: [f32; SENDS]) {
        self.last = Some((gain, sends));
    }

    pub fn meter(&self) -> Meter {
        self.levels.read()
    }
}

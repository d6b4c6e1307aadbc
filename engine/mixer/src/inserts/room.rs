//! The reverb as a bus's own effect.

use dalsegno_format::bank::Room;

use super::blend::Wet;
use crate::effects::{Context, Reverb};
use crate::signal::Signal;
use crate::simd::vectorized;

pub struct OwnRoom {
    reverb: Reverb,
    mono: Signal,
}

impl OwnRoom {
    pub fn new(rate: u32) -> Self {
        Self { reverb: Reverb::new(rate), mono: Signal::new(1, 0) }
    }
}

impl Wet for OwnRoom {
    fn make(&mut self, context: &Context, input: &Signal, out: &mut Signal) {
        let [decay, damping, size, predelay, ..] = context.wanted;
        vectorized!(context.unit, simd => {
            context.layout.add_mono(simd, input.planes(), input.live(), [1.0; 2], &mut self.mono.heard_mut()[0]);
        });
        self.reverb.add(context, &Room { decay, damping, size, predelay, gain: 0.0 }, Some(&self.mono), out);
        self.mono.clear();
    }

    fn tail(&self) -> usize {
        crate::effects::Effect::tail(&self.reverb)
    }
}

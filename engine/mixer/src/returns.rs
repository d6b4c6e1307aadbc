//! Where the sends end. Each goes to a mono bus, which an effect reads and returns to the master.

use crate::effects::{Chorus, Context, Effect, Reverb};
use crate::plane::Ramp;
use crate::signal::{SENDS, Signal};
use crate::simd::vectorized;

pub struct Returns {
    /// In the order of the sends.
    effects: [Box<dyn Effect>; SENDS],
    /// The bus that the effect at work reads.
    sent: Signal,
    /// Whether any of them had a tail after the last quantum.
    ring: bool,
    /// How far the sends are let in, in the last quantum and from now on.
    open: [f32; 2],
}

impl Returns {
    pub fn new(rate: u32, dry: bool) -> Self {
        let effects: [Box<dyn Effect>; SENDS] = [Box::new(Reverb::new(rate)), Box::new(Chorus::new(rate))];
        Self { effects, sent: Signal::new(1, 0), ring: false, open: [f32::from(!dry); 2] }
    }

    /// Shuts or opens the sends. Tails ring on.
    pub fn set_dry(&mut self, dry: bool) {
        self.open[1] = f32::from(!dry);
    }

    pub fn ring(&self) -> bool {
        self.ring
    }

    /// Takes the sends out of the master, where they follow its `speakers`, and adds what the effects make of them.
    #[inline]
    pub fn process(&mut self, context: &mut Context, master: &mut Signal, speakers: usize) {
        let open = Ramp::between(self.open[0], self.open[1]);
        self.open[0] = self.open[1];
        if !self.ring && !(0..SENDS).any(|send| master.is_live(speakers + send)) {
            return;
        }
        self.ring = false;
        for (plane, effect) in (speakers..).zip(&mut self.effects) {
            if master.is_live(plane) {
                let sent = &mut self.sent.speakers_mut()[0];
                vectorized!(context.unit, simd => sent.set(simd, &master.planes()[plane], open));
                master.clear_plane(plane);
            } else {
                self.sent.clear();
            }
            effect.process(context, master, Some(&self.sent));
            self.ring |= effect.tail() > 0;
        }
    }
}

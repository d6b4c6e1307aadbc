//! Where the sends end. Each goes to a mono bus, which an effect reads and returns to the master.

use std::f32::consts::FRAC_1_SQRT_2;

use dalsegno_format::run::Mix;

use crate::effects::{Chorus, Context, Effect, Reverb};
use crate::layout::Layout;
use crate::plane::Ramp;
use crate::rack::Rack;
use crate::signal::{SENDS, Signal};
use crate::simd::vectorized;

pub struct Returns {
    /// In the order of the sends.
    effects: [Box<dyn Effect>; SENDS],
    /// The bus that the effect at work reads.
    sent: Signal,
    /// The bus of what stands in for the room, and whether it sounded in the last quantum.
    stand_in: (Signal, bool),
    /// Whether any of them had a tail after the last quantum.
    ring: bool,
    /// A dry engine shuts the sends out.
    open: Ramp,
}

impl Returns {
    pub fn new(rate: u32, layout: Layout, dry: bool) -> Self {
        let effects: [Box<dyn Effect>; SENDS] = [Box::new(Reverb::new(rate)), Box::new(Chorus::new(rate))];
        let stand_in = (Signal::new(layout.planes(), SENDS), false);
        Self { effects, sent: Signal::new(1, 0), stand_in, ring: false, open: Ramp::flat(f32::from(!dry)) }
    }

    pub fn ring(&self) -> bool {
        self.ring
    }

    /// Takes the sends out of the master and adds what the effects make of them.
    #[inline]
    pub fn process(&mut self, context: &mut Context, master: &mut Signal, rack: &mut Rack, spare: &mut Signal) {
        let speakers = master.heard();
        if rack.has_room || rack.room.is_busy() {
            self.run_stand_in(context, master, rack, spare);
        }
        if !self.ring && !(0..SENDS).any(|send| master.is_live(speakers + send)) {
            return;
        }
        self.ring = false;
        for (plane, effect) in (speakers..).zip(&mut self.effects) {
            if master.is_live(plane) {
                let sent = &mut self.sent.heard_mut()[0];
                vectorized!(context.unit, simd => sent.set(simd, &master.planes()[plane], self.open));
                master.clear_plane(plane);
            } else {
                self.sent.clear();
            }
            effect.process(context, master, Some(&self.sent));
            self.ring |= effect.tail() > 0;
        }
    }

    /// Gives the room's send to the rack's reverb instead.
    fn run_stand_in(&mut self, context: &mut Context, master: &mut Signal, rack: &mut Rack, spare: &mut Signal) {
        let ((bus, sounded), send, unit) = (&mut self.stand_in, master.heard(), context.unit);
        if rack.has_room && master.is_live(send) {
            let gain = self.open.times([FRAC_1_SQRT_2; 2], dalsegno_format::QUANTUM as u16);
            vectorized!(unit, simd => for side in bus.front_mut() {
                side.set(simd, &master.planes()[send], gain);
            });
            master.clear_plane(send);
        }
        let is_busy = !bus.is_silent() || rack.room.is_busy();
        let fresh = !std::mem::replace(sounded, is_busy);
        if is_busy {
            let mix = &Mix { values: &[context.mix.room.gain], ..*context.mix };
            rack.room.process(
                &mut Context { mix, fresh, dry: false, filters: context.filters, ..*context },
                bus,
                spare,
            );
            master.add_scaled(unit, bus, Ramp::UNITY);
            bus.clear();
        }
    }
}

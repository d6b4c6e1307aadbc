//! The tree of buses, from the leaves to the limiter. A silent bus only takes note of its settings.

use dalsegno_format::bank::OPEN;
use dalsegno_format::run::{BusMix, Mix, Run};

use crate::bus::Bus;
use crate::effects::{Context, Effect, Limiter};
use crate::filter;
use crate::meter::{Ballistics, Meter};
use crate::panner::Layout;
use crate::plane::{Plane, Ramp};
use crate::returns::Returns;
use crate::settings::MixerSettings;
use crate::signal::{MAX_PLANES, SENDS};
use crate::simd::{Unit, vectorized};

const NEUTRAL: BusMix = BusMix { parent: 0, gain: 1.0, lowpass: OPEN, reverb: 0.0, chorus: 0.0 };

/// How one channel of a run is added to a bus.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feed {
    pub bus: u16,
    pub offset: u16,
    pub frames: u16,
    /// For each of the bus's planes.
    pub gains: [Ramp; MAX_PLANES],
}

pub struct Buses {
    /// The master is first.
    slots: Vec<Bus>,
    /// The slots from here on have never been used.
    used: usize,
    unit: Unit,
    layout: Layout,
    ballistics: Ballistics,
    filters: Box<filter::Batch>,
    returns: Returns,
    limiter: Limiter,
    latency: usize,
}

impl Buses {
    pub fn new(settings: &MixerSettings, unit: Unit) -> Self {
        let &MixerSettings { rate, layout, dry, .. } = settings;
        let slots: Vec<_> = (0..settings.buses.max(1)).map(|_| Bus::new(layout, rate)).collect();
        let limiter = Limiter::new(layout, rate);
        Self {
            latency: slots[0].inserts.latency() + limiter.latency(),
            slots,
            used: 1,
            unit,
            layout,
            ballistics: Ballistics::new(rate),
            filters: filter::Batch::new(),
            returns: Returns::new(rate, dry),
            limiter,
        }
    }

    #[inline]
    pub fn add(&mut self, input: &mut Plane, feed: &Feed) {
        let (unit, layout, bus) = (self.unit, self.layout, self.slot(feed.bus));
        input.end_at(feed.frames.into());
        vectorized!(unit, simd => for plane in 0..layout.speakers() + SENDS {
            bus.take(simd, plane, input, feed.offset, feed.frames, feed.gains[plane]);
        });
    }

    /// Stereo's fast path, for a mono run that has no sends.
    #[inline(always)]
    pub fn add_to_stereo(&mut self, input: &mut Plane, run: &Run) {
        let (unit, bus) = (self.unit, self.slot(run.bus));
        input.end_at(run.frames.into());
        vectorized!(unit, simd => {
            let (first, after) = (Layout::Stereo.pan(run.gain, 0, 1, false), Layout::Stereo.pan(run.gain_after, 0, 1, false));
            for side in 0..2 {
                bus.take(simd, side, input, run.offset, run.frames, Ramp::over(first[side], after[side], run.frames));
            }
        });
    }

    #[inline(always)]
    fn slot(&mut self, slot: u16) -> &mut Bus {
        let slot = if usize::from(slot) < self.slots.len() { slot.into() } else { 0 };
        if slot >= self.used {
            self.used = slot + 1;
        }
        &mut self.slots[slot]
    }

    /// Sums the tree and writes the master's frames to `out`. The returns join the master before its effects and gain.
    pub fn finish(&mut self, mix: &Mix, out: &mut [f32]) {
        let settings_of = |slot: usize| mix.buses.get(slot).unwrap_or(&NEUTRAL);
        let sends_of = |bus: &BusMix| [bus.reverb, bus.chorus];
        let (unit, filters) = (self.unit, &mut *self.filters);
        let context = &mut Context { unit, mix, bus: &NEUTRAL, fresh: false, filters };
        for slot in (1..self.used).rev() {
            let (above, rest) = self.slots.split_at_mut(slot);
            let (bus, settings) = (&mut rest[0], settings_of(slot));
            context.bus = settings;
            if bus.shape(context, self.ballistics) {
                let parent = &mut above[usize::from(settings.parent).min(slot - 1)];
                vectorized!(unit, simd => {
                    bus.send(simd, sends_of(settings));
                    parent.signal.add(simd, &bus.signal);
                });
                bus.remember(settings.gain, sends_of(settings));
                bus.signal.clear();
            }
        }

        let (master, settings) = (&mut self.slots[0], settings_of(0));
        context.bus = settings;
        if !master.signal.is_silent() {
            vectorized!(unit, simd => master.send(simd, sends_of(settings)));
        }
        self.returns.process(context, &mut master.signal, self.layout.speakers());
        if master.shape(context, self.ballistics) {
            master.remember(settings.gain, sends_of(settings));
        }
        // Its gain must come back to one in silence too, so it is never skipped.
        self.limiter.process(context, &mut master.signal, None);
        if master.signal.is_silent() {
            return out.fill(0.0);
        }
        self.layout.interleave(unit, master.signal.planes(), out);
        master.signal.clear();
    }

    #[inline]
    pub fn latency(&self) -> usize {
        self.latency
    }

    pub fn set_dry(&mut self, dry: bool) {
        self.returns.set_dry(dry);
    }

    #[inline]
    pub fn meter(&self, slot: usize) -> Meter {
        self.slots[..self.used].get(slot).map(Bus::meter).unwrap_or_default()
    }

    /// Whether an effect will still sound with no more input.
    pub fn ring(&self) -> bool {
        self.limiter.tail() > 0 || self.returns.ring() || self.slots[..self.used].iter().any(|bus| bus.inserts.rings())
    }
}

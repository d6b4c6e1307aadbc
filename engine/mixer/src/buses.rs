//! The buses, from the leaves to the limiter. A silent bus only takes note of its settings.

use dalsegno_format::run::{Mix, Run};

use crate::bus::Bus;
use crate::effects::{Context, Effect, LATENCY, Limiter};
use crate::filter;
use crate::meter::{Ballistics, Meter};
use crate::panner::Layout;
use crate::plane::{Plane, Ramp};
use crate::rack::Rack;
use crate::returns::Returns;
use crate::settings::MixerSettings;
use crate::signal::{SENDS, Signal};
use crate::simd::{Unit, vectorized};
use crate::tree::{Tree, sends_of, settings_of};
use crate::voice_sends::{Gatherings, SendGlides};

/// How one channel of a run is added to a bus.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feed {
    pub bus: u16,
    pub offset: u16,
    pub frames: u16,
    /// For the left and right planes, then for the shared effects.
    pub gains: [Ramp; 2 + SENDS],
}

pub struct Buses {
    tree: Tree,
    gatherings: Gatherings,
    unit: Unit,
    layout: Layout,
    rate: u32,
    dry: bool,
    filters: Box<filter::Batch>,
    returns: Returns,
    limiter: Limiter,
}

impl Buses {
    pub fn new(settings: &MixerSettings, unit: Unit) -> Self {
        let &MixerSettings { rate, layout, dry, .. } = settings;
        let slots: Vec<_> = (0..settings.buses.max(1)).map(|_| Bus::new(layout, rate)).collect();
        let (ballistics, spare) = (Ballistics::new(rate), Signal::new(layout.planes(), SENDS));
        Self {
            tree: Tree { slots, used: 1, rack: Box::default(), ballistics, spare },
            gatherings: Gatherings::new(settings.buses.max(16), layout.planes()),
            unit,
            layout,
            rate,
            dry,
            filters: filter::Batch::new(),
            returns: Returns::new(rate, layout, dry),
            limiter: Limiter::new(layout, rate),
        }
    }

    #[inline]
    pub fn add(&mut self, input: &mut Plane, feed: &Feed, others: Option<&SendGlides>) {
        let (unit, bus) = (self.unit, &mut self.tree.slot(feed.bus).signal);
        input.end_at(feed.frames.into());
        let sends = bus.heard() - 2;
        vectorized!(unit, simd => for gain in 0..2 + SENDS {
            bus.take(simd, if gain < 2 { gain } else { gain + sends }, input, feed.offset, feed.frames, feed.gains[gain]);
        });
        if let Some(others) = others {
            self.add_sends(input, feed, others);
        }
    }

    /// The fast path, for a mono run in front that has no sends.
    #[inline(always)]
    pub fn add_to_stereo(&mut self, input: &mut Plane, run: &Run) {
        let (unit, bus) = (self.unit, &mut self.tree.slot(run.bus).signal);
        input.end_at(run.frames.into());
        vectorized!(unit, simd => {
            let (first, after) = (run.gain.vector().axes, run.gain_after.vector().axes);
            for side in 0..2 {
                bus.take(simd, side, input, run.offset, run.frames, Ramp::over(first[side], after[side], run.frames));
            }
        });
    }

    #[inline(never)]
    fn add_sends(&mut self, input: &Plane, feed: &Feed, sends: &SendGlides) {
        for send in sends.heard() {
            let to = self.gatherings.between(feed.bus, send.to).unwrap_or(&mut self.tree.slot(send.to).signal);
            vectorized!(self.unit, simd => for side in 0..2 {
                to.take(simd, side, input, feed.offset, feed.frames, feed.gains[side].times(send.levels, feed.frames));
            });
        }
    }

    /// Sums the buses and writes the master's frames to `out`. The returns join the master before its effects and gain.
    pub fn finish(&mut self, mix: &Mix, out: &mut [f32]) {
        let (unit, layout, tree) = (self.unit, self.layout, &mut self.tree);
        let context = &mut Context { dry: self.dry, ..Context::new(unit, layout, self.rate, mix, &mut self.filters) };
        self.gatherings.drain(|sent| {
            let level = tree.gain_until_shared(mix, sent.from.into(), sent.to.into());
            let ramp = Ramp::between(sent.level.replace(level).unwrap_or(level), level);
            tree.slot(sent.to).signal.add_scaled(unit, &sent.signal, ramp);
        });
        tree.mix_down(context);

        let (master, settings) = (&mut tree.slots[0], settings_of(mix, 0));
        context.bus = settings;
        if !master.signal.is_silent() {
            vectorized!(unit, simd => master.send(simd, layout, sends_of(settings)));
        }
        self.returns.process(context, &mut master.signal, &mut tree.rack, &mut tree.spare);
        if tree.shape(context, 0) {
            tree.slots[0].remember(settings.gain, sends_of(settings));
        }
        // Its gain must come back to one in silence too, so it is never skipped.
        let master = &mut tree.slots[0];
        self.limiter.process(context, &mut master.signal, None);
        master.levels.reduce(self.limiter.reduction() + tree.rack.nodes.first().map_or(0.0, |it| it.chain.reduction()));
        if master.signal.is_silent() {
            return out.fill(0.0);
        }
        layout.interleave(unit, master.signal.planes(), out);
        master.signal.clear();
    }

    pub fn install(&mut self, rack: Box<Rack>) {
        let old = std::mem::replace(&mut self.tree.rack, rack);
        self.tree.rack.follow(old);
        self.tree.used = self.tree.used.max(self.tree.rack.nodes.len());
    }

    #[inline]
    pub fn rack(&mut self) -> &mut Rack {
        &mut self.tree.rack
    }

    #[inline]
    pub fn latency(&self) -> usize {
        self.tree.rack.latency + LATENCY
    }

    pub fn set_dry(&mut self, dry: bool) {
        self.dry = dry;
        self.returns.set_dry(dry);
    }

    #[inline]
    pub fn meter(&self, slot: usize) -> Meter {
        self.tree.slots[..self.tree.used].get(slot).map(|bus| bus.levels.read()).unwrap_or_default()
    }

    pub fn output(&self, slot: usize) -> Option<[&[f32]; 2]> {
        self.tree.slots.get(slot)?.output()
    }

    pub fn limited(&self) -> f32 {
        self.limiter.deepest()
    }

    /// Whether an effect will still sound with no more input.
    pub fn ring(&self) -> bool {
        let Tree { slots, used, rack, .. } = &self.tree;
        self.limiter.tail() > 0 || self.returns.ring() || rack.rings() || slots[..*used].iter().any(Bus::rings)
    }
}

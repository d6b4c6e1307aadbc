//! The buses, from the leaves to the limiter. A silent bus only takes note of its settings.

use dalsegno_format::run::{BusMix, Mix, Run};

use crate::bus::Bus;
use crate::effects::{Context, Effect, LATENCY};
use crate::filter;
use crate::layout::{Layout, MAX_CHANNELS, SURROUNDS};
use crate::meter::{Ballistics, Meter};
use crate::monitor::Monitor;
use crate::output::Output;
use crate::panner::{SHARES, Shares, loudness};
use crate::plane::{Plane, Ramp};
use crate::rack::Rack;
use crate::returns::Returns;
use crate::settings::MixerSettings;
use crate::signal::{SENDS, Signal};
use crate::simd::{Unit, Vector, vectorized};
use crate::tree::{Tree, sends_of, settings_of};
use crate::voice_sends::{Gatherings, SendGlides};

/// How one channel of a run is added to a bus.
#[derive(Clone, Copy, Debug, Default)]
pub struct Feed {
    pub bus: u16,
    pub offset: u16,
    pub frames: u16,
    /// For the left and right planes, then for the shared effects.
    pub gains: [[Ramp; 2]; 2],
    /// What its shares are multiplied by, if it has a place: on its first frame, and after its last.
    pub loudness: [f32; 2],
}

pub struct Buses {
    tree: Tree,
    gatherings: Gatherings,
    unit: Unit,
    pub layout: Layout,
    rate: u32,
    dry: bool,
    filters: Box<filter::Batch>,
    returns: Returns,
    output: Output,
}

impl Buses {
    pub fn new(settings: &MixerSettings, unit: Unit) -> Self {
        let &MixerSettings { rate, layout, dry, .. } = settings;
        let slots: Vec<_> = (0..settings.buses.max(1)).map(|_| Bus::new(layout, rate)).collect();
        let (ballistics, spare) = (Ballistics::new(rate), Signal::new(layout.planes(), SENDS));
        let monitor = Monitor::new(slots.len(), rate);
        Self {
            tree: Tree { slots, used: 1, rack: Box::default(), ballistics, spare, monitor },
            gatherings: Gatherings::new(settings.buses.max(16), layout.planes()),
            unit,
            layout,
            rate,
            dry,
            filters: filter::Batch::new(),
            returns: Returns::new(rate, layout, dry),
            output: Output::new(unit, layout, rate),
        }
    }

    /// Adds one channel of a run to its bus and its `others`: in front, or else by `shares`.
    #[inline]
    pub fn add(&mut self, input: &mut Plane, feed: &Feed, shares: Option<[&Shares; 2]>, others: Option<&SendGlides>) {
        let (unit, bus) = (self.unit, &mut self.tree.slot(feed.bus).signal);
        input.end_at(feed.frames.into());
        vectorized!(unit, simd => for pair in usize::from(shares.is_some())..2 {
            bus.take_pair(simd, pair * bus.heard(), input, feed.offset, feed.frames, feed.gains[pair]);
        });
        if let Some(shares) = shares.filter(|_| SURROUNDS) {
            share_out(unit, bus, input, feed, shares, feed.loudness);
        }
        if let Some(others) = others {
            self.add_sends(input, feed, shares, others);
        }
    }

    /// The fast path, for a mono run that has a place and no sends.
    #[inline(always)]
    pub fn add_placed(&mut self, input: &mut Plane, run: &Run, shares: [&Shares; 2]) {
        let feed = Feed { bus: run.bus, offset: run.offset, frames: run.frames, ..Feed::default() };
        let loudness = [loudness(run.gain, 1), loudness(run.gain_after, 1)];
        input.end_at(run.frames.into());
        share_out(self.unit, &mut self.tree.slot(run.bus).signal, input, &feed, shares, loudness);
    }

    /// The fast path, for a mono run in front that has no sends.
    #[inline(always)]
    pub fn add_to_stereo(&mut self, input: &mut Plane, run: &Run) {
        let (unit, bus) = (self.unit, &mut self.tree.slot(run.bus).signal);
        input.end_at(run.frames.into());
        vectorized!(unit, simd => {
            let (first, after) = (run.gain.vector().axes, run.gain_after.vector().axes);
            let gains = [Ramp::over(first[0], after[0], run.frames), Ramp::over(first[1], after[1], run.frames)];
            bus.take_pair(simd, 0, input, run.offset, run.frames, gains);
        });
    }

    #[inline(never)]
    fn add_sends(&mut self, input: &Plane, feed: &Feed, shares: Option<[&Shares; 2]>, sends: &SendGlides) {
        for (bus, levels) in sends.heard() {
            let to = self.gatherings.between(feed.bus, bus).unwrap_or(&mut self.tree.slot(bus).signal);
            if let Some(shares) = shares.filter(|_| SURROUNDS) {
                let levels = [feed.loudness[0] * levels[0], feed.loudness[1] * levels[1]];
                share_out(self.unit, to, input, feed, shares, levels);
                continue;
            }
            vectorized!(self.unit, simd => {
                let gains = [feed.gains[0][0].times(levels, feed.frames), feed.gains[0][1].times(levels, feed.frames)];
                to.take_pair(simd, 0, input, feed.offset, feed.frames, gains);
            });
        }
    }

    /// Sums the buses and writes the master's frames to `out`. The returns join the master before its effects and gain.
    pub fn finish(&mut self, mix: &Mix, out: &mut [f32]) {
        if self.tree.monitor.is_active() {
            self.sum_monitored(mix, out);
        } else {
            self.sum(mix, out);
        }
        self.tree.monitor.note_quantum();
    }

    #[cold]
    fn sum_monitored(&mut self, mix: &Mix, out: &mut [f32]) {
        self.tree.follow_monitor(self.unit, mix, self.gatherings.pairs());
        let mut buses = std::mem::take(&mut self.tree.monitor.spare);
        let muted = |(slot, bus): (_, &BusMix)| BusMix { gain: bus.gain * self.tree.monitor.unmuted(slot), ..*bus };
        buses.clear();
        buses.extend(mix.buses.iter().take(buses.capacity()).enumerate().map(muted));
        self.sum(&Mix { buses: &buses, ..*mix }, out);
        self.tree.monitor.spare = buses;
    }

    fn sum(&mut self, mix: &Mix, out: &mut [f32]) {
        let (unit, layout, tree) = (self.unit, self.layout, &mut self.tree);
        let context = &mut Context { dry: self.dry, ..Context::new(unit, layout, self.rate, mix, &mut self.filters) };
        self.gatherings.drain(|sent| {
            let (from, to) = (sent.from.into(), sent.to.into());
            let left = if tree.monitor.is_active() { tree.monitor.sent(from, to) } else { 1.0 };
            let level = tree.gain_until_shared(mix, from, to) * left;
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
        let master = &mut tree.slots[0];
        self.output.write(context, &mut master.signal, out);
        let compressed = tree.rack.nodes.first().map_or(0.0, |node| node.chain.reduction());
        master.levels.reduce(self.output.limiter.reduction() + compressed);
    }

    /// Carries on from the buses of another layout, whose sound has been faded out.
    pub fn follow(&mut self, old: &Self) {
        self.output.limiter.follow(&old.output.limiter);
        self.output.is_joining = old.ring();
    }

    pub fn install(&mut self, rack: Box<Rack>) {
        let old = std::mem::replace(&mut self.tree.rack, rack);
        self.tree.rack.follow(old);
        self.tree.used = self.tree.used.max(self.tree.rack.nodes.len());
    }

    pub fn monitor(&mut self) -> &mut Monitor {
        &mut self.tree.monitor
    }

    #[inline]
    pub fn rack(&mut self) -> &mut Rack {
        &mut self.tree.rack
    }

    #[inline]
    pub fn latency(&self) -> usize {
        self.tree.rack.latency + LATENCY
    }

    #[inline]
    pub fn meter(&self, slot: usize) -> Meter {
        self.tree.slots[..self.tree.used].get(slot).map(|bus| bus.levels.read()).unwrap_or_default()
    }

    pub fn output(&self, slot: usize) -> Option<[&[f32]; 2]> {
        self.tree.slots.get(slot)?.output()
    }

    pub fn limited(&self) -> f32 {
        self.output.limiter.deepest()
    }

    /// Whether an effect will still sound with no more input.
    pub fn ring(&self) -> bool {
        let Tree { slots, used, rack, .. } = &self.tree;
        self.output.rings() || self.returns.ring() || rack.rings() || slots[..*used].iter().any(Bus::rings)
    }
}

/// Adds a channel to each plane that has a share of it, at a level that moves from one value to another.
#[inline(always)]
fn share_out(unit: Unit, bus: &mut Signal, input: &Plane, feed: &Feed, shares: [&Shares; 2], levels: [f32; 2]) {
    if bus.heard() <= MAX_CHANNELS {
        vectorized!(unit, simd => share_among::<_, MAX_CHANNELS>(simd, bus, input, feed, shares, levels));
    } else {
        vectorized!(unit, simd => share_among::<_, SHARES>(simd, bus, input, feed, shares, levels));
    }
}

#[inline(always)]
fn share_among<S: Vector, const PLANES: usize>(
    simd: S,
    bus: &mut Signal,
    input: &Plane,
    feed: &Feed,
    shares: [&Shares; 2],
    levels: [f32; 2],
) {
    // Which speakers sound differs from voice to voice, so a test of each would be mispredicted.
    let mut heard = 0_u32;
    for plane in 0..PLANES {
        heard |= u32::from((shares[0][plane].to_bits() | shares[1][plane].to_bits()) << 1 != 0) << plane;
    }
    heard &= (1 << bus.heard()) - 1;
    while heard != 0 {
        let plane = (heard.trailing_zeros() as usize).min(PLANES - 1);
        let gain = Ramp::over(shares[0][plane] * levels[0], shares[1][plane] * levels[1], feed.frames);
        bus.take(simd, plane, input, feed.offset, feed.frames, gain);
        heard &= heard - 1;
    }
}

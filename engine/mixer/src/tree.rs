//! The buses and what joins them: each is shaped in its turn, and passed on to those that it feeds.

use dalsegno_format::run::{BusMix, Mix};

use crate::bus::Bus;
use crate::effects::{Context, NEUTRAL};
use crate::layout::SURROUNDS;
use crate::meter::Ballistics;
use crate::monitor::Monitor;
use crate::plane::{Ramp, factor};
use crate::rack::{Purpose, Rack};
use crate::signal::{SENDS, Signal};
use crate::simd::{Unit, vectorized};

pub struct Tree {
    /// The master is first.
    pub slots: Vec<Bus>,
    /// The slots from here on have never been used.
    pub used: usize,
    pub rack: Box<Rack>,
    pub ballistics: Ballistics,
    /// Working memory, silent between uses.
    pub spare: Signal,
    pub monitor: Monitor,
}

impl Tree {
    #[inline(always)]
    pub fn slot(&mut self, slot: u16) -> &mut Bus {
        let slot = if usize::from(slot) < self.slots.len() { slot.into() } else { 0 };
        if slot >= self.used {
            self.used = slot + 1;
        }
        &mut self.slots[slot]
    }

    /// Moves the mutes and solos on, before any bus has been added to another. `sent` are the voices' sends.
    pub fn follow_monitor(&mut self, unit: Unit, mix: &Mix, sent: impl Iterator<Item = (usize, usize)> + Clone) {
        let rack = &self.rack;
        let parents = (1..mix.buses.len()).map(|slot| (slot, parent_of(rack, mix, slot), true));
        let sends = rack.nodes.iter().enumerate().flat_map(|(slot, node)| {
            let sends = node.routes.iter().filter(|route| matches!(route.purpose, Purpose::Send(_)));
            sends.map(move |route| (slot, route.to))
        });
        self.monitor.advance(parents.chain(sends.chain(sent).map(|(from, to)| (from, to, false))));
        for (slot, bus) in self.slots[..self.used].iter_mut().enumerate() {
            let own = self.monitor.own(slot);
            if own != Ramp::UNITY {
                bus.signal.scale(unit, own);
            }
        }
    }

    /// Mixes every bus but the master into those that it feeds. Any that the rack does not know go first.
    pub fn mix_down(&mut self, context: &mut Context) {
        if self.rack.latency > 0 {
            for (node, bus) in self.rack.nodes.iter_mut().zip(&mut self.slots) {
                node.lag.iter_mut().for_each(|lag| lag.process(&mut bus.signal, 0));
            }
        }
        let unknown = self.used - self.rack.nodes.len().clamp(1, self.used);
        for turn in 0..unknown + self.rack.order.slots.len() {
            let slot = if turn < unknown { self.used - 1 - turn } else { self.rack.order.slots[turn - unknown] };
            let (settings, fresh) = (settings_of(context.mix, slot), self.slots[slot].is_fresh());
            if self.shape(context, slot) {
                vectorized!(context.unit, simd => self.slots[slot].send(simd, context.layout, sends_of(settings)));
                self.pass_on(context, slot, fresh);
                self.slots[slot].remember(settings.gain, sends_of(settings));
                self.slots[slot].signal.clear();
            }
        }
    }

    /// Applies a bus's effects and gain. False if there is nothing for it to do.
    #[inline(always)]
    pub fn shape(&mut self, context: &mut Context, slot: usize) -> bool {
        let (bus, node) = (&mut self.slots[slot], self.rack.nodes.get_mut(slot));
        bus.levels.fall(self.ballistics);
        let is_busy = node.as_ref().is_some_and(|node| {
            node.chain.is_busy() || node.has_bass_ringing() || self.rack.latency > 0 && node.is_lagging()
        });
        if bus.signal.is_silent() && !bus.rings() && !is_busy {
            bus.rest();
            return false;
        }
        (context.bus, context.fresh) = (settings_of(context.mix, slot), bus.is_fresh());
        if let Some(node) = node {
            node.chain.process(context, &mut bus.signal, &mut self.spare);
            node.centre.iter_mut().filter(|_| SURROUNDS).for_each(|centre| centre.process(context, &mut bus.signal));
            bus.levels.reduce(node.chain.reduction());
        }
        bus.shape(context, self.ballistics);
        true
    }

    /// Adds a bus to its parent, its sends and the side-chains that listen to it.
    fn pass_on(&mut self, context: &Context, slot: usize, fresh: bool) {
        let (unit, mix, parent) = (context.unit, context.mix, parent_of(&self.rack, context.mix, slot));
        let Some(node) = self.rack.nodes.get_mut(slot) else {
            if let Ok([from, to]) = self.slots.get_disjoint_mut([slot, parent]) {
                let [first, after] = self.monitor.passed(slot, parent);
                to.signal.add_scaled(unit, &from.signal, Ramp::between(first, after));
            }
            return;
        };
        let mut routes = std::mem::take(&mut node.routes);
        for route in &mut routes {
            let [_, passed] = self.monitor.passed(slot, route.to);
            let level = match route.purpose {
                _ if route.is_leaving => 0.0,
                Purpose::Send(value) => {
                    let level = mix.values.get(value).map_or(0.0, |&it| factor(it));
                    level * self.gain_until_shared(mix, parent, route.to) * passed
                }
                Purpose::Parent => passed,
                Purpose::Key(_) => 1.0,
            };
            route.level = if fresh { level } else { route.level };
            let Ok([from, to]) = self.slots.get_disjoint_mut([slot, route.to]) else { continue };
            let to = match route.purpose {
                Purpose::Key(effect) => self.rack.nodes[route.to].chain.key(effect),
                _ => Some(&mut to.signal),
            };
            to.into_iter().for_each(|to| route.carry(unit, level, &from.signal, to, &mut self.spare));
        }
        routes.retain(|route| !route.is_leaving);
        self.rack.nodes[slot].routes = routes;
    }

    /// The gain of `from` and the buses above it, short of the first that `to` also passes through.
    pub fn gain_until_shared(&self, mix: &Mix, from: usize, to: usize) -> f32 {
        let lineage =
            |slot| std::iter::successors(Some(slot), |&slot| (slot != 0).then(|| parent_of(&self.rack, mix, slot)));
        let own = lineage(from).take_while(|&slot| lineage(to).all(|other| other != slot));
        own.map(|slot| settings_of(mix, slot).gain).product()
    }
}

fn parent_of(rack: &Rack, mix: &Mix, slot: usize) -> usize {
    let given = || usize::from(settings_of(mix, slot).parent).min(slot.saturating_sub(1));
    rack.nodes.get(slot).map_or_else(given, |node| node.parent)
}

#[inline(always)]
pub fn settings_of<'a>(mix: &Mix<'a>, slot: usize) -> &'a BusMix {
    mix.buses.get(slot).unwrap_or(&NEUTRAL)
}

#[inline(always)]
pub fn sends_of(bus: &BusMix) -> [f32; SENDS] {
    [bus.reverb, bus.chorus]
}

//! Builds the mixer's rack of effects and routes from the loaded banks, off the audio thread.

use std::sync::MutexGuard;

use dalsegno_core::conductor::BusTree;
use dalsegno_core::link::{Directory, Linked};
use dalsegno_format::bank::{Bus, Ps1Room};
use dalsegno_format::event::BankSerial;
use dalsegno_mixer::{BusPlan, EffectPlan, GameEffect, GamePlan, MixerSettings, Rack, RackError, RackPlan, SendPlan};

use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::render::Stage;

/// What the renderer's rack was built from.
#[derive(Clone)]
pub(super) struct Routing {
    /// Those of the renderer's mixer, with the layout that it was last told to take.
    pub settings: MixerSettings,
    tree: BusTree,
    /// For each slot, its parent and the bank that gives it effects or sends; and the console's reverb.
    built: (Vec<(u16, Option<BankSerial>)>, Option<Ps1Room>),
    inserts: Vec<Insert>,
    serials: u64,
}

/// The lock on an engine's routing, and a changed copy.
pub(super) struct Rerouting<'a>(pub Option<(MutexGuard<'a, Routing>, Routing)>);

impl Rerouting<'_> {
    /// Call once the change has been sent.
    pub(super) fn keep(self) {
        if let Some((mut held, next)) = self.0 {
            *held = next;
        }
    }
}

/// An effect of the game's that the renderer holds.
#[derive(Clone, Copy)]
struct Insert {
    bus: u16,
    serial: u64,
    latency: usize,
}

impl Routing {
    pub(super) fn new(config: &Config) -> Self {
        let (settings, tree) = (Stage::mixer_settings(config), BusTree::new(config.buses as usize));
        Self { settings, tree, built: Default::default(), inserts: Vec::new(), serials: 0 }
    }

    /// Takes in the banks as they are to be, and gives a rack unless the last still serves.
    pub(super) fn follow(&mut self, banks: &Directory) -> Result<Option<Box<Rack>>> {
        self.tree.adopt(banks.banks().iter().map(|linked| &**linked));
        let route = |slot| self.declared(banks, slot).filter(|(_, bus)| bus.is_routed()).map(|(bank, _)| bank.serial);
        let routes = self.tree.nodes().iter().enumerate().map(|(slot, node)| (node.parent, route(slot))).collect();
        let room = banks.banks().iter().rev().find(|bank| bank.about.room.is_some());
        let wanted = (routes, room.and_then(|bank| bank.about.ps1_room));
        if wanted == self.built {
            return Ok(None);
        }
        self.built = wanted;
        self.build(banks, None).map(Some)
    }

    /// Gives a bus an effect of the game's, with its latency, in place of any other. `None` takes that away.
    pub(super) fn insert(
        &mut self,
        banks: &Directory,
        bus: u16,
        effect: Option<(Box<dyn GameEffect>, usize)>,
    ) -> Result<Box<Rack>> {
        self.inserts.retain(|insert| insert.bus != bus);
        self.serials += 1;
        self.inserts.extend(effect.as_ref().map(|&(_, latency)| Insert { bus, serial: self.serials, latency }));
        self.build(banks, effect.map(|(effect, _)| effect))
    }

    /// `newest` is the game's latest effect. The rack takes the others from the one before it.
    pub(super) fn build(&mut self, banks: &Directory, mut newest: Option<Box<dyn GameEffect>>) -> Result<Box<Rack>> {
        // A bank's slot is not settled until it is really linked.
        self.tree.adopt(banks.banks().iter().map(|linked| &**linked));
        let mut buses = Vec::new();
        for (slot, node) in self.tree.nodes().iter().enumerate() {
            let mut plan = BusPlan { parent: node.parent, ..BusPlan::default() };
            if let Some((bank, bus)) = self.declared(banks, slot) {
                add_declared(&mut plan, bank, bus, node.first_value);
            }
            if let Some(&Insert { serial, latency, .. }) = self.inserts.iter().find(|it| usize::from(it.bus) == slot) {
                plan.game = Some(GamePlan { serial, latency, effect: newest.take_if(|_| serial == self.serials) });
            }
            buses.push(plan);
        }
        Rack::new(&self.settings, RackPlan { buses, ps1_room: self.built.1 }).map_err(|error| {
            let bus = if let RackError::Cycle(slot) = error { self.declared(banks, slot.into()) } else { None };
            match bus {
                Some((_, bus)) => Error::new(
                    ErrorKind::Bank,
                    format!("with the loaded banks, the bus `{}` would feed itself", bus.name),
                ),
                None => Error::new(ErrorKind::Bank, error),
            }
        })
    }

    fn declared<'a>(&self, banks: &'a Directory, slot: usize) -> Option<(&'a Linked, &'a Bus)> {
        let (bank, index) = self.tree.nodes().get(slot).filter(|node| node.name.is_some())?.declared;
        let linked = banks.banks().iter().find(|linked| linked.slot == bank)?;
        Some((linked, &linked.buses[index as usize]))
    }
}

/// The values lie in the order of the bus's knobs, from `value` on.
fn add_declared<'a>(plan: &mut BusPlan<'a>, bank: &Linked, bus: &'a Bus, mut value: usize) {
    let slot = |bus: u32| bank.bus_slots[bus as usize];
    (plan.centre, plan.lfe) = (bus.centre, bus.lfe);
    for effect in &bus.effects {
        let (sidechain, response) = (effect.sidechain.map(slot), effect.response.as_ref());
        plan.effects.push(EffectPlan {
            name: effect.name.id(),
            kind: effect.kind,
            first_value: value,
            sidechain,
            response,
        });
        value += effect.kind.settings().len();
    }
    plan.sends.extend(bus.sends.iter().zip(value..).map(|(send, value)| SendPlan { to: slot(send.0), value }));
}

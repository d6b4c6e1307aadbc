//! Polyphony: of one sound, of a bus, and of a character who speaks one line at a time.

use super::Playing;
use crate::conductor::banks::Asset;
use crate::conductor::commands::Asker;
use crate::conductor::scope::{Life, Owner};
use crate::conductor::step::Step;
use crate::conductor::store::Key;
use dalsegno_format::bank::{Bus, Limit};
use dalsegno_format::event::Reason;

/// The sounds that one limit counts.
#[derive(Clone, Copy)]
enum Crowd {
    Sound,
    Bus(u16),
    Speaker(Key, u16),
}

struct Rule {
    crowd: Crowd,
    most: u32,
    limit: Limit,
    reason: Reason,
}

impl Step<'_> {
    /// Makes room for a new sound, or says why it is refused. Nothing is stolen for one that another limit refuses.
    pub(super) fn observe_limits(&mut self, asset: Asset, emitter: Option<Key>, asker: Asker) -> Result<(), Reason> {
        let bus = self.bus_for(asset, asker.owner);
        for stealing in [false, true] {
            let mut number = 0;
            while let Some(rule) = self.rule(asset, bus, emitter, number) {
                number += 1;
                while let Some(victim) = self.victim_of(&rule, asset, asker.owner)?.filter(|_| stealing) {
                    self.steal_sound(victim, asker.cause.with(rule.reason));
                }
            }
        }
        Ok(())
    }

    fn rule(&self, asset: Asset, bus: u16, emitter: Option<Key>, number: usize) -> Option<Rule> {
        let (sound, buses) = (self.banks.sound(asset), &self.state.buses);
        let voice = self.banks.bus_slot(asset.bank, Bus::VOICE);
        let (most, limit) = (sound.polyphony, sound.limit);
        let own = Rule { crowd: Crowd::Sound, most, limit, reason: Reason::Polyphony(most) };
        let speaking = emitter.filter(|_| buses.is_under(bus, voice)).map(|key| {
            let reason = Reason::Speaking(self.state.space.emitters[key].name);
            Rule { crowd: Crowd::Speaker(key, voice), most: 1, limit, reason }
        });
        let on_buses = buses.lineage(bus).map(|slot| {
            let bus = &buses.all[usize::from(slot)];
            let reason = Reason::BusPolyphony(bus.name.unwrap_or_default(), bus.polyphony);
            Rule { crowd: Crowd::Bus(slot), most: bus.polyphony, limit: bus.limit, reason }
        });
        speaking.into_iter().chain([own]).chain(on_buses).filter(|rule| rule.most > 0).nth(number)
    }

    /// The sound that must go for the rule to allow one more, if any must.
    fn victim_of(&self, rule: &Rule, asset: Asset, parent: Option<Owner>) -> Result<Option<Key>, Reason> {
        let (state, sound) = (&*self.state, self.banks.sound(asset));
        let belongs = |it: &Playing| {
            let is_under = |top| it.scope.bus.is_some_and(|bus| state.buses.is_under(bus, top));
            it.scope.life == Life::Live
                && match rule.crowd {
                    Crowd::Sound => it.scope.name == sound.name.id(),
                    Crowd::Bus(bus) => is_under(bus),
                    Crowd::Speaker(emitter, bus) => it.scope.emitter == Some(emitter) && is_under(bus),
                }
        };
        // A sound and those that it plays count as one.
        let counts_for =
            |owner| state.lineage(owner).any(|above| matches!(above, Owner::Sound(key) if belongs(&state.sounds[key])));
        if counts_for(parent) {
            return Ok(None);
        }
        let crowd = || state.sounds.iter().filter(|(_, it)| belongs(it) && !counts_for(it.scope.parent));
        if crowd().count() < rule.most as usize {
            return Ok(None);
        }
        let weakest =
            crowd().map(|(key, it)| (self.sound_of(key).priority, it.scope.serial, key)).min_by_key(|it| (it.0, it.1));
        let gives_way = |(priority, ..): &(u8, u64, Key)| match (rule.limit, rule.crowd) {
            (Limit::Steal, _) => *priority <= sound.priority,
            (Limit::Block, Crowd::Speaker(..)) => *priority < sound.priority,
            (Limit::Block, _) => false,
        };
        weakest.filter(gives_way).map(|(.., key)| Some(key)).ok_or(rule.reason)
    }
}

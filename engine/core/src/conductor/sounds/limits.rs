//! Polyphony: of one sound, of a bus, and of a character who speaks one line at a time.

use super::{Sounds, bus_for};
use crate::conductor::banks::Asset;
use crate::conductor::context::ContextRef;
use crate::conductor::ids::{EmitterId, ScopeId, SoundId};
use crate::conductor::space::Space;

use dalsegno_format::bank::{Bus, Limit};
use dalsegno_format::event::Reason;
use dalsegno_format::name::NameId;
use dalsegno_format::save::Life;

/// The sounds that one limit counts.
#[derive(Clone, Copy)]
enum Group {
    Sound,
    Bus(u16),
    Speaker(EmitterId, u16),
}

struct Rule {
    group: Group,
    most: u32,
    limit: Limit,
    reason: Reason,
}

/// The limits that a sound must keep within if it is to start.
pub struct Limits {
    sound: Asset,
    parent: Option<ScopeId>,
    bus: u16,
    emitter: Option<(EmitterId, NameId)>,
    /// The rules that have been met.
    met: usize,
}

impl Limits {
    pub fn new(
        cx: ContextRef,
        space: &Space,
        sound: Asset,
        emitter: Option<EmitterId>,
        parent: Option<ScopeId>,
    ) -> Self {
        let emitter = emitter.or_else(|| cx.tree[parent?].emitter).map(|id| (id, space.emitters[id].name));
        Self { sound, parent, bus: bus_for(cx, sound, parent), emitter, met: 0 }
    }

    pub fn count(&self, cx: ContextRef) -> usize {
        self.rules(cx).count()
    }

    /// Says why the sound is refused if any limit refuses it, so that nothing is stolen in vain.
    pub fn check(&self, cx: ContextRef, sounds: &Sounds) -> Result<(), Reason> {
        self.rules(cx).try_for_each(|rule| self.victim_of(cx, sounds, &rule).map(drop))
    }

    /// The next sound that must go, and why. It must have gone before this is called again.
    pub fn next_victim(&mut self, cx: ContextRef, sounds: &Sounds) -> Result<Option<(SoundId, Reason)>, Reason> {
        for rule in self.rules(cx).skip(self.met) {
            if let Some(victim) = self.victim_of(cx, sounds, &rule)? {
                return Ok(Some((victim, rule.reason)));
            }
            self.met += 1;
        }
        Ok(None)
    }

    fn rules<'a>(&self, cx: ContextRef<'a>) -> impl Iterator<Item = Rule> + use<'a> {
        let (sound, buses) = (cx.banks.sound(self.sound), cx.banks.buses());
        let (most, limit, voice) = (sound.polyphony, sound.limit, cx.banks.bus_slot(self.sound.bank, Bus::VOICE));
        let own = Rule { group: Group::Sound, most, limit, reason: Reason::Polyphony(most) };
        let speaking = self.emitter.filter(|_| buses.is_under(self.bus, voice)).map(|(emitter, name)| Rule {
            group: Group::Speaker(emitter, voice),
            most: 1,
            limit,
            reason: Reason::Speaking(name),
        });
        let on_buses = buses.lineage(self.bus).map(|slot| {
            let bus = buses.get(slot);
            let reason = Reason::BusPolyphony(bus.name.unwrap_or_default(), bus.polyphony);
            Rule { group: Group::Bus(slot), most: bus.polyphony, limit: bus.limit, reason }
        });
        speaking.into_iter().chain([own]).chain(on_buses).filter(|rule| rule.most > 0)
    }

    /// The sound that must go for the rule to allow one more, if any must.
    fn victim_of(&self, cx: ContextRef, sounds: &Sounds, rule: &Rule) -> Result<Option<SoundId>, Reason> {
        let sound = cx.banks.sound(self.sound);
        let belongs = |id: SoundId| {
            let it = &cx.tree[id];
            let is_under = |top| it.bus.is_some_and(|bus| cx.banks.buses().is_under(bus, top));
            it.life == Life::Live
                && !sounds[id].is_waiting()
                && match rule.group {
                    Group::Sound => it.name == sound.name.id(),
                    Group::Bus(bus) => is_under(bus),
                    Group::Speaker(emitter, bus) => it.emitter == Some(emitter) && is_under(bus),
                }
        };
        // A sound and those that it plays count as one.
        let counts_for = |scope| cx.tree.lineage(scope).filter_map(ScopeId::sound).any(belongs);
        let group = || cx.tree.sounds().iter().filter(|(id, it)| belongs(*id) && !counts_for(it.parent));
        if counts_for(self.parent) || group().count() < rule.most as usize {
            return Ok(None);
        }
        let ranked = group().map(|(id, it)| ((sounds.sound(cx.banks, id).priority, it.serial), id));
        let gives_way = |((priority, _), _): &((u8, u64), SoundId)| match (rule.limit, rule.group) {
            (Limit::Steal, _) => *priority <= sound.priority,
            (Limit::Block, Group::Speaker(..)) => *priority < sound.priority,
            (Limit::Block, _) => false,
        };
        ranked.min_by_key(|(rank, _)| *rank).filter(gives_way).map(|(_, id)| Some(id)).ok_or(rule.reason)
    }
}

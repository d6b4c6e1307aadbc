//! Reading across the parts: values by address, and all that scripts can see.

use arrayvec::ArrayVec;

use crate::conductor::address::{Address, Cell};
use crate::conductor::banks::Asset;
use crate::conductor::cause::Cause;
use crate::conductor::context::ContextRef;
use crate::conductor::ids::{PlaybackId, ScopeId, SoundId};
use crate::conductor::mix::Desk;
use crate::conductor::music::{Playbacks, Players};
use crate::conductor::params::Value;
use crate::conductor::registers::Registers;
use crate::conductor::script::World;
use crate::conductor::sounds::Sounds;
use dalsegno_format::bank::{Index, Kind, MAX_PARTS, Param, PartSet, PartSource, Target};
use dalsegno_format::event::{Event, EventKind};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{Tick, Unit};

pub struct Reader<'a> {
    pub cx: ContextRef<'a>,
    pub registers: &'a Registers,
    pub desk: &'a Desk,
    pub players: &'a Players,
    pub playbacks: &'a Playbacks,
    pub sounds: &'a Sounds,
}

/// Where a bank's register is, as `scope` sees it.
pub fn cell_of(cx: ContextRef, register: Asset, scope: ScopeId) -> Cell {
    let bank = cx.banks.get(register.bank);
    let slot = bank.register_slots[register.index as usize];
    if bank.registers[register.index as usize].local {
        Cell::Local(cx.tree.home_of(scope), slot)
    } else {
        Cell::Global(slot)
    }
}

impl Reader<'_> {
    /// None for a variable, which only its script holds.
    pub fn value(&self, address: Address) -> Option<Value> {
        Some(match address {
            Address::Register(cell) => self.registers.exact(cell).into(),
            Address::Variable(..) => return None,
            Address::Part(playback, part, param) => self.playbacks.part(playback, part).params.get(param),
            Address::Tempo(playback) => self.playbacks[playback].tempo.into(),
            Address::Standing(player, target) => self.players[player].standing.get(target),
            Address::Sound(sound, param) => self.sounds[sound].params.get(param),
            Address::GameSound(sound, param) => self.sounds[sound].options[param].into(),
            Address::Flight(sound) => self.sounds[sound].flight.map_or(1.0, |it| it.progress).into(),
            Address::Share(sound) => self.sounds[sound].share.into(),
            Address::ScriptBus(bus, param) => self.desk.script_value(bus, param).into(),
            Address::GameBus(bus, param) => self.desk.game_value(bus, param).into(),
            Address::Knob(bus, name, _) => self.desk.knobs().get(self.cx.banks, bus, name).into(),
            Address::Snapshot(name) => self.desk.snapshots().weight(name).into(),
            Address::Fade(scope) => self.cx.tree[scope].fade.into(),
        })
    }

    /// The first value that the script `code` in `scope` means by a target other than a variable.
    pub fn address_of(&self, scope: ScopeId, code: Asset, target: Target) -> Option<Address> {
        match target {
            Target::Register(index) => Some(Address::Register(cell_of(self.cx, Asset { index, ..code }, scope))),
            Target::Variable(_) => None,
            Target::Bus(bus, param) => Some(Address::ScriptBus(self.cx.banks.bus_slot(code.bank, bus), param)),
            Target::Knob(bus, at) => {
                let knob = &self.cx.banks.get(code.bank).indexes.knobs[bus as usize][usize::from(at)];
                Some(Address::Knob(self.cx.banks.bus_slot(code.bank, bus), knob.name.id(), knob.setting))
            }
            Target::Own(param) => Some(Address::Sound(scope.sound()?, param)),
            Target::Parts(..) | Target::Tempo => self.addresses_in(self.cx.tree.music_of(scope)?, code, target).next(),
        }
    }

    /// How many things are looked through to find what a target means.
    pub fn looks_for(&self, scope: ScopeId, code: Asset, target: Target) -> usize {
        let (Target::Parts(set, _), Some(id)) = (target, self.cx.tree.music_of(scope)) else { return 0 };
        let set = &self.cx.banks.script(code).part_sets[set as usize];
        self.playbacks.part_indices(id).count() * (3 + (set.channels.len() + set.names.len()) / 4)
    }

    /// The values in one playback that a script means by its parts or its tempo.
    pub fn addresses_in(&self, id: PlaybackId, code: Asset, target: Target) -> impl Iterator<Item = Address> + use<> {
        let mut parts = ArrayVec::<u8, MAX_PARTS>::new();
        if let Target::Parts(set, param) = target {
            let set = &self.cx.banks.script(code).part_sets[set as usize];
            parts.extend(self.playbacks.part_indices(id).filter(|part| self.names_part(set, param, id, *part)));
        } else {
            parts.push(0);
        }
        parts.into_iter().map(move |part| match target {
            Target::Parts(_, param) => Address::Part(id, part, param),
            _ => Address::Tempo(id),
        })
    }

    pub fn names_part(&self, set: &PartSet, param: Param, id: PlaybackId, index: u8) -> bool {
        let part = &self.cx.banks.sequence(self.playbacks[id].sequence).parts[usize::from(index)];
        let on_channel = matches!(part.source, PartSource::Midi { channel, .. } if set.channels.contains(&channel));
        let moves_pitch = matches!(param, Param::Pitch | Param::Transpose | Param::Degrees | Param::PitchMap);
        on_channel
            || set.names.contains(&part.name.id())
            || (set.all && !(moves_pitch && self.playbacks.part(id, index).is_drums()))
    }
}

impl World for Reader<'_> {
    fn register(&self, scope: ScopeId, code: Asset, index: Index) -> (NameId, u8) {
        let cell = cell_of(self.cx, Asset { index, ..code }, scope);
        (self.registers.name(cell), self.registers.read(cell))
    }

    fn read(&self, scope: ScopeId, code: Asset, target: Target) -> (i32, usize) {
        let value = self.address_of(scope, code, target).and_then(|address| self.value(address));
        (value.map_or(0, |value| libm::round(value.number()) as i32), self.looks_for(scope, code, target))
    }

    fn position(&self, scope: ScopeId, unit: Unit) -> i32 {
        self.cx.tree.music_of(scope).map(|id| &self.playbacks[id]).map_or(1, |playback| {
            let place = self.cx.banks.sequence(playback.sequence).time.bar_beat(playback.transport.tick);
            if unit == Unit::Bar { place.bar } else { place.beat }
        })
    }

    fn count_playing(&self, name: NameId) -> (i32, usize) {
        let tree = self.cx.tree;
        let sounds = tree.sounds().iter().filter(|(_, it)| it.name == name && !it.is_over());
        let sequences =
            tree.playbacks().iter().filter(|(id, it)| it.is_in_play() && self.playbacks.goes_by(tree, *id, name));
        // A player that is named after its sequence is not a second instance of it.
        let is_declared = self.cx.banks.find(Kind::Player, name, None).is_some();
        let player = tree.running_player(name).filter(|id| is_declared || self.players[*id].awaiting.is_some());
        ((sounds.count() + sequences.count().max(player.is_some().into())) as i32, tree.count())
    }

    fn is_playing(&self, sound: SoundId) -> bool {
        self.cx.tree.has(sound.into())
    }

    fn name_of(&self, scope: ScopeId) -> NameId {
        self.cx.tree[scope].name
    }

    fn rests(&self, scope: ScopeId, for_stop: Option<ScopeId>) -> bool {
        let tree = self.cx.tree;
        let has_called =
            || tree.playbacks().iter().any(|(id, it)| self.playbacks[id].for_stop == for_stop && it.is_in_play());
        // A player's script runs through pauses and calls.
        scope.player().is_none() && tree[scope].rests() && (for_stop.is_none() || tree[scope].suspended || has_called())
    }

    fn listens(&self, scope: ScopeId) -> bool {
        !self.rests(scope, None) && scope.playback().is_none_or(|id| self.cx.tree[id].is_in_play())
    }

    fn pace(&self, scope: ScopeId) -> Option<(i128, bool)> {
        self.cx.tree.music_of(scope).map(|id| (self.playbacks[id].transport.pace, self.cx.tree[id].suspended))
    }

    fn tick(&self, scope: ScopeId) -> Option<Tick> {
        scope.playback().map(|id| self.playbacks[id].transport.tick)
    }

    fn event(&self, kind: EventKind, scope: ScopeId, cause: Cause) -> Event {
        self.cx.event(kind, Some(scope), cause)
    }
}

//! Between the addresses of values and the names that saves give them.

use super::buses::knob_address;
use super::state::Frame;
use crate::conductor::address::{Address, Cell, Home};
use crate::conductor::ids::{ScopeId, ScriptId};
use crate::conductor::music::Players;
use crate::conductor::restoring::Restoring;
use dalsegno_format::bank::Target;
use dalsegno_format::save::{Id, Spot};

pub fn spot_of(f: &Frame, address: Address) -> Option<Spot> {
    let id = |scope: ScopeId| f.cx.tree[scope].serial;
    let bus_name = |slot: u16| f.cx.banks.buses().get(slot).name;
    Some(match address {
        Address::Register(cell) => match (cell, f.registers.name(cell)) {
            (Cell::Global(_), name) => Spot::Global(name),
            (Cell::Local(Home::Root(scope), _), name) => Spot::Local(id(scope), name),
            (Cell::Local(Home::Emitter(emitter), _), name) => Spot::EmitterLocal(f.space.emitters[emitter].key, name),
        },
        Address::Variable(script, slot) => {
            let of = id(f.scripts.scope_of(script)?);
            Spot::Variable(of, f.cx.banks.script(f.scripts[script].code).variables[usize::from(slot)].id())
        }
        Address::Part(it, part, param) => {
            Spot::Part(id(it.into()), f.playbacks.saved_part(f.cx.as_ref(), it, part), param)
        }
        Address::Tempo(it) => Spot::Tempo(id(it.into())),
        Address::Standing(it, target) => Players::standing_spot(id(it.into()), target),
        Address::Sound(it, param) => Spot::Sound(id(it.into()), param),
        Address::GameSound(it, param) => Spot::GameSound(id(it.into()), param),
        Address::Flight(it) => Spot::Flight(id(it.into())),
        Address::Share(it) => Spot::Share(id(it.into())),
        Address::ScriptBus(slot, param) => Spot::ScriptBus(bus_name(slot)?, param),
        Address::GameBus(slot, param) => Spot::GameBus(bus_name(slot)?, param),
        Address::Knob(slot, name, _) => Spot::Knob(bus_name(slot)?, name),
        Address::Snapshot(name) => Spot::Snapshot(name),
        Address::Fade(scope) => Spot::Fade(id(scope)),
    })
}

pub fn script_of(f: &Frame, restoring: &Restoring, id: Id) -> Option<ScriptId> {
    f.cx.tree[restoring.scope(id)?].script
}

/// A scope's script, if its threads were taken up where they were.
pub fn resumed_script_of(f: &Frame, restoring: &Restoring, id: Id) -> Option<ScriptId> {
    script_of(f, restoring, id).filter(|script| f.scripts[*script].resumed)
}

pub fn address_of(f: &Frame, restoring: &Restoring, spot: Spot) -> Option<Address> {
    let local = |home, name| Some(Address::Register(Cell::Local(home, f.registers.local_slot(name)?)));
    Some(match spot {
        Spot::Global(name) => Address::Register(Cell::Global(f.registers.global_slot(name)?)),
        Spot::Local(id, name) => local(Home::Root(restoring.scope(id)?), name)?,
        Spot::EmitterLocal(emitter, name) => local(Home::Emitter(f.space.emitters.find(emitter)?), name)?,
        Spot::Variable(id, name) => {
            let script = script_of(f, restoring, id)?;
            let variables = &f.cx.banks.script(f.scripts[script].code).variables;
            Address::Variable(script, variables.iter().position(|variable| variable.id() == name)? as u16)
        }
        Spot::Part(id, part, param) => {
            let playback = restoring.playback(id)?;
            Address::Part(playback, f.playbacks.find_part(f.cx.as_ref(), playback, part)?, param)
        }
        Spot::Tempo(id) => Address::Tempo(restoring.playback(id)?),
        Spot::Standing(id, None) => Address::Standing(restoring.player(id)?, Target::Tempo),
        Spot::Standing(id, Some((set, param))) => {
            f.cx.banks.script(f.scripts[resumed_script_of(f, restoring, id)?].code).part_sets.get(set as usize)?;
            Address::Standing(restoring.player(id)?, Target::Parts(set, param))
        }
        Spot::Sound(id, param) => Address::Sound(restoring.sound(id)?, param),
        Spot::GameSound(id, param) => Address::GameSound(restoring.sound(id)?, param),
        Spot::Flight(id) => Address::Flight(restoring.sound(id)?),
        Spot::Share(id) => Address::Share(restoring.sound(id)?),
        Spot::ScriptBus(name, param) => Address::ScriptBus(f.cx.banks.buses().named(name)?, param),
        Spot::GameBus(name, param) => Address::GameBus(f.cx.banks.buses().named(name)?, param),
        Spot::Knob(bus, name) => knob_address(f, bus, name)?,
        Spot::Snapshot(name) => Address::Snapshot(name),
        Spot::Fade(id) => Address::Fade(restoring.scope(id)?),
    })
}

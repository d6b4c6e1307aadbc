//! What a restore leaves out, because the statement or the key that brought it about has been taken out of the score.

use super::state::Frame;
use super::values;
use crate::conductor::address::Address;
use crate::conductor::banks::Asset;
use crate::conductor::ids::{PlaybackId, ScopeId};
use crate::conductor::mix::SMOOTHING;
use crate::conductor::tree::Pauser;
use crate::link::Linked;
use dalsegno_format::bank::{Effects, Knob, Target};
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::Life;

/// The script that the bank gives a scope, whether or not that is still running.
fn script_of(f: &Frame, scope: ScopeId) -> Option<Asset> {
    let index = match scope {
        ScopeId::Player(id) => f.players[id].plan.script,
        ScopeId::Playback(id) => f.cx.banks.sequence(f.playbacks[id].sequence).script,
        ScopeId::Sound(id) => f.sounds.sound(f.cx.banks, id).script,
    };
    Some(Asset { bank: f.cx.tree[scope].bank, index: index? })
}

fn effects_of<'a>(f: &Frame<'a>, script: Asset) -> &'a Effects {
    &f.cx.banks.script_index(script).effects
}

/// The scripts that can set the parts and the tempo of a playback: its own, its player's, and those of sounds.
fn scripts_over(f: &Frame, id: PlaybackId) -> impl Iterator<Item = Asset> {
    let of_sounds =
        f.cx.banks.loaded().flat_map(|bank| {
            bank.indexes.sounds_over_music.iter().map(|index| Asset { bank: bank.slot, index: *index })
        });
    script_of(f, id.into()).into_iter().chain(script_of(f, f.playbacks[id].player.into())).chain(of_sounds)
}

/// Whether anything could still have given a scope's value another than its usual one.
pub fn may_be_written(f: &Frame, address: Address) -> bool {
    let writes = |script: Option<Asset>, target| script.is_some_and(|it| effects_of(f, it).writes.contains(&target));
    match address {
        Address::Sound(id, param) => writes(script_of(f, id.into()), Target::Own(param)),
        Address::Flight(id) => script_of(f, id.into()).is_some_and(|script| effects_of(f, script).moves),
        Address::Standing(id, target) => writes(script_of(f, id.into()), target),
        Address::Tempo(id) => scripts_over(f, id).any(|script| writes(Some(script), Target::Tempo)),
        Address::Part(id, part, param) => scripts_over(f, id).any(|script| {
            let sets = &f.cx.banks.script(script).part_sets;
            // Whether a part is drums can change, so `all` is taken at its word.
            let names =
                |set: u32| sets[set as usize].all || f.reader().names_part(&sets[set as usize], param, id, part);
            effects_of(f, script)
                .writes
                .iter()
                .any(|it| matches!(*it, Target::Parts(set, own) if own == param && names(set)))
        }),
        _ => true,
    }
}

/// Whether a scope would go on for ever, though its parent no longer starts it.
pub fn is_abandoned(f: &Frame, id: ScopeId) -> bool {
    let scope = &f.cx.tree[id];
    let is_endless = match id {
        ScopeId::Player(id) => f.players.is_endless(f.cx.as_ref(), f.playbacks, id),
        ScopeId::Sound(id) => f.sounds.is_endless(f.cx.as_ref(), id),
        ScopeId::Playback(_) => false,
    };
    let Some(parent) = scope.parent.filter(|_| is_endless && scope.life == Life::Live) else { return false };
    let is_in_ambience = parent.sound().zip(id.sound()).is_some_and(|(parent, id)| {
        let (sound, own) = (f.sounds.sound(f.cx.banks, parent), f.sounds[id].sound.index);
        sound.inner_sounds().any(|it| it == own)
    });
    !is_in_ambience && !script_of(f, parent).is_some_and(|script| effects_of(f, script).starts.has(scope.name))
}

pub fn may_pause(f: &Frame, name: NameId) -> bool {
    f.cx.banks.loaded().any(|bank| bank.indexes.effects.pauses.has(name))
}

/// Each with the slot of its bus.
fn knobs_written(bank: &Linked) -> impl Iterator<Item = (u16, &Knob)> {
    bank.indexes.effects.writes.iter().filter_map(|target| {
        let Target::Knob(bus, at) = *target else { return None };
        Some((bank.bus_slots[bus as usize], &bank.indexes.knobs[bus as usize][usize::from(at)]))
    })
}

/// After a reload: takes back what the scripts of the `old` bank may have done to the mix, and none now can.
pub fn undo_on_buses(f: &mut Frame, old: BankSlot) {
    let (banks, old) = (f.cx.banks, f.cx.banks.get(old));
    for target in &old.indexes.effects.writes {
        let Target::Bus(bus, param) = *target else { continue };
        let slot = old.bus_slots[bus as usize];
        let writes = |bank: &Linked| {
            let is_same = |it: &Target| matches!(*it, Target::Bus(bus, own) if (bank.bus_slots[bus as usize], own) == (slot, param));
            bank.indexes.effects.writes.iter().any(is_same)
        };
        if !banks.loaded().any(writes) {
            values::end_motion(f, Address::ScriptBus(slot, param));
            f.desk.unset_by_script(slot, param);
        }
    }
    for (bus, knob) in knobs_written(old).filter(|_| crate::link::EFFECTS) {
        let writes = |bank| knobs_written(bank).any(|it| (it.0, it.1.name.id()) == (bus, knob.name.id()));
        if !banks.loaded().any(writes) {
            values::end_motion(f, Address::Knob(bus, knob.name.id(), knob.setting));
            f.desk.knobs_mut().unset(bus, knob.name.id());
        }
    }
    for &name in &old.indexes.effects.lays.names {
        if f.desk.snapshots().is_laid(name) && !banks.loaded().any(|bank| bank.indexes.effects.lays.has(name)) {
            f.desk.snapshots_mut().lift(name);
            values::sweep(f, Address::Snapshot(name), 0.0, f.cx.clock.frames(SMOOTHING), None);
        }
    }
    for &name in &old.indexes.effects.pauses.names {
        if let Some(bus) = banks.buses().named(name).filter(|_| !may_pause(f, name)) {
            f.cx.tree.resume_buses(|other, by| (other, by) == (bus, Pauser::Script));
        }
    }
}

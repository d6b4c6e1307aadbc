//! The order in which the parts write a save: whatever a record refers to comes before it.

use super::scene::capture_sends;
use super::settle::catch_up;
use super::spots::spot_of;
use super::state::Frame;
use crate::conductor::address::{Address, Home};
use crate::conductor::ids::ScopeId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::{Record, Save, Spot};

/// Records everything, or with `only` the families that have any scope from that bank.
pub fn capture(f: &mut Frame, save: &mut Save, only: Option<BankSlot>) {
    catch_up(f);
    let (f, cx) = (&*f, f.cx.as_ref());
    save.clear();
    save.push(&Record::Header { rate: cx.clock.rate, seed: f.cx.random.seed() });
    if only.is_none() {
        capture_world(f, save);
    }
    cx.tree.capture_free_slots(save);
    f.scripts.capture_free_slots(save);
    let is_chosen = |scope: &ScopeId| only.is_none_or(|bank| cx.tree.family_uses_bank(*scope, bank));
    let scopes = || cx.tree.scopes().filter(is_chosen);
    let scripts = || scopes().filter_map(|scope| Some((scope, cx.tree[scope].script?)));
    scopes().filter(|scope| cx.tree[*scope].parent.is_none()).for_each(|root| capture_family(f, save, root));
    for (scope, script) in scripts() {
        f.scripts.capture(save, cx, script, scope.playback().and_then(|id| f.playbacks[id].entry));
        scope.player().inspect(|id| f.players.capture_standing(save, cx, *id));
    }
    f.scripts.capture_threads(save, cx.tree, is_chosen);
    save.push(&Record::ScriptsDone);
    scripts().for_each(|(scope, script)| f.scripts.capture_variables(save, cx.banks, script, cx.tree[scope].serial));
    let is_games = |address| matches!(address, Address::GameBus(..) | Address::Snapshot(_));
    let spot = |address| spot_of(f, address).filter(|_| only.is_none() || !is_games(address));
    let id = |scope: ScopeId| cx.tree[scope].serial;
    f.motions.capture(save, spot, id, |script| f.scripts.scope_of(script).map(id));
    // Only now is it known which playbacks rest.
    scopes().filter_map(ScopeId::playback).for_each(|id| f.playbacks.capture_stems(save, cx, id));
    cx.voices.capture_leaving(save, cx.clock, |scope| is_chosen(&scope).then(|| id(scope)));
    cx.tree.capture_queues(save);
    save.push(&Record::Changed(f.cx.pending.changed.0));
}

fn capture_world(f: &Frame, save: &mut Save) {
    // The rest belongs to the scopes.
    let Frame {
        cx,
        registers,
        desk,
        space,
        motions: _,
        players: _,
        playbacks: _,
        sounds,
        scatterers: _,
        scripts: _,
        cues,
    } = f;
    sounds.languages.capture(save);
    cx.random.capture(save, cx.clock);
    registers.capture(save, cx.clock);
    f.playbacks.places.capture(save);
    cues.all().iter().for_each(|cue| save.push(&Record::Cue(*cue)));
    space.capture(save, cx.clock, |save, id| {
        capture_sends(f, save, id);
        registers.capture_locals(save, Home::Emitter(id), |name| Spot::EmitterLocal(space.emitters[id].key, name));
    });
    for (name, slot) in cx.banks.buses().names() {
        cx.tree.capture_bus(save, name, slot);
        desk.capture_bus(save, name, slot, cx.banks.buses());
    }
    desk.knobs().capture(save, cx.banks.buses());
    desk.snapshots().capture(save);
}

fn capture_family(f: &Frame, save: &mut Save, scope: ScopeId) {
    let cx = f.cx.as_ref();
    let saved = cx.tree.saved(scope, cx.banks, |emitter| f.space.emitters[emitter].key);
    cx.tree.capture_slots(save, scope);
    match scope {
        ScopeId::Player(id) => f.players.capture(save, id, saved),
        ScopeId::Playback(id) => f.playbacks.capture(save, cx, id, saved),
        ScopeId::Sound(id) => f.sounds.capture(save, cx, id, saved),
    }
    cx.tree.capture_fade(save, scope);
    f.playbacks.beats.capture(save, scope, saved.id);
    f.registers.capture_locals(save, Home::Root(scope), |name| Spot::Local(saved.id, name));
    // They follow all that steers them, so that they start as they are to go on.
    scope.playback().inspect(|id| f.playbacks.capture_voices(save, cx, *id));
    scope.sound().inspect(|id| f.sounds.capture_voice(save, cx, *id));
    cx.tree.children_oldest_first(scope).for_each(|child| capture_family(f, save, child));
    match scope {
        ScopeId::Player(id) => f.players.capture_calls(save, cx.tree, f.playbacks, id),
        ScopeId::Playback(_) => {}
        ScopeId::Sound(id) => {
            f.sounds.capture_layers(save, cx, id);
            save.push(&Record::Begun(saved.id));
            f.scatterers.capture(save, id, saved.id);
        }
    }
}

//! Stopping and pausing whatever a handle or a name stands for.

use super::lifetime::{self, for_roots, for_scopes};
use super::state::Frame;
use crate::conductor::cause::Asker;
use crate::conductor::ids::ScopeId;
use crate::conductor::tree::Pauser;
use dalsegno_format::bank::{Duration, Kind};
use dalsegno_format::command::Subject;
use dalsegno_format::event::Noun;
use dalsegno_format::name::NameId;
use dalsegno_format::save::Life;

pub fn for_subject(f: &mut Frame, subject: Subject, mut act: impl FnMut(&mut Frame, ScopeId)) {
    let name = match subject {
        Subject::Handle(handle) => return f.sounds.with_handle(handle).into_iter().for_each(|id| act(f, id.into())),
        Subject::Name(name) => name,
    };
    let emitter = f.space.emitters.find(name);
    // A player is usually named after its sequence, and then stands for it.
    let is_player = f.cx.tree.players().iter().any(|(_, player)| player.name == name);
    for_scopes(f, |f, id| {
        let scope = &f.cx.tree[id];
        let named =
            id.playback().map_or(scope.name == name, |id| !is_player && f.playbacks.goes_by(f.cx.tree, id, name));
        if named || (emitter.is_some() && scope.emitter == emitter && scope.parent.is_none()) {
            act(f, id);
        }
    });
}

/// Tells the game of a name that stands for nothing at all. A script's names were checked when it was built, and may be
/// those of a bank that is not loaded just now.
pub fn report_if_unknown(f: &mut Frame, subject: Subject, noun: Noun, asker: Asker) {
    let (Subject::Name(name), None) = (subject, asker.scope) else { return };
    let is_known = f.space.emitters.find(name).is_some()
        || [Kind::Sound, Kind::Sequence, Kind::Player, Kind::Bus].iter().any(|it| f.cx.banks.find(*it, name, None).is_some())
        || f.cx.tree.players().iter().any(|(_, player)| player.name == name)
        || f.cx.banks.find_live(name, None).is_some()
// The game opens this one without ever naming it.
        || name == NameId::MAIN;
    if !is_known {
        f.cx.report_unknown(noun, name, None, asker.cause);
    }
}

fn bus_of(f: &Frame, subject: Subject) -> Option<u16> {
    if let Subject::Name(name) = subject { f.cx.banks.buses().named(name) } else { None }
}

pub fn stop(f: &mut Frame, subject: Subject, fade: Option<Duration>, asker: Asker) {
    let stop = |f: &mut Frame, scope| {
        let frames = fade.map(|fade| f.playbacks.frames_in(f.cx.as_ref(), fade, asker.scope.or(Some(scope))));
        lifetime::stop(f, scope, frames, asker.cause);
    };
    report_if_unknown(f, subject, Noun::Subject, asker);
    for_subject(f, subject, stop);
    let Some(bus) = bus_of(f, subject) else { return };
    for_scopes(f, |f, scope| {
        let tree = &*f.cx.tree;
        let on_bus = |scope: ScopeId| {
            let own = tree[scope].current.map_or(tree[scope].bus, |current| tree[current].bus);
            bus == 0 || own.is_some_and(|own| f.cx.banks.buses().is_under(own, bus))
        };
        // What lies below a scope that is on its way out goes with it, after that one's handlers and fade.
        let is_leaving =
            |it: ScopeId| matches!(tree[it].life, Life::Stopping(_) | Life::StoppingSuspended | Life::Fading);
        let goes_with_another = || tree.lineage(tree[scope].parent).any(|above| is_leaving(above) || on_bus(above));
        if on_bus(scope) && (tree[scope].is_tail || !goes_with_another()) {
            stop(f, scope);
        }
    });
}

pub fn pause(f: &mut Frame, subject: Subject, paused: bool, asker: Asker) {
    report_if_unknown(f, subject, Noun::Subject, asker);
    for_subject(f, subject, |f, scope| {
        f.cx.tree.set_paused(scope, paused);
        f.cx.update_suspension(scope);
    });
    if let Some(bus) = bus_of(f, subject) {
        let pauser = if asker.scope.is_some() { Pauser::Script } else { Pauser::Game };
        if paused {
            f.cx.tree.pause_bus(bus, pauser)
        } else {
            f.cx.tree.resume_buses(|other, _| other == bus)
        }
        update_all_suspensions(f);
    }
}

pub fn update_all_suspensions(f: &mut Frame) {
    for_roots(f, |f, root| f.cx.update_suspension(root));
}

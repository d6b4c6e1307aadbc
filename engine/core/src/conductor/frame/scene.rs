//! What the game says of an emitter's surroundings, and where scripts move their sounds.

use super::playing::emitter_named;
use super::state::Frame;
use super::values;
use crate::conductor::address::Address;
use crate::conductor::cause::Asker;
use crate::conductor::ids::{EmitterId, ScriptId};
use crate::conductor::motion::Sweeper;
use dalsegno_format::bank::{Duration, Knob};
use dalsegno_format::event::{Noun, Resource};
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Record, Save};

/// A change in occlusion that is over too soon to be worth a search for what it would disturb.
const SLIGHT: f32 = 0.1;

/// A sound that starts behind a wall is not heard to go there.
pub fn occlude(f: &mut Frame, name: NameId, amount: f32) {
    let Some(emitter) = emitter_named(f, name) else { return };
    let [heard, target] = f.space.emitters[emitter].surroundings.occlusion;
    let is_heard = || {
        let mut own = f.cx.tree.sounds().iter().filter(|(_, it)| it.emitter == Some(emitter));
        own.any(|(id, _)| f.cx.voices.of_sound(id).is_some_and(|voice| f.cx.voices[voice].voice.has_sounded()))
    };
    if amount != target {
        let at_once =
            !f.cx.tree.uses_emitter(emitter) || (heard == target && (amount - heard).abs() > SLIGHT && !is_heard());
        f.space.change_surroundings(emitter).occlude(amount, at_once);
    }
}

pub fn send(f: &mut Frame, emitter: NameId, bus: NameId, level: f32, asker: Asker) {
    let Some(slot) = f.cx.banks.buses().named(bus) else {
        return f.cx.report_unknown(Noun::Bus, bus, asker.scope, asker.cause);
    };
    if emitter_named(f, emitter).is_some_and(|emitter| !f.space.change_surroundings(emitter).send(slot, level)) {
        f.cx.report_full(Resource::Sends, asker.scope, asker.cause);
    }
}

pub fn capture_sends(f: &Frame, save: &mut Save, id: EmitterId) {
    let emitter = &f.space.emitters[id];
    for &(slot, level) in &emitter.surroundings.sends {
        f.cx.banks
            .buses()
            .get(slot)
            .name
            .inspect(|&bus| save.push(&Record::EmitterSend { key: emitter.key, bus, level }));
    }
}

/// Carries out a script's `move`, whose metres are counted in parts.
pub fn fly(f: &mut Frame, script: ScriptId, to: [i32; 3], over: Option<Duration>, asker: Asker) {
    let Some(id) = f.scripts[script].scope.sound().filter(|_| crate::link::SCENE) else { return };
    let frames = over.map_or(0, |over| f.playbacks.frames_in(f.cx.as_ref(), over, asker.scope));
    f.cx.charge_for_family(id.into());
    f.sounds.fly(
        f.cx.tree,
        id,
        to.map(|parts| parts as f32 / Knob::PARTS as f32),
        frames as f32 / f.cx.clock.rate as f32,
    );
    values::sweep(f, Address::Flight(id), 1.0, frames, Some(Sweeper { script, for_stop: asker.for_stop }));
}

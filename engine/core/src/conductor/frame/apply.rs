//! Carrying out a command, whether the game or a script gave it.

use super::one_sound;
use super::state::Frame;
use super::{buses, lifetime, live, playing, scene, smoothing, subjects, switching, values};
use crate::conductor::address::{Address, Cell, Home};
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::ids::{ScopeId, SoundId};
use crate::conductor::mix::SMOOTHING;
use crate::conductor::sounds::Languages;
use dalsegno_format::bank::{Duration, Kind};
use dalsegno_format::command::{Command, Subject};
use dalsegno_format::event::{Noun, Resource};
use dalsegno_format::math::bounded;
use dalsegno_format::name::NameId;

/// Gives the sound that it has started, if any, whose layers and script are yet to begin.
pub fn apply(f: &mut Frame, command: Command, asker: Asker) -> Option<SoundId> {
    match command {
        Command::Set { register, value } => set_global(f, register, bounded(value, 0.0, 127.0)),
        Command::SetLocal { of, register, value } => set_local(f, of, register, bounded(value, 0.0, 127.0)),
        Command::Start { player, on } => switching::start(f, player, on, asker),
        Command::Switch { player, switch } => {
            let player = switching::player_for(f, player, switch.to, asker)?;
            switching::switch(f, player, switch, asker.cause);
        }
        Command::Call { player, sequence } => {
            let player = switching::player_for(f, player, sequence, asker)?;
            switching::call(f, player, sequence, asker);
        }
        Command::Goto { player, label } => {
            player.inspect(|name| subjects::report_if_unknown(f, Subject::Name(*name), Noun::PlayerOrSequence, asker));
            let scope = asker.scope.or_else(|| switching::named_player(f, player)?.into())?;
            switching::goto(f, f.cx.tree.own_music(scope)?, label, asker.cause);
        }
        Command::Locate { player, bar, after } => {
            subjects::report_if_unknown(f, Subject::Name(player), Noun::PlayerOrSequence, asker);
            switching::locate(f, f.cx.tree[f.cx.tree.running_player(player)?].current?, bar, after);
        }
        Command::Silence { sequence, part, silent } => {
            subjects::report_if_unknown(f, Subject::Name(sequence), Noun::Sequence, asker);
            f.playbacks.silence(f.cx.tree, sequence, part, silent);
        }
        Command::Play { sound, handle, emitter, options } => {
            return playing::play_named(f, sound, (handle, emitter), options, asker);
        }
        Command::SetSound { subject, param, value, over } => one_sound::set(f, subject, (param, value), over, asker),
        Command::SeekSound { handle, to } => one_sound::seek(f, handle, to),
        Command::Note { instrument, key, velocity, length } => {
            live::play_note(f, instrument, [key.min(127), velocity.min(127)], length);
        }
        Command::Stop { subject, fade } => subjects::stop(f, subject, fade, asker),
        Command::Pause(subject) => subjects::pause(f, subject, true, asker),
        Command::Resume(subject) => subjects::pause(f, subject, false, asker),
        Command::Move { emitter, to, forward } => {
            let emitter = playing::emitter_named(f, emitter)?;
            f.space.move_emitter(emitter, to, f.cx.clock);
            forward.inspect(|forward| f.space.aim_emitter(emitter, *forward));
        }
        Command::Aim { .. } | Command::Occlude { .. } | Command::Send { .. } if !crate::link::SCENE => {}
        Command::Aim { emitter, forward } => {
            let emitter = playing::emitter_named(f, emitter)?;
            f.space.aim_emitter(emitter, forward);
        }
        Command::Occlude { emitter, amount } => scene::occlude(f, emitter, amount),
        Command::Send { emitter, bus, level } => scene::send(f, emitter, bus, level, asker),
        Command::Remove { emitter } => remove_emitter(f, emitter),
        Command::Listener { number, place } => f.space.move_listener(number, place, f.cx.clock),
        Command::RemoveListener(number) => f.space.remove_listener(number),
        Command::SetBus { bus, param, value, over } => match f.cx.banks.buses().named(bus) {
            Some(bus) => {
                _ = values::sweep(f, Address::GameBus(bus, param), value.into(), mix_frames(f, over, 0.0, asker), None)
            }
            None => f.cx.report_unknown(Noun::Bus, bus, asker.scope, asker.cause),
        },
        Command::SetKnob { bus, knob, value, over } => match buses::knob_address(f, bus, knob) {
            Some(address) => _ = values::sweep(f, address, value.into(), mix_frames(f, over, 0.0, asker), None),
            None => f.cx.report_unknown(Noun::Setting, knob, asker.scope, asker.cause),
        },
        Command::Language { voice, text } => f.sounds.languages = Languages { voice, text },
        Command::Snapshot { name, over } => lay_snapshot(f, name, over, true, asker),
        Command::Release { name, over } => lay_snapshot(f, name, over, false, asker),
    }
    lifetime::end_stolen(f);
    None
}

fn set_global(f: &mut Frame, name: NameId, value: f32) {
    let Some(slot) = f.registers.global_slot(name) else {
        return f.cx.report_unknown(Noun::GlobalRegister, name, None, Cause::GAME);
    };
    let cell = Cell::Global(slot);
    smoothing::take_over(f, cell);
    let seen = smoothing::goal(f, cell);
    if let Some(value) = f.registers.admit(slot, value, seen, f.cx.clock) {
        smoothing::write(f, cell, value, None, Cause::GAME);
    }
}

fn set_local(f: &mut Frame, of: Subject, name: NameId, value: f32) {
    let Some(slot) = f.registers.local_slot(name) else {
        return f.cx.report_unknown(Noun::LocalRegister, name, None, Cause::GAME);
    };
    let set = |f: &mut Frame, home: Home, scope: Option<ScopeId>| {
        let cell = Cell::Local(home, slot);
        // What has yet to be heard starts at the value.
        let is_unheard = match (scope.and_then(ScopeId::sound), home) {
            (Some(id), _) => f.sounds.deferred() == Some(id) || f.sounds[id].is_waiting(),
            (None, Home::Emitter(emitter)) => !f.cx.tree.uses_emitter(emitter),
            (None, Home::Root(_)) => false,
        };
        if is_unheard {
            values::end_motion(f, Address::Register(cell));
            values::write_register(f, cell, value, scope, Cause::GAME);
        } else {
            smoothing::take_over(f, cell);
            smoothing::write(f, cell, value, scope, Cause::GAME);
        }
    };
    let is_known =
        |name| [Kind::Player, Kind::Sequence, Kind::Sound].iter().any(|it| f.cx.banks.find(*it, name, None).is_some());
    match of {
        // Any other name is an emitter's, which may be given its registers before it first speaks.
        Subject::Name(name) if f.space.emitters.find(name).is_some() || !is_known(name) => {
            if let Some(emitter) = playing::emitter_named(f, name) {
                set(f, Home::Emitter(emitter), None);
            }
        }
        _ => subjects::for_subject(f, of, |f, scope| set(f, f.cx.tree.home_of(scope), Some(scope))),
    }
}

fn remove_emitter(f: &mut Frame, name: NameId) {
    let Some(emitter) = f.space.emitters.find(name) else { return };
    lifetime::for_roots(f, |f, root| {
        if f.cx.tree[root].emitter == Some(emitter) {
            lifetime::stop_if_endless(f, root);
        }
    });
    f.space.emitters.remove(emitter, f.cx.tree.uses_emitter(emitter));
}

/// The frames that a change to the mix takes: as asked, or else `usual` seconds, but never so few as to click.
fn mix_frames(f: &Frame, asked: Option<Duration>, usual: f32, asker: Asker) -> u64 {
    let frames =
        asked.map_or(f.cx.clock.frames(usual), |asked| f.playbacks.frames_in(f.cx.as_ref(), asked, asker.scope));
    frames.max(if f.cx.voices.have_sounded(f.cx.clock.now) { f.cx.clock.frames(SMOOTHING) } else { 0 })
}

/// Lays a snapshot on top of the others, or lifts it.
fn lay_snapshot(f: &mut Frame, name: NameId, over: Option<Duration>, lay: bool, asker: Asker) {
    let Some(asset) = f.cx.banks.find(Kind::Snapshot, name, None) else {
        return f.cx.report_unknown(Noun::Snapshot, name, asker.scope, asker.cause);
    };
    if if lay { f.desk.snapshots().is_on_top(name) } else { !f.desk.snapshots().is_laid(name) } {
        return;
    }
    f.desk.snapshots_mut().lift(name);
    if lay && !f.desk.snapshots_mut().put(name, true) {
        return f.cx.report_full(Resource::Snapshots, asker.scope, asker.cause);
    }
    let frames = mix_frames(f, over, f.cx.banks.get(asset.bank).snapshots[asset.index as usize].fade, asker);
    values::sweep(f, Address::Snapshot(name), u8::from(lay).into(), frames, None);
    f.desk.snapshots_mut().drop_lifted();
}

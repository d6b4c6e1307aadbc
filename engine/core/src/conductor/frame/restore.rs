//! Handing each record of a save to its part. A record that names something that is gone is passed over.

use super::settle::catch_up;
use super::state::Frame;
use super::{chase, cueing, edits, lifetime, playing, spots, subjects, threads, values};
use crate::conductor::address::Address;
use crate::conductor::cause::Cause;
use crate::conductor::ids::{ScopeId, SoundId};
use crate::conductor::keeping::Keeping;
use crate::conductor::motion::{Drive, Glide, Sweep, Sweeper};
use crate::conductor::params::Value;
use crate::conductor::restoring::Restoring;
use crate::conductor::sounds::{Languages, Request, Start, bus_for};
use crate::conductor::tree::Pauser;
use crate::link::FOLLOW;
use dalsegno_format::bank::{Index, Kind, Op, Reads, Repeat};
use dalsegno_format::command::PlayOptions;
use dalsegno_format::event::{EventKind, Reason, Resource};
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::{Life, Pool, Record, Save, SavedScope, Spot};

/// How much of the state a restore replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The families in the save, which were captured on this frame from the bank in that slot.
    Reload(BankSlot),
    /// All but what the game has set on buses.
    Score,
    Everything,
}

/// The ends of the sounds that do not go on are left in `restoring`.
pub fn restore(f: &mut Frame, save: &Save, extent: Extent, restoring: &mut Restoring) {
    catch_up(f);
    restoring.begin(f.cx.clock);
    clear(f, save, extent, restoring);
    if extent == Extent::Everything {
        f.playbacks.places.clear();
    }
    let keeps_music = restoring.keeping.has_any() && f.cx.tree.players().len() > 0;
    f.scripts.set_may_defer(false);
    let (mut has_new_sweep, mut next_options, mut layers, mut changed) = (false, None, None, Reads::EVERYTHING);
    for record in save.records() {
        let (voice, is_sweep) = (f.cx.voices.take_newest(), matches!(record, Record::Sweep { .. }));
        // They are for this record alone, even if it is passed over.
        let options = next_options.take();
        let restored = match record {
            Record::PlayOptions(options) => next_options.replace(options).map(drop),
            Record::GamePausedBus(_)
            | Record::Value(Spot::GameBus(..), _)
            | Record::Sweep { spot: Spot::GameBus(..), .. }
                if extent != Extent::Everything =>
            {
                None
            }
            // What the music that plays on has told the game still holds.
            Record::Value(Spot::Global(name), _) if keeps_music && is_for_game(f, name) => None,
            _ if restoring.keeping.has_any() && is_left_out(f, &record, &mut restoring.keeping) => None,
            // These two add to the record before them.
            Record::SweepDue(frames) => has_new_sweep.then(|| f.motions.restore_due(restoring.frames(frames))),
            Record::VoiceState { serial, .. } => voice.map(|voice| {
                f.cx.tree.pass_serial(serial);
                let (voices, mut sink) = f.cx.voices_and_sink();
                voices.restore(&mut sink, voice, record, restoring);
            }),
            Record::Changed(reads) => (!restoring.keeping.has_any()).then(|| changed = Reads(reads | Reads::BANK.0)),
            Record::Layers(shape) => layers.replace(shape).map(drop),
            Record::Begun(of) => {
                let layers = layers.take();
                restoring.sound(of).filter(|id| f.sounds.deferred() != Some(*id)).map(|id| resume_sound(f, id, layers))
            }
            // Release 1 saved the game's pauses as if they were the score's.
            Record::PausedBus(name) if extent != Extent::Everything && !edits::may_pause(f, name) => None,
            _ => restore_record(f, record, options, restoring),
        };
        has_new_sweep = is_sweep && restored.is_some();
    }
    f.scripts.set_may_defer(true);
    for scope in restoring.scopes() {
        if is_stranded(f, scope) {
            lifetime::close(f, scope, Cause::NONE);
        } else if edits::is_abandoned(f, scope) {
            lifetime::kill(f, scope, Cause::RESTORED);
        }
    }
    if let Extent::Reload(old) = extent {
        edits::undo_on_buses(f, old);
    }
    f.cx.voices.end_restore();
    f.playbacks.end_restore();
    f.scatterers.end_restore(f.cx.tree);
    f.cx.trim_voices();
    lifetime::end_stolen(f);
    f.space.emitters.release_all(|emitter| f.cx.tree.uses_emitter(emitter));
    f.desk.snapshots_mut().drop_lifted();
    subjects::update_all_suspensions(f);
    f.cx.tree.restore_queues(restoring);
    if restoring.keeping.has_any() {
        f.cx.tree.renumber_kept(restoring);
        // The listener and the emitters have gone back.
        lifetime::for_scopes(f, |f, scope| {
            if scope.sound().is_some() && restoring.scope(f.cx.tree[scope].serial).is_none() {
                f.cx.tree.queue_steering(scope);
            }
        });
    }
    (f.cx.pending.changed, f.cx.pending.is_resuming) = (changed, true);
}

fn is_for_game(f: &Frame, register: NameId) -> bool {
    let found = f.cx.banks.find(Kind::Register, register, None);
    found.is_some_and(|it| f.cx.banks.get(it.bank).registers[it.index as usize].out)
}

/// Whether a record gives way to what has been kept. Those that are about a scope that is left out find none.
fn is_left_out(f: &Frame, record: &Record, keeping: &mut Keeping) -> bool {
    match *record {
        Record::Sound { scope: SavedScope { id, name, bank, parent: None, .. }, .. } => {
            let sound = f.cx.banks.find(Kind::Sound, name, f.cx.banks.named(bank).map(|(_, slot)| slot));
            if sound.is_some_and(|sound| keeping.has_bus(bus_for(f.cx.as_ref(), sound, None), f.cx.banks)) {
                keeping.leave_out(id);
            }
            keeping.has_left_out(id)
        }
        Record::Player { ref scope, .. } | Record::Playback { ref scope, .. } | Record::Sound { ref scope, .. } => {
            keeping.leaves_out(scope)
        }
        Record::Sweep { by: Some((of, _)), .. } => keeping.has_left_out(of),
        Record::Deck { name, .. } => keeping.has_name(name),
        _ => false,
    }
}

/// Takes away all that the save is to replace, so that whatever fitted before fits again. Only voices stay, to fade.
fn clear(f: &mut Frame, save: &Save, extent: Extent, restoring: &mut Restoring) {
    let bank = if let Extent::Reload(bank) = extent { Some(bank) } else { None };
    lifetime::for_roots(f, |f, root| {
        let is_kept = restoring.keeping.keeps(root, f.cx.tree, f.cx.banks);
        if !is_kept && bank.is_none_or(|bank| f.cx.tree.family_uses_bank(root, bank)) {
            lifetime::kill(f, root, Cause::RESTORED);
            take_away(f, root, restoring);
        }
    });
    if bank.is_none() {
        cueing::clear(f, restoring);
    }
    restoring.turn_ends();
    f.sounds.defer(f.sounds.deferred().filter(|id| f.cx.tree.has((*id).into())));
    f.cx.tree.begin_restore();
    f.cx.voices.begin_restore(|scope| f.cx.tree.has(scope));
    f.scripts.begin_restore();
    f.scatterers.drop_ended(f.cx.tree);
    values::end_orphaned_motions(f);
    if bank.is_some() {
        return;
    }
    let keeps_game_mix = extent == Extent::Score;
    if restoring.keeping.has_any() {
        restoring.keeping.survey(save, f.cx.tree, f.cx.banks);
    }
    // Whatever scope or script is still there has been kept.
    f.motions.end_where(|motion| match (motion.address, motion.drive) {
        (Address::GameBus(..), _) => !keeps_game_mix,
        (Address::Variable(..), _) => false,
        (address, Drive::Sweep(_) | Drive::Smooth(_)) if address.scope().is_none() => {
            !motion.sweeper().is_some_and(|by| f.scripts.all().has(by.script))
        }
        _ => false,
    });
    f.registers.drop_held_writes();
    f.sounds.languages = Languages::default();
    f.cx.random.clear(&|name| restoring.keeping.has_name(name));
    f.cx.tree.resume_buses(|_, by| !(keeps_game_mix && by == Pauser::Game));
    f.desk.reset(keeps_game_mix);
    f.space.emitters.clear(&|emitter| f.cx.tree.uses_emitter(emitter));
}

fn take_away(f: &mut Frame, scope: ScopeId, restoring: &mut Restoring) {
    if let Some(id) = scope.sound() {
        restoring.hold_end(f.cx.tree[id].serial, f.sounds.remove(&mut f.cx, id));
    }
    scope.playback().inspect(|id| f.playbacks.remove(*id));
    lifetime::for_children(f, scope, |f, child| take_away(f, child, restoring));
    f.cx.tree.remove(scope);
}

/// Whether a restored scope is on its way out with nothing left to end it.
fn is_stranded(f: &Frame, id: ScopeId) -> bool {
    let scope = &f.cx.tree[id];
    let is_left = scope.superseded && id.playback().is_some_and(|id| f.playbacks[id].leaves.is_none());
    (scope.life == Life::Fading || is_left) && !scope.is_over() && f.motions.frames_to_silence(id).is_none()
}

fn restore_record(
    f: &mut Frame,
    record: Record,
    options: Option<PlayOptions>,
    restoring: &mut Restoring,
) -> Option<()> {
    match record {
        Record::Header { rate, seed } => {
            restoring.set_saved_rate(rate);
            f.cx.random.reseed(seed);
        }
        Record::Deck { .. } => f.cx.random.restore(record, restoring),
        Record::Cue(cue) => cueing::restore(f, cue, restoring),
        Record::LastPlace { sequence, tick } => f.playbacks.places.set(sequence, Some(tick)),
        Record::FadeIn { .. } => f.players.restore_calls(&mut f.cx, f.playbacks, record, restoring)?,
        Record::BeatCount { of, count } => f.playbacks.beats.restore(restoring.scope(of)?, count),
        Record::Languages { voice, text } => f.sounds.languages = Languages { voice, text },
        Record::HeldWrite { .. } => f.registers.restore(record, restoring),
        Record::Listener { .. }
        | Record::ListenerState(..)
        | Record::EmitterSurroundings { .. }
        | Record::Emitter { .. }
        | Record::EmitterHistory { .. }
        | Record::Moved(_)
        | Record::EmittersLost => {
            if !f.space.restore(record, restoring) {
                f.cx.report_full(Resource::Emitters, None, Cause::GAME);
            }
        }
        Record::EmitterSend { key, bus, level } => {
            f.space.restore_send(f.space.emitters.find(key)?, f.cx.banks.buses().named(bus)?, level);
        }
        Record::PausedBus(name) => f.cx.tree.pause_bus(f.cx.banks.buses().named(name)?, Pauser::Script),
        Record::GamePausedBus(name) => f.cx.tree.pause_bus(f.cx.banks.buses().named(name)?, Pauser::Game),
        Record::Duck { .. } | Record::Beat(_) | Record::Snapshot { .. } => {
            f.desk.restore(record, f.cx.banks.buses())?
        }

        Record::Player { scope, has_first, awaiting } => {
            let origin = origin_of(f, restoring, &scope)?;
            let id = f.players.restore(&mut f.cx, origin, (&scope, has_first, awaiting))?;
            adopt(f, restoring, id.into(), &scope, f.players[id].plan.script.filter(|_| awaiting.is_none()));
        }
        Record::Playback { scope, place, course } => {
            let (parent, bank) = origin_of(f, restoring, &scope)?;
            let id = f.playbacks.restore(&mut f.cx, (parent?.player()?, bank), (&scope, place, course), restoring)?;
            adopt(f, restoring, id.into(), &scope, f.cx.banks.sequence(f.playbacks[id].sequence).script);
        }
        Record::Playing { .. } | Record::Call { .. } => {
            f.players.restore_calls(&mut f.cx, f.playbacks, record, restoring)?
        }
        Record::Line(of, line) if restoring.player(of).is_some() => {
            f.players.restore_passed(restoring.player(of)?, line)
        }
        Record::Turns { of, .. }
        | Record::Line(of, _)
        | Record::EndHandled(of)
        | Record::Note { of, .. }
        | Record::NoteVoice { of, .. }
        | Record::Tail { of, .. }
        | Record::StemVoice { of, .. }
        | Record::Drift { of, .. }
        | Record::Score { of, .. } => {
            f.playbacks.restore_within(&mut f.cx, restoring.playback(of)?, record, restoring)?;
        }

        Record::Sound { scope, handle, drawn, offset, has_played } => {
            let options = options.unwrap_or_default();
            let origin = origin_of(f, restoring, &scope)?;
            f.cx.banks.find(Kind::Sound, scope.name, origin.1)?;
            // In a smaller engine its emitter may not have fitted, and it would be heard from nowhere.
            let emitter = scope.emitter.map_or(Some(None), |key| f.space.emitters.find(key).map(Some))?;
            let request = Request { handle, emitter, offset, share: None, options };
            let Some(id) = f.sounds.restore(&mut f.cx, origin, (scope.name, request), (drawn, has_played)) else {
                f.cx.report(EventKind::SoundBlocked { sound: scope.name, handle }, None, Cause::because(Reason::Full));
                return None;
            };
            adopt(
                f,
                restoring,
                id.into(),
                &scope,
                f.sounds.sound(f.cx.banks, id).script.filter(|_| options.next.is_none()),
            );
            playing::name_emitter(f, id);
            // The game is not told that a sound has ended when it goes on.
            let (end, waits) = (restoring.take_end_for(&scope, handle), options.next.is_some());
            let end = end.filter(|end| end.kind != EventKind::SoundBlocked { sound: scope.name, handle });
            if waits || end.is_none_or(|end| end.kind != EventKind::SoundEnd { sound: scope.name, handle }) {
                end.inspect(|end| f.cx.out.event(end));
                if !waits {
                    f.cx.report(EventKind::SoundStart { sound: scope.name, handle }, id, Cause::RESTORED);
                }
            }
        }
        Record::Deferred(of) => {
            let id = restoring.sound(of).filter(|_| f.sounds.deferred().is_none())?;
            f.end_script(id.into());
            f.sounds.defer(Some(id));
        }
        Record::Flight(of, flight) => {
            let id = restoring.sound(of).filter(|id| edits::may_be_written(f, Address::Flight(*id)))?;
            f.sounds.set_flight(f.cx.tree, id, flight);
        }
        Record::Draws { of, draws } => f.sounds.restore_draws(&mut f.cx, restoring.sound(of)?, draws),
        Record::Tuned { of, cents } => f.sounds.tune(f.cx.tree, restoring.sound(of)?, cents),
        Record::IsTail(of) => f.cx.tree.set_tail(restoring.sound(of)?),
        Record::SampleVoice { of, sample, progress } => {
            f.sounds.restore_voice(&mut f.cx, f.space, restoring.sound(of)?, sample, progress)?;
        }
        Record::Scatter { of, index, left } => f.scatterers.restore(restoring.sound(of)?, index, left),

        Record::Thread { of, is_main: true, thread } => {
            f.scripts.restore(spots::script_of(f, restoring, of)?, record, f.cx.banks, restoring).then_some(())?;
            f.playbacks.restore_entry(restoring.playback(of)?, thread.entry);
        }
        Record::Script { of, .. } | Record::Thread { of, .. } | Record::Handler { of, .. } | Record::Stale(of, _) => {
            f.scripts.restore(spots::script_of(f, restoring, of)?, record, f.cx.banks, restoring);
        }
        Record::ScriptsDone => {
            for scope in restoring.scopes() {
                if f.cx.tree[scope].script.is_some_and(|script| f.scripts[script].rerunning) {
                    threads::run_main(f, scope);
                    scope.playback().and_then(|id| chase::chase(f, id));
                }
            }
        }

        Record::Value(spot, value) => restore_value(f, spots::address_of(f, restoring, spot)?, value.into()),
        Record::PitchMap(spot, name) => {
            let map = Value::PitchMap(f.cx.banks.find(Kind::PitchMap, name, None)?);
            restore_value(f, spots::address_of(f, restoring, spot)?, map);
        }
        Record::Sweep { spot, from, to, done, frames, by } => {
            let address = spots::address_of(f, restoring, spot).filter(|it| edits::may_be_written(f, *it))?;
            let by = by.and_then(|(of, for_stop)| {
                Some(Sweeper {
                    script: spots::script_of(f, restoring, of)?,
                    for_stop: for_stop.and_then(|id| restoring.scope(id)),
                })
            });
            let sweep = Sweep::new(
                [from, to].map(|it| address.clamp(it)),
                restoring.frames(done),
                restoring.frames(frames),
                by,
            );
            values::start_motion(f, address, Drive::Sweep(sweep)).then_some(())?;
        }
        Record::Bind { spot, by, pc } => {
            let (address, script) =
                (spots::address_of(f, restoring, spot)?, spots::resumed_script_of(f, restoring, by)?);
            let code = &f.cx.banks.script(f.scripts[script].code).code;
            code.iter().find(|op| matches!(op, Op::Bind(_, expression) if *expression == pc))?;
            values::start_motion(f, address, values::bind_to(f, script, pc));
        }
        Record::Glide { .. } if !FOLLOW => {}
        Record::Glide { spot, from, to, done, frames } => {
            let address = spots::address_of(f, restoring, spot)?;
            let ([from, to], [done, frames]) =
                ([from, to].map(|it| address.clamp(it)), [done, frames].map(|it| restoring.frames(it)));
            restore_glide(f, address, Glide { from, to, done, frames });
        }
        Record::Curve(spot) => f.motions.renew(spots::address_of(f, restoring, spot)?),

        Record::Slot(Pool::Scripts, slot) => f.scripts.restore_slot(slot),
        Record::Slot(pool, slot) => f.cx.tree.restore_slot(pool, slot),
        Record::Leaving { of, serial, frames } => {
            let scope =
                restoring.scope(of).filter(|scope| scope.playback().is_some() || f.cx.tree[*scope].is_over())?;
            f.cx.tree.set_ended_by(scope, Reason::Stopped);
            f.cx.voices.restore_leaving(scope, serial, restoring.frames(frames), f.cx.clock);
        }
        Record::Queued(of, queue) => restoring.add_queued(of, queue)?,
        Record::PlayOptions(_)
        | Record::SweepDue(_)
        | Record::VoiceState { .. }
        | Record::Changed(_)
        | Record::Layers(_)
        | Record::Begun(_) => {}
    }
    Some(())
}

/// A saved scope's parent, and the slot of the bank that it came from. None if it is not to be restored.
fn origin_of(f: &Frame, restoring: &Restoring, scope: &SavedScope) -> Option<(Option<ScopeId>, Option<BankSlot>)> {
    let parent = scope.parent.map_or(Some(None), |parent| restoring.scope(parent).map(Some))?;
    restoring.scope(scope.id).is_none().then(|| (parent, f.cx.banks.named(scope.bank).map(|(_, slot)| slot)))
}

/// Gives a scope that has just been made what was saved of it, and its script.
fn adopt(f: &mut Frame, restoring: &mut Restoring, id: ScopeId, saved: &SavedScope, script: Option<Index>) {
    f.cx.tree.restore(id, saved, restoring);
    f.cx.update_suspension(id);
    restoring.add_scope(saved.id, id);
    if let Some(script) = f.attach_script(id, script.filter(|_| saved.life != Life::Over)) {
        f.scripts.set_rerunning(script, true);
    }
}

/// Begins a sound that has been restored with its script and its children.
fn resume_sound(f: &mut Frame, id: SoundId, layers: Option<u32>) {
    if !f.sounds.begin(f.cx.tree, id) {
        // The layers of one that has been stopped follow their curves while they fade.
        return threads::begin_layers(f, id, false);
    }
    let sound = f.sounds.sound(f.cx.banks, id);
    // A loop whose sample is gone takes another.
    if f.cx.voices.of_sound(id).is_none()
        && f.sounds.repeat(f.cx.banks, id) != Repeat::Once
        && !sound.samples.is_empty()
    {
        _ = f.sounds.start_next_sample(&mut f.cx, f.space, id, Start::Seconds(0.0), Cause::RESTORED);
    }
    // A layer that was stopped or refused stays so, unless the layers have been edited.
    let are_edited = layers != Some(f.sounds.layers_shape(f.cx.as_ref(), id));
    threads::begin_layers(f, id, are_edited);
    if are_edited {
        threads::begin_fixed_layers(f, id, true);
    }
    f.scatterers.begin(&mut f.cx, f.sounds, id, true);
}

fn restore_glide(f: &mut Frame, address: Address, glide: Glide) {
    match (f.motions.place_of(address).map(|at| (at, f.motions.all()[at].drive)), address) {
        (Some((at, Drive::Bind { .. })), _) => f.motions.set_glide(at, Some(glide)),
        (_, Address::Register(_)) => _ = values::start_motion(f, address, Drive::Smooth(glide)),
        _ => {}
    }
}

fn restore_value(f: &mut Frame, address: Address, value: Value) {
    if !edits::may_be_written(f, address) {
        return;
    }
    if let Address::Standing(player, target) = address {
        f.players.standing_mut(player).renew(target, None);
    }
    values::write(f, address, value, None, Cause::RESTORED);
}

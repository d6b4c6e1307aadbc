//! Handing each record of a save to its part. A record that names something that is gone is passed over.

use super::settle::catch_up;
use super::state::Frame;
use super::{lifetime, playing, spots, subjects, threads, values};
use crate::conductor::address::Address;
use crate::conductor::cause::Cause;
use crate::conductor::ids::{ScopeId, SoundId};
use crate::conductor::motion::{Drive, Sweep, Sweeper};
use crate::conductor::params::Value;
use crate::conductor::restoring::Restoring;
use crate::conductor::sounds::Request;
use dalsegno_format::bank::{Index, Kind, Op, Reads, Repeat};
use dalsegno_format::event::{EventKind, Reason, Resource};
use dalsegno_format::save::{Life, Record, Save, SavedScope, Spot};

/// How much of the state a restore replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The families in the save, which were captured on this frame from the bank in that slot.
    Reload(u8),
    /// All but what the game has set on buses.
    Score,
    Everything,
}

pub fn restore(f: &mut Frame, save: &Save, extent: Extent, restoring: &mut Restoring) {
    catch_up(f);
    f.sounds.defer(None);
    clear(f, extent);
    restoring.begin(f.cx.clock);
    f.scripts.set_may_defer(false);
    for record in save.records() {
        let is_games =
            matches!(record, Record::Value(Spot::GameBus(..), _) | Record::Sweep { spot: Spot::GameBus(..), .. });
        if !is_games || extent == Extent::Everything {
            restore_record(f, record, restoring);
            lifetime::end_stolen(f);
        }
    }
    for scope in restoring.scopes() {
        if is_stranded(f, scope) {
            lifetime::close(f, scope, Cause::NONE);
        }
        f.cx.tree.queue_review(scope);
        f.cx.tree.queue_steering(scope);
    }
    f.desk.snapshots_mut().drop_lifted();
    subjects::update_all_suspensions(f);
    f.scripts.set_may_defer(true);
    f.cx.pending.changed = Reads::EVERYTHING;
}

/// Ends all that the save is to replace.
fn clear(f: &mut Frame, extent: Extent) {
    let bank = if let Extent::Reload(bank) = extent { Some(bank) } else { None };
    lifetime::for_roots(f, |f, root| {
        if bank.is_none_or(|bank| f.cx.tree.family_uses_bank(root, bank)) {
            lifetime::kill(f, root, Cause::RESTORED);
            f.cx.tree.set_ended_by(root, Reason::Restored);
        }
    });
    if let Some(bank) = bank {
        // The save has these, and would not know the old ones from the new if it were made again at once.
        return f
            .motions
            .end_where(|it| it.address.scope().is_some_and(|scope| f.cx.tree.family_uses_bank(scope, bank)));
    }
    let keeps_game_mix = extent == Extent::Score;
    f.motions.end_where(|motion| !(keeps_game_mix && matches!(motion.address, Address::GameBus(..))));
    f.registers.drop_held_writes();
    f.cx.random.clear();
    f.cx.tree.resume_buses();
    f.desk.reset(keeps_game_mix);
    f.space.forget_all(|emitter| f.cx.tree.uses_emitter(emitter));
}

/// Whether a restored scope is on its way out with nothing left to end it.
fn is_stranded(f: &Frame, id: ScopeId) -> bool {
    let scope = &f.cx.tree[id];
    let is_left = scope.superseded && id.playback().is_some_and(|id| f.playbacks[id].leaves.is_none());
    (scope.life == Life::Fading || is_left) && !scope.is_over() && f.motions.frames_to_silence(id).is_none()
}

fn restore_record(f: &mut Frame, record: Record, restoring: &mut Restoring) -> Option<()> {
    match record {
        Record::Header { rate, seed } => {
            restoring.set_saved_rate(rate);
            f.cx.random.reseed(seed);
        }
        Record::Deck { .. } => f.cx.random.restore(record, restoring),
        Record::HeldWrite { .. } => f.registers.restore(record, restoring),
        Record::Listener { .. } | Record::Emitter { .. } => {
            if !f.space.restore(record, restoring) {
                f.cx.report_full(Resource::Emitters, None, Cause::GAME);
            }
        }
        Record::PausedBus(name) => f.cx.tree.set_bus_paused(f.cx.banks.buses().named(name)?, true),
        Record::Duck { .. } | Record::Snapshot { .. } => f.desk.restore(record, f.cx.banks.buses())?,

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
        Record::Turns { of, .. }
        | Record::Note { of, .. }
        | Record::NoteVoice { of, .. }
        | Record::Tail { of, .. }
        | Record::Drift { of, .. } => {
            f.playbacks.restore_within(&mut f.cx, restoring.playback(of)?, record, restoring)?;
        }

        Record::Sound { scope, handle, drawn, offset, has_played } => {
            let origin = origin_of(f, restoring, &scope)?;
            f.cx.banks.find(Kind::Sound, scope.name, origin.1)?;
            let emitter = scope.emitter.and_then(|name| playing::emitter_named(f, name));
            let (old, request) =
                (f.sounds.predecessor(f.cx.tree, &scope, handle), Request { handle, emitter, offset, share: None });
            let id = f.sounds.restore(&mut f.cx, origin, (scope.name, request), (drawn, has_played))?;
            adopt(f, restoring, id.into(), &scope, f.sounds.sound(f.cx.banks, id).script);
            match old {
                // The game is not told that a sound has ended when it goes on.
                Some(old) => f.sounds.mark_replaced(old),
                None => {
                    f.cx.report(EventKind::SoundStart { sound: scope.name, handle, sample: None }, id, Cause::RESTORED)
                }
            }
        }
        Record::SampleVoice { of, sample, progress } => {
            f.sounds.restore_voice(&mut f.cx, f.space, restoring.sound(of)?, sample, progress)?;
        }
        Record::Begun(of) => resume_sound(f, restoring.sound(of)?),
        Record::Scatter { of, index, left } => f.scatterers.restore(restoring.sound(of)?, index, left),

        Record::Thread { of, is_main: true, thread } => {
            f.scripts.restore(spots::script_of(f, restoring, of)?, record, f.cx.banks, restoring).then_some(())?;
            f.playbacks.restore_entry(restoring.playback(of)?, thread.entry);
        }
        Record::Script { of, .. } | Record::Thread { of, .. } | Record::Handler { of, .. } => {
            f.scripts.restore(spots::script_of(f, restoring, of)?, record, f.cx.banks, restoring);
        }
        Record::ScriptsDone => {
            for scope in restoring.scopes() {
                if f.cx.tree[scope].script.is_some_and(|script| f.scripts[script].rerunning) {
                    threads::run_main(f, scope);
                }
            }
        }

        Record::Value(spot, value) => restore_value(f, spots::address_of(f, restoring, spot)?, value.into()),
        Record::PitchMap(spot, name) => {
            let map = Value::PitchMap(f.cx.banks.find(Kind::PitchMap, name, None)?);
            restore_value(f, spots::address_of(f, restoring, spot)?, map);
        }
        Record::Sweep { spot, from, to, done, frames, by } => {
            let address = spots::address_of(f, restoring, spot)?;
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
            values::start_motion(f, address, Drive::Sweep(sweep));
        }
        Record::Bind { spot, by, pc } => {
            let (address, script) =
                (spots::address_of(f, restoring, spot)?, spots::resumed_script_of(f, restoring, by)?);
            let code = &f.cx.banks.script(f.scripts[script].code).code;
            code.iter().find(|op| matches!(op, Op::Bind(_, expression) if *expression == pc))?;
            values::start_motion(f, address, values::bind_to(f, script, pc));
        }
    }
    Some(())
}

/// A saved scope's parent, and the slot of the bank that it came from. None if it is not to be restored.
fn origin_of(f: &Frame, restoring: &Restoring, scope: &SavedScope) -> Option<(Option<ScopeId>, Option<u8>)> {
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
fn resume_sound(f: &mut Frame, id: SoundId) {
    if !f.sounds.begin(f.cx.tree, id) {
        return;
    }
    let sound = f.sounds.sound(f.cx.banks, id);
    // A loop whose sample is gone takes another.
    if f.cx.voices.of_sound(id).is_none() && sound.repeat != Repeat::Once && !sound.samples.is_empty() {
        _ = f.sounds.start_next_sample(&mut f.cx, f.space, id, 0, Cause::RESTORED);
    }
    threads::begin_ambience(f, id, true);
}

fn restore_value(f: &mut Frame, address: Address, value: Value) {
    if let Address::Standing(player, target) = address {
        f.players.standing_mut(player).renew(target, None);
    }
    values::write(f, address, value, None, Cause::RESTORED);
}

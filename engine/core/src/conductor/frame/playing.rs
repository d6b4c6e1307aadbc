//! Starting a sound's sample, within its limits, now or on a grid.

use super::state::Frame;
use super::{lifetime, values};
use crate::conductor::address::Address;
use crate::conductor::banks::Asset;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::ids::{EmitterId, ScopeId, SoundId};
use crate::conductor::music::harmony;
use crate::conductor::sounds::{Limits, Request, check_cooldown};
use crate::conductor::work;
use crate::link::FOLLOW;
use dalsegno_format::bank::{Duration, Grid, Kind, TimeUnit};
use dalsegno_format::command::{Handle, PlayOptions};
use dalsegno_format::event::{Event, EventKind, Noun, Reason, Resource};
use dalsegno_format::name::NameId;

/// The first that gives way to another is reported, and so is each for which none can.
pub fn emitter_named(f: &mut Frame, name: NameId) -> Option<EmitterId> {
    let had_lost = f.space.emitters.has_lost();
    let emitter = f.space.emitters.find_or_add(name, f.cx.clock.now, |id| f.cx.tree.uses_emitter(id));
    if emitter.is_none() || f.space.emitters.has_lost() != had_lost {
        f.cx.report_full(Resource::Emitters, None, Cause::GAME);
    }
    emitter
}

pub fn play_named(
    f: &mut Frame,
    name: NameId,
    (handle, on): (Option<Handle>, Option<NameId>),
    options: PlayOptions,
    asker: Asker,
) -> Option<SoundId> {
    let Some(asset) = f.cx.banks.find(Kind::Sound, name, asker.scope.map(|scope| f.cx.tree[scope].bank)) else {
        f.cx.report_unknown(Noun::Sound, name, asker.scope, asker.cause);
        return None;
    };
    let emitter = on.filter(|on| f.space.emitters.can_play_on(*on)).and_then(|on| emitter_named(f, on));
    if on.is_some() && emitter.is_none() {
        report_blocked(f, (name, handle), on, asker, Reason::Full);
        return None;
    }
    play(f, asset, Request { handle, emitter, options, ..Request::default() }, asker)
}

/// Whoever calls this has the sound's layers and script begun.
pub fn play(f: &mut Frame, asset: Asset, request: Request, asker: Asker) -> Option<SoundId> {
    let emitter = request.emitter.or_else(|| f.cx.tree[asker.scope?].emitter).map(|id| f.space.emitters[id].name);
    let played = try_to_play(f, asset, request, asker);
    lifetime::end_stolen(f);
    if let Err(reason) = played {
        report_blocked(f, (f.cx.banks.sound(asset).name.id(), request.handle), emitter, asker, reason);
    }
    played.ok()
}

/// It has no scope of its own to give the event its emitter.
fn report_blocked(
    f: &mut Frame,
    (sound, handle): (NameId, Option<Handle>),
    emitter: Option<NameId>,
    asker: Asker,
    reason: Reason,
) {
    let event = f.cx.as_ref().event(EventKind::SoundBlocked { sound, handle }, asker.scope, asker.cause.with(reason));
    f.cx.charge(work::EVENT);
    f.cx.out.event(&Event { emitter, sample: None, ..event });
}

/// Call for each sound that has been added.
pub fn name_emitter(f: &mut Frame, id: SoundId) {
    f.cx.tree.name_emitter(id, f.cx.tree[id].emitter.map(|emitter| f.space.emitters[emitter].name));
}

fn try_to_play(f: &mut Frame, asset: Asset, request: Request, asker: Asker) -> Result<SoundId, Reason> {
    let (next, room) = (request.options.next.filter(|grid| *grid != Grid::Now), f.sounds.admit(&mut f.cx, asker.scope));
    if next.is_none() {
        check_cooldown(&mut f.cx, asset).and(room)?;
        make_room(f, asset, request.emitter, asker)?;
    }
    let request = Request { options: PlayOptions { next, ..request.options }, ..request };
    let id = room
        .ok()
        .and_then(|()| f.sounds.add(&mut f.cx, asset, request, asker.scope, asker.cause))
        .ok_or(Reason::Full)?;
    name_emitter(f, id);
    if next.is_none() {
        start(f, id, asker.cause).inspect_err(|_| f.sounds.discard(&mut f.cx, f.space, id))?;
    }
    f.cx.pending.unsettled |= next.is_some();
    Ok(id)
}

/// The oldest sound whose wait for a grid ends on this frame. With no music there is none to wait for.
pub fn next_due(f: &Frame) -> Option<SoundId> {
    f.sounds.first_waiting(f.cx.tree, &|id| {
        let is_on = |grid| f.players.lines_for(f.cx.tree, f.playbacks, id.into()).has(grid);
        f.cx.tree.music_of(id).is_none() || f.sounds[id].options.next.is_some_and(is_on)
    })
}

/// Starts a sound that has waited, or ends it if its limits now refuse it.
pub fn start_due(f: &mut Frame, id: SoundId) {
    let (asset, cause, scope) = (f.sounds[id].sound, f.sounds[id].cause, &f.cx.tree[id]);
    let (emitter, asker) = (scope.emitter, Asker { scope: scope.parent, cause, for_stop: None });
    let room = check_cooldown(&mut f.cx, asset).and_then(|()| make_room(f, asset, emitter, asker));
    // It may have gone with a sound that it has stolen from.
    if !f.cx.tree[id].is_over()
        && let Err(reason) = room.and_then(|()| start(f, id, cause))
    {
        lifetime::kill(f, id.into(), cause.with(reason));
    }
    lifetime::end_stolen(f);
    f.cx.pending.unsettled = true;
}

/// A length of time in seconds, as a scope's music counts it.
pub fn seconds_in(f: &Frame, time: Duration, scope: Option<ScopeId>) -> f64 {
    match time.unit {
        TimeUnit::Seconds if time.denominator != 0 => f64::from(time.numerator) / f64::from(time.denominator),
        _ => f.playbacks.frames_in(f.cx.as_ref(), time, scope) as f64 / f64::from(f.cx.clock.rate),
    }
}

fn start(f: &mut Frame, id: SoundId, cause: Cause) -> Result<(), Reason> {
    f.sounds.draw_offset(&mut f.cx, id);
    let (PlayOptions { from, fade, .. }, sound) = (f.sounds[id].options, f.sounds.sound(f.cx.banks, id));
    let from = from.map_or(0.0, |from| seconds_in(f, from, id.into()));
    let tones = sound.tuning.as_ref().filter(|_| FOLLOW).zip(f.cx.tree.music_of(id)).map_or(0, |(tuning, music)| {
        f.cx.charge(work::looks(4 * harmony::REACH));
        harmony::tones(f.cx.as_ref(), f.playbacks, music, tuning.to)
    });
    let fade = fade.or(sound.fade_in).map_or(0, |fade| f.playbacks.frames_in(f.cx.as_ref(), fade, id.into()));
    if fade > 0 {
        f.cx.tree.set_fade(id.into(), 0.0);
    }
    f.sounds.start(&mut f.cx, f.space, id, (from, tones), cause)?;
    if fade > 0 {
        values::sweep(f, Address::Fade(id.into()), 1.0, fade, None);
    }
    Ok(())
}

/// Steals what must go for a sound to keep within its limits.
fn make_room(f: &mut Frame, asset: Asset, emitter: Option<EmitterId>, asker: Asker) -> Result<(), Reason> {
    let mut limits = Limits::new(f.cx.as_ref(), f.space, asset, emitter, asker.scope);
    let search = work::looks(3 * f.cx.tree.sounds().len() * limits.count(f.cx.as_ref()));
    f.cx.charge(search + work::looks(8 * f.cx.banks.sound(asset).samples.len()));
    limits.check(f.cx.as_ref(), f.sounds)?;
    while let Some((victim, reason)) = limits.next_victim(f.cx.as_ref(), f.sounds)? {
        f.cx.charge(2 * search);
        f.cx.report_stolen(victim, asker.cause.with(reason));
        // A thief cannot wait for `on stop`.
        lifetime::kill(f, victim.into(), asker.cause.with(reason));
    }
    Ok(())
}

//! Starting a sound's sample, within its limits.

use super::lifetime;
use super::state::Frame;
use crate::conductor::banks::Asset;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::ids::{EmitterId, SoundId};
use crate::conductor::sounds::{Limits, Request};
use crate::conductor::work;
use dalsegno_format::bank::Kind;
use dalsegno_format::command::Handle;
use dalsegno_format::event::{EventKind, Noun, Reason, Resource};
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
    asker: Asker,
) -> Option<SoundId> {
    let Some(asset) = f.cx.banks.find(Kind::Sound, name, asker.scope.map(|scope| f.cx.tree[scope].bank)) else {
        f.cx.report_unknown(Noun::Sound, name, asker.scope, asker.cause);
        return None;
    };
    let emitter = on.filter(|on| f.space.emitters.can_play_on(*on)).and_then(|on| emitter_named(f, on));
    if on.is_some() && emitter.is_none() {
        f.cx.report(EventKind::SoundBlocked { sound: name, handle }, asker.scope, asker.cause.with(Reason::Full));
        return None;
    }
    play(f, asset, Request { handle, emitter, ..Request::default() }, asker)
}

/// Whoever calls this has the sound's layers and script begun.
pub fn play(f: &mut Frame, asset: Asset, request: Request, asker: Asker) -> Option<SoundId> {
    let played = try_to_play(f, asset, request, asker);
    lifetime::end_stolen(f);
    if let Err(reason) = played {
        let blocked = EventKind::SoundBlocked { sound: f.cx.banks.sound(asset).name.id(), handle: request.handle };
        f.cx.report(blocked, asker.scope, asker.cause.with(reason));
    }
    played.ok()
}

fn try_to_play(f: &mut Frame, asset: Asset, request: Request, asker: Asker) -> Result<SoundId, Reason> {
    f.sounds.admit(&mut f.cx, asset, asker.scope)?;
    let mut limits = Limits::new(f.cx.as_ref(), f.space, asset, request.emitter, asker.scope);
    let search = work::looks(3 * f.cx.tree.sounds().len() * limits.count(f.cx.as_ref()));
    f.cx.charge(search + work::looks(8 * f.cx.banks.sound(asset).samples.len()));
    limits.check(f.cx.as_ref(), f.sounds)?;
    while let Some((victim, reason)) = limits.next_victim(f.cx.as_ref(), f.sounds)? {
        f.cx.charge(2 * search);
        f.cx.report_stolen(victim, asker.cause.with(reason));
        // A thief cannot wait for `on stop`.
        lifetime::kill(f, victim.into(), asker.cause.with(reason));
    }
    f.sounds.start(&mut f.cx, f.space, asset, request, asker)
}

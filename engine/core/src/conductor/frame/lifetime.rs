//! How scopes end. A stop runs the `on stop` handlers, then fades, then closes; an end of its own leaves tails to ring.

use super::state::Frame;
use super::values;
use crate::conductor::address::Address;
use crate::conductor::cause::Cause;
use crate::conductor::ids::{PlaybackId, ScopeId};
use crate::conductor::script::Wait;
use crate::conductor::tree::{Children, Scope, Scopes};
use crate::conductor::work;
use dalsegno_format::bank::Reads;
use dalsegno_format::event::Reason;
use dalsegno_format::save::Life;

/// The action may add children, but none leaves the tree before the next review.
pub fn for_children(f: &mut Frame, scope: ScopeId, mut act: impl FnMut(&mut Frame, ScopeId)) {
    let mut children = Children::of(f.cx.tree, scope);
    while let Some(child) = children.next(f.cx.tree) {
        f.cx.charge(work::looks(4));
        act(f, child);
    }
}

pub fn for_scopes(f: &mut Frame, mut act: impl FnMut(&mut Frame, ScopeId)) {
    f.cx.charge(work::looks(3 * f.cx.tree.count()));
    let mut scopes = Scopes::default();
    while let Some(scope) = scopes.next(f.cx.tree) {
        act(f, scope);
    }
}

pub fn for_roots(f: &mut Frame, mut act: impl FnMut(&mut Frame, ScopeId)) {
    for_scopes(f, |f, scope| {
        if f.cx.tree[scope].parent.is_none() {
            act(f, scope);
        }
    });
}

/// With no `fade`, a sound has its own.
pub fn stop(f: &mut Frame, scope: ScopeId, fade: Option<u64>, cause: Cause) {
    let Scope { life, suspended, .. } = f.cx.tree[scope];
    let own = || f.sounds.sound(f.cx.banks, scope.sound()?).fade_out;
    let fade = fade.or_else(|| Some(f.playbacks.frames_in(f.cx.as_ref(), own()?, Some(scope)))).unwrap_or(0);
    match life {
        Life::Live if start_stop_handlers(f, scope, fade) => {}
        Life::StoppingSuspended => {}
        // What stands still is silent already.
        _ if suspended => close(f, scope, cause),
        _ if scope.sound().is_some_and(|id| f.sounds[id].is_waiting()) => close(f, scope, cause),
        Life::Stopping(_) => {}
        Life::Live | Life::Fading | Life::Over => fade_away(f, scope, fade, cause),
    }
}

/// Readies the `on stop` handlers of a scope, and of a player's sequence and its callers. Says whether there are any.
fn start_stop_handlers(f: &mut Frame, scope: ScopeId, fade: u64) -> bool {
    let (&Scope { suspended, current, .. }, mut any) = (&f.cx.tree[scope], false);
    let scopes = std::iter::once(scope).chain(f.playbacks.calls(current).map(ScopeId::from));
    for script in scopes.filter_map(|it| f.cx.tree[it].script) {
        any |= f.scripts.start_stop_handlers(script, f.cx.banks, scope, suspended);
    }
    if any {
        f.cx.pending.unsettled = true;
        f.cx.tree.set_life(scope, if suspended { Life::StoppingSuspended } else { Life::Stopping(fade) });
        f.cx.tree.queue_review(scope);
    }
    any
}

/// Ends a playback that its player has gone on from.
pub fn leave(f: &mut Frame, id: PlaybackId, fade: u64, cause: Cause) {
    f.playbacks.give_way(id);
    let music = f.playbacks.timing(f.cx.as_ref(), id);
    if fade > 0 && !music.scope.rests() && (!music.is_at_end() || music.wraps()) {
        f.cx.tree.set_crossfading(id.into());
        f.playbacks.report_end(&mut f.cx, id, cause);
        return fade_away(f, id.into(), fade, cause);
    }
    for_children(f, id.into(), |f, child| {
        if child.player().is_some() && f.cx.tree[child].life == Life::Live {
            dismiss(f, child);
        }
    });
    finish(f, id.into(), cause);
}

/// Stops a player whose starter has been switched away from. It is left as that was, so its tails ring too.
fn dismiss(f: &mut Frame, player: ScopeId) {
    let cause = Cause::because(Reason::Stopped);
    if f.cx.tree[player].suspended {
        stop(f, player, None, cause);
    } else if !start_stop_handlers(f, player, 0) {
        finish(f, player, cause);
        for_children(f, player, |f, child| match child {
            ScopeId::Playback(id) if !f.cx.tree[id].is_over() => leave(f, id, 0, cause),
            _ => {}
        });
    }
}

/// Fades a scope out and then closes it. A fade that is under way can only be hastened.
fn fade_away(f: &mut Frame, scope: ScopeId, frames: u64, cause: Cause) {
    if !f.cx.tree[scope].is_over() {
        f.cx.tree.set_life(scope, Life::Fading);
    }
    let sooner = |f: &Frame| f.motions.frames_to_silence(scope).is_some_and(|left| left <= frames);
    if frames == 0 || !(sooner(f) || values::sweep(f, Address::Fade(scope), 0.0, frames, None)) {
        close(f, scope, cause);
    }
}

/// Ends a scope now: its voices ramp out, and its children are stopped.
pub fn close(f: &mut Frame, scope: ScopeId, cause: Cause) {
    f.cx.cut_voices_of(scope);
    end_silently(f, scope, cause.with(Reason::Stopped));
    for_children(f, scope, |f, child| match child {
        ScopeId::Playback(_) => close(f, child, cause),
        _ if f.cx.tree[child].is_tail && !f.cx.tree[child].suspended => stop_if_endless(f, child),
        // What has been faded out with its parent has no need of a fade of its own.
        _ => stop(f, child, is_faded_out(f, scope).then_some(0), Cause::NONE),
    });
}

fn is_faded_out(f: &Frame, scope: ScopeId) -> bool {
    f.cx.tree.lineage(Some(scope)).any(|it| f.cx.tree[it].fade == 0.0)
}

/// Whether what the `on stop` handlers of a scope play now is a tail. If not, it fades and stops with the scope.
pub fn plays_tails(f: &Frame, stopping: ScopeId) -> bool {
    let has_own_fade = stopping.sound().is_some_and(|id| f.sounds.sound(f.cx.banks, id).fade_out.is_some());
    f.cx.tree.has(stopping)
        && matches!(f.cx.tree[stopping].life, Life::Stopping(fade) if fade == 0 || has_own_fade)
        && !is_faded_out(f, stopping)
}

/// Closes a scope and all below it, running no handlers.
pub fn kill(f: &mut Frame, scope: ScopeId, cause: Cause) {
    f.cx.cut_voices_of(scope);
    end_silently(f, scope, cause);
    for_children(f, scope, |f, child| kill(f, child, cause));
}

/// Ends the sounds whose voices have been stolen, with all below them. Call after whatever may start a voice.
#[inline]
pub fn end_stolen(f: &mut Frame) {
    fn end_below(f: &mut Frame, scope: ScopeId, cause: Cause) {
        end_silently(f, scope, cause);
        for_children(f, scope, |f, child| end_below(f, child, cause));
    }
    while !f.cx.pending.stolen.is_empty() {
        let (sound, limit) = (f.cx.pending.stolen.remove(0), f.cx.voices.limit() as u32);
        end_below(f, sound.into(), Cause::because(Reason::Voices(limit)));
    }
}

/// Ends a scope of its own accord. What is sounding rings out; only what would never end is stopped.
pub fn finish(f: &mut Frame, scope: ScopeId, cause: Cause) {
    end_life(f, scope, cause);
    for_children(f, scope, stop_if_endless);
}

/// Stops a scope that would never end, or else any such below it.
pub fn stop_if_endless(f: &mut Frame, scope: ScopeId) {
    let endless = match scope {
        ScopeId::Player(id) => f.players.is_endless(f.cx.as_ref(), f.playbacks, id),
        ScopeId::Sound(id) => f.sounds.is_endless(f.cx.as_ref(), id),
        ScopeId::Playback(_) => false,
    };
    if !endless {
        for_children(f, scope, stop_if_endless);
    } else if f.cx.tree[scope].life == Life::Live {
        stop(f, scope, None, Cause::NONE);
    }
}

/// For a scope whose voices have been cut, so that its notes make no sound as they end.
fn end_silently(f: &mut Frame, scope: ScopeId, cause: Cause) {
    scope.playback().inspect(|id| f.playbacks.drop_notes(&mut f.cx, *id));
    end_life(f, scope, cause);
}

fn end_life(f: &mut Frame, scope: ScopeId, cause: Cause) {
    if f.cx.tree[scope].is_over() {
        return;
    }
    f.cx.tree.set_life(scope, Life::Over);
    f.cx.tree.set_ended_by(scope, cause.reason.unwrap_or(Reason::Finished));
    f.end_script(scope);
    match scope {
        ScopeId::Player(id) => f.players.end(f.cx.tree, id),
        ScopeId::Playback(id) => {
            f.playbacks.end(&mut f.cx, id, cause);
            if let Some(script) = f.players.return_from(&mut f.cx, f.playbacks, id).and_then(|it| f.cx.tree[it].script)
            {
                f.scripts.serve_again(script, f.cx.banks);
            }
        }
        ScopeId::Sound(id) if f.cx.tree[id].ended_by != Reason::Finished && !f.sounds[id].is_waiting() => {
            f.sounds.languages.report_interruption(&mut f.cx, id, f.sounds[id].sound, cause);
        }
        ScopeId::Sound(_) => {}
    }
    f.cx.pending.changed |= Reads::PLAYING;
    f.cx.tree.queue_review(scope);
}

/// Moves on each scope that may have come to an end. Only a restore takes one out of the tree sooner.
pub fn review(f: &mut Frame) {
    end_stolen(f);
    while let Some(scope) = f.cx.tree.next_to_review() {
        f.cx.charge(work::looks(2 * f.motions.all().len()));
        let can_go_on = |f: &Frame| f.scripts.threads_for_stop(scope).any(|it| it.awake && it.wait == Wait::Ready);
        match f.cx.tree[scope].life {
            Life::Over => remove_if_done(f, scope),
            Life::Stopping(fade) if !delays_stop(f, scope) => fade_away(f, scope, fade, Cause::NONE),
            Life::StoppingSuspended if !can_go_on(f) => close(f, scope, Cause::NONE),
            Life::Live | Life::Fading if is_spent(f, scope) => finish(f, scope, Cause::because(Reason::Finished)),
            _ => {}
        }
        end_stolen(f);
    }
}

/// Whether a scope has nothing to play, and nothing left that could give it something.
fn is_spent(f: &Frame, scope: ScopeId) -> bool {
    // A sound whose script has only handlers waits for something to react to, but only once.
    let (is_idle, may_react) = match scope {
        ScopeId::Player(id) => (f.players.is_idle(f.cx.tree, id), true),
        ScopeId::Sound(id) => (f.sounds.is_idle(f.cx.as_ref(), id), !f.sounds[id].has_played),
        ScopeId::Playback(_) => return false,
    };
    let listens = |script| may_react && f.cx.banks.script_index(f.scripts[script].code).listens;
    is_idle && !f.cx.tree[scope].script.is_some_and(|script| listens(script) || f.scripts.is_busy(script))
}

/// Whether anything that a scope's `on stop` handlers began is still going on.
fn delays_stop(f: &Frame, scope: ScopeId) -> bool {
    f.scripts.threads_for_stop(scope).next().is_some()
        || f.motions.all().iter().any(|motion| motion.for_stop() == Some(scope))
        || f.cx.tree.playbacks().iter().any(|(id, it)| !it.is_over() && f.playbacks[id].for_stop == Some(scope))
}

fn remove_if_done(f: &mut Frame, scope: ScopeId) {
    let Scope { parent, emitter, .. } = f.cx.tree[scope];
    if f.cx.voices.any_of(scope)
        || scope.playback().is_some_and(|id| f.playbacks.has_notes(id))
        || (f.cx.tree[scope].has_children() && !can_hand_over_children(f, scope))
    {
        return;
    }
    match scope {
        ScopeId::Player(_) => {}
        ScopeId::Playback(id) => f.playbacks.remove(id),
        ScopeId::Sound(id) => {
            let end = f.sounds.remove(&mut f.cx, id);
            f.cx.out.event(&end);
        }
    }
    f.cx.tree.remove(scope);
    values::end_orphaned_motions(f);
    emitter.filter(|it| !f.cx.tree.uses_emitter(*it)).inspect(|it| f.space.emitters.release(*it));
    f.cx.tree.queue_review(parent);
    f.cx.pending.unsettled = true;
}

/// A scope that does nothing to its children gives them to its parent, or else a chain of pieces that each start the
/// next would grow for ever.
fn can_hand_over_children(f: &Frame, scope: ScopeId) -> bool {
    let tree = &*f.cx.tree;
    tree[scope].parent.is_some_and(|parent| tree.steering(parent) == tree.steering(scope))
        && !tree[scope].paused
        && f.motions.frames_to_silence(scope).is_none()
        && tree.children(scope).all(|child| child.playback().is_none() && !tree[child].is_tail)
}

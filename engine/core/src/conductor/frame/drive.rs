//! What the music does on one frame: statements, switches and ends; and once all is settled, its notes.

use super::state::Frame;
use super::{controllers, handlers, lifetime, switching, threads};
use crate::conductor::cause::Cause;
use crate::conductor::ids::PlaybackId;
use crate::conductor::store::Walk;
use crate::conductor::work;
use dalsegno_format::event::Reason;

pub fn drive_music(f: &mut Frame) {
    f.cx.charge(work::looks(20 * f.cx.tree.playbacks().len()));
    let [mut players, mut playbacks] = <[Walk; 2]>::default();
    while let Some(id) = players.next(f.cx.tree.players()) {
        switching::start_if_due(f, id);
        threads::run_main(f, id.into());
        // Each change of sequence is followed at once, so that handlers see the player where it ends up.
        let mut driven = None;
        while let Some(current) = f.cx.tree[id].current.filter(|current| driven != Some(*current)) {
            driven = Some(current);
            drive(f, current);
        }
        switching::switch_if_silent(f, id);
    }
    while let Some(id) = playbacks.next(f.cx.tree.playbacks()) {
        if f.cx.tree[id].superseded {
            drive(f, id);
        }
    }
}

fn drive(f: &mut Frame, id: PlaybackId) {
    while !f.cx.tree[id].is_over() && take_turn(f, id) {
        lifetime::end_stolen(f);
    }
}

/// Does the next thing that a playback has to do on this frame, and says whether there may be more.
fn take_turn(f: &mut Frame, id: PlaybackId) -> bool {
    let (playback, player) = (&f.playbacks[id], f.playbacks[id].player);
    if let Some((_, fade)) = playback.leaves.filter(|(at, _)| *at <= playback.transport.elapsed) {
        let next = f.cx.tree[player].current.map(|it| f.playbacks[it].counts_as);
        lifetime::leave(f, id, fade, Cause::because(next.map_or(Reason::Finished, Reason::SwitchedTo)));
        return true;
    }
    // Its statements see the controllers of their own tick, and handlers see those of where a jump has led.
    controllers::follow(f, id);
    threads::run_main(f, id.into());
    controllers::follow(f, id);
    let music = f.playbacks.timing(f.cx.as_ref(), id);
    let (at_end, wraps) = (!music.scope.rests() && music.is_at_end(), music.wraps());
    // The statements that have had to wait may yet keep it from ending.
    let is_held_up = at_end && music.scope.script.is_some_and(|script| f.scripts.is_deferred(script));
    if music.scope.is_over() || music.scope.calling || is_held_up || f.cx.is_overworked() {
        return false;
    }
    if at_end {
        f.playbacks.end_pass(id);
        f.playbacks.report_markers(&mut f.cx, id, u32::MAX);
    }
    if let Some((change, late)) = f.players.due_change(f.cx.as_ref(), f.playbacks, id, at_end) {
        if switching::may_change(f, player, change.waiting.cause) {
            switching::carry_out(f, player, change, late);
        }
    } else if !at_end {
        return false;
    } else if wraps {
        if switching::may_change(f, player, Cause::NONE) {
            switching::wrap(f, id);
        }
    } else if f.playbacks.handle_end(id) {
        handlers::run_at_end(f, id.into());
        if f.playbacks[id].returns_to.is_none() && f.cx.tree[player].current == Some(id) {
            handlers::run_at_end(f, player.into());
        }
    } else {
        lifetime::finish(f, id.into(), Cause::because(Reason::Finished));
    }
    true
}

/// Sounds what is due, now that every script has had its say.
pub fn play_music(f: &mut Frame) {
    // All that ends comes before all that starts, so that its voices give way first.
    let [mut ending, mut starting] = <[Walk; 2]>::default();
    while let Some(id) = ending.next(f.cx.tree.playbacks()) {
        f.playbacks.end_due_notes(&mut f.cx, id);
        lifetime::end_stolen(f);
    }
    while let Some(id) = starting.next(f.cx.tree.playbacks()) {
        if !f.cx.tree[id].is_over() && !f.cx.tree[id].rests() {
            f.playbacks.play(&mut f.cx, id);
            lifetime::end_stolen(f);
            f.players.look_ahead(&mut f.cx, f.playbacks, id);
        }
    }
}

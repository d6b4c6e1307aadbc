//! Changing what players play: starts, switches, calls and jumps.

use super::state::Frame;
use super::{lifetime, values};
use crate::conductor::address::Address;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::clock::HALF_FRAME;
use crate::conductor::ids::{PlaybackId, PlayerId, ScopeId};
use crate::conductor::music::{Change, Opening, Plan, Players};
use crate::link::BASE_SLOT;
use dalsegno_format::bank::{Duration, Entry, Grid, Kind};
use dalsegno_format::command::Switch;
use dalsegno_format::event::{EventKind, Fault, Noun, Reason, Resource};
use dalsegno_format::name::NameId;

/// The player that the game names, or else the lead player.
pub fn named_player(f: &Frame, name: Option<NameId>) -> Option<PlayerId> {
    name.map_or_else(|| f.cx.tree.lead_player(), |name| f.cx.tree.running_player(name))
}

/// The player that a `switch` or `call` to `sequence` acts on: a script's own, or else the one that the game names,
/// which is opened if it is not running.
pub fn player_for(f: &mut Frame, name: Option<NameId>, sequence: NameId, asker: Asker) -> Option<PlayerId> {
    match asker.scope {
        Some(ScopeId::Player(id)) => Some(id),
        Some(ScopeId::Playback(id)) => f.cx.tree[id].is_in_play().then(|| f.playbacks[id].player),
        Some(sound) => f.cx.tree.music_of(sound).map(|id| f.playbacks[id].player),
        None => named_player(f, name).or_else(|| add_silent_player(f, name.unwrap_or(NameId::MAIN), sequence)),
    }
}

fn add_silent_player(f: &mut Frame, name: NameId, sequence: NameId) -> Option<PlayerId> {
    let Some(asset) = f.cx.banks.find(Kind::Sequence, sequence, None) else {
        f.cx.report_unknown(Noun::Sequence, sequence, None, Cause::GAME);
        return None;
    };
    let declared = f.cx.banks.find(Kind::Player, name, None).and_then(|_| Plan::named(f.cx.banks, name, None));
    // It is not to go when the import that it played first does.
    let plan = Plan { first: None, ..declared.unwrap_or(Plan::empty(asset.bank.min(BASE_SLOT))) };
    let id = f.players.add(&mut f.cx, name, plan, None, Asker::GAME)?;
    f.attach_script(id.into(), plan.script);
    Some(id)
}

pub fn start(f: &mut Frame, name: NameId, grid: Grid, asker: Asker) {
    if let Some(id) = f.cx.tree.running_player(name) {
        // One whose script has outlived its music starts afresh.
        let is_silent =
            f.cx.tree[id].current.is_none() && f.players[id].awaiting.is_none() && f.players[id].plan.first.is_some();
        if !is_silent || asker.scope == id.into() {
            return;
        }
        lifetime::finish(f, id.into(), asker.cause);
    }
    let Some(plan) = Plan::named(f.cx.banks, name, asker.scope.map(|scope| f.cx.tree[scope].bank)) else {
        return f.cx.report_unknown(Noun::PlayerOrSequence, name, asker.scope, asker.cause);
    };
    if let Some(id) = f.players.add(&mut f.cx, name, plan, Some(grid), asker) {
        start_if_due(f, id);
    }
}

pub fn start_if_due(f: &mut Frame, id: PlayerId) {
    let Some((late, cause)) = f.players.take_due_start(f.cx.as_ref(), f.playbacks, id) else { return };
    let plan = f.players[id].plan;
    f.attach_script(id.into(), plan.script);
    if let Some(first) = plan.first() {
        open(f, id, &Opening { late, ..Opening::at(f.cx.banks, first, 0) }, cause);
    }
    f.cx.tree.queue_review(id);
}

/// Starts a playback and makes it the player's current one.
fn open(f: &mut Frame, player: PlayerId, opening: &Opening, cause: Cause) -> Option<PlaybackId> {
    let Some(id) = f.playbacks.add(&mut f.cx, player, opening) else {
        f.cx.report_full(Resource::Playbacks, player, cause);
        return None;
    };
    f.attach_script(id.into(), f.cx.banks.sequence(opening.sequence).script);
    f.players.make_current(&mut f.cx, f.playbacks, player, Some(id));
    f.cx.report(EventKind::SequenceStart { name: f.cx.tree[id].name }, id, cause);
    values::apply_standing(f, player, id);
    Some(id)
}

/// Counts a change of sequence or a wrap. A player that makes too many is closed and reported.
pub fn may_change(f: &mut Frame, player: PlayerId, cause: Cause) -> bool {
    let allowed = f.players.count_change(player, f.cx.clock.quantum());
    if !allowed {
        f.cx.report_fault(Fault::Spin, player.into(), cause);
        lifetime::close(f, player.into(), Cause::NONE);
    }
    allowed
}

pub fn switch(f: &mut Frame, player: PlayerId, switch: Switch, cause: Cause) {
    if f.players.request_switch(&mut f.cx, f.playbacks, player, switch, cause) {
        switch_if_silent(f, player);
    }
}

pub fn switch_if_silent(f: &mut Frame, player: PlayerId) {
    if let Some(change) = f.players.change_from_silence(f.cx.tree, player) {
        carry_out(f, player, change, HALF_FRAME);
    }
}

/// Starts what a switch leads to. What was playing gives way once the pickup of that has passed.
pub fn carry_out(f: &mut Frame, player: PlayerId, Change { from, lead, waiting }: Change, late: i128) {
    let departure = f.players.depart(&mut f.cx, f.playbacks, player, waiting);
    let (route, [fade, fade_in], mut leaving) = (departure.route, departure.fades, departure.old);
    while let Some(id) = leaving {
        let lingers = from == Some(id) && lead > 0 && waiting.grid != Grid::Now;
        leaving = Players::supersede(f.cx.tree, f.playbacks, id, lingers.then_some((lead - late, fade)));
        if !lingers {
            lifetime::leave(f, id, fade, waiting.cause.with(Reason::SwitchedTo(route.counts_as)));
        }
    }
    let Some(opening) = departure.opening else {
        return f.cx.report_unknown(Noun::Sequence, route.plays, player, waiting.cause);
    };
    if let Entry::Label(label) = route.entry
        && f.cx.banks.get(opening.sequence.bank).label(opening.sequence.index, label).is_none()
    {
        f.cx.report_unknown(Noun::Label, label, player, waiting.cause);
    }
    let Some(id) = open(f, player, &Opening { late, ..opening }, waiting.cause) else { return };
    Players::arrive(f.playbacks, id, route, departure.onward);
    if fade_in > 0 {
        f.cx.tree.set_fade(id.into(), 0.0);
        f.cx.tree.set_crossfading(id.into());
        values::sweep(f, Address::Fade(id.into()), 1.0, fade_in, None);
    }
}

pub fn call(f: &mut Frame, player: PlayerId, sequence: NameId, asker: Asker) {
    let Some(opening) = Players::plan_call(&mut f.cx, f.playbacks, player, sequence, asker) else { return };
    if !may_change(f, player, asker.cause) {
        return;
    }
    let caller = f.cx.tree[player].current;
    if let Some(caller) = caller.filter(|_| f.cx.tree.playbacks().spare() > 0) {
        f.playbacks.release_notes(&mut f.cx, caller);
    }
    if let Some(callee) = open(f, player, &opening, asker.cause) {
        f.players.wait_for_call(&mut f.cx, f.playbacks, (caller, callee), asker.for_stop);
    }
}

/// Sends a playback and its main thread to a label, and gives the thread's new place.
pub fn goto(f: &mut Frame, id: PlaybackId, label: NameId, cause: Cause) -> Option<u32> {
    let pc = f.playbacks.goto(&mut f.cx, id, label, cause)?;
    send_main_to(f, id, pc)
}

/// Sends a playback and its main thread to any place. Unlike a jump that the score makes, this lets go of its notes.
pub fn locate(f: &mut Frame, id: PlaybackId, bar: Option<i32>, after: Duration) {
    let tick = f.playbacks.timing(f.cx.as_ref(), id).tick_of(bar, after);
    f.playbacks.release_notes(&mut f.cx, id);
    f.playbacks.jump(&mut f.cx, id, tick, None, Cause::GAME);
    send_main_to(f, id, Opening::at(f.cx.banks, f.playbacks[id].sequence, tick).pc);
}

/// Goes back to the start of the loop.
pub fn wrap(f: &mut Frame, id: PlaybackId) {
    let sequence = f.playbacks[id].sequence;
    let Opening { tick, pc, .. } = Opening::at(f.cx.banks, sequence, f.cx.banks.sequence(sequence).restart());
    f.playbacks.jump(&mut f.cx, id, tick, None, Cause::because(Reason::Loop));
    send_main_to(f, id, pc);
}

/// Says where the main thread is now, unless it must first finish its set-up.
fn send_main_to(f: &mut Frame, id: PlaybackId, pc: u32) -> Option<u32> {
    if f.playbacks.enter_at(id, pc) {
        return None;
    }
    f.scripts.send_main_to(f.cx.tree[id].script?, pc);
    Some(pc)
}

//! Every player: when it starts, and how it goes from one playback to the next.

mod save;
mod view;

use super::playback::Opening;
use super::playbacks::Playbacks;
use super::player::{Change, Plan, Player, Standing, Waiting};
use super::timing::Timing;
use super::{route, stems};
use crate::conductor::banks::Asset;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::clock::{HALF_FRAME, frames_for};
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::{OfPlayer, PlaybackId, PlayerId, ScopeId};
use crate::conductor::lines::Lines;
use crate::conductor::store::Column;
use crate::conductor::tree::{NewScope, Tree};
use crate::conductor::work;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Entry, Grid, Kind, Reads, Target};
use dalsegno_format::command::Switch;
use dalsegno_format::event::{EventKind, Noun, Reason, Resource};
use dalsegno_format::name::NameId;
use dalsegno_format::save::Route;
use dalsegno_format::time::Unit;

/// Changes of sequence and wraps by one player in one quantum. Each has a new script with new fuel, so sequences that
/// hand on to each other in no time need a bound of their own.
const MAX_CHANGES: u32 = 2 * QUANTUM as u32;

/// A change of sequence that is under way.
pub struct Departure {
    /// What was playing.
    pub old: Option<PlaybackId>,
    pub route: Route,
    /// Where the route leads on to, if it goes by way of a transition.
    pub onward: Option<Route>,
    /// None if no bank has the sequence.
    pub opening: Option<Opening>,
    /// The frames of the fade out, and of the fade in.
    pub fades: [u64; 2],
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Players(Column<OfPlayer, Player>);

impl std::ops::Index<PlayerId> for Players {
    type Output = Player;

    fn index(&self, id: PlayerId) -> &Player {
        &self.0[id]
    }
}

/// A sequence as a player finds it, reported if there is none.
fn known_sequence(cx: &mut Context, player: PlayerId, name: NameId, cause: Cause) -> Option<Asset> {
    let found = cx.banks.find(Kind::Sequence, name, Some(cx.tree[player].bank));
    if found.is_none() {
        cx.report_unknown(Noun::Sequence, name, player, cause);
    }
    found
}

fn set_calling(cx: &mut Context, id: PlaybackId, calling: bool) {
    cx.tree.set_calling(id, calling);
    cx.update_suspension(id.into());
    cx.tree.queue_steering(id.into());
}

impl Players {
    pub fn new(limit: usize) -> Self {
        Self(Column::new(limit))
    }

    /// Makes a silent player with no script, which is `awaiting` a grid if it is to start by its plan.
    pub fn add(
        &mut self,
        cx: &mut Context,
        name: NameId,
        plan: Plan,
        awaiting: Option<Grid>,
        asker: Asker,
    ) -> Option<PlayerId> {
        let Some(id) =
            cx.tree.add_player(NewScope { name, bank: plan.bank, parent: asker.scope, ..NewScope::default() })
        else {
            cx.report_full(Resource::Players, asker.scope, asker.cause);
            return None;
        };
        let (awaiting, (waiting, passed, standing, changes)) =
            (awaiting.map(|it| (it, asker.cause)), Default::default());
        self.0.put(id, Player { plan, awaiting, waiting, passed, standing, changes });
        cx.welcome(id.into());
        Some(id)
    }

    /// Leaves a player whose scope is over with nothing to play.
    pub fn end(&mut self, tree: &mut Tree, id: PlayerId) {
        tree.set_current(id, None);
        (self.0[id].awaiting, self.0[id].waiting) = (None, None);
    }

    pub fn standing_mut(&mut self, id: PlayerId) -> &mut Standing {
        &mut self.0[id].standing
    }

    pub fn elapse(&mut self, tree: &Tree) {
        tree.players().iter().for_each(|(id, _)| self.0[id].passed = Lines::default());
    }

    /// The lines that a scope's handlers see on this frame.
    pub fn lines_for(&self, tree: &Tree, playbacks: &Playbacks, scope: ScopeId) -> Lines {
        let Some(playback) = tree.music_of(scope).filter(|id| !tree[*id].rests()).map(|id| &playbacks[id]) else {
            return Lines::default();
        };
        let mut lines =
            if scope.playback().is_some() { Lines::default() } else { self.0[playback.player].passed.clone() };
        lines.merge(&playback.transport.lines);
        lines
    }

    /// The music that a player waits for before it starts, and the length of its own pickup there.
    fn leader_of<'a>(&self, cx: ContextRef<'a>, playbacks: &'a Playbacks, id: PlayerId) -> Option<(Timing<'a>, i128)> {
        let starter = cx.tree[id].parent;
        let oldest = || cx.tree.players().iter().filter(|(_, it)| it.current.is_some()).min_by_key(|it| it.1.serial);
        let leader = cx.tree.music_of(starter).or_else(|| oldest().filter(|_| starter.is_none())?.1.current);
        let leader = playbacks.timing(cx, leader.filter(|leader| !cx.tree[*leader].is_over())?);
        let inherited = if starter.is_some() { leader.playback.tempo.into() } else { 100.0 };
        Some((leader, self.0[id].plan.first().map_or(0, |first| leader.lead_of(first, inherited))))
    }

    /// If a player's wait to start ends on this frame: how late it is, and why it was started.
    pub fn take_due_start(&mut self, cx: ContextRef, playbacks: &Playbacks, id: PlayerId) -> Option<(i128, Cause)> {
        // What it has been asked to call meanwhile comes first.
        let (grid, cause) = self.0[id].awaiting.filter(|_| cx.tree[id].current.is_none())?;
        let late =
            self.leader_of(cx, playbacks, id).map_or(Some(HALF_FRAME), |(it, lead)| it.lateness_on(grid, lead))?;
        self.0[id].awaiting = None;
        Some((late, cause))
    }

    /// The wait for any start or switch that comes before its grid line, because of a pickup.
    pub fn frames_to_pickups(&self, cx: ContextRef, playbacks: &Playbacks) -> Option<u64> {
        let wait = |id| {
            let ((leader, lead), grid) = match self.0[id].awaiting {
                Some((grid, _)) => (self.leader_of(cx, playbacks, id)?, grid),
                None => {
                    let change = self.next_change(cx, playbacks, cx.tree[id].current?)?;
                    ((playbacks.timing(cx, change.from?), change.lead), change.waiting.grid)
                }
            };
            let wait = (lead > 0 && !leader.scope.rests()).then(|| leader.time_to_lead_in(grid, lead))??;
            Some(frames_for(wait, leader.playback.transport.pace))
        };
        cx.tree.players().iter().filter_map(|(id, _)| wait(id)).min()
    }

    pub fn make_current(&mut self, cx: &mut Context, playbacks: &mut Playbacks, id: PlayerId, new: Option<PlaybackId>) {
        if let Some(old) = cx.tree.set_current(id, new) {
            self.0[id].passed.merge(&playbacks[old].transport.lines);
            let beats = playbacks.timing(cx.as_ref(), old).beats();
            playbacks.beats.leave(id, old, beats);
        }
        if let Some(new) = new {
            let beats = playbacks.timing(cx.as_ref(), new).beats();
            playbacks.beats.enter(id, new, beats);
            // Players that this one started follow the new tempo.
            cx.charge(work::looks(15 * cx.tree.playbacks().len()));
            playbacks.update_paces(cx.tree);
        }
        cx.pending.changed |= Reads::POSITION;
        cx.pending.unsettled = true;
        cx.tree.queue_review(id);
    }

    /// Counts a change of sequence or a wrap, and says whether the player may make it.
    pub fn count_change(&mut self, id: PlayerId, quantum: u64) -> bool {
        let (count, counted) = &mut self.0[id].changes;
        *count = if std::mem::replace(counted, quantum) == quantum { *count + 1 } else { 1 };
        *count <= MAX_CHANGES
    }

    /// Has a player wait to make a switch, in place of any other, and says whether it does.
    pub fn request_switch(
        &mut self,
        cx: &mut Context,
        playbacks: &Playbacks,
        id: PlayerId,
        switch: Switch,
        cause: Cause,
    ) -> bool {
        let Some(to) = known_sequence(cx, id, switch.to, cause) else { return false };
        if switch.via.is_some_and(|via| known_sequence(cx, id, via, cause).is_none()) {
            return false;
        }
        let base = playbacks.calls(cx.tree[id].current).last();
        let is_transition = base.is_some_and(|base| playbacks[base].onward.is_some());
        let is_playing = base.is_some_and(|base| {
            playbacks[base].counts_as == switch.to || (cx.tree[base].name == switch.to && !is_transition)
        });
        if is_playing && (switch.on != Some(Grid::End) || is_transition) {
            self.0[id].waiting = None;
            return false;
        }
        let (waiting, transition) =
            route::complete(switch, base.map(|it| playbacks[it].counts_as), cx.banks.get(to.bank), cause);
        if let Some((index, probe)) = transition.zip(cx.out.probe()) {
            probe.use_transition(index);
        }
        let behind = base.filter(|base| is_playing && cx.tree[*base].calling);
        let earlier = self.0[id].waiting.replace(Waiting { behind, ..waiting });
        if earlier.is_none_or(|earlier| (earlier.route, earlier.grid) != (waiting.route, waiting.grid)) {
            cx.report(EventKind::SwitchWaiting { to: switch.to, on: waiting.grid }, id, cause);
        }
        cx.pending.unsettled = true;
        true
    }

    /// The switch of a player that is silent, and so has no grid to wait for.
    pub fn change_from_silence(&self, tree: &Tree, id: PlayerId) -> Option<Change> {
        let waiting = self.0[id].waiting.filter(|_| tree[id].current.is_none() && self.0[id].awaiting.is_none())?;
        Some(Change { from: None, lead: 0, waiting })
    }

    /// What follows a playback, if it is its player's current one.
    pub fn next_change(&self, cx: ContextRef, playbacks: &Playbacks, from: PlaybackId) -> Option<Change> {
        let id = Some(playbacks[from].player).filter(|id| cx.tree[*id].current == Some(from))?;
        let onward = || {
            let route = playbacks[from].onward?;
            let cause = Cause::because(Reason::SwitchedTo(route.counts_as));
            Some(Waiting { route, via: None, grid: Grid::End, fade_out: None, fade_in: None, behind: None, cause })
        };
        let waiting = self.0[id].waiting.filter(|waiting| waiting.behind.is_none()).or_else(onward)?;
        let Route { entry, plays, .. } = waiting.route;
        let is_new = || {
            let asset = cx.banks.find(Kind::Sequence, plays, Some(cx.tree[id].bank));
            playbacks.places.get(plays).is_none()
                && asset.is_some_and(|it| cx.banks.get(it.bank).label(it.index, NameId::of(Entry::LAST)).is_none())
        };
        let from_start = waiting.via.or((entry == Entry::Start || (entry == Entry::Last && is_new())).then_some(plays));
        let sequence = from_start.and_then(|name| cx.banks.find(Kind::Sequence, name, Some(cx.tree[id].bank)));
        let tempo = self.0[id].standing.get(Target::Tempo).number();
        let lead = sequence.map_or(0, |sequence| playbacks.timing(cx, from).lead_of(sequence, tempo));
        Some(Change { from: Some(from), lead, waiting })
    }

    /// The change that is to be carried out of a playback on this frame, and how late it is.
    pub fn due_change(
        &self,
        cx: ContextRef,
        playbacks: &Playbacks,
        from: PlaybackId,
        at_end: bool,
    ) -> Option<(Change, i128)> {
        let (change, music) = (self.next_change(cx, playbacks, from)?, playbacks.timing(cx, from));
        if let Some(late) = music.lateness_on(change.waiting.grid, change.lead) {
            return Some((change, late));
        }
        // The end of a loop is bar 1. After any other end no line will come, unless there is a caller to go back to.
        let is_last_chance = match music.wraps() {
            true => change.lead == 0 && matches!(change.waiting.grid, Grid::Every(..)),
            false => music.playback.returns_to.is_none(),
        };
        (at_end && is_last_chance).then_some((Change { lead: 0, ..change }, music.playback.transport.late))
    }

    /// Notes when a waiting switch is expected, and tells the streams where it will enter.
    pub fn look_ahead(&self, cx: &mut Context, playbacks: &mut Playbacks, from: PlaybackId) {
        let change = self.next_change(cx.as_ref(), playbacks, from).filter(|_| !cx.clock.skipping);
        let music = playbacks.timing(cx.as_ref(), from);
        let wait = change.and_then(|change| music.time_to_lead_in(change.waiting.grid, change.lead));
        let at = wait.map(|wait| music.playback.transport.time + wait);
        let opening = change.filter(|change| change.waiting.via.is_none()).zip(at).and_then(|(change, at)| {
            let own = cx.tree[music.playback.player].bank;
            route::opening(cx.banks, &playbacks.places, own, change.waiting.route, Some((music, music.tick_at(at))))
        });
        playbacks.get_mut(from).changes_at = at;
        opening.inspect(|opening| stems::expect(cx, opening));
    }

    /// Begins to carry out a switch: works out where it leads, and leaves the player with nothing current.
    pub fn depart(&mut self, cx: &mut Context, playbacks: &mut Playbacks, id: PlayerId, waiting: Waiting) -> Departure {
        let old = cx.tree[id].current;
        let base = playbacks.calls(old).last().map(|base| playbacks.timing(cx.as_ref(), base));
        let base = base.map(|base| (base, base.exact_tick()));
        let beats_before = base.map_or(0, |(base, at)| base.sequence.time.count_at(Unit::Beat, at));
        let onward = waiting.via.map(|_| Route { beats_before, ..waiting.route });
        let route = waiting.first_route();
        let frames = |fade| playbacks.frames_in(cx.as_ref(), fade, id.into());
        let fades = [waiting.fade_out.map_or(0, frames), waiting.fade_in.map_or(0, frames)];
        let opening = route::opening(cx.banks, &playbacks.places, cx.tree[id].bank, route, base);
        self.0[id].waiting = None;
        self.make_current(cx, playbacks, id, None);
        Departure { old, route, onward, opening, fades }
    }

    /// Cuts a playback loose from its player, and gives its caller. With `leaves` it plays on for that long under the
    /// next one's pickup, and then fades for that many frames.
    pub fn supersede(
        tree: &mut Tree,
        playbacks: &mut Playbacks,
        id: PlaybackId,
        leaves: Option<(i128, u64)>,
    ) -> Option<PlaybackId> {
        tree.set_superseded(id, true);
        let playback = playbacks.get_mut(id);
        (playback.onward, playback.leaves) =
            (None, leaves.map(|(left, fade)| (playback.transport.elapsed + left, fade)));
        playback.returns_to.take()
    }

    /// Ends a switch, now that `id` has been opened for it.
    pub fn arrive(playbacks: &mut Playbacks, id: PlaybackId, route: Route, onward: Option<Route>) {
        let playback = playbacks.get_mut(id);
        (playback.counts_as, playback.onward) = (route.counts_as, onward);
    }

    /// Where a call would begin, unless it is not to be made.
    pub fn plan_call(
        cx: &mut Context,
        playbacks: &Playbacks,
        id: PlayerId,
        name: NameId,
        asker: Asker,
    ) -> Option<Opening> {
        let (sequence, caller) = (known_sequence(cx, id, name, asker.cause)?, cx.tree[id].current);
        let mut called = playbacks.calls(caller).filter(|it| playbacks[*it].returns_to.is_some());
        // The game and a player's script run through calls, so they may ask again before the first is over.
        let is_again = asker.scope.and_then(ScopeId::playback).is_none() && called.any(|it| cx.tree[it].name == name);
        let late = caller.map_or(HALF_FRAME, |caller| playbacks[caller].transport.late);
        (!is_again).then(|| Opening { late, ..Opening::at(cx.banks, sequence, 0) })
    }

    /// Has `caller` wait for `callee`, which has just been opened.
    pub fn wait_for_call(
        &mut self,
        cx: &mut Context,
        playbacks: &mut Playbacks,
        (caller, callee): (Option<PlaybackId>, PlaybackId),
        for_stop: Option<ScopeId>,
    ) {
        let playback = playbacks.get_mut(callee);
        (playback.returns_to, playback.for_stop) = (caller, for_stop);
        if let Some(caller) = caller {
            set_calling(cx, caller, true);
            if let Some(waiting) = &mut self.0[playback.player].waiting {
                waiting.behind = waiting.behind.or(Some(caller));
            }
        }
    }

    /// Goes back to whichever playback called `ended`, and gives that if it now goes on.
    pub fn return_from(
        &mut self,
        cx: &mut Context,
        playbacks: &mut Playbacks,
        ended: PlaybackId,
    ) -> Option<PlaybackId> {
        let playback = playbacks.get_mut(ended);
        let (id, late, caller) = (playback.player, playback.transport.late, playback.returns_to.take());
        if let Some(waiting) = &mut self.0[id].waiting {
            waiting.behind = waiting.behind.filter(|behind| Some(*behind) != caller && *behind != ended);
        }
        if cx.tree[id].current != Some(ended) {
            // A caller was stopped from outside, so what it called goes back further.
            let (called, _) = cx.tree.playbacks().iter().find(|(it, _)| playbacks[*it].returns_to == Some(ended))?;
            playbacks.get_mut(called).returns_to = caller;
            return None;
        }
        self.make_current(cx, playbacks, id, caller);
        set_calling(cx, caller?, false);
        // The caller takes over the fraction of a frame that the call has cost.
        let playback = playbacks.get_mut(caller?);
        playback.transport.time += late - std::mem::replace(&mut playback.transport.late, late);
        playback.transport.read_position(cx.banks.sequence(playback.sequence));
        caller
    }

    /// Whether a player has nothing to play, its script aside.
    pub fn is_idle(&self, tree: &Tree, id: PlayerId) -> bool {
        let player = &self.0[id];
        let has_live_child = || tree.children(id.into()).any(|child| !tree[child].is_over());
        tree[id].current.is_none()
            && player.awaiting.is_none()
            && player.waiting.is_none()
            && !(player.plan.first.is_none() && has_live_child())
    }

    pub fn is_endless(&self, cx: ContextRef, playbacks: &Playbacks, id: PlayerId) -> bool {
        let plan = self.0[id].plan;
        let goes_round = |asset: Asset| {
            let sequence = cx.banks.sequence(asset);
            sequence.looped
                || sequence.script.is_some_and(|index| cx.banks.script_index(Asset { index, ..asset }).repeats)
        };
        plan.script.is_some()
            || cx.tree[id].current.map(|it| playbacks[it].sequence).or(plan.first()).is_some_and(goes_round)
    }
}

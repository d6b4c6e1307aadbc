//! Changing what a player plays: switches, transitions and calls.

use super::playback::Opening;
use crate::conductor::banks::Asset;
use crate::conductor::commands::Asker;
use crate::conductor::motion::Aim;
use crate::conductor::scope::{Life, Owner};
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::Key;
use dalsegno_format::bank::{Duration, Entry, Grid, Kind};
use dalsegno_format::command::Switch;
use dalsegno_format::event::{EventKind, Reason};
use dalsegno_format::name::NameId;
pub(in crate::conductor) use dalsegno_format::save::Route;
use dalsegno_format::time::{Tick, Unit};

/// A switch that has yet to be carried out.
#[derive(Clone, Copy, Debug)]
pub(in crate::conductor) struct Waiting {
    pub route: Route,
    pub via: Option<NameId>,
    pub grid: Grid,
    pub fade: Option<Duration>,
    /// The caller on whose grid it waits, and for whose return.
    pub behind: Option<Key>,
    pub cause: Cause,
}

/// What a player will do next: a waiting switch, or else the second half of a transition.
#[derive(Clone, Copy)]
pub(in crate::conductor) struct Change {
    pub from: Key,
    pub grid: Grid,
    /// The pickup of what starts.
    pub lead: i128,
    pub waiting: Waiting,
}

impl Step<'_> {
    /// The playback at the bottom of a player's calls.
    fn base_of(&self, player: Key) -> Option<Key> {
        let callers = |key: &Key| self.state.playbacks[*key].returns_to;
        std::iter::successors(self.state.players[player].current, callers).last()
    }

    fn find_sequence(&self, name: NameId, player: Key) -> Option<Asset> {
        self.banks.find(Kind::Sequence, name, Some(self.state.players[player].scope.bank))
    }

    fn known_sequence(&mut self, name: NameId, player: Key, asker: Asker) -> Option<Asset> {
        let found = self.find_sequence(name, player);
        if found.is_none() {
            self.tell_unknown("sequence", name, Some(Owner::Player(player)), asker.cause);
        }
        found
    }

    pub fn request_switch(&mut self, player: Key, switch: Switch, asker: Asker) {
        let Some(to) = self.known_sequence(switch.to, player, asker) else { return };
        if switch.via.is_some_and(|via| self.known_sequence(via, player, asker).is_none()) {
            return;
        }
        let (bank, base) = (self.banks.get(to.bank), self.base_of(player));
        let playing = base.map(|key| &self.state.playbacks[key]);
        let matches = |names: &[NameId], name| names.is_empty() || names.contains(&name);
        let usual = playing.and_then(|playing| {
            bank.transitions
                .iter()
                .zip(0..)
                .find(|(it, _)| matches(&it.from, playing.counts_as) && matches(&it.to, switch.to))
        });
        let (usual, transition) = usual.unzip();
        let grid = switch.on.or(usual.and_then(|it| it.on)).unwrap_or(Grid::Every(1, Unit::Bar));
        let is_playing =
            playing.is_some_and(|it| it.counts_as == switch.to || (it.goes_by(switch.to) && it.onward.is_none()));
        if is_playing && (switch.on != Some(Grid::End) || playing.is_some_and(|it| it.onward.is_some())) {
            self.state.players[player].waiting = None;
            return;
        }
        transition.into_iter().for_each(|index| self.out.use_transition(index));
        let name_of = |index: u32| bank.sequences[index as usize].name.id();
        let entry = switch.at.or(usual.and_then(|it| it.at)).unwrap_or(Entry::Start);
        let plays = usual.and_then(|it| it.into).map_or(switch.to, name_of);
        let waiting = Waiting {
            route: Route { plays, counts_as: switch.to, entry, beats_before: 0 },
            via: switch.via.or(usual.and_then(|it| it.via).map(name_of)),
            grid,
            fade: switch.fade.or(usual.and_then(|it| it.fade)),
            behind: base.filter(|base| is_playing && self.state.playbacks[*base].calling),
            cause: asker.cause,
        };
        let earlier = self.state.players[player].waiting.replace(waiting);
        if earlier.is_none_or(|earlier| (earlier.route, earlier.grid) != (waiting.route, grid)) {
            self.tell(EventKind::SwitchWaiting { to: switch.to, on: grid }, Some(Owner::Player(player)), asker.cause);
        }
        self.state.unsettled = true;
        if base.is_none() && self.state.players[player].awaiting.is_none() {
            self.carry_out(player, None, waiting, super::HALF_FRAME);
        }
    }

    pub fn next_change(&self, key: Key) -> Option<Change> {
        let (player, from) = (&self.state.players[key], self.state.players[key].current?);
        let onward = self.state.playbacks[from].onward.map(|route| {
            let cause = Cause::because(Reason::SwitchedTo(route.counts_as));
            Waiting { route, via: None, grid: Grid::End, fade: None, behind: None, cause }
        });
        let waiting = player.waiting.filter(|waiting| waiting.behind.is_none()).or(onward)?;
        let from_start = waiting.via.or((waiting.route.entry == Entry::Start).then_some(waiting.route.plays));
        let tempo = player.standing_value(dalsegno_format::bank::Target::Tempo);
        let lead =
            from_start.and_then(|name| self.find_sequence(name, key)).map_or(0, |it| self.lead_of(it, from, tempo));
        Some(Change { from, grid: waiting.grid, lead, waiting })
    }

    /// Whether a switch is to be carried out of this playback on this frame.
    pub fn must_leave(&self, playback: Key) -> bool {
        let change = self.next_change(self.state.playbacks[playback].player).filter(|change| change.from == playback);
        change.is_some_and(|change| self.lateness_on(playback, change.grid, change.lead).is_some())
    }

    /// Where a route enters its sequence, coming from the tick `at` of the playback `from`.
    pub(super) fn opening_for(&self, player: Key, route: Route, from: Option<(Key, Tick)>) -> Option<Opening> {
        let asset = self.find_sequence(route.plays, player)?;
        Some(match (route.entry, from) {
            (Entry::Label(label), _) => match self.banks.get(asset.bank).label(asset.index, label) {
                Some(marker) => Opening { pc: marker.pc, ..self.opening(asset, marker.tick) },
                None => self.opening(asset, 0),
            },
            (Entry::Same, Some((from, at))) => {
                let (old, new) = (&self.sequence_of(from).time, self.banks.sequence(asset));
                let beat = old.count_at(Unit::Beat, at);
                let beats = new.time.count_at(Unit::Beat, new.end - 1) + 1;
                let line = new.time.start_of(Unit::Beat, beat.wrapping_add(route.beats_before).max(0) % beats.max(1));
                let into_beat = i128::from(at - old.start_of(Unit::Beat, beat));
                let into_beat =
                    into_beat * i128::from(new.time.meter_at(line).beat()) / i128::from(old.meter_at(at).beat());
                self.opening(asset, line + into_beat as Tick)
            }
            _ => self.opening(asset, 0),
        })
    }

    /// Starts what a switch leads to. What was playing gives way once the pickup of `change` has passed.
    pub(super) fn carry_out(&mut self, player: Key, change: Option<Change>, waiting: Waiting, late: i128) {
        let base = self.base_of(player).map(|base| (base, self.exact_tick(base)));
        let beats_before = base.map_or(0, |(base, at)| self.sequence_of(base).time.count_at(Unit::Beat, at));
        let (route, onward) = match waiting.via {
            Some(via) => {
                let onward = Route { beats_before, ..waiting.route };
                (Route { plays: via, entry: Entry::Start, ..waiting.route }, Some(onward))
            }
            None => (waiting.route, None),
        };
        let fade = waiting.fade.map_or(0, |fade| self.frames_in(fade, Some(Owner::Player(player))));
        let (opening, old) = (self.opening_for(player, route, base), self.state.players[player].current);
        self.state.players[player].waiting = None;
        self.make_current(player, None);
        let cause = waiting.cause.with(Reason::SwitchedTo(route.counts_as));
        let mut leaving = old;
        while let Some(key) = leaving {
            let playback = &mut self.state.playbacks[key];
            (leaving, playback.superseded, playback.onward) = (playback.returns_to.take(), true, None);
            match change.filter(|change| change.from == key && change.lead > 0 && change.grid != Grid::Now) {
                Some(change) => playback.leaves = Some((playback.elapsed - late + change.lead, fade)),
                None => self.leave(key, fade, cause),
            }
        }
        let Some(opening) = opening else {
            return self.tell_unknown("sequence", route.plays, Some(Owner::Player(player)), waiting.cause);
        };
        if let Entry::Label(label) = route.entry
            && self.banks.get(opening.sequence.bank).label(opening.sequence.index, label).is_none()
        {
            self.tell_unknown("label", label, Some(Owner::Player(player)), waiting.cause);
        }
        let Some(key) = self.open(player, &Opening { late, ..opening }, waiting.cause) else { return };
        let playback = &mut self.state.playbacks[key];
        (playback.counts_as, playback.onward) = (route.counts_as, onward);
        if fade > 0 {
            (playback.scope.fade, playback.scope.crossfades) = (0.0, true);
            self.sweep(Aim::Fade(Owner::Playback(key)), 1.0, fade, None);
        }
    }

    /// Ends a playback that its player has gone on from.
    pub fn leave(&mut self, key: Key, fade: u64, cause: Cause) {
        let (owner, at_end) = (Owner::Playback(key), self.is_at_end(key));
        let playback = &mut self.state.playbacks[key];
        playback.leaves = None;
        if fade > 0 && !playback.rests() && (!at_end || self.wraps(key)) {
            self.state.playbacks[key].scope.crossfades = true;
            self.tell_end(key, cause);
            return self.fade_away(owner, fade, cause);
        }
        self.for_children(owner, |step, child| {
            if matches!(child, Owner::Player(_)) && step.state.scope(child).life == Life::Live {
                step.dismiss(child);
            }
        });
        self.finish(owner, cause);
    }

    pub fn call(&mut self, player: Key, sequence: NameId, errand: Option<Owner>, asker: Asker) {
        let Some(asset) = self.known_sequence(sequence, player, asker) else { return };
        let caller = self.state.players[player].current;
        let calls = std::iter::successors(caller, |key| self.state.playbacks[*key].returns_to);
        let mut called = calls.map(|key| &self.state.playbacks[key]).filter(|it| it.returns_to.is_some());
        // The game and a player's script run through calls, so they may ask again before the first is over.
        let is_again = !matches!(asker.owner, Some(Owner::Playback(_))) && called.any(|it| it.scope.name == sequence);
        if is_again || !self.hop(player, asker.cause) {
            return;
        }
        let late = caller.map_or(super::HALF_FRAME, |caller| self.state.playbacks[caller].late);
        if let Some(caller) = caller.filter(|_| self.state.playbacks.room() > 0) {
            self.release_all_notes(caller);
        }
        let Some(key) = self.open(player, &Opening { late, ..self.opening(asset, 0) }, asker.cause) else { return };
        (self.state.playbacks[key].returns_to, self.state.playbacks[key].errand) = (caller, errand);
        if let Some(caller) = caller {
            self.set_calling(caller, true);
            if let Some(waiting) = &mut self.state.players[player].waiting {
                waiting.behind = waiting.behind.or(Some(caller));
            }
        }
    }

    pub fn set_calling(&mut self, key: Key, calling: bool) {
        self.state.playbacks[key].calling = calling;
        self.state.update_hold(Owner::Playback(key));
        self.state.touch_alone(Owner::Playback(key));
    }

    /// Goes back to whichever playback called `ended`, which may be none.
    pub(super) fn return_from(&mut self, ended: Key) {
        let playback = &mut self.state.playbacks[ended];
        let (player, late, caller) = (playback.player, playback.late, playback.returns_to.take());
        if let Some(waiting) = &mut self.state.players[player].waiting {
            waiting.behind = waiting.behind.filter(|behind| Some(*behind) != caller && *behind != ended);
        }
        if self.state.players[player].current != Some(ended) {
            // A caller was stopped from outside, so what it called goes back further.
            let called = self.state.playbacks.iter().find(|(_, it)| it.returns_to == Some(ended)).map(|(key, _)| key);
            return called.into_iter().for_each(|key| self.state.playbacks[key].returns_to = caller);
        }
        self.make_current(player, caller);
        if let Some(caller) = caller {
            // The caller takes over the fraction of a frame that the call has cost.
            let playback = &mut self.state.playbacks[caller];
            let shift = late - std::mem::replace(&mut playback.late, late);
            playback.time += shift;
            self.set_calling(caller, false);
            self.serve_again(Owner::Playback(caller));
            self.read_position(caller);
        }
    }
}

//! What a playback does on one frame: its statements, any switch, and its end; and then its notes.

use super::Player;
use crate::conductor::scope::{Life, Owner};
use crate::conductor::script::frames_for;
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::{Key, Walk};
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Grid;
use dalsegno_format::event::{EventKind, Fault, Reason};

/// Changes of sequence and wraps by one player in one quantum. Each has a new script with new fuel, so sequences that
/// hand on to each other in no time need a bound of their own.
const MAX_HOPS: u32 = 2 * QUANTUM as u32;

impl Step<'_> {
    pub fn drive_music(&mut self) {
        let [mut players, mut playbacks] = <[Walk; 2]>::default();
        while let Some(key) = players.next(&self.state.players) {
            self.begin_if_due(key);
            self.run_main(Owner::Player(key));
            // Each change of sequence is followed at once, so that handlers see the player where it ends up.
            let mut driven = None;
            while let Some(current) = self.state.players[key].current.filter(|current| driven != Some(*current)) {
                driven = Some(current);
                self.drive(current);
            }
            if let Player { current: None, awaiting: None, waiting: Some(waiting), .. } = self.state.players[key] {
                self.carry_out(key, None, waiting, super::HALF_FRAME);
            }
        }
        while let Some(key) = playbacks.next(&self.state.playbacks) {
            if self.state.playbacks[key].superseded {
                self.drive(key);
            }
        }
    }

    pub(super) fn is_at_end(&self, key: Key) -> bool {
        self.state.playbacks[key].ending || self.state.playbacks[key].tick >= self.sequence_of(key).end
    }

    /// A sequence that was called, or that is a transition, plays once even if it is a loop.
    pub(super) fn wraps(&self, key: Key) -> bool {
        let playback = &self.state.playbacks[key];
        self.sequence_of(key).looped && !playback.ending && playback.onward.is_none() && playback.returns_to.is_none()
    }

    fn drive(&mut self, key: Key) {
        let (owner, player) = (Owner::Playback(key), self.state.playbacks[key].player);
        while self.state.playbacks[key].scope.life != Life::Over {
            let playback = &self.state.playbacks[key];
            if let Some((_, fade)) = playback.leaves.filter(|(at, _)| *at <= playback.elapsed) {
                let next = self.state.players[player].current.map(|it| self.state.playbacks[it].counts_as);
                self.leave(key, fade, Cause::because(next.map_or(Reason::Finished, Reason::SwitchedTo)));
                continue;
            }
            self.run_main(owner);
            let playback = &self.state.playbacks[key];
            let at_end = !playback.rests() && self.is_at_end(key);
            if playback.scope.life == Life::Over || playback.calling {
                return;
            }
            if at_end {
                self.state.playbacks[key].lines.end = true;
                self.tell_markers_passed(key, u32::MAX);
            }
            if self.switch_if_due(key, at_end) {
                continue;
            }
            if !at_end {
                return;
            }
            if self.wraps(key) {
                if self.hop(player, Cause::NONE) {
                    self.wrap(key);
                }
            } else if !std::mem::replace(&mut self.state.playbacks[key].had_last_word, true) {
                self.run_last_handlers(owner);
                if self.state.playbacks[key].returns_to.is_none() && self.state.players[player].current == Some(key) {
                    self.run_last_handlers(Owner::Player(player));
                }
            } else {
                self.finish(owner, Cause::because(Reason::Finished));
            }
        }
    }

    fn wrap(&mut self, key: Key) {
        let (asset, origin) = (self.state.playbacks[key].asset(), self.sequence_of(key).time.origin());
        self.jump(key, origin, None, Cause::because(Reason::Loop));
        self.send_main_to(key, self.entry_at(asset, origin));
    }

    fn switch_if_due(&mut self, key: Key, at_end: bool) -> bool {
        let player = self.state.playbacks[key].player;
        let Some(mut change) = self.next_change(player).filter(|change| change.from == key) else { return false };
        let playback = &self.state.playbacks[key];
        let mut late = self.lateness_on(key, change.grid, change.lead);
        // The end of a loop is bar 1. After any other end no line will come, unless there is a caller to go back to.
        let is_last_chance = match self.wraps(key) {
            true => change.lead == 0 && matches!(change.grid, Grid::Every(..)),
            false => playback.returns_to.is_none(),
        };
        if late.is_none() && at_end && is_last_chance {
            (late, change.lead) = (Some(playback.late), 0);
        }
        let Some(late) = late else { return false };
        if self.hop(player, change.waiting.cause) {
            self.carry_out(player, Some(change), change.waiting, late);
        }
        true
    }

    /// Counts a change of sequence. A player that makes too many is closed and reported, and this gives `false`.
    pub(super) fn hop(&mut self, key: Key, cause: Cause) -> bool {
        let (quantum, (hops, counted)) = (self.state.now / QUANTUM as u64, &mut self.state.players[key].hops);
        *hops = if std::mem::replace(counted, quantum) == quantum { *hops + 1 } else { 1 };
        let allowed = *hops <= MAX_HOPS;
        if !allowed {
            self.tell(EventKind::Error(Fault::Spin), Some(Owner::Player(key)), cause);
            self.close(Owner::Player(key), Cause::NONE);
        }
        allowed
    }

    /// The part of a scope's end that is a playback's own.
    pub fn end_playback(&mut self, key: Key, cause: Cause) {
        // Notes that hang over the written end are its tail. Anywhere else they belong to music that has been left.
        if self.state.playbacks[key].tick < self.sequence_of(key).end {
            self.release_all_notes(key);
        }
        self.lift_pedals(key);
        self.let_stems_go(key);
        self.tell_end(key, cause);
        let playback = &mut self.state.playbacks[key];
        (playback.leaves, playback.calling) = (None, false);
        playback.errand.into_iter().for_each(|owner| self.state.doubt(owner));
        self.return_from(key);
    }

    pub(super) fn tell_end(&mut self, key: Key, cause: Cause) {
        let playback = &mut self.state.playbacks[key];
        let name = playback.scope.name;
        if !std::mem::replace(&mut playback.end_told, true) {
            self.tell(EventKind::SequenceEnd { name }, Some(Owner::Playback(key)), cause);
        }
    }

    pub fn cut_playback(&mut self, key: Key) {
        self.for_voices_of(key, |step, voice, _| step.cut_voice(voice));
        self.drop_all_notes(key);
    }

    /// Reports the markers that the playhead has reached, of those on its tick only the ones written before `pc`.
    pub fn tell_markers_passed(&mut self, key: Key, pc: u32) {
        let markers = &self.sequence_of(key).markers;
        loop {
            let playback = &mut self.state.playbacks[key];
            let untold = markers[..playback.next.marker].get(playback.next.untold_marker);
            let Some(marker) = untold.filter(|marker| marker.pc < pc || pc == u32::MAX) else { return };
            playback.next.untold_marker += 1;
            if !playback.superseded {
                self.tell(EventKind::Marker { name: marker.name.id() }, Some(Owner::Playback(key)), Cause::NONE);
            }
        }
    }

    fn tell_beat(&mut self, key: Key) {
        let playback = &mut self.state.playbacks[key];
        if std::mem::take(&mut playback.next.beat_untold) && !playback.superseded {
            let (tick, time, pace, next) = (playback.tick, playback.time, playback.pace, playback.next.beat);
            let (place, length) =
                (self.sequence_of(key).time.bar_beat(tick), frames_for(self.time_at(key, next) - time, pace));
            let beat = EventKind::Beat { bar: place.bar, beat: place.beat, length: length.min(u32::MAX.into()) as u32 };
            self.tell(beat, Some(Owner::Playback(key)), Cause::NONE);
        }
    }

    /// Sounds what is due, now that every script has had its say.
    pub fn play_music(&mut self) {
        // All that ends comes before all that starts, so that its voices give way first.
        let [mut ending, mut starting] = <[Walk; 2]>::default();
        while let Some(key) = ending.next(&self.state.playbacks) {
            self.end_due_notes(key);
        }
        while let Some(key) = starting.next(&self.state.playbacks) {
            let playback = &self.state.playbacks[key];
            if playback.scope.life != Life::Over && !playback.rests() {
                self.tell_beat(key);
                self.tell_markers_passed(key, u32::MAX);
                self.apply_due_controls(key);
                self.follow_channels(key);
                self.follow_pitch_maps(key);
                self.start_due_notes(key);
                self.place_stems(key);
                self.look_ahead(key);
            }
        }
    }
}

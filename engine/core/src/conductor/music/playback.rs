//! One sequence being played: its playhead, and how that moves and jumps.

use arrayvec::ArrayVec;

use super::switch::Route;
use super::{HALF_FRAME, Lines};
use crate::conductor::banks::Asset;
use crate::conductor::scope::{Life, Owner, Scope};
use crate::conductor::script::{Wait, frames_for};
use crate::conductor::state::State;
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::{Key, Walk};
use dalsegno_format::bank::{Index, MAX_PARTS, Reads, Sequence};
use dalsegno_format::event::EventKind;
use dalsegno_format::name::NameId;
use dalsegno_format::time::{SECOND, Tick, Unit};

#[derive(Clone, Debug)]
pub(in crate::conductor) struct Playback {
    pub scope: Scope,
    pub player: Key,
    pub sequence: Index,
    /// What it stands in for, if a transition chose it; else its own name.
    pub counts_as: NameId,
    /// Slots in the pool of parts.
    pub parts: ArrayVec<u16, MAX_PARTS>,

    pub time: i128,
    /// Like `time`, but it never jumps. Notes end by it.
    pub elapsed: i128,
    /// How far `time` moves in a frame.
    pub pace: i128,
    /// As a percentage.
    pub tempo: f32,
    /// The last tick that `time` has reached.
    pub tick: Tick,
    /// How far `time` is past the line or statement that this frame is for. Whatever follows starts that late.
    pub late: i128,
    pub lines: Lines,
    pub next: Cursors,

    /// Until its set-up is over: where the main thread then goes on.
    pub entry: Option<u32>,
    /// Where it came in, until its main thread has caught up.
    pub joined: Option<Tick>,
    /// Its script has said `end`.
    pub ending: bool,
    /// Its handlers have had their turn on the line where it ends.
    pub had_last_word: bool,
    /// It waits for the sequence that it called.
    pub calling: bool,
    pub returns_to: Option<Key>,
    /// The scope whose stop waits for this call.
    pub errand: Option<Owner>,
    /// Where it leads, if it is a transition.
    pub onward: Option<Route>,
    /// Its player has gone on to another sequence.
    pub superseded: bool,
    /// While the next one's pickup plays over it: when it gives way, by `elapsed`, and the frames of its fade.
    pub leaves: Option<(i128, u64)>,
    pub end_told: bool,
    /// Its stems are not where the playhead is.
    pub stems_astray: bool,
    /// Some part's voices have yet to hear of a change to its channel.
    pub channels_moved: bool,
    /// The `time` at which its player is expected to leave it.
    pub changes_at: Option<i128>,
}

/// What a playback has yet to do.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::conductor) struct Cursors {
    pub beat: Tick,
    /// A beat has begun that the game has not been told of.
    pub beat_untold: bool,
    pub marker: usize,
    pub untold_marker: usize,
    pub control: usize,
    pub note: usize,
    /// No note ends before this, by `elapsed`.
    pub release: Option<i128>,
}

impl Playback {
    pub fn rests(&self) -> bool {
        self.scope.held || self.calling
    }

    /// Whether it is what its player plays, or will go back to.
    pub fn is_in_play(&self) -> bool {
        self.scope.life != Life::Over && !self.superseded
    }

    pub fn goes_by(&self, name: NameId) -> bool {
        self.scope.name == name || self.counts_as == name
    }

    pub fn asset(&self) -> Asset {
        Asset { bank: self.scope.bank, index: self.sequence }
    }
}

impl State {
    pub fn set_tempo(&mut self, playback: Key, percent: f32) {
        self.playbacks[playback].tempo = percent;
        let mut playbacks = Walk::default();
        while let Some(key) = playbacks.next(&self.playbacks) {
            self.update_pace(key);
        }
    }

    /// A player that a script started keeps in step with that script's music, so its tempo counts too.
    pub fn update_pace(&mut self, key: Key) {
        let (mut ratio, mut below) = (1.0, None);
        for above in self.lineage(Some(Owner::Playback(key))) {
            let music = match (above, below) {
                (Owner::Playback(key), _) => Some(key),
                (Owner::Player(_), Some(Owner::Playback(_))) | (Owner::Sound(_), _) => None,
                (Owner::Player(key), _) => self.players[key].current,
            };
            ratio *= music.map_or(1.0, |key| f64::from(self.playbacks[key].tempo) / 100.0);
            below = Some(above);
        }
        let pace = SECOND / 1_000_000 * libm::round(ratio.clamp(0.01, 10.0) * 1e6) as i128;
        if std::mem::replace(&mut self.playbacks[key].pace, pace) != pace {
            self.touch_alone(Owner::Playback(key));
        }
    }
}

impl<'a> Step<'a> {
    pub fn sequence_of(&self, playback: Key) -> &'a Sequence {
        self.banks.sequence(self.state.playbacks[playback].asset())
    }

    pub fn time_at(&self, playback: Key, tick: Tick) -> i128 {
        self.sequence_of(playback).time.time_at(tick) * i128::from(self.state.rate)
    }

    pub fn tick_at(&self, playback: Key, time: i128) -> Tick {
        self.sequence_of(playback).time.tick_at(time.div_euclid(self.state.rate.into()))
    }

    /// The tick that this frame stands for.
    pub fn exact_tick(&self, key: Key) -> Tick {
        let playback = &self.state.playbacks[key];
        self.tick_at(key, playback.time - playback.late).max(0)
    }

    pub fn elapse_music(&mut self, frames: u64) {
        let [mut players, mut playbacks] = <[Walk; 2]>::default();
        while let Some(key) = players.next(&self.state.players) {
            self.state.players[key].passed = Lines::default();
        }
        while let Some(key) = playbacks.next(&self.state.playbacks) {
            let playback = &mut self.state.playbacks[key];
            let passed = playback.pace * i128::from(frames);
            if playback.rests() {
                continue;
            }
            playback.elapsed += passed;
            if playback.scope.life != Life::Over {
                playback.time += passed;
                (playback.lines, playback.late, playback.had_last_word) = (Lines::default(), playback.pace / 2, false);
                self.read_position(key);
            }
        }
    }

    /// Notes the tick and the lines that the playhead has reached.
    pub(super) fn read_position(&mut self, key: Key) {
        let (sequence, tick) = (self.sequence_of(key), self.tick_at(key, self.state.playbacks[key].time));
        let playback = &mut self.state.playbacks[key];
        let mut line = None;
        playback.tick = tick;
        if playback.next.beat <= tick {
            let (map, bar) = (&sequence.time, sequence.time.count_at(Unit::Bar, tick));
            if map.start_of(Unit::Bar, bar) >= playback.next.beat {
                playback.lines.add_count(Unit::Bar, bar);
            }
            playback.lines.add_count(Unit::Beat, map.count_at(Unit::Beat, tick));
            line = Some(playback.next.beat);
            (playback.next.beat, playback.next.beat_untold) = (map.line_after(Unit::Beat, 1, tick), true);
            self.state.changed |= Reads::POSITION;
        }
        while let Some(marker) = sequence.markers.get(playback.next.marker).filter(|marker| marker.tick <= tick) {
            playback.lines.add_marker(marker.name.id());
            playback.next.marker += 1;
            line = line.or(Some(marker.tick));
        }
        if let Some(line) = (tick >= sequence.end).then_some(sequence.end).or(line) {
            self.arrive(key, line);
        }
    }

    /// Makes `tick` what this frame stands for, if it lies within the frame.
    pub fn arrive(&mut self, key: Key, tick: Tick) {
        let late = self.state.playbacks[key].time - self.time_at(key, tick);
        let playback = &mut self.state.playbacks[key];
        if late < playback.pace.max(SECOND) {
            playback.late = late;
        }
    }

    /// Puts the playhead at `tick`, with everything that the file sets as it is there.
    pub(super) fn seek(&mut self, key: Key, tick: Tick) {
        let (sequence, time) = (self.sequence_of(key), self.time_at(key, tick));
        let playback = &mut self.state.playbacks[key];
        let marker = sequence.markers.partition_point(|marker| marker.tick < tick);
        playback.next = Cursors {
            beat: sequence.time.line_after(Unit::Beat, 1, tick - 1),
            beat_untold: false,
            marker,
            untold_marker: marker,
            control: sequence.controls.partition_point(|change| change.tick < tick),
            note: sequence.notes.partition_point(|note| note.tick < tick),
            release: playback.next.release,
        };
        (playback.time, playback.ending, playback.joined) = (time + playback.late, false, Some(tick));
        self.let_stems_go(key);
        self.lift_pedals(key);
        self.chase_controls(key);
        self.read_position(key);
        self.state.changed |= Reads::POSITION;
        self.state.unsettled = true;
    }

    pub fn jump(&mut self, key: Key, to: Tick, label: Option<NameId>, cause: Cause) {
        self.tell(EventKind::Jump { label, from: self.exact_tick(key), to }, Some(Owner::Playback(key)), cause);
        self.seek(key, to);
    }

    /// Sends the playhead and the main thread to a label, and gives the latter's new place.
    pub fn goto(&mut self, key: Key, label: NameId, cause: Cause) -> Option<u32> {
        let asset = self.state.playbacks[key].asset();
        let Some(marker) = self.banks.get(asset.bank).label(asset.index, label) else {
            self.tell_unknown("label", label, Some(Owner::Playback(key)), cause);
            return None;
        };
        self.jump(key, marker.tick, Some(label), cause);
        self.send_main_to(key, marker.pc)
    }

    /// Says where the main thread is now, unless it must first finish its set-up.
    pub(super) fn send_main_to(&mut self, key: Key, pc: u32) -> Option<u32> {
        let playback = &mut self.state.playbacks[key];
        if let Some(entry) = &mut playback.entry {
            *entry = pc;
            return None;
        }
        let main = &mut self.state.scripts[playback.scope.script?].main;
        (main.pc, main.wait) = (pc, Wait::Ready);
        Some(pc)
    }

    /// Where the main thread goes on at a place with no label.
    pub(super) fn entry_at(&self, sequence: Asset, tick: Tick) -> u32 {
        let bank = self.banks.get(sequence.bank);
        let entries = self.banks.sequence(sequence).script.map_or(&[][..], |it| &bank.scripts[it as usize].entries);
        entries.get(entries.partition_point(|entry| entry.0 < tick)).map_or(u32::MAX, |entry| entry.1)
    }

    pub fn frames_to_music(&self) -> Option<u64> {
        let moving = self.state.playbacks.iter().filter(|(_, playback)| !playback.rests());
        let own = moving.filter_map(|(key, playback)| {
            let by_elapsed = [playback.next.release, playback.leaves.map(|leaves| leaves.0)];
            let by_elapsed = by_elapsed.into_iter().flatten().map(|at| at - playback.elapsed);
            let by_tick = (playback.scope.life != Life::Over).then(|| self.time_at(key, self.next_tick(key)));
            Some(frames_for(by_elapsed.chain(by_tick.map(|at| at - playback.time)).min()?, playback.pace))
        });
        own.chain(self.state.players.iter().filter_map(|(key, _)| self.frames_to_pickup(key))).min()
    }

    fn next_tick(&self, key: Key) -> Tick {
        let (playback, sequence) = (&self.state.playbacks[key], self.sequence_of(key));
        let statement = playback.scope.script.map(|script| self.state.scripts[script].main.wait);
        let ticks = [
            sequence.notes.get(playback.next.note).map(|note| note.tick),
            sequence.controls.get(playback.next.control).map(|change| change.tick),
            sequence.markers.get(playback.next.marker).map(|marker| marker.tick),
            if let Some(Wait::Tick(tick)) = statement { Some(tick) } else { None },
        ];
        ticks.into_iter().flatten().fold(sequence.end.min(playback.next.beat), Tick::min)
    }
}

/// Where and how a playback begins.
pub(in crate::conductor) struct Opening {
    pub sequence: Asset,
    pub tick: Tick,
    pub pc: u32,
    pub late: i128,
}

impl Step<'_> {
    pub fn opening(&self, sequence: Asset, tick: Tick) -> Opening {
        Opening { sequence, tick, pc: self.entry_at(sequence, tick), late: HALF_FRAME }
    }

    /// Makes a playback with no script under a player, telling no one and leaving the player as it is.
    pub fn new_playback(&mut self, player: Key, opening: &Opening) -> Option<Key> {
        let (asset, sequence) = (opening.sequence, self.banks.sequence(opening.sequence));
        let (name, bus) = (sequence.name.id(), self.banks.bus_slot(asset.bank, sequence.bus));
        let scope = self.state.new_scope(name, asset.bank, Some(Owner::Player(player)), Some(bus))?;
        if self.state.parts.room() < sequence.parts.len() {
            return None;
        }
        let key = self.state.playbacks.insert(Playback {
            scope,
            player,
            sequence: asset.index,
            counts_as: name,
            parts: ArrayVec::new(),
            time: 0,
            elapsed: 0,
            pace: SECOND,
            tempo: 100.0,
            tick: 0,
            late: opening.late,
            lines: Lines::default(),
            next: Cursors::default(),
            entry: Some(opening.pc),
            joined: None,
            ending: false,
            had_last_word: false,
            calling: false,
            returns_to: None,
            errand: None,
            onward: None,
            superseded: false,
            leaves: None,
            end_told: false,
            stems_astray: true,
            channels_moved: false,
            changes_at: None,
        })?;
        self.add_parts(key);
        self.state.plant(Owner::Playback(key));
        self.state.update_pace(key);
        self.seek(key, opening.tick);

        Some(key)
    }

    pub fn remove_playback(&mut self, key: Key) {
        for slot in self.state.playbacks[key].parts.drain(..) {
            self.state.parts.remove(self.state.parts.key_at(slot.into()));
        }
        self.state.playbacks.remove(key);
    }
}

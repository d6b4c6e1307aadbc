//! What clocks, meters and tools can read of a conductor. Nothing here allocates.

use super::Conductor;
use super::music::Part;
use super::registers::{Cell, Home};
use super::scope::{Life, Owner};
use super::script::frames_for;
use super::store::Key;
use super::voices::{Gate, Role};
use crate::link::Linked;
use dalsegno_format::bank::{Grid, Index, Param};
use dalsegno_format::command::Handle;
use dalsegno_format::name::NameId;
use dalsegno_format::time::{BarBeat, Tick, Unit};

/// How much is playing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Voices that count against the limit.
    pub audible: usize,
    /// Voices that are virtual, paused or in their last few milliseconds.
    pub unheard: usize,
    /// The limit that the engine and its banks agree on.
    pub limit: usize,
    /// Sounds.
    pub sounds: usize,
    /// Players, with those that only ring on.
    pub players: usize,
    /// Notes that have not been let go.
    pub notes: usize,
}

/// Where a player is on the present frame.
#[derive(Clone, Copy, Debug)]
pub struct PlayerView<'a> {
    /// Its name.
    pub player: NameId,
    /// The bank of what it plays.
    pub bank: &'a Linked,
    /// An index into that bank's sequences.
    pub sequence: Index,
    /// The playhead.
    pub tick: Tick,
    /// The same, as a musician names it.
    pub place: BarBeat,
    /// Frames until the next beat, at the present pace.
    pub frames_to_beat: u64,
    /// The length of the present beat in frames.
    pub beat_frames: u64,
    /// What scripts have made of the written tempo, as a percentage.
    pub tempo: f32,
    /// Whether it stands still.
    pub paused: bool,
    /// The sequence that it will go back to.
    pub caller: Option<NameId>,
    /// The switch that it waits to make, or the sequence that a transition leads to.
    pub waiting: Option<WaitingView>,
    playback: Key,
}

/// A change of sequence that is to come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaitingView {
    /// The destination.
    pub to: NameId,
    /// What plays in between.
    pub via: Option<NameId>,
    /// What it waits for.
    pub on: Grid,
    /// Frames until then, if no script jumps first.
    pub frames: Option<u64>,
}

/// One voice.
#[derive(Clone, Copy, Debug)]
pub struct VoiceView<'a> {
    /// Its slot.
    pub slot: u32,
    /// The sound or sequence that holds it.
    pub holder: NameId,
    /// Its part, if it is music.
    pub part: Option<u8>,
    /// The bank of its sample.
    pub bank: &'a Linked,
    /// An index into that bank's samples.
    pub sample: Index,
    /// The slot of its bus.
    pub bus: u16,
    /// Whether it counts against the limit.
    pub audible: bool,
    /// Whether it is paused. A voice that is neither this nor audible is virtual, or about to end.
    pub paused: bool,
    /// Whether its note has ended.
    pub released: bool,
    /// Its gain.
    pub loudness: f32,
    /// Its standing.
    pub priority: u8,
}

/// One playing sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoundView {
    /// Its name.
    pub sound: NameId,
    /// The game's handle for it.
    pub handle: Option<Handle>,
    /// Its emitter.
    pub emitter: Option<NameId>,
    /// Where it is.
    pub position: Option<[f32; 3]>,
    /// Whether it is on its way out.
    pub stopping: bool,
}

impl Conductor {
    /// The loaded banks, oldest first.
    pub fn banks(&self) -> impl Iterator<Item = &Linked> {
        self.banks.loaded()
    }

    /// What scripts see of a global register.
    pub fn register(&self, name: NameId) -> Option<u8> {
        self.state.registers.by_name.get(name).map(|slot| self.state.registers.globals[usize::from(slot)].value)
    }

    /// The same for every global register, in order of id.
    pub fn registers(&self) -> impl Iterator<Item = (NameId, u8)> {
        let registers = &self.state.registers;
        registers.by_name.iter().map(|(name, slot)| (name, registers.globals[usize::from(slot)].value))
    }

    /// Every bus, with its slot.
    pub fn buses(&self) -> impl Iterator<Item = (NameId, u16)> {
        self.state.buses.all.iter().zip(0..).filter_map(|(bus, slot)| Some((bus.name?, slot)))
    }

    /// The snapshots in force, lowest first, each with its weight from 0 to 1.
    pub fn snapshots(&self) -> &[(NameId, f32)] {
        &self.state.buses.snapshots
    }

    /// How much is playing.
    pub fn counts(&self) -> Counts {
        let (state, audible) = (&self.state, self.state.voices.audible.len());
        let (unheard, limit) = (state.voices.seats.len() - audible, state.voices.limit);
        Counts {
            audible,
            unheard,
            limit,
            sounds: state.sounds.len(),
            players: state.players.len(),
            notes: state.notes.len(),
        }
    }

    /// Where `main` is, or else the oldest player.
    pub fn clock(&self) -> Option<PlayerView<'_>> {
        self.view_of(self.state.lead_player()?)
    }

    /// The players that are playing a sequence.
    pub fn players(&self) -> impl Iterator<Item = PlayerView<'_>> {
        self.state.players.iter().filter_map(|(key, _)| self.view_of(key))
    }

    fn view_of(&self, key: Key) -> Option<PlayerView<'_>> {
        let (state, player) = (&self.state, &self.state.players[key]);
        let (current, rate) = (player.current?, i128::from(state.rate));
        let (playback, map) = (&state.playbacks[current], &self.banks.sequence(state.playbacks[current].asset()).time);
        let behind = if playback.rests() { 0 } else { state.now - state.synced };
        let time = playback.time + playback.pace * i128::from(behind);
        // The present frame has yet to be played, so a beat that falls on it is still to come.
        let tick = map.tick_at((time - if behind > 0 { playback.pace } else { 0 }) / rate);
        let (beat, next) =
            (map.start_of(Unit::Beat, map.count_at(Unit::Beat, tick)), map.line_after(Unit::Beat, 1, tick));
        let waiting = player.waiting.map(|it| (it.route.counts_as, it.via, it.grid));
        let waiting = waiting.or(playback.onward.map(|route| (route.counts_as, None, Grid::End)));
        let frames = playback.changes_at.map(|at| frames_for(at - time, playback.pace));
        Some(PlayerView {
            player: player.scope.name,
            bank: self.banks.get(playback.scope.bank),
            sequence: playback.sequence,
            tick,
            place: map.bar_beat(tick),
            frames_to_beat: frames_for(map.time_at(next) * rate - time, playback.pace),
            beat_frames: frames_for((map.time_at(next) - map.time_at(beat)) * rate - playback.pace / 2, playback.pace),
            tempo: playback.tempo,
            paused: playback.scope.held,
            caller: playback.returns_to.map(|caller| state.playbacks[caller].scope.name),
            waiting: waiting.map(|(to, via, on)| WaitingView { to, via, on, frames }),
            playback: current,
        })
    }

    fn part(&self, player: &PlayerView, part: u8) -> Option<&Part> {
        let has_part = usize::from(part) < self.state.playbacks[player.playback].parts.len();
        has_part.then(|| self.state.part(player.playback, part))
    }

    /// What scripts have set on one part of what a player plays.
    pub fn part_param(&self, player: &PlayerView, part: u8, param: Param) -> Option<f32> {
        self.part(player, part).map(|part| part.params[param])
    }

    /// The channel of one part of what a player plays.
    pub fn part_channel(&self, player: &PlayerView, part: u8) -> Option<&crate::voice::Channel> {
        self.part(player, part).map(|part| &part.channel)
    }

    /// The key that a note of that part would sound on now.
    pub fn sounding_key(&self, player: &PlayerView, part: u8, written: u8) -> u8 {
        self.part(player, part).map_or(written, |part| part.key_for(&self.banks, written % 128))
    }

    /// Whether that part has been silenced for auditioning.
    pub fn is_silenced(&self, player: &PlayerView, part: u8) -> bool {
        self.state.silenced.contains(&(self.state.playbacks[player.playback].scope.name, part))
    }

    /// The emitters that have been placed, and where.
    pub fn emitters(&self) -> impl Iterator<Item = (NameId, [f32; 3])> {
        let space = &self.state.space;
        space.by_name.iter().filter_map(|(name, key)| Some((name, space.emitters[key].place?.body.position)))
    }

    /// A local register of the emitter of that name, or else of the newest sound of that name.
    pub fn local_register(&self, of: NameId, register: NameId) -> Option<u8> {
        let state = &self.state;
        let sounds = state.sounds.iter().filter(|(_, sound)| sound.scope.name == of);
        let newest =
            sounds.max_by_key(|(_, sound)| sound.scope.serial).map(|(key, _)| state.home_of(Owner::Sound(key)));
        let home = state.space.by_name.get(of).map(Home::Emitter).or(newest)?;
        Some(state.read_register(Cell::Local(home, state.registers.local_slot(register)?)))
    }

    /// Every voice.
    pub fn voices(&self) -> impl Iterator<Item = VoiceView<'_>> {
        self.state.voices.seats.iter().map(|(key, seat)| VoiceView {
            slot: key.slot,
            holder: self.state.scope(seat.owner).name,
            part: match seat.role {
                Role::Note { part, .. } | Role::Stem { part, .. } | Role::Tail { part } => Some(part),
                Role::Sample => None,
            },
            bank: self.banks.get(seat.bank),
            sample: seat.voice.sample(),
            bus: seat.bus,
            audible: seat.gate == Gate::Audible,
            paused: seat.gate == Gate::Paused,
            released: seat.voice.is_released(),
            loudness: seat.voice.loudness(),
            priority: seat.priority,
        })
    }

    /// Every playing sound.
    pub fn sounds(&self) -> impl Iterator<Item = SoundView> {
        self.state.sounds.iter().map(|(key, sound)| SoundView {
            sound: sound.scope.name,
            handle: sound.handle,
            emitter: sound.scope.emitter.map(|emitter| self.state.space.emitters[emitter].name),
            position: self.state.space.place_of(sound).map(|body| body.position),
            stopping: self.state.scope(Owner::Sound(key)).life != Life::Live,
        })
    }
}

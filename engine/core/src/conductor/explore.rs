//! What the score checker needs to visit every state: registers with no value, and a way to know a state again.

use std::hash::Hasher;
use std::ops::Range;

use super::address::{Address, Cell, Home};
use super::cause::Cause;
use super::clock::frames_for;
use super::digest::Digest;
use super::frame::{self, State};
use super::ids::ScopeId;
use super::motion::{Drive, Motion};
use super::script::World;
use super::voices::Role;
use super::{Conductor, Unreported};
use dalsegno_format::bank::{Index, Reads};
use dalsegno_format::name::NameId;
use dalsegno_format::save::Life;
use dalsegno_format::time::Tick;

/// A sequence that is moving.
#[derive(Clone, Debug)]
pub struct Playhead {
    /// An index into its bank's sequences.
    pub sequence: Index,
    /// From where it stands to the next place at which it may do anything.
    pub ticks: Range<Tick>,
    /// The frame of its next beat or half beat, statement or end.
    pub next_line: u64,
    /// The length of its present beat.
    pub beat_frames: f32,
}

impl Conductor {
    /// What a forgotten register reads as until a script writes it. [`crate::output::Probe::steer`] gives it a meaning.
    pub const UNKNOWN: u8 = super::digest::UNKNOWN;

    /// Acts as if the game had just written these registers, with values that no one knows yet, and had changed
    /// whatever else is among `changed`.
    pub fn forget(&mut self, names: &[NameId], changed: Reads) {
        frame::catch_up(&mut self.state.frame(&self.banks, &mut Unreported(None)));
        let State { registers, motions, pending, .. } = &mut self.state;
        for &name in names {
            if let Some(cell) = registers.global_slot(name).map(Cell::Global) {
                registers.write(cell, Self::UNKNOWN.into());
                motions
                    .end_where(|it| it.address == Address::Register(cell) && !matches!(it.drive, Drive::Bind { .. }));
            } else if let Some(slot) = registers.local_slot(name) {
                registers.reset_local(slot, Self::UNKNOWN);
            }
            pending.changed |= Reads::register(name);
        }
        pending.changed |= changed;
    }

    /// Works out the mix, which [`Self::skip`] does not. A script can read its sends and its delays.
    pub fn update_mix(&mut self) {
        frame::update_desk(&mut self.state.frame(&self.banks, &mut Unreported(None)));
    }

    /// Ends the cross-fades of the sequences that `is_idle` picks. It is told where each has been left.
    pub fn end_cross_fades(&mut self, mut is_idle: impl FnMut(Index, Tick) -> bool) {
        let fades_in = |motion: &Motion| match motion.address {
            Address::Fade(scope @ ScopeId::Playback(_)) => self.state.tree[scope].life == Life::Live,
            _ => false,
        };
        self.state.motions.end_where(fades_in);
        let (State { tree, playbacks, .. }, out) = (&self.state, &mut Unreported(None));
        let left = tree.playbacks().iter().filter(|(_, it)| it.superseded && !it.is_over()).map(|(id, _)| id);
        let idle: Vec<_> =
            left.filter(|id| is_idle(playbacks[*id].sequence.index, playbacks[*id].transport.tick)).collect();
        for id in idle {
            self.state.motions.end(Address::Fade(id.into()));
            frame::close(&mut self.state.frame(&self.banks, out), id.into(), Cause::NONE);
        }
    }

    /// How many things count time by themselves: moving sequences, waits, sweeps and glides.
    pub fn count_clocks(&self) -> usize {
        let State { tree, motions, scripts, .. } = &self.state;
        let moving = tree.playbacks().iter().filter(|(_, it)| !it.is_over() && !it.rests()).count();
        let sweeps =
            motions.all().iter().filter(|it| matches!(it.drive, Drive::Sweep(_)) || it.drive.glide().is_some());
        moving + scripts.count_timed() + sweeps.count()
    }

    /// The script and the next op of each handler that is waiting.
    pub fn waiting_handlers(&self) -> impl Iterator<Item = (Index, u32)> {
        self.state.scripts.waiting_handlers()
    }

    /// The players, sequences, sounds and waiting handlers, which all take a place in the engine.
    pub fn count_all(&self) -> usize {
        self.state.tree.count() + self.waiting_handlers().count()
    }

    /// What `playing` of this name gives a script.
    pub fn count_playing(&mut self, name: NameId) -> i32 {
        self.state.frame(&self.banks, &mut Unreported(None)).reader().count_playing(name).0
    }

    /// The sequences that are moving, as they stood on the last frame that was settled. The first leads: it is what
    /// the oldest player plays.
    pub fn playheads(&self, half_beats: bool) -> Vec<Playhead> {
        let (State { tree, playbacks, scripts, .. }, cx) = (&self.state, self.state.context(&self.banks));
        let mut moving: Vec<_> = tree.playbacks().iter().filter(|(_, it)| !it.is_over() && !it.rests()).collect();
        moving.sort_by_key(|(id, it)| (it.superseded, tree[playbacks[*id].player].serial, it.serial));
        let describe = |id| {
            let (music, line) = (playbacks.timing(cx, id), playbacks.line_after(cx, id, half_beats));
            let (tick, time, pace) =
                (playbacks[id].transport.tick, playbacks[id].transport.time, playbacks[id].transport.pace);
            let beat = music.time_at(tick + music.sequence.time.meter_at(tick).beat()) - music.time_at(tick);
            let statement = tree[id].script.and_then(|script| scripts.awaited_tick(script));
            Playhead {
                sequence: playbacks[id].sequence.index,
                ticks: music.exact_tick()..statement.map_or(line, |tick| line.min(tick)),
                next_line: cx.clock.synced.saturating_add(frames_for(music.time_at(line) - time, pace)),
                beat_frames: beat as f32 / pace as f32,
            }
        };
        moving.into_iter().map(|(id, _)| describe(id)).collect()
    }

    /// Whether any sequence is paused.
    pub fn has_paused_music(&self) -> bool {
        self.state.tree.playbacks().iter().any(|(_, it)| it.is_in_play() && it.suspended)
    }

    /// The audible voices of stems, and of notes that have not been let go.
    pub fn held_voices(&self) -> usize {
        let audible = self.state.voices.audible();
        audible.filter(|it| matches!(it.role, Role::Note { .. } | Role::Stem { .. }) && !it.voice.is_released()).count()
    }

    /// Hashes all that decides what scripts and sequences will do, and nothing of when it is or how it came about.
    /// `periods` gives, by sequence, the ticks after which its places repeat for every script, or 0.
    pub fn fingerprint(&self, half_beats: bool, periods: &[Tick], h: &mut impl Hasher) {
        let State {
            clock,
            tree,
            registers,
            motions,
            players,
            playbacks,
            sounds,
            scripts,
            desk,
            // The checker tries every outcome of chance, and has no emitters or cues. What rings on is left out.
            random: _,
            cues: _,
            scatterers: _,
            space: _,
            voices: _,
            pending: _,
        } = &self.state;
        let mut ages: Vec<_> = tree.scopes().filter(|it| !tree[*it].is_over()).collect();
        ages.sort_by_key(|scope| tree[*scope].serial);
        let bound =
            motions.all().iter().filter(|it| matches!(it.drive, Drive::Bind { .. })).map(|it| it.address).collect();
        let (digest, cx) =
            (&Digest { clock: *clock, ages, bound, half_beats, periods }, self.state.context(&self.banks));
        registers.fingerprint(h);
        desk.fingerprint(&self.banks, digest, h);
        tree.fingerprint_buses(h);
        for &scope in &digest.ages {
            tree.fingerprint(scope, digest, h);
            registers.fingerprint_locals(Home::Root(scope), h);
            match scope {
                ScopeId::Player(id) => players.fingerprint(id, digest, h),
                ScopeId::Playback(id) => playbacks.fingerprint(cx, id, digest, h),
                ScopeId::Sound(id) => sounds.fingerprint(cx, id, digest, h),
            }
            tree[scope].script.inspect(|script| scripts.fingerprint(*script, cx.banks, digest, h));
        }
        scripts.fingerprint_threads(digest, h);
        motions.fingerprint(digest, |script| scripts.scope_of(script), h);
        playbacks.fingerprint_notes(digest, h);
    }
}

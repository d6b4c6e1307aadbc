//! What the score checker needs to visit every state: registers with no value, and a way to know a state again.

use std::hash::Hasher;
use std::ops::Range;

use super::address::{Address, Cell, Home};
use super::clock::frames_for;
use super::digest::Digest;
use super::frame::{self, State};
use super::ids::ScopeId;
use super::motion::Drive;
use super::voices::Role;
use super::{Conductor, Unreported};
use dalsegno_format::bank::{Index, Reads};
use dalsegno_format::name::NameId;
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
    pub const UNKNOWN: u8 = 254;

    /// Acts as if the game had just written these registers, with values that no one knows yet.
    pub fn forget(&mut self, names: &[NameId]) {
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
        pending.changed |= Reads::PLAYING;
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
    pub fn fingerprint(&self, half_beats: bool, h: &mut impl Hasher) {
        let State {
            clock,
            tree,
            registers,
            motions,
            players,
            playbacks,
            sounds,
            scripts,
            // The checker tries every outcome of chance, and has no emitters. The mix and what rings on are left out.
            random: _,
            cues: _,
            scatterers: _,
            space: _,
            desk: _,
            voices: _,
            pending: _,
        } = &self.state;
        let mut ages: Vec<_> = tree.scopes().filter(|it| !tree[*it].is_over()).collect();
        ages.sort_by_key(|scope| tree[*scope].serial);
        let bound =
            motions.all().iter().filter(|it| matches!(it.drive, Drive::Bind { .. })).map(|it| it.address).collect();
        let (digest, cx) = (&Digest { clock: *clock, ages, bound, half_beats }, self.state.context(&self.banks));
        registers.fingerprint(h);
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

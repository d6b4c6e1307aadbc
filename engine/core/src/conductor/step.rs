//! The order of things on one frame, and the sleep until the next that matters.

use super::NEVER;
use super::banks::Banks;
use super::scope::Owner;
use super::state::State;
use crate::output::Output;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Reads;
use dalsegno_format::event::{CodePlace, Event, EventKind, Fault, Reason};
use dalsegno_format::name::NameId;

/// A conductor at work. The banks are borrowed apart from the state, so both can be used at once.
pub(super) struct Step<'a> {
    pub banks: &'a Banks,
    pub state: &'a mut State,
    pub out: &'a mut dyn Output,
}

/// Why something is being done, for the events that it leads to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cause {
    pub source: Option<CodePlace>,
    pub reason: Option<Reason>,
}

impl Cause {
    pub const NONE: Self = Self { source: None, reason: None };
    pub const GAME: Self = Self::because(Reason::Game);

    pub const fn because(reason: Reason) -> Self {
        Self { source: None, reason: Some(reason) }
    }

    pub fn with(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }
}

impl Step<'_> {
    pub fn run_until(&mut self, to: u64) {
        while self.state.now < to {
            if self.state.wake.min(self.state.voices.next_due) <= self.state.now {
                self.settle();
            }
            if self.state.now.is_multiple_of(QUANTUM as u64) && !self.state.skipping {
                self.update_mix();
            }
            self.state.now = to.min(self.state.wake).min(self.state.voices.next_due).max(self.state.now + 1);
        }
    }

    /// Brings every countdown and playhead to the present frame, and sees that the frame is settled.
    pub fn catch_up(&mut self) {
        let frames = self.state.now - self.state.synced;
        (self.state.synced, self.state.wake) = (self.state.now, self.state.now);
        if frames > 0 {
            self.elapse_scripts(frames);
            self.elapse_motions(frames);
            self.elapse_scatter(frames);
            self.elapse_music(frames);
        }
    }

    fn settle(&mut self) {
        self.catch_up();
        self.begin_unbegun();
        self.admit_held_writes();
        self.end_due_voices();
        self.move_sweeps();
        self.scatter();
        // This ends because whatever unsettles a frame again has spent fuel or taken one of a player's hops.
        loop {
            self.state.unsettled = false;
            self.follow_changes();
            self.drive_music();
            self.run_threads();
            self.run_handlers();
            self.review_scopes();
            if !self.state.unsettled && self.state.changed == Reads::NOTHING {
                break;
            }
        }
        self.play_music();
        self.follow_space();
        self.steer_touched();
        self.plan_scatter();
        self.state.wake = self.next_wake();
    }

    fn next_wake(&self) -> u64 {
        let state = &*self.state;
        // Striking a note can end a sound, whose scripts hear of it on the next frame.
        let loose_ends = state.unsettled || state.changed != Reads::NOTHING || !state.doubtful.is_empty();
        let waits = [
            loose_ends.then_some(1),
            self.frames_to_music(),
            self.frames_to_scripts(),
            self.frames_to_sweeps(),
            self.frames_to_scatter(),
            state.registers.next_due().map(|due| due.saturating_sub(state.now)),
            state.space.next_due().map(|due| due.saturating_sub(state.now)),
        ];
        waits.into_iter().flatten().min().map_or(NEVER, |frames| state.now.saturating_add(frames.max(1)))
    }

    /// Takes in the registers, buses and needs of the banks now loaded.
    pub fn adopt_banks(&mut self) {
        self.catch_up();
        self.state.registers.adopt(self.banks);
        self.state.buses.adopt(self.banks);
        self.state.voices.adopt(self.banks);
    }

    /// Reports an event that happened in `owner`.
    pub fn tell(&mut self, kind: EventKind, owner: Option<Owner>, cause: Cause) {
        let (mut player, mut sequence) = (None, None);
        for above in self.state.lineage(owner) {
            match above {
                Owner::Playback(_) => sequence = sequence.or(Some(self.state.scope(above).name)),
                Owner::Player(key) => {
                    let current = self.state.players[key].current;
                    sequence = sequence.or(current.map(|key| self.state.playbacks[key].scope.name));
                    player = Some(self.state.scope(above).name);
                    break;
                }
                Owner::Sound(_) => {}
            }
        }
        let Cause { source, reason } = cause;
        self.out.event(&Event { frame: self.state.now, kind, player, sequence, source, reason });
    }

    pub fn tell_unknown(&mut self, noun: &'static str, name: NameId, owner: Option<Owner>, cause: Cause) {
        self.tell(EventKind::Error(Fault::Unknown(noun, name)), owner, cause);
    }

    pub fn tell_full(&mut self, noun: &'static str, owner: Option<Owner>, cause: Cause) {
        self.tell(EventKind::Error(Fault::Full(noun)), owner, cause);
    }
}

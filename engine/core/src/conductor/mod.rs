//! The control state of an engine, and all that changes it.
//!
//! The conductor sleeps from one event to the next. On a frame where something is due it *settles*: statements,
//! then handlers, then notes (see `step.rs`). What plays is a tree of scopes, each a player, a playback of a
//! sequence or a sound, along which pauses, fades and stops travel (`scope.rs`).

mod banks;
mod buses;
mod commands;
mod explore;
mod lifetime;
mod motion;
mod music;
mod random;
mod registers;
mod save;
mod scope;
mod script;
mod sound;
mod state;
mod step;
mod store;
mod targets;
mod view;
mod voices;

use std::sync::Arc;

pub use self::explore::Playhead;
use self::save::Extent;
use self::scope::Owner;
use self::store::Lookup;
pub use self::view::*;
use self::{banks::Banks, state::State, step::Step};
pub use crate::link::Capacities;
use crate::link::Linked;
use crate::output::Output;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Bank;
use dalsegno_format::command::Command;
use dalsegno_format::event::{BankSerial, Event};
use dalsegno_format::run::{Mix, Run};
use dalsegno_format::save::Save;

/// A frame that never comes.
const NEVER: u64 = u64::MAX;

/// Runs the loaded banks. It neither allocates nor frees after [`Self::new`], though a clone does.
#[derive(Clone)]
pub struct Conductor {
    banks: Banks,
    state: State,
    /// Room for a restore to remember what each saved scope has become.
    restored: Lookup<u64, Owner>,
}

/// Passes on the runs and keeps the events back.
struct Unreported<'a>(Option<&'a mut dyn Output>);

impl Output for Unreported<'_> {
    fn run(&mut self, run: &Run, bank: &Bank) {
        self.0.iter_mut().for_each(|out| out.run(run, bank));
    }

    fn event(&mut self, _: &Event) {}
}

impl Conductor {
    /// A conductor with no banks, at frame 0.
    pub fn new(rate: u32, seed: u64, capacities: &Capacities) -> Self {
        let (banks, state) = (Banks::new(capacities), State::new(rate.max(1), seed, capacities));
        Self { banks, state, restored: Lookup::new(state::Room::new(capacities).scopes) }
    }

    /// An empty save that can hold what an engine of that size does when it is busy.
    pub fn empty_save(capacities: &Capacities) -> Save {
        let room = state::Room::new(capacities);
        let things = room.scopes + room.scripts + room.motions + room.notes + room.decks + capacities.voice_slots();
        Save::with_capacity(64 * (things + capacities.emitters))
    }

    fn step<'a>(&'a mut self, out: &'a mut dyn Output) -> Step<'a> {
        Step { banks: &self.banks, state: &mut self.state, out }
    }

    /// The first frame that has not been played. Commands land on it.
    pub fn frame(&self) -> u64 {
        self.state.now
    }

    /// Adds a bank whose name no loaded one has.
    pub fn install(&mut self, linked: Arc<Linked>, out: &mut dyn Output) {
        self.banks.add(linked);
        self.step(&mut Unreported(Some(out))).adopt_banks();
    }

    /// Replaces the bank of the same name. What that was playing goes on in the new one, by way of `room`.
    pub fn reload(&mut self, linked: Arc<Linked>, room: &mut Save, out: &mut dyn Output) {
        let Some((serial, slot)) = self.banks.named(linked.about.name.id()) else { return self.install(linked, out) };
        self.step(&mut Unreported(Some(out))).capture(room, Some(slot));
        self.banks.withdraw(serial);
        self.install(linked, out);
        let mut step = Step { banks: &self.banks, state: &mut self.state, out: &mut Unreported(Some(out)) };
        step.restore(room, Extent::Reload(slot), &mut self.restored);
    }

    /// Records the present frame, before anything that is due on it. This changes nothing that is heard.
    pub fn capture(&mut self, save: &mut Save) {
        self.step(&mut Unreported(None)).capture(save, None);
    }

    /// Cross-fades to a saved state. What the game has set on buses stays, since that is the player's own choice.
    pub fn restore(&mut self, save: &Save, out: &mut dyn Output) {
        Step { banks: &self.banks, state: &mut self.state, out }.restore(save, Extent::Score, &mut self.restored);
    }

    /// Like [`Self::restore`], with the game's settings of buses too.
    pub fn restore_everything(&mut self, save: &Save, out: &mut dyn Output) {
        Step { banks: &self.banks, state: &mut self.state, out }.restore(save, Extent::Everything, &mut self.restored);
    }

    /// Stops all that a bank is playing, and retires it once that has faded.
    pub fn remove(&mut self, serial: BankSerial, out: &mut dyn Output) {
        if let Some(slot) = self.banks.withdraw(serial) {
            let mut step = self.step(out);
            step.close_bank(slot);
            step.adopt_banks();
        }
    }

    /// A bank that is no longer needed, to be dropped on another thread.
    pub fn take_retired(&mut self) -> Option<Arc<Linked>> {
        self.banks.take_retired(|slot| self.state.uses_bank(slot))
    }

    /// Carries out a command on the present frame, before anything else that is due there.
    pub fn command(&mut self, command: Command, out: &mut dyn Output) {
        self.step(out).obey(command);
    }

    /// Plays the frames before `to`, or to the end of the present quantum if that is sooner.
    pub fn advance(&mut self, to: u64, out: &mut dyn Output) {
        let end = (self.state.now + 1).next_multiple_of(QUANTUM as u64);
        let mut step = self.step(out);
        step.run_until(to.min(end));
        if to >= end {
            step.mix_voices();
        }
    }

    /// Passes over frames as if playing them, with all their events but no runs, in a time that depends on the
    /// number of events. A voice may end a little sooner or later than it would have.
    pub fn skip(&mut self, frames: u64, out: &mut dyn Output) {
        let mut step = self.step(out);
        step.state.skipping = true;
        step.run_until(step.state.now.saturating_add(frames));
        step.mix_voices();
        step.state.skipping = false;
    }

    /// The buses, as they stood on the first frame of the quantum last played.
    pub fn mix(&self) -> Mix<'_> {
        self.state.buses.mix()
    }

    /// Whether nothing will be heard or happen until the next command.
    pub fn is_idle(&self) -> bool {
        self.state.wake == NEVER && self.state.voices.are_at_rest()
    }

    /// The next frame on which anything may happen without a command.
    pub fn next_event(&self) -> Option<u64> {
        Some(self.state.wake.min(self.state.voices.next_due)).filter(|frame| *frame != NEVER)
    }
}

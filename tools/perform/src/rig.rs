//! An engine and its renderer in one hand, so that each line of a timeline lands at once.

use std::collections::HashMap;

use dalsegno::inspect::{Overrides, View};
use dalsegno::tools::{self, Words};
use dalsegno::{Config, Engine, Id, Renderer, RestoreOptions};
use dalsegno_format::event::Event;
use dalsegno_format::name::NameId;

use crate::backlog::Backlog;
use crate::options::Guard;
use crate::timeline::Operation;

/// An engine that operations are carried out on.
pub struct Rig {
    /// The game's side.
    pub engine: Engine,
    /// The audio side.
    pub renderer: Renderer,
    /// The names of every bank that has been loaded.
    pub words: Words,
    /// What `save` has made, by name.
    pub saves: HashMap<String, Vec<u8>>,
    guard: Option<Guard>,
    backlog: Option<Backlog>,
}

impl Rig {
    /// An engine with no banks.
    pub fn new(config: &Config, guard: Option<Guard>) -> dalsegno::Result<Self> {
        let (engine, renderer) = Engine::new(config)?;
        Ok(Self { engine, renderer, words: Words::default(), saves: HashMap::new(), guard, backlog: None })
    }

    /// Keeps every event from now on.
    pub fn watch(&mut self) -> dalsegno::Result<()> {
        self.backlog = Some(Backlog::new(&self.engine)?);
        self.guarded(tools::take_calls);
        Ok(())
    }

    /// The events since the last call, if it is watched.
    pub fn events(&mut self) -> Vec<Event> {
        self.backlog.as_ref().map(Backlog::take).unwrap_or_default()
    }

    /// How things stand, if it is watched, with the local registers of `focus`.
    pub fn view(&mut self, focus: NameId) -> View {
        self.backlog.iter().for_each(|backlog| backlog.ask(focus));
        self.guarded(tools::take_calls);
        self.backlog.as_ref().map(Backlog::view).unwrap_or_default()
    }

    /// Holds registers, and mutes and solos buses, if it is watched.
    pub fn set_overrides(&mut self, overrides: &Overrides) {
        self.backlog.iter().for_each(|backlog| backlog.set_overrides(overrides));
        self.guarded(tools::take_calls);
    }

    /// Carries out an operation on the first frame that has not been played.
    pub fn carry_out(&mut self, operation: &Operation) -> dalsegno::Result<()> {
        let done = match operation {
            Operation::Command(command) => tools::send(&self.engine, &[*command]),
            Operation::Load(input) => {
                tools::load(&self.engine, &input.opened).map(|serial| self.words.add_bank(serial, input.bank()))
            }
            Operation::OnBeat(cue) => tools::cue(&self.engine, *cue),
            Operation::Ask(_) => Ok(()),
            Operation::Speakers(speakers) => self.engine.set_speakers(*speakers),
            Operation::Unload(bank) => self.engine.unload(bank),
            Operation::Save(slot) => self.engine.save().map(|pending| {
                self.guarded(tools::take_calls);
                self.saves.insert(slot.clone(), pending.bytes().unwrap_or_default().to_vec());
            }),
            Operation::Restore(slot, keep) => self.restore(self.saves.get(slot).map_or(&[], Vec::as_slice), keep),
            Operation::RestoreBytes { save, everything: true, .. } => tools::restore(&self.engine, save, true),
            Operation::RestoreBytes { save, keep, .. } => self.restore(save, keep),
        };
        self.guarded(tools::take_calls);
        done
    }

    fn restore(&self, save: &[u8], keep: &[NameId]) -> dalsegno::Result<()> {
        let options = keep.iter().fold(RestoreOptions::default(), |options, bus| options.keep(Id::from_bits(bus.0)));
        self.engine.restore_with(save, &options)
    }

    /// Does what would be the audio thread's work in a game.
    pub(crate) fn guarded(&mut self, mut work: impl FnMut(&mut Renderer)) {
        self.guard.unwrap_or(|work| work())(&mut || work(&mut self.renderer));
    }
}

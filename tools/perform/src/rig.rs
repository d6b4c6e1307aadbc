//! An engine and its renderer in one hand, so that each step of a timeline lands at once.

use std::collections::HashMap;

use dalsegno::tools::{self, Words};
use dalsegno::{Config, Engine, Renderer};

use super::{Guard, Step};

/// An engine that steps are carried out on.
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
}

impl Rig {
    /// An engine with no banks.
    pub fn new(config: &Config, guard: Option<Guard>) -> dalsegno::Result<Self> {
        let (engine, renderer) = Engine::new(config)?;
        Ok(Self { engine, renderer, words: Words::default(), saves: HashMap::new(), guard })
    }

    /// Carries out a step on the first frame that has not been played.
    pub fn carry_out(&mut self, step: &Step) -> dalsegno::Result<()> {
        let done = match step {
            Step::Command(command) => tools::send(&self.engine, &[*command]),
            Step::Load(input) => {
                tools::load(&self.engine, input.opened.clone()).map(|serial| self.words.add_bank(serial, input.bank()))
            }
            Step::Unload(bank) => self.engine.unload(bank),
            Step::Save(slot) => self.engine.save().map(|pending| {
                self.guarded(tools::take_calls);
                self.saves.insert(slot.clone(), pending.bytes().unwrap_or_default().to_vec());
            }),
            Step::Restore(slot) => self.engine.restore(self.saves.get(slot).map_or(&[], Vec::as_slice)),
            Step::RestoreBytes { save, everything } => tools::restore(&self.engine, save, *everything),
        };
        self.guarded(tools::take_calls);
        done
    }

    /// Does what would be the audio thread's work in a game.
    pub(super) fn guarded(&mut self, mut work: impl FnMut(&mut Renderer)) {
        self.guard.unwrap_or(|work| work())(&mut || work(&mut self.renderer));
    }
}

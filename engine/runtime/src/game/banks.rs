//! The banks that are loaded or on their way out, and the names in them.

use std::collections::HashSet;
use std::sync::Arc;

use super::imports::{Imported, Imports};
use crate::listing::{self, Entry};
use dalsegno_core::conductor::Conductor;
use dalsegno_core::link::{BASE_SLOT, Directory, EFFECTS, FOLLOW, Linked, SCENE};
use dalsegno_format::bank::{self, Index, Knob, Register, Sequence};
use dalsegno_format::command::Subject;
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::Save;

use super::opened::Opened;
use super::spellings::Spellings;
use crate::arguments::Grid;
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::name::{Id, Name, Target};
use crate::stream::{BankReader, Message, Worker};
use crate::words::{Kind, Words};

/// A bank that the renderer may be using.
pub(super) struct Loaded {
    pub linked: Arc<Linked>,
    /// With its file and where that came from.
    pub opened: Opened,
    /// Whether it has been neither replaced nor unloaded.
    current: bool,
    names: HashSet<(Kind, NameId)>,
    spellings: Spellings,
}

pub(super) struct Banks {
    directory: Directory,
    /// In the order loaded, with those that are replaced or unloaded but not yet retired.
    loaded: Vec<Loaded>,
    pub imports: Imports,
    pub words: Words,
    worker: Arc<Worker>,
}

impl Banks {
    pub(super) fn new(config: &Config, worker: Arc<Worker>) -> Self {
        Self {
            directory: Directory::new(&config.capacities()),
            loaded: Vec::new(),
            imports: Imports::default(),
            words: Words::default(),
            worker,
        }
    }

    pub(super) fn directory(&self) -> &Directory {
        &self.directory
    }

    pub(super) fn empty_save(&self) -> Save {
        Conductor::empty_save(&self.directory)
    }

    /// Also says whether it replaces one. The bank is only borrowed, so that a refusal frees nothing here.
    pub(super) fn add(&mut self, opened: &Opened) -> Result<(&Loaded, bool)> {
        let Opened { bank, file, .. } = opened;
        if cfg!(not(feature = "stretch")) && bank.sequences.iter().any(|sequence| sequence.stretches) {
            let text = "the bank stretches stems, but the engine was built without `stretch`";
            return Err(Error::new(ErrorKind::Bank, text));
        }
        if !SCENE && bank.has_scene() {
            return Err(Error::new(
                ErrorKind::Bank,
                "the bank's sounds need `scene`, which the engine was built without",
            ));
        }
        if !FOLLOW && bank.needs_follow() {
            return Err(Error::new(ErrorKind::Bank, "the bank needs `follow`, which the engine was built without"));
        }
        if !EFFECTS && bank.has_effects() {
            return Err(Error::new(
                ErrorKind::Bank,
                "the bank's mix needs `effects`, which the engine was built without",
            ));
        }
        if cfg!(not(feature = "dialogue")) && (bank.speech.is_some() || !bank.dialogue.lines.is_empty()) {
            return Err(Error::new(ErrorKind::Bank, "the bank has lines, but the engine was built without `dialogue`"));
        }
        if cfg!(not(feature = "stream")) && file.is_some() {
            return Err(Error::new(ErrorKind::Bank, "the bank has streams, but the engine was built without `stream`"));
        }
        let linked = self.directory.link(bank.clone()).map_err(|error| Error::new(ErrorKind::Bank, error))?;
        let replaces = self.supersede(bank.about.name.id()).is_some();
        self.words.add_bank(linked.serial, bank);
        if let Some(file) = file {
            self.worker
                .send(Message::Add(linked.slot, Box::new(BankReader::new(bank.clone(), Box::new(file.clone())))));
        }
        let names = Kind::all_names(bank).map(|(kind, name)| (kind, name.id())).collect();
        self.loaded.push(Loaded {
            linked,
            opened: opened.clone(),
            current: true,
            names,
            spellings: Spellings::of(bank),
        });
        Ok((&self.loaded[self.loaded.len() - 1], replaces))
    }

    pub(super) fn has_base(&self) -> bool {
        self.loaded.iter().any(|it| it.linked.slot == BASE_SLOT)
    }

    pub(super) fn add_import(&mut self, opened: &Opened) -> Result<BankSerial> {
        let linked = self.directory.link_import(opened.bank.clone());
        let linked = linked.map_err(|error| Error::new(ErrorKind::Bank, error))?;
        let serial = linked.serial;
        self.words.add_bank(serial, &opened.bank);
        if self.imports.add(Imported { linked, opened: opened.clone() }) {
            self.worker.remind();
        }
        Ok(serial)
    }

    /// Hides the import of this name, if there is one.
    pub(super) fn withdraw_import(&mut self, name: NameId) -> Option<Arc<Linked>> {
        self.imports.withdraw(name).inspect(|_| self.worker.remind())
    }

    /// What one bank or import holds, or all of them.
    pub(super) fn lister(&self, name: Option<Name>) -> Result<impl FnOnce() -> Vec<Entry> + use<>> {
        let banks = self.current().filter(|it| it.linked.slot != BASE_SLOT).map(|it| (it.linked.bank.clone(), false));
        let mut all: Vec<_> =
            banks.chain(self.imports.current().iter().map(|it| (it.linked.bank.clone(), true))).collect();
        all.retain(|(bank, _)| name.is_none_or(|name| bank.about.name.id() == self.spelt(name.id)));
        if let Some(name) = name.filter(|_| all.is_empty()) {
            return Err(unknown("bank", name));
        }
        Ok(move || {
            let mut entries = Vec::new();
            all.iter().for_each(|(bank, is_import)| listing::list(bank, *is_import, &mut entries));
            entries
        })
    }

    /// Hides the bank of this name, which stays until the renderer has let it go.
    pub(super) fn withdraw(&mut self, name: Name) -> Result<&Linked> {
        let id = self.spelt(name.id);
        self.directory.unlink(id);
        self.supersede(id).ok_or_else(|| unknown("bank", name))
    }

    fn supersede(&mut self, name: NameId) -> Option<&Linked> {
        let old = self.loaded.iter_mut().find(|old| old.current && old.linked.bank.about.name.id() == name)?;
        old.current = false;
        self.worker.remind();
        Some(&old.linked)
    }

    /// Forgets a bank that the renderer has let go, and hands the last hold on it to the worker.
    pub(super) fn retire(&mut self, serial: BankSerial) {
        if let Some(index) = self.loaded.iter().position(|loaded| loaded.linked.serial == serial) {
            let loaded = self.loaded.remove(index);
            self.words.drop_bank(serial);
            self.directory.reclaim(loaded.linked.clone());
            self.worker.send(Message::Remove(loaded.linked.slot));
            self.free(loaded);
        } else if let Some(imported) = self.imports.retire(serial) {
            self.words.drop_bank(serial);
            self.directory.reclaim(imported.linked.clone());
            self.free(imported);
        }
    }

    /// Has the worker look in until all that waits has been sent or freed.
    pub(super) fn remind(&self) {
        self.worker.remind();
    }

    /// Has the worker drop something that may hold a bank.
    pub(super) fn free(&self, object: impl Send + 'static) {
        self.free_box(Box::new(object));
    }

    /// The same without allocating, for what a poll may be handed.
    pub(super) fn free_box(&self, object: Box<dyn Send>) {
        self.worker.send(Message::Free(object));
    }

    pub(super) fn current(&self) -> impl DoubleEndedIterator<Item = &Loaded> {
        self.loaded.iter().filter(|loaded| loaded.current)
    }

    pub(super) fn leaving(&self) -> impl Iterator<Item = BankSerial> {
        self.loaded
            .iter()
            .filter(|loaded| !loaded.current)
            .map(|loaded| loaded.linked.serial)
            .chain(self.imports.leaving())
    }

    /// The hash by which a bank knows a name, if that differs only in Unicode form. An exact match wins.
    pub(super) fn spelt(&self, id: NameId) -> NameId {
        let known = self.current().filter_map(|loaded| loaded.spellings.get(id));
        known.min_by_key(|known| *known != id).unwrap_or(id)
    }

    pub(super) fn has_spellings(&self) -> bool {
        self.current().any(|loaded| !loaded.spellings.is_empty())
    }

    pub(super) fn has(&self, kind: Kind, name: NameId) -> bool {
        self.current().any(|loaded| loaded.names.contains(&(kind, name))) || self.imports.has(kind, name)
    }

    /// The import of this name, if there is one, and then the banks.
    fn newest_first(&self, name: NameId) -> impl Iterator<Item = &Arc<Linked>> {
        self.imports.get(name).into_iter().chain(self.current().rev().map(|loaded| &loaded.linked))
    }

    pub(super) fn register(&self, name: NameId) -> Option<&Register> {
        self.current().flat_map(|loaded| &loaded.linked.bank.registers).find(|found| found.name.id() == name)
    }

    pub(super) fn sequence(&self, name: NameId) -> Option<&Sequence> {
        self.newest_first(name).flat_map(|bank| &bank.sequences).find(|found| found.name.id() == name)
    }

    /// In seconds; 0 for a sound with none.
    pub(super) fn longest_sample(&self, sound: NameId) -> f64 {
        let mut banks = self.newest_first(sound);
        banks.find_map(|bank| Some(bank.longest_sample(bank.find(bank::Kind::Sound, sound)?))).unwrap_or(0.0)
    }

    pub(super) fn sample(&self, slot: BankSlot, sample: Index) -> Option<&str> {
        self.words.sample(self.loaded.iter().find(|loaded| loaded.linked.slot == slot)?.linked.serial, sample)
    }

    /// Refuses a name that is no setting or send of that bus.
    pub(super) fn knob(&self, bus: NameId, name: Name) -> Result<&Knob> {
        let own = self.current().filter_map(|it| {
            it.linked.indexes.knobs.get(it.linked.find(bank::Kind::Bus, bus).filter(|_| EFFECTS)? as usize)
        });
        own.flatten()
            .find(|knob| [name.id, self.spelt(name.id)].contains(&knob.name.id()))
            .ok_or_else(|| unknown(&format!("setting of the bus `{}`", self.words.name(Kind::Bus, bus)), name))
    }

    /// Refuses a language that no loaded bank speaks.
    pub(super) fn spoken(&self, language: Name) -> Result<NameId> {
        let mut spoken = self.current().flat_map(|loaded| &loaded.linked.speech).map(|speech| speech.language.id());
        spoken.find(|id| *id == language.id).ok_or_else(|| unknown("bank for the language", language))
    }

    /// Refuses a name that no loaded bank has.
    pub(super) fn known<'a>(&self, kind: Kind, name: impl Into<Name<'a>>) -> Result<NameId> {
        let name = name.into();
        let mut forms = [name.id, self.spelt(name.id)].into_iter();
        forms.find(|id| self.has(kind, *id)).ok_or_else(|| unknown(kind.noun(), name))
    }

    /// The same for a player. A `switch` may have opened `main` though no bank has it.
    pub(super) fn player(&self, name: Name) -> Result<NameId> {
        if name.id == NameId::MAIN { Ok(name.id) } else { self.known(Kind::Player, name) }
    }

    /// The same for an instrument, which must have a sound for the note.
    pub(super) fn instrument_for(&self, name: Name, key: u8, velocity: u8) -> Result<NameId> {
        let id = self.known(Kind::Instrument, name)?;
        let mut instruments = self.current().rev().flat_map(|loaded| &loaded.linked.bank.instruments);
        let has_sound = instruments
            .find(|it| it.name.id() == id)
            .is_some_and(|it| it.zones.iter().any(|zone| zone.covers(key, velocity)));
        if has_sound || !(1..128).contains(&velocity) || key > 127 {
            return Ok(id);
        }
        let name = self.words.name(Kind::Instrument, id);
        let message = format!("`{name}` has no sound for key {key} at velocity {velocity}; is it `playable`?");
        Err(Error::new(ErrorKind::Argument, message))
    }

    /// Keeps the text of a name that a bank may not hold, for messages and recordings.
    pub(super) fn noted(&mut self, name: Name) -> NameId {
        let id = self.spelt(name.id);
        if let Some(text) = name.text.filter(|_| id == name.id) {
            self.words.remember(id, text);
        }
        id
    }

    pub(super) fn grid(&self, grid: Grid) -> Result<bank::Grid> {
        Ok(match grid.lower()? {
            bank::Grid::Marker(Some(label)) => bank::Grid::Marker(Some(self.spelt(label))),
            other => other,
        })
    }

    pub(super) fn subject(&mut self, target: Target) -> Subject {
        if let Target::Name(name) = target { Subject::Name(self.noted(name)) } else { target.lower() }
    }
}

pub(super) fn unknown(noun: &str, name: Name) -> Error {
    let shown = name.text.map_or_else(|| format!("{:?}", Id(name.id)), str::to_owned);
    Error::new(ErrorKind::UnknownName, format!("no {noun} named `{shown}` is loaded"))
}

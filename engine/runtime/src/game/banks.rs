//! Loading, replacing and unloading banks.

use std::collections::HashSet;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dalsegno_core::conductor::Conductor;
use dalsegno_core::link::Linked;
use dalsegno_format::bank::{Register, Sequence};
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;

use super::{Engine, Opened, State, controls, script};
use crate::channel::Action;
use crate::render::Job;
use crate::words::Kind;
use crate::{Error, ErrorKind, Id, Name, Result};

/// A bank that the renderer may be using.
pub(super) struct Loaded {
    pub linked: Arc<Linked>,
    /// Where it came from, for recordings.
    pub path: Option<PathBuf>,
    /// Whether it has been neither replaced nor unloaded.
    pub current: bool,
    names: HashSet<(Kind, NameId)>,
}

impl Engine {
    /// Loads a bank from a file, on the calling thread, and gives the id of its name. Streams are read as they play.
    ///
    /// Several banks may be loaded. One of the same name is replaced, and the music keeps its place.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Id> {
        let path = path.as_ref();
        let loaded = Opened::file(path).and_then(|opened| self.install(opened));
        loaded.map_err(|error| Error::new(error.kind(), format!("{}: {error}", path.display())))
    }

    /// Loads a bank from memory without copying its samples, provided that they start on an even address.
    ///
    /// `bytes` is dropped once the bank is gone and its last voice has ended, inside some later call on the engine.
    pub fn load_bytes(&self, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Id> {
        self.install(Opened::bytes(Arc::new(bytes))?)
    }

    /// Loads a bank through the game's own file system. The reader is kept if the bank has streams.
    pub fn load_reader(&self, reader: impl Read + Seek + Send + 'static) -> Result<Id> {
        self.install(Opened::reader(reader)?)
    }

    /// Unloads a bank. What it is playing fades out.
    pub fn unload<'a>(&self, bank: impl Into<Name<'a>>) -> Result<()> {
        let (mut state, name) = (self.shared().lock(), bank.into());
        state.calls.reserve(1)?;
        let serial = state.directory.unlink(name.id).ok_or_else(|| controls::unknown("bank", name))?;
        let text = state.supersede(name.id);
        state.post(Action::Remove(serial), || Some(format!("unload {}", script::quoted(&text?))))
    }

    fn install(&self, opened: Opened) -> Result<Id> {
        let name = Id(opened.bank.about.name.id());
        self.shared().lock().install(opened).map(|_| name)
    }
}

impl State {
    pub(crate) fn install(&mut self, Opened { bank, source, path }: Opened) -> Result<BankSerial> {
        if cfg!(not(feature = "stream")) && !bank.streamed().is_empty() {
            return Err(Error::new(ErrorKind::Bank, "the bank has streams, but the engine was built without `stream`"));
        }
        self.reserve_job()?;
        let linked = self.directory.link(bank.clone()).map_err(|error| Error::new(ErrorKind::Bank, error))?;
        let serial = linked.serial;
        let replaces = self.supersede(bank.about.name.id()).is_some();
        self.words.add_bank(serial, &bank);
        if let Some(source) = source {
            self.streaming.add_bank(linked.slot, &bank, Box::new(source));
        }
        let names = Kind::all_names(&bank).map(|(kind, name)| (kind, name.id())).collect();
        let loaded = Loaded { linked: linked.clone(), path, current: true, names };
        let line = script::load_line(&loaded);
        self.banks.push(loaded);
        let action = match replaces {
            true => Action::Job(Box::new(Job::Reload {
                bank: Some(linked),
                room: Conductor::empty_save(&self.config.capacities()),
            })),
            false => Action::Install(linked),
        };
        self.post(action, || Some(line)).map(|()| serial)
    }

    /// Marks the bank of this name as on its way out, and gives the name's text.
    fn supersede(&mut self, name: NameId) -> Option<String> {
        let old = self.banks.iter_mut().find(|old| old.current && old.linked.bank.about.name.id() == name)?;
        old.current = false;
        Some(old.linked.bank.about.name.text().to_owned())
    }

    /// Frees a bank that the renderer has let go.
    pub(super) fn retire(&mut self, serial: BankSerial) {
        if let Some(index) = self.banks.iter().position(|loaded| loaded.linked.serial == serial) {
            let linked = self.banks.remove(index).linked;
            self.words.drop_bank(serial);
            self.streaming.remove_bank(linked.slot);
            self.directory.reclaim(linked);
        }
    }

    pub(super) fn current_banks(&self) -> impl DoubleEndedIterator<Item = &Loaded> {
        self.banks.iter().filter(|loaded| loaded.current)
    }

    pub(super) fn has(&self, kind: Kind, name: NameId) -> bool {
        self.current_banks().any(|loaded| loaded.names.contains(&(kind, name)))
    }

    pub(super) fn register(&self, name: NameId) -> Option<&Register> {
        self.current_banks().flat_map(|loaded| &loaded.linked.bank.registers).find(|found| found.name.id() == name)
    }

    pub(super) fn sequence(&self, name: NameId) -> Option<&Sequence> {
        let mut sequences = self.current_banks().rev().flat_map(|loaded| &loaded.linked.bank.sequences);
        sequences.find(|found| found.name.id() == name)
    }
}

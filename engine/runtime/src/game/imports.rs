//! The sounds and sequences from outside that are loaded or on their way out.

use std::collections::HashMap;
use std::sync::Arc;

use dalsegno_core::link::Linked;
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;

use super::opened::Opened;
use crate::words::Kind;

#[derive(Clone)]
pub(super) struct Imported {
    pub linked: Arc<Linked>,
    pub opened: Opened,
}

#[derive(Default)]
pub(super) struct Imports {
    current: HashMap<NameId, Imported>,
    /// Replaced or unloaded, but not yet let go by the renderer.
    leaving: HashMap<BankSerial, Imported>,
    /// Those that the renderer has yet to be sent, in order. Any number can wait here, where the queue would fill.
    pub unsent: Vec<Imported>,
}

impl Imports {
    /// Says whether it replaces one.
    pub(super) fn add(&mut self, imported: Imported) -> bool {
        let name = imported.linked.about.name.id();
        let replaces = self.withdraw(name).is_some();
        self.unsent.push(imported.clone());
        self.current.insert(name, imported);
        replaces
    }

    pub(super) fn withdraw(&mut self, name: NameId) -> Option<Arc<Linked>> {
        let old = self.current.remove(&name)?;
        Some(self.leaving.entry(old.linked.serial).or_insert(old).linked.clone())
    }

    pub(super) fn retire(&mut self, serial: BankSerial) -> Option<Imported> {
        self.leaving.remove(&serial)
    }

    pub(super) fn get(&self, name: NameId) -> Option<&Arc<Linked>> {
        self.current.get(&name).map(|it| &it.linked)
    }

    /// Sounds before the sequences that may name them, and then the oldest first.
    pub(super) fn current(&self) -> Vec<&Imported> {
        let mut all: Vec<_> = self.current.values().collect();
        all.sort_unstable_by_key(|it| (it.linked.sounds.is_empty(), it.linked.serial));
        all
    }

    pub(super) fn leaving(&self) -> impl Iterator<Item = BankSerial> {
        self.leaving.keys().copied()
    }

    pub(super) fn has(&self, kind: Kind, name: NameId) -> bool {
        match kind {
            Kind::Sound => self.get(name).is_some_and(|it| !it.sounds.is_empty()),
            Kind::Sequence | Kind::Player => self.get(name).is_some_and(|it| !it.sequences.is_empty()),
            Kind::Marker => self.current.values().any(|it| it.linked.label(0, name).is_some()),
            _ => false,
        }
    }
}

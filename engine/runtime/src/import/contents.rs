//! What the banks of all imports have in common.

use std::sync::Arc;

use dalsegno_format::bank::{About, Bank, Bus, Contents, Index, Kind};
use dalsegno_format::name::{Name, NameId};

use crate::error::{Error, ErrorKind};

/// A bank of nothing but the standard buses, which asks for no voices.
pub(crate) fn empty(name: Name) -> Contents {
    let about = About { name, voices: 0, music_voices: 0, ..About::default() };
    Contents { about, buses: Bus::standard(), ..Contents::default() }
}

/// An import's index for a bus of the composer's. The engine goes by its name.
pub(super) fn mention_bus(contents: &mut Contents, name: &Name) -> Index {
    let known = contents.buses.iter().position(|bus| bus.name.id() == name.id());
    known.unwrap_or_else(|| {
        contents.buses.push(Bus { name: name.clone(), ..contents.buses[Bus::SFX as usize].clone() });
        contents.buses.len() - 1
    }) as Index
}

/// The same for the bus that the game has asked for, if there is one of that name.
pub(super) fn asked_bus(contents: &mut Contents, name: Option<NameId>, banks: &[Arc<Bank>]) -> Option<Index> {
    let all = contents.buses.iter().chain(banks.iter().flat_map(|bank| &bank.buses));
    let name = all.map(|bus| &bus.name).find(|own| Some(own.id()) == name)?.clone();
    Some(mention_bus(contents, &name))
}

/// The newest thing of that kind and name.
pub(super) fn find(banks: &[Arc<Bank>], kind: Kind, name: NameId) -> Option<(&Bank, usize)> {
    banks.iter().rev().find_map(|bank| Some((&**bank, bank.find(kind, name)? as usize)))
}

pub(super) fn unusable(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::File, message)
}

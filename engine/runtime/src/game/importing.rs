//! Loading a sound or a sequence from outside a bank. The work is done outside the lock.

use dalsegno_format::bank::Bus;

use super::opened::Opened;
use super::shared::Shared;
use crate::error::{Error, ErrorKind, Result};
use crate::feed::Feed;
use crate::import::{Clip, Import, Material, Options, check_format};
use crate::logging::LogLevel;
use crate::name::{Id, Name};
use crate::tap::{self, Tap};
use crate::words::Kind;

pub(super) fn open(shared: &Shared, import: Import, material: Material) -> Result<Opened> {
    if import.name.is_empty() {
        return Err(Error::new(ErrorKind::Argument, "the name is empty"));
    }
    let (is_sequence, state) = (matches!(material, Material::Midi(_)), shared.lock());
    let is_standard = |bus: &Name| Bus::standard().iter().any(|it| it.name.id() == bus.id);
    let bus = import.bus.map(|bus| if is_standard(&bus) { Ok(bus.id) } else { state.banks.known(Kind::Bus, bus) });
    let like = import.like.map(|like| state.banks.known(if is_sequence { Kind::Sequence } else { Kind::Sound }, like));
    let options = Options { bus: bus.transpose()?, like: like.transpose()?, looping: import.looping };
    let mut banks: Vec<_> = state.banks.current().map(|loaded| loaded.linked.bank.clone()).collect();
    // A sequence's commands may name any other import.
    match is_sequence {
        true => {
            let others = state.banks.imports.current().into_iter().map(|it| it.linked.bank.clone());
            banks.extend(others.filter(|it| it.about.name.id() != Id::of(import.name).0));
        }
        false => banks.extend(options.like.and_then(|like| state.banks.imports.get(like)).map(|it| it.bank.clone())),
    }
    drop(state);
    let mut warnings = Vec::new();
    let opened = Opened::import(import.name, material, options, &banks, &mut warnings)?;
    warnings.into_iter().for_each(|warning| shared.lock().journal.add(LogLevel::Warning, || warning));
    Ok(opened)
}

pub(super) fn load(shared: &Shared, import: Import, material: Material) -> Result<Id> {
    shared.load(&open(shared, import, material)?).map(|_| Id::of(import.name))
}

/// The most frames in the ring of a feed or a tap: about six minutes at 48 kHz.
const MAX_CAPACITY: u32 = 1 << 24;

fn check_ring(capacity: u32) -> Result<usize> {
    if !cfg!(feature = "feeds") {
        return Err(Error::new(
            ErrorKind::Argument,
            "the engine was built without `feeds`, and so has no feeds or taps",
        ));
    }
    let refusal =
        || Error::new(ErrorKind::Argument, format!("the capacity is {capacity}, but must be from 1 to {MAX_CAPACITY}"));
    (1..=MAX_CAPACITY).contains(&capacity).then_some(capacity as usize).ok_or_else(refusal)
}

pub(super) fn feed(shared: &Shared, import: Import, rate: u32, channels: u32, capacity: u32) -> Result<Feed> {
    let capacity = check_ring(capacity).and_then(|capacity| check_format(rate, channels).map(|()| capacity))?;
    let format = Clip { rate: rate.into(), channels: channels as u8, looped: None, bytes: Vec::new() };
    shared.load_feed(&open(shared, import, Material::Feed(format))?, capacity).map(|(_, feed)| feed)
}

pub(super) fn tap(shared: &Shared, bus: Name, capacity: u32) -> Result<Tap> {
    let (capacity, state) = (check_ring(capacity)?, shared.lock());
    let slot = state.banks.directory().bus(state.banks.known(Kind::Bus, bus)?).unwrap_or_default();
    drop(state);
    let (tap, writer) = tap::open(slot, capacity);
    shared.lock().add_tap(writer).map(|()| tap)
}

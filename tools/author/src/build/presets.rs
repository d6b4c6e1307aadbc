//! Instruments before the bank has chosen among them, and the files that they come from.

use std::sync::Arc;

use dalsegno_format::bank::{DRUM_BANK, Instrument, LOW_BANK, Zone};

use super::cache::{Cache, CachedLibrary};
use super::files::Found;
use super::reach::Slot;
use super::request::LoopUse;
use super::resolver::Resolver;
use crate::project::value::Text;

/// An instrument that the bank may need.
pub(super) struct Candidate {
    pub name: String,
    pub zones: Vec<(Zone, ZoneAudio)>,
}

/// What a zone plays.
#[derive(Clone)]
pub(super) enum ZoneAudio {
    File(Found, LoopUse),
    /// The zone's own index is into this instrument file's samples.
    Library(InstrumentFile),
}

/// An instrument file, and its name in the project.
#[derive(Clone)]
pub(super) struct InstrumentFile {
    pub name: Arc<str>,
    pub cached: Arc<CachedLibrary>,
}

impl InstrumentFile {
    pub fn open(resolver: &mut Resolver, cache: &Cache, path: &Text) -> Option<Self> {
        let file = resolver.find(path)?;
        let cached = resolver.messages.keep(cache.library(&file.path))?;
        cached.library.files.iter().for_each(|path| resolver.files.watch(path));
        resolver.messages.all.extend(cached.warnings.iter().cloned());
        Some(Self { name: file.name.into(), cached })
    }

    pub fn candidate(&self, preset: &Instrument) -> Candidate {
        let zones = preset.zones.iter().map(|zone| (zone.clone(), ZoneAudio::Library(self.clone()))).collect();
        Candidate { name: preset.name.text().to_owned(), zones }
    }

    pub fn preset(&self, slot: Slot) -> Option<&Instrument> {
        self.cached.library.instruments.iter().find(|preset| (preset.bank, preset.program) == slot)
    }
}

/// The banks that can answer to a number, best first: itself, its high byte alone, and then one that a DLS file gives
/// that number as its low byte, which is how XG selects banks.
pub(super) fn banks_for(asked: u16) -> impl Iterator<Item = u16> {
    [asked, asked % LOW_BANK].into_iter().chain((asked < DRUM_BANK).then(|| asked * LOW_BANK))
}

/// Stands for a zone's root until its sample has been read.
pub(super) const SAMPLES_OWN_ROOT: f32 = -1e9;

pub(super) fn describe((bank, program): Slot) -> String {
    match bank {
        0 => format!("program {program}"),
        DRUM_BANK => format!("drum kit {program}"),
        LOW_BANK.. => format!("program {program} of bank {}/{}", bank % LOW_BANK, bank / LOW_BANK),
        _ => format!("program {program} of bank {bank}"),
    }
}

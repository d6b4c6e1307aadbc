//! What every reader shares: the library so far, its limits, and warnings that are given once.

use std::collections::HashSet;

use dalsegno_format::bank::{Instrument, MAX_MODULATORS, MAX_ZONES, Zone};

use super::Library;
use crate::Message;

/// Warnings about one file. A damaged one could otherwise give one for each record.
const MAX_WARNINGS: usize = 200;

/// One file being read.
pub struct Reading<'a> {
    pub name: &'a str,
    pub library: Library,
    warnings: &'a mut Vec<Message>,
    warned: HashSet<String>,
    programs: HashSet<(u16, u8)>,
    zones: usize,
}

impl<'a> Reading<'a> {
    pub fn new(name: &'a str, warnings: &'a mut Vec<Message>) -> Self {
        Self { name, library: Library::default(), warnings, warned: HashSet::new(), programs: HashSet::new(), zones: 0 }
    }

    pub fn error(&self, text: impl Into<String>) -> Message {
        Message::error(self.name, text)
    }

    /// Gives the warning that `make` makes, unless one with this `topic` has been given.
    pub fn warn_with(&mut self, topic: &str, make: impl FnOnce() -> Message) {
        if self.warned.len() > MAX_WARNINGS || self.warned.contains(topic) {
            return;
        }
        self.warned.insert(topic.to_owned());
        let enough = || Message::warning(self.name, format!("warnings after the first {MAX_WARNINGS} are left out"));
        self.warnings.push(if self.warned.len() > MAX_WARNINGS { enough() } else { make() });
    }

    /// Warns of `text` at the first `place` where it holds.
    pub fn warn(&mut self, place: &str, text: &str) {
        let name = self.name;
        self.warn_with(text, || Message::warning(name, text).at(place));
    }

    /// Adds a zone to an instrument, within the limits. Zones inherit, so a few bytes can describe very many; to keep
    /// memory in proportion, a file may have one full instrument and a further zone for every 64 of its `bytes`.
    pub fn add_zone(&mut self, instrument: &mut Instrument, mut zone: Zone, bytes: usize) -> Result<(), Message> {
        zone.modulators.retain(|modulator| modulator.amount != 0.0);
        zone.modulators.shrink_to_fit();
        let most = MAX_ZONES + bytes / 64;
        let excess = if zone.modulators.len() > MAX_MODULATORS {
            format!("a zone has more than the limit of {MAX_MODULATORS} modulators")
        } else if instrument.zones.len() >= MAX_ZONES {
            format!("an instrument has more than the limit of {MAX_ZONES} zones")
        } else if self.zones >= most {
            format!("the file has more than {most} zones, the limit for its size")
        } else {
            self.zones += 1;
            instrument.zones.push(zone);
            return Ok(());
        };
        Err(self.error(excess).at(format!("instrument `{}`", instrument.name.text())))
    }

    /// Adds an instrument, unless an earlier one has its bank and program.
    pub fn add_instrument(&mut self, instrument: Instrument) {
        if self.programs.insert((instrument.bank, instrument.program)) {
            self.library.instruments.push(instrument);
        } else {
            let place = format!("instrument `{}`", instrument.name.text());
            let (bank, program) = (instrument.bank, instrument.program);
            self.warn(&place, &format!("bank {bank}, program {program} is given twice; the first is used"));
        }
    }
}

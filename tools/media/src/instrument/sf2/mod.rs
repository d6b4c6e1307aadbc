//! SoundFont 2.04, and SF3, which is the same with Ogg Vorbis samples.

mod generators;
mod layers;
mod modulators;
mod samples;
mod zone;

use std::sync::Arc;

use dalsegno_format::bank::{Instrument, MAX_ZONES};

use self::generators::{INSTRUMENT, SAMPLE};
use self::layers::Table;
use super::riff::{List, word};
use super::{Library, Reading};
use crate::Message;

/// Pairs of a preset's zone and an instrument's that are tried, for each zone that a file may have.
const TRIES_PER_ZONE: usize = 256;

pub fn read(file: &Arc<Vec<u8>>, mut reading: Reading) -> Result<Library, Message> {
    let top = List::of_file(file, &reading)?;
    let version = top.list(b"INFO").and_then(|info| info.chunk(b"ifil")).map_or(2, |version| word(version, 0));
    if !(2..=3).contains(&version) {
        let refusal = reading.error(format!("this is a SoundFont of version {version}; versions 2 and 3 can be read"));
        return Err(refusal.with_help("convert it to SF2 with a SoundFont editor"));
    }
    let tables = top.list(b"pdta").ok_or_else(|| top.lacks(b"pdta", &reading))?;
    let samples = samples::read(file, top, tables, &mut reading)?;
    let instruments = layers::read(tables, &Table::INSTRUMENTS, SAMPLE, &mut reading)?;
    let presets = layers::read(tables, &Table::PRESETS, INSTRUMENT, &mut reading)?;

    let mut tries = (MAX_ZONES + file.len() / 64) * TRIES_PER_ZONE;
    for preset in &presets {
        let place = format!("preset `{}`", preset.name);
        let Ok(program @ 0..128) = u8::try_from(word(preset.header, 20)) else {
            reading.warn(&place, "presets with a program above 127 cannot be played, and were left out");
            continue;
        };
        let name = preset.name.as_str().into();
        let mut made = Instrument { name, bank: word(preset.header, 22), program, zones: Vec::new() };
        for outer in &preset.layers {
            let Some(instrument) = instruments.get(outer.link) else {
                reading.warn(&place, "zones that name a missing instrument were left out");
                continue;
            };
            let exhausted = || reading.error("the presets have more layers than the limit for the file's size");
            tries = tries.checked_sub(instrument.layers.len()).ok_or_else(exhausted)?;
            for inner in instrument.layers.iter().filter(|inner| inner.overlaps(outer)) {
                match samples.get(inner.link) {
                    Some(Ok(sample)) => {
                        let (zone, fault) = zone::zone([(instrument, inner), (preset, outer)], sample);
                        fault.into_iter().for_each(|fault| reading.warn(&place, fault));
                        reading.add_zone(&mut made, zone, file.len())?;
                    }
                    Some(Err(fault)) => reading.warn(&place, &format!("zones were left out because {fault}")),
                    None => reading.warn(&place, "zones that name a missing sample were left out"),
                }
            }
        }
        reading.add_instrument(made);
    }
    if reading.library.instruments.is_empty() {
        return Err(reading.error("the SoundFont has no presets"));
    }
    reading.library.instruments.sort_by_key(|instrument| (instrument.bank, instrument.program));
    Ok(reading.library)
}

//! The instruments inside RMID files. They get bank and kit numbers that nothing else uses, so they play for their own
//! file alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dalsegno_format::bank::{Control, ControlChange, DRUM_BANK, LOW_BANK, PartSource, Sequence};
use dalsegno_media::midi::OwnInstruments;

use super::cache::Cache;
use super::files::Found;
use super::messages::Messages;
use super::presets::{Candidate, InstrumentFile, banks_for};
use super::reach::{Slot, first_slot, slot_of};
use crate::Message;

/// Above every bank that a MIDI file can select.
const FIRST_PRIVATE_BANK: u16 = 1 << 15;

/// One use of an RMID file that has instruments.
pub(super) struct Embedded {
    pub file: Found,
    pub numbering: OwnInstruments,
    pub sequence: usize,
    pub lanes: Range<u16>,
}

/// Adds the files' instruments to those that the project declares, which go first, and points the music at them.
pub(super) fn adopt(
    messages: &mut Messages,
    cache: &Cache,
    files: &[Embedded],
    sequences: &mut [Sequence],
    declared: &mut BTreeMap<Slot, Candidate>,
) {
    if files.is_empty() {
        return;
    }
    let changes = sequences.iter().flat_map(|it| &it.controls).filter(|it| it.control == Control::Program);
    let taken: BTreeSet<_> = changes.map(|change| slot_of(change.value)).chain(declared.keys().copied()).collect();
    let mut free_kits = (1..128).rev().map(|kit| (DRUM_BANK, kit)).filter(|slot| !taken.contains(slot));
    let (mut free_banks, mut moved) = (FIRST_PRIVATE_BANK..u16::MAX, BTreeMap::new());
    let of_project: BTreeSet<_> = declared.keys().copied().collect();
    for Embedded { file, numbering, sequence, lanes } in files {
        let own = match cache.library(&file.path) {
            Ok(cached) => InstrumentFile { name: file.name.as_str().into(), cached },
            Err(error) => {
                messages.all.push(error.into_warning().with_help("the file is played without its own instruments"));
                continue;
            }
        };
        messages.all.extend(own.cached.warnings.iter().cloned());
        let sequence = &mut sequences[*sequence];
        state_first_programs(sequence, lanes);
        for change in
            sequence.controls.iter_mut().filter(|it| it.control == Control::Program && lanes.contains(&it.lane))
        {
            let asked = slot_of(change.value);
            let Some(slot) = find(&own, *numbering, asked)
                .filter(|_| !banks_for(asked.0).any(|bank| of_project.contains(&(bank, asked.1))))
            else {
                continue;
            };
            // A melodic bank moves whole, so that a script's `program` stays within it.
            let unit = (slot.0, if slot.0 == DRUM_BANK { slot.1 } else { 0 });
            let place = *moved.entry((&file.name, unit)).or_insert_with(|| {
                let place = if slot.0 == DRUM_BANK { free_kits.next()? } else { (free_banks.next()?, 0) };
                let presets = own.cached.library.instruments.iter().filter(|preset| preset.bank == slot.0);
                for preset in presets.filter(|preset| slot.0 != DRUM_BANK || preset.program == slot.1) {
                    let program = if slot.0 == DRUM_BANK { place.1 } else { preset.program };
                    declared.entry((place.0, program)).or_insert_with(|| own.candidate(preset));
                }
                Some(place)
            });
            match place {
                Some((bank, kit)) => {
                    change.value = i32::from(bank) * 128 + i32::from(if bank == DRUM_BANK { kit } else { slot.1 });
                }
                None => {
                    let text = "the bank has no number left for this file's own drum kit, so the usual one plays";
                    messages.all.push(Message::warning(file.path.display(), text));
                }
            }
        }
    }
}

/// The file's own preset for a program. Where it does not say how its banks are numbered, it is as they stand or from 1.
fn find(own: &InstrumentFile, numbering: OwnInstruments, (bank, program): Slot) -> Option<Slot> {
    let is_there = |slot: &Slot| own.preset(*slot).is_some();
    if bank == DRUM_BANK {
        return [(bank, program), (bank, 0)].into_iter().find(is_there);
    }
    let offsets = numbering.bank_offset.map_or(vec![0, 1], |offset| vec![offset]);
    let lowered =
        offsets.iter().filter(|offset| **offset <= bank % LOW_BANK).flat_map(|offset| banks_for(bank - offset));
    lowered.chain(offsets.contains(&0).then_some(0)).map(|bank| (bank, program)).find(is_there)
}

/// Gives each lane a change to the program that it starts with anyway.
fn state_first_programs(sequence: &mut Sequence, lanes: &Range<u16>) {
    let firsts: BTreeMap<_, _> = (sequence.parts.iter())
        .filter_map(|part| match part.source {
            PartSource::Midi { channel, lane } if lanes.contains(&lane) => Some((lane, first_slot(channel).0)),
            _ => None,
        })
        .collect();
    let change =
        |(lane, bank)| ControlChange { tick: 0, lane, control: Control::Program, value: i32::from(bank) * 128 };
    sequence.controls.splice(0..0, firsts.into_iter().map(change));
}

//! Gives an imported sequence the instruments of a loaded bank. Only their tables are copied, and the audio is shared.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Contents, Control, DRUM_BANK, Index, LOW_BANK, PartSource, Sequence};

pub(super) const ADVICE: &str = "build one with `general_midi = true` under [bank]";

/// The bank with the most instruments; of equals, the oldest.
pub(super) fn lender(banks: &[Arc<Bank>]) -> Option<&Arc<Bank>> {
    banks.iter().rev().filter(|bank| !bank.instruments.is_empty()).max_by_key(|bank| bank.instruments.len())
}

/// `scripted` are the programs that its commands can set. Gives a warning if any note is left with nothing to play it.
pub(super) fn borrow(contents: &mut Contents, lender: &Bank, scripted: &BTreeSet<u8>) -> Option<String> {
    let (sequence, mut banks) = (&mut contents.sequences[0], BTreeSet::from([0, DRUM_BANK]));
    for change in sequence.controls.iter_mut().filter(|change| change.control == Control::Program) {
        // The low byte of a bank select counts only where an instrument needs it.
        let (bank, program) = split(change.value);
        let is_there = lender.instruments.iter().any(|it| (it.bank, it.program) == (bank, program));
        let bank = if is_there { bank } else { bank % LOW_BANK };
        change.value = i32::from(bank) * 128 + i32::from(program);
        banks.insert(bank);
    }
    let (mut wanted, silent) = instruments_played(sequence, lender);
    wanted.extend(banks.iter().flat_map(|bank| scripted.iter().filter_map(|it| lender.instrument_for(*bank, *it))));
    let mut samples = HashMap::new();
    for index in wanted {
        let mut instrument = lender.instruments[index as usize].clone();
        for zone in &mut instrument.zones {
            zone.sample = *samples.entry(zone.sample).or_insert_with(|| {
                contents.samples.push(lender.samples[zone.sample as usize].clone());
                contents.samples.len() as Index - 1
            });
        }
        contents.instruments.push(instrument);
    }
    // They say how far the decoded audio reaches, in which those samples may lie.
    (contents.packed, contents.vorbis_headers) = (lender.packed.clone(), lender.vorbis_headers.clone());
    contents.about.profile = lender.about.profile;
    let (name, bank) = (&contents.about.name, &lender.about.name);
    (silent > 0).then(|| format!("{name}: the bank `{bank}` has nothing to play {silent} of its notes; {ADVICE}"))
}

fn split(program: i32) -> (u16, u8) {
    ((program / 128) as u16, (program % 128) as u8)
}

/// With the number of notes for which there is no zone.
fn instruments_played(sequence: &Sequence, lender: &Bank) -> (BTreeSet<Index>, usize) {
    let mut changes = sequence.controls.iter().filter(|change| change.control == Control::Program).peekable();
    let (mut lanes, mut played, mut silent) = (HashMap::new(), BTreeSet::new(), 0);
    for note in &sequence.notes {
        while let Some(change) = changes.next_if(|change| change.tick <= note.tick) {
            lanes.insert(change.lane, split(change.value));
        }
        let PartSource::Midi { channel, lane } = sequence.parts[usize::from(note.part)].source else { continue };
        let (bank, program) = lanes.get(&lane).copied().unwrap_or((if channel % 16 == 9 { DRUM_BANK } else { 0 }, 0));
        let instrument = lender.instrument_for(bank, program);
        played.extend(instrument);
        let mut zones = instrument.iter().flat_map(|index| &lender.instruments[*index as usize].zones);
        silent += usize::from(!zones.any(|zone| (zone.keys[0]..=zone.keys[1]).contains(&note.key)));
    }
    (played, silent)
}

//! Follows a sequence's controls, to know how each note is played.

use std::collections::BTreeMap;

use dalsegno_core::bank::{Bank, Control, ControlChange, DRUM_BANK, Index, Note, PartSource, Sequence};

/// One MIDI channel of one file.
#[derive(Clone)]
pub(super) struct Lane {
    /// From 0; further ports count on from 16.
    pub channel: u8,
    values: BTreeMap<Control, i32>,
}

impl Lane {
    pub fn set(&mut self, change: &ControlChange) {
        self.values.insert(change.control, change.value);
    }

    pub fn get(&self, control: Control) -> i32 {
        self.values.get(&control).copied().unwrap_or(match control {
            Control::Program if self.channel % 16 == 9 => i32::from(DRUM_BANK) * 128,
            Control::Controller(7) => 100,
            Control::Controller(10) => 64,
            Control::Controller(11) => 127,
            Control::BendRange => 200,
            _ => 0,
        })
    }

    pub fn instrument(&self, bank: &Bank) -> Option<Index> {
        let program = self.get(Control::Program);
        bank.instrument_for((program >> 7) as u16, program as u8 & 127)
    }

    /// Semitones of bend and tuning. A SEQ has only the wheel for both.
    pub fn detuning(&self) -> f64 {
        let bend = f64::from(self.get(Control::Bend)) / 8192.0 * f64::from(self.get(Control::BendRange)) / 100.0;
        bend + f64::from(self.get(Control::Tuning)) / 10_000.0
    }
}

/// The lanes that have notes, as they are at the start.
pub(super) fn lanes(sequence: &Sequence) -> BTreeMap<u16, Lane> {
    let sources = sequence.notes.iter().filter_map(|note| source(sequence, note));
    sources.map(|(lane, channel)| (lane, Lane { channel, values: BTreeMap::new() })).collect()
}

/// A note's lane and channel.
pub(super) fn source(sequence: &Sequence, note: &Note) -> Option<(u16, u8)> {
    match sequence.parts.get(usize::from(note.part))?.source {
        PartSource::Midi { lane, channel } => Some((lane, channel)),
        PartSource::Stem { .. } => None,
    }
}

/// How an instrument is played in a bank's sequences.
#[derive(Default)]
pub(super) struct Usage {
    /// The velocities of the notes on each key.
    pub velocities: BTreeMap<u8, Vec<u8>>,
    /// The furthest that it is bent or tuned, in semitones.
    pub detuning: f64,
}

pub(super) fn usage(bank: &Bank) -> BTreeMap<Index, Usage> {
    let mut usage = BTreeMap::<_, Usage>::new();
    for sequence in &bank.sequences {
        let (mut lanes, mut notes) = (lanes(sequence), sequence.notes.iter().peekable());
        for change in sequence.controls.iter().map(Some).chain([None]) {
            while let Some(note) = notes.next_if(|note| change.is_none_or(|change| note.tick < change.tick)) {
                let lane = source(sequence, note).and_then(|(lane, _)| lanes.get(&lane));
                if let Some(instrument) = lane.and_then(|lane| lane.instrument(bank)) {
                    usage.entry(instrument).or_default().velocities.entry(note.key).or_default().push(note.velocity);
                }
            }
            let Some((change, lane)) = change.and_then(|change| Some((change, lanes.get_mut(&change.lane)?))) else {
                continue;
            };
            lane.set(change);
            if let Some(instrument) = lane.instrument(bank) {
                let furthest = &mut usage.entry(instrument).or_default().detuning;
                *furthest = furthest.max(lane.detuning().abs());
            }
        }
    }
    usage
}

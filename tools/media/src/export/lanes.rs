//! Follows a sequence's controls, to know how each note is played.

use std::collections::BTreeMap;

use dalsegno_format::bank::{Bank, Control, ControlChange, DRUM_BANK, Index, Note, PartSource, Sequence};
use dalsegno_format::time::Tick;

/// An instrument, and the semitones by which its tones are tuned.
pub(super) type Tuned = (Index, i32);

/// The wheel has 64 steps down but only 63 up, and the last of them serves for half a step more.
const UPWARD_REACH: f64 = 63.5 / 64.0;

/// One MIDI channel of one file.
#[derive(Clone)]
pub(super) struct Lane {
    /// From 0; further ports count on from 16.
    pub channel: u8,
    values: BTreeMap<Control, i32>,
    /// The whole semitones of its tuning, which go in its programs: on the wheel they would make the steps coarse.
    semitones: i32,
    /// When its last note so far is released.
    held_until: Tick,
}

impl Lane {
    pub fn set(&mut self, change: &ControlChange) {
        self.values.insert(change.control, change.value);
        self.settle(change.tick);
    }

    pub fn strike(&mut self, note: &Note) {
        self.settle(note.tick);
        self.held_until = self.held_until.max(note.tick + note.length);
    }

    /// A note that is held keeps its program, so until it ends only the wheel can follow the tuning.
    fn settle(&mut self, tick: Tick) {
        if tick >= self.held_until && self.get(Control::Controller(64)) < 64 {
            self.semitones = (f64::from(self.get(Control::Tuning)) / 10_000.0).round() as i32;
        }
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

    pub fn instrument(&self, bank: &Bank) -> Option<Tuned> {
        let program = self.get(Control::Program);
        Some((bank.instrument_for((program >> 7) as u16, program as u8 & 127)?, self.semitones))
    }

    /// Semitones of bend, and of the tuning that its programs do not hold. A SEQ has only the wheel for both.
    pub fn detuning(&self) -> f64 {
        let bend = f64::from(self.get(Control::Bend)) / 8192.0 * f64::from(self.get(Control::BendRange)) / 100.0;
        bend + f64::from(self.get(Control::Tuning)) / 10_000.0 - f64::from(self.semitones)
    }
}

/// The lanes that have notes, as they are at the start.
pub(super) fn lanes(sequence: &Sequence) -> BTreeMap<u16, Lane> {
    let sources = sequence.notes.iter().filter_map(|note| source(sequence, note));
    sources
        .map(|(lane, channel)| (lane, Lane { channel, values: BTreeMap::new(), semitones: 0, held_until: 0 }))
        .collect()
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
    /// The range that its wheel needs, in semitones.
    pub reach: f64,
}

pub(super) fn usage(bank: &Bank) -> BTreeMap<Tuned, Usage> {
    let mut usage = BTreeMap::<_, Usage>::new();
    for sequence in &bank.sequences {
        let (mut lanes, mut notes) = (lanes(sequence), sequence.notes.iter().peekable());
        for change in sequence.controls.iter().map(Some).chain([None]) {
            while let Some(note) = notes.next_if(|note| change.is_none_or(|change| note.tick < change.tick)) {
                let Some(lane) = source(sequence, note).and_then(|(lane, _)| lanes.get_mut(&lane)) else { continue };
                lane.strike(note);
                if let Some(usage) = reach(&mut usage, bank, lane) {
                    usage.velocities.entry(note.key).or_default().push(note.velocity);
                }
            }
            let Some((change, lane)) = change.and_then(|change| Some((change, lanes.get_mut(&change.lane)?))) else {
                continue;
            };
            lane.set(change);
            reach(&mut usage, bank, lane);
        }
    }
    usage.retain(|_, usage| !usage.velocities.is_empty());
    usage
}

/// The usage of the lane's instrument, widened to where its wheel now stands.
fn reach<'a>(usage: &'a mut BTreeMap<Tuned, Usage>, bank: &Bank, lane: &Lane) -> Option<&'a mut Usage> {
    let (usage, detuning) = (usage.entry(lane.instrument(bank)?).or_default(), lane.detuning());
    usage.reach = usage.reach.max(detuning / UPWARD_REACH).max(-detuning);
    Some(usage)
}

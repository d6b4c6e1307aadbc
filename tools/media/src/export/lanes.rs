//! Follows a sequence's controls, to know how each note is played.

use std::collections::BTreeMap;

use dalsegno_format::bank::{Bank, Control, ControlChange, DRUM_BANK, Index, Note, Sequence};
use dalsegno_format::time::{QUARTER, Tick};

use super::releases::{releases, source};

pub(super) const REVERB: Control = Control::Controller(91);

/// How long after its release a note still follows its lane's controls.
const TAIL: Tick = 4 * QUARTER;

/// One set of programs for an instrument.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edition {
    pub instrument: Index,
    /// The whole semitones of its lane's tuning, which go in its tones: on the wheel they would make the steps coarse.
    pub semitones: i32,
    /// From 0. The library finds voices by program, so lanes that shared one would bend, fade and end each other's notes.
    pub copy: usize,
}

/// A note that may still be heard.
#[derive(Clone, Copy)]
pub(super) struct Ringing {
    pub edition: Edition,
    pub key: u8,
    end: Tick,
}

/// One MIDI channel of one file.
pub(super) struct Lane {
    /// From 0; further ports count on from 16.
    pub channel: u8,
    values: BTreeMap<Control, i32>,
    /// The latest last.
    ringing: Vec<Ringing>,
}

impl Lane {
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

    /// The notes that may be heard at a tick, each with the semitones by which the wheel must then move it.
    pub fn ringing(&self, tick: Tick) -> impl DoubleEndedIterator<Item = (Ringing, f64)> {
        let bend = f64::from(self.get(Control::Bend)) / 8192.0 * f64::from(self.get(Control::BendRange)) / 100.0;
        self.ringing.iter().filter(move |note| tick < note.end + TAIL).map(move |note| {
            // A tail is not worth a wider wheel.
            let in_tones = if tick < note.end { f64::from(note.edition.semitones) } else { self.tuning().round() };
            (*note, bend + self.tuning() - in_tones)
        })
    }

    fn tuning(&self) -> f64 {
        f64::from(self.get(Control::Tuning)) / 10_000.0
    }
}

/// The lanes of a sequence that have notes.
pub(super) struct Lanes {
    pub all: BTreeMap<u16, Lane>,
    /// The lanes that have played each instrument at each tuning, unless all share one copy.
    players: Option<BTreeMap<(Index, i32), Vec<u16>>>,
}

impl Lanes {
    pub fn new(sequence: &Sequence, copies: bool) -> Self {
        let sources = sequence.notes.iter().filter_map(|note| source(sequence, note));
        let lane = |channel| Lane { channel, values: BTreeMap::new(), ringing: Vec::new() };
        Self { all: sources.map(|(id, channel)| (id, lane(channel))).collect(), players: copies.then(BTreeMap::new) }
    }

    pub fn set(&mut self, change: &ControlChange) -> Option<&Lane> {
        let lane = self.all.get_mut(&change.lane)?;
        lane.values.insert(change.control, change.value);
        Some(lane)
    }

    /// Starts a note, and gives what plays it.
    pub fn strike(&mut self, bank: &Bank, id: u16, note: &Note, end: Tick) -> Option<Edition> {
        let lane = self.all.get_mut(&id)?;
        let (program, semitones) = (lane.get(Control::Program), lane.tuning().round() as i32);
        let instrument = bank.instrument_for((program >> 7) as u16, program as u8 & 127)?;
        let copy = self.players.as_mut().map_or(0, |players| {
            let players = players.entry((instrument, semitones)).or_default();
            players.extend((!players.contains(&id)).then_some(id));
            players.iter().position(|player| *player == id).unwrap_or(0)
        });
        let edition = Edition { instrument, semitones, copy };
        lane.ringing.retain(|old| note.tick < old.end + TAIL && (old.edition, old.key) != (edition, note.key));
        lane.ringing.push(Ringing { edition, key: note.key, end });
        Some(edition)
    }
}

/// How an edition is played in a bank's sequences.
#[derive(Default)]
pub(super) struct Usage {
    /// The velocities of the notes on each key.
    pub velocities: BTreeMap<u8, Vec<u8>>,
    /// The range that its wheel needs, in semitones.
    pub reach: f64,
    /// Whether a lane ever sends it to the reverb.
    pub is_wet: bool,
}

pub(super) fn usage(bank: &Bank, copies: bool) -> BTreeMap<Edition, Usage> {
    let mut usage = BTreeMap::<_, Usage>::new();
    for sequence in &bank.sequences {
        let mut lanes = Lanes::new(sequence, copies);
        let mut notes = sequence.notes.iter().zip(releases(sequence).0).peekable();
        for change in sequence.controls.iter().map(Some).chain([None]) {
            while let Some((note, end)) = notes.next_if(|(note, _)| change.is_none_or(|it| note.tick < it.tick)) {
                let Some((id, _)) = source(sequence, note) else { continue };
                let Some(edition) = lanes.strike(bank, id, note, end) else { continue };
                usage.entry(edition).or_default().velocities.entry(note.key).or_default().push(note.velocity);
                widen(&mut usage, &lanes.all[&id], note.tick);
            }
            if let Some((change, lane)) = change.and_then(|change| Some((change, lanes.set(change)?))) {
                widen(&mut usage, lane, change.tick);
            }
        }
    }
    usage
}

/// Takes in where a lane's wheel and reverb now stand.
fn widen(usage: &mut BTreeMap<Edition, Usage>, lane: &Lane, tick: Tick) {
    for (note, semitones) in lane.ringing(tick) {
        let usage = usage.entry(note.edition).or_default();
        usage.reach = usage.reach.max(semitones.abs());
        usage.is_wet |= lane.get(REVERB) > 0;
    }
}

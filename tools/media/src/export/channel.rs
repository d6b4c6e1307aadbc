//! A lane on its channel of a SEQ.
//!
//! In Sony's library a volume, a pan, a bend or a key-off reaches only the voices of the channel's present program, and
//! a key-on ignores the wheel. Expression would set the program's volume for good, so it goes into the volume.

use std::collections::BTreeMap;

use dalsegno_format::bank::{Control, Note};

use super::lanes::{Edition, Lane};
use super::programs::Programs;
use super::track::Track;
use crate::midi::seq::{WHEEL_CENTRE, WHEEL_REACH};

/// Volume, pan and wheel.
type Settings = [u8; 3];

pub(super) struct Channel {
    number: u8,
    /// What the voices of each program were last told. A loop's jump makes that unknown.
    told: BTreeMap<u8, Settings>,
}

fn settings(lane: &Lane, programs: &Programs, edition: Option<Edition>, semitones: f64) -> Settings {
    let [volume, pan, expression] = [7, 10, 11].map(|number| lane.get(Control::Controller(number)).clamp(0, 127));
    let range = edition.and_then(|edition| programs.bend_ranges.get(&edition)).unwrap_or(&2);
    let steps = f64::from(WHEEL_REACH[usize::from(semitones > 0.0)]) * semitones / f64::from(*range);
    let wheel = (f64::from(WHEEL_CENTRE) + steps).round().clamp(0.0, 127.0);
    [((volume * expression + 63) / 127) as u8, pan as u8, wheel as u8]
}

impl Channel {
    pub fn new(number: u8) -> Self {
        Self { number, told: BTreeMap::new() }
    }

    pub fn forget(&mut self) {
        self.told.clear();
    }

    /// Tells the notes that still ring whatever has changed.
    pub fn update(&mut self, lane: &Lane, programs: &Programs, track: &mut Track) -> Option<()> {
        let mut wanted: Vec<(u8, Settings)> = Vec::new();
        for (note, semitones) in lane.ringing(track.tick).rev() {
            let program = programs.playing(Some(note.edition), note.key);
            if wanted.iter().all(|(other, _)| *other != program) {
                wanted.push((program, settings(lane, programs, Some(note.edition), semitones)));
            }
        }
        wanted.into_iter().rev().try_for_each(|(program, settings)| self.tell(program, settings, track))
    }

    /// Starts the lane's latest note, and gives its program.
    pub fn strike(
        &mut self,
        lane: &Lane,
        programs: &Programs,
        (edition, note): (Option<Edition>, &Note),
        track: &mut Track,
    ) -> Option<u8> {
        let program = programs.playing(edition, note.key);
        let semitones = edition.and(lane.ringing(track.tick).next_back()).map_or(0.0, |(_, semitones)| semitones);
        let settings @ [volume, pan, wheel] = settings(lane, programs, edition, semitones);
        track.state(&[0xc0 | self.number, program])?;
        track.state(&[0xb0 | self.number, 7, volume])?;
        track.state(&[0xb0 | self.number, 10, pan])?;
        track.event(&[0x90 | self.number, note.key, note.velocity])?;
        let before = self.told.insert(program, settings);
        if wheel != WHEEL_CENTRE || before.is_some_and(|[.., old]| old != wheel) {
            track.event(&[0xe0 | self.number, 0, wheel])?;
        }
        Some(program)
    }

    pub fn release(&self, program: u8, key: u8, track: &mut Track) -> Option<()> {
        track.state(&[0xc0 | self.number, program])?;
        track.event(&[0x90 | self.number, key, 0])
    }

    fn tell(&mut self, program: u8, settings: Settings, track: &mut Track) -> Option<()> {
        let before = self.told.insert(program, settings);
        for (at, start) in [[0xb0, 7], [0xb0, 10], [0xe0, 0]].into_iter().enumerate() {
            if before.is_none_or(|before| before[at] != settings[at]) {
                track.state(&[0xc0 | self.number, program])?;
                track.restate(&[start[0] | self.number, start[1], settings[at]])?;
            }
        }
        Some(())
    }
}

//! Apogee's EMIDI files hold tracks for several sound cards. We play as its General MIDI card would.

use midly::MidiMessage;

use super::{EventKind, Midi, Track};

const INCLUDE: u8 = 110;
const EXCLUDE: u8 = 111;
const PROGRAM: u8 = 112;
const VOLUME: u8 = 113;

const GENERAL_MIDI: u8 = 0;
const EVERY_CARD: u8 = 127;

pub(super) fn for_general_midi(midi: &Midi) -> Midi {
    let mut midi = midi.clone();
    midi.tracks.iter_mut().for_each(adapt);
    midi
}

fn adapt(track: &mut Track) {
    let values = |wanted: u8| {
        track.events.iter().filter_map(move |event| match event.kind {
            EventKind::Channel { message: MidiMessage::Controller { controller, value }, .. } => {
                (controller == wanted).then_some(value.as_int())
            }
            _ => None,
        })
    };
    let has = |controller| values(controller).next().is_some();
    let names_us = |controller| values(controller).any(|card| matches!(card, GENERAL_MIDI | EVERY_CARD));
    let is_ours = (names_us(INCLUDE) || !has(INCLUDE)) && !names_us(EXCLUDE);
    // A track that has these keeps the usual messages only for players that do not know EMIDI.
    let (has_programs, has_volumes) = (has(PROGRAM), has(VOLUME));
    track.events.retain_mut(|event| {
        let EventKind::Channel { message, .. } = &mut event.kind else { return true };
        match *message {
            MidiMessage::ProgramChange { .. } if has_programs => return false,
            MidiMessage::Controller { controller, value } => match controller.as_int() {
                INCLUDE | EXCLUDE => return false,
                7 if has_volumes => return false,
                PROGRAM => *message = MidiMessage::ProgramChange { program: value },
                VOLUME => *message = MidiMessage::Controller { controller: 7.into(), value },
                _ => {}
            },
            _ => {}
        }
        is_ours
    });
}

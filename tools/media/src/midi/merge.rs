//! The events of all of a file's tracks, in the order in which they act.

use std::collections::BTreeSet;

use midly::MidiMessage;

use super::sysex::System;
use super::{Event, EventKind, Midi};

/// Track by track, each with its track's index.
pub fn events(midi: &Midi) -> impl Iterator<Item = (usize, &Event)> {
    midi.tracks.iter().enumerate().flat_map(|(index, track)| track.events.iter().map(move |event| (index, event)))
}

pub fn ends_all_notes(controller: u8) -> bool {
    matches!(controller, 120 | 123..)
}

/// Tracks have no order among themselves, so on each tick what ends all notes must not undo what another track does.
/// A reset comes first. Then come the channel modes, each with what its own track wrote before it for that channel.
pub fn in_playing_order(midi: &Midi) -> impl Iterator<Item = (usize, &Event)> {
    let mut ranked = Vec::new();
    for (index, track) in midi.tracks.iter().enumerate() {
        for tick in track.events.chunk_by(|a, b| a.time == b.time) {
            let (first, mut ended) = (ranked.len(), BTreeSet::new());
            for event in tick.iter().rev() {
                let rank: u8 = match event.kind {
                    EventKind::System { message: System::Reset(_), .. } => 0,
                    EventKind::System { .. } if !ended.is_empty() => 1,
                    EventKind::Channel { port, channel, message } => {
                        if matches!(message, MidiMessage::Controller { controller, .. } if ends_all_notes(controller.into()))
                        {
                            ended.insert((port, channel));
                        }
                        if ended.contains(&(port, channel)) { 1 } else { 2 }
                    }
                    _ => 2,
                };
                ranked.push((rank, index, event));
            }
            ranked[first..].reverse();
        }
    }
    ranked.sort_by_key(|(rank, _, event)| (event.time, *rank));
    ranked.into_iter().map(|(_, track, event)| (track, event))
}

//! Turns MIDI files that play together into one sequence.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dalsegno_format::bank::{Control, MAX_PARTS, Note, Part, PartSource, Sequence};
use dalsegno_format::time::{MAX_TICK, QUARTER, Tick, TimeMap};
use midly::MidiMessage;

use super::channel::{Changes, Channel};
use super::controllers::Controllers;
use super::loops::Mark;
use super::merge::{ends_all_notes, events, in_playing_order};
use super::notes::Keyboard;
use super::order::{self, Order};
use super::sysex::System;
use super::{EventKind, LoopControllers, MAX_PORTS, Midi, Options, TextEvent, clock, emidi, is_strike};
use crate::Message;

/// A sequence without its commands, and the text that may hold them.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrangement {
    /// Its time map, parts, notes and controls. It ends at `end_of_track`.
    pub sequence: Sequence,
    /// The last End of Track.
    pub end_of_track: Tick,
    /// In order of tick, then of file and track, then as written.
    pub texts: Vec<TextEvent>,
    /// The lanes of each file.
    pub lanes: Vec<Range<u16>>,
    /// The controllers of every channel, with notes or not.
    pub controllers: Controllers,
}

/// Arranges files that play together. With none, it gives an empty sequence on the tempo and metre of `options`.
pub fn arrange(files: &[Midi], options: &Options, warnings: &mut Vec<Message>) -> Result<Arrangement, Message> {
    let time = clock::time_map(files, options, warnings)
        .map_err(|text| Message::error(files.first().map_or("dalsegno.toml", |midi| &midi.name), text))?;
    let sequence = Sequence { time, ..Sequence::default() };
    let (mut whole, mut marked) = (
        Arrangement { sequence, end_of_track: 0, texts: vec![], lanes: vec![], controllers: Controllers::default() },
        Vec::new(),
    );
    for (file, midi) in files.iter().enumerate() {
        let adapted = (options.loops == LoopControllers::Emidi).then(|| emidi::for_general_midi(midi));
        let midi = adapted.as_ref().unwrap_or(midi);
        let mut performance = Performance::new(midi, file, &mut whole.sequence, files.len() > 1)?;
        performance.play(options.loops, &mut whole);
        marked.append(&mut performance.marked_notes);
        performance.finish(options.loops, &mut whole, warnings);
    }
    whole.sequence.end = whole.end_of_track;
    order::sort(&mut whole.sequence, &marked);
    whole.texts.sort_by_key(|text| text.tick);
    Ok(whole)
}

/// One channel of one port.
struct Lane {
    channel: Channel,
    keyboard: Keyboard,
    order: Order,
}

/// One file on its way into the sequence.
struct Performance<'a> {
    midi: &'a Midi,
    file: usize,
    end: Tick,
    /// By port and channel. Only channels with notes have one.
    lanes: BTreeMap<(u16, u8), Lane>,
    /// By track, port and channel.
    parts: BTreeMap<(usize, u16, u8), u8>,
    /// The track of each part, from 1.
    part_tracks: BTreeMap<u8, usize>,
    changes: Changes,
    /// See [`order::sort`].
    marked_notes: Vec<usize>,
    marks: Vec<Mark>,
}

impl<'a> Performance<'a> {
    fn new(midi: &'a Midi, file: usize, sequence: &mut Sequence, one_of_several: bool) -> Result<Self, Message> {
        let refuse = |text: String| Message::error(&midi.name, text);
        let end = midi.division.tick(midi.tracks.iter().map(|track| track.end).max().unwrap_or(0), &sequence.time);
        if end > MAX_TICK {
            return Err(refuse(format!("the file is longer than the limit of {} quarter notes", MAX_TICK / QUARTER)));
        }
        let mut played = BTreeSet::new();
        for (track, event) in events(midi) {
            if let EventKind::Channel { port, channel, message } = event.kind
                && is_strike(message)
            {
                played.insert((track, port, channel));
            }
        }
        let ports: BTreeSet<_> = played.iter().map(|&(_, port, _)| port).collect();
        if ports.len() > MAX_PORTS {
            return Err(refuse(format!("the notes use {} ports, and the limit is {MAX_PORTS}", ports.len())));
        }
        if sequence.parts.len() + played.len() > MAX_PARTS {
            let count = sequence.parts.len() + played.len();
            return Err(refuse(format!("the sequence has {count} parts, and the limit is {MAX_PARTS}"))
                .with_help("a part is one track's notes on one channel; merge tracks that share a channel"));
        }

        let mut next_lane = sequence.parts.iter().filter_map(lane_of).max().map_or(0, |lane| lane + 1);
        let (mut lanes, mut parts, mut part_tracks) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for (track, port, channel) in played {
            let lane = lanes.entry((port, channel)).or_insert_with(|| {
                next_lane += 1;
                Lane {
                    channel: Channel::new(next_lane - 1, channel),
                    keyboard: Keyboard::default(),
                    order: Order::default(),
                }
            });
            let source =
                PartSource::Midi { channel: ports.range(..port).count() as u8 * 16 + channel, lane: lane.channel.lane };
            let name = match midi.tracks[track].name.as_str() {
                "" if one_of_several => &crate::text::stem(&midi.name),
                name => name,
            };
            parts.insert((track, port, channel), sequence.parts.len() as u8);
            part_tracks.insert(sequence.parts.len() as u8, track + 1);
            sequence.parts.push(Part { name: name.into(), source });
        }
        Ok(Self {
            midi,
            file,
            end,
            lanes,
            parts,
            part_tracks,
            changes: Changes::default(),
            marked_notes: Vec::new(),
            marks: Vec::new(),
        })
    }

    fn play(&mut self, loops: LoopControllers, whole: &mut Arrangement) {
        for (track, event) in in_playing_order(self.midi) {
            let (file, tick) = (self.file, self.midi.division.tick(event.time, &whole.sequence.time));
            (self.changes.tick, self.changes.track) = (tick, track + 1);
            match event.kind {
                EventKind::Channel { message: MidiMessage::Controller { controller, value }, .. }
                    if loops.claims(controller.into(), value.into()) =>
                {
                    let (controller, value) = (controller.into(), value.into());
                    self.marks.push(Mark { file, track: track + 1, tick, controller, value });
                }
                EventKind::Channel { port, channel, message } => {
                    if let MidiMessage::Controller { controller, value } = message {
                        whole.controllers.add(tick, controller.into(), value.into());
                    }
                    self.channel_message(tick, (track, port, channel), message, &mut whole.sequence.notes);
                }
                EventKind::System { port, message } => self.system_message(tick, port, message),
                EventKind::Text(kind, ref text) => {
                    whole.texts.push(TextEvent { file, track: track + 1, tick, kind, text: text.to_string() });
                }
                EventKind::Tempo { .. } | EventKind::Meter { .. } => {}
            }
        }
    }

    fn channel_message(&mut self, tick: Tick, from: (usize, u16, u8), message: MidiMessage, notes: &mut Vec<Note>) {
        let Some(Lane { channel, keyboard, order }) = self.lanes.get_mut(&(from.1, from.2)) else { return };
        let (lane, out) = (channel.lane, &mut self.changes);
        match (message, self.parts.get(&from).copied()) {
            (MidiMessage::NoteOn { key, vel }, Some(part)) if vel > 0 => {
                if channel.is_mono() {
                    keyboard.release_all(tick);
                }
                order.strike(notes.len(), key.into(), out);
                keyboard.strike(Note { tick, length: 0, part, key: key.into(), velocity: vel.into() }, notes);
            }
            (MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. }, part) => {
                order.release(lane, keyboard.release(tick, part, key.into()), out);
            }
            (MidiMessage::Controller { controller, value }, _) => {
                let (number, value) = (controller.into(), value.into());
                if ends_all_notes(number) {
                    order.release(lane, keyboard.release_all(tick), out);
                }
                order.before(channel, number, value, out, &mut self.marked_notes);
                let is_second_pedal = order::presses_second_pedal(channel, number, value);
                channel.receive(message, out);
                if is_second_pedal {
                    out.push(lane, Control::SostenutoOnHeldKeys, 0);
                }
            }
            _ => channel.receive(message, out),
        }
    }

    fn system_message(&mut self, tick: Tick, port: u16, message: System) {
        if let System::Unsupported(feature) = message {
            return self.changes.skip(feature);
        }
        // A conductor track often names no port, or one that nothing plays on.
        let is_used = self.lanes.range((port, 0)..(port, 16)).next().is_some();
        for (_, lane) in self.lanes.iter_mut().filter(|((own, _), _)| *own == port || !is_used) {
            if matches!(message, System::Reset(_)) {
                lane.keyboard.release_all(tick);
            }
            lane.channel.system(message, &mut self.changes);
        }
    }

    fn finish(mut self, loops: LoopControllers, whole: &mut Arrangement, warnings: &mut Vec<Message>) {
        let Sequence { notes, controls, time, .. } = &mut whole.sequence;
        let mut hanging = Vec::new();
        for Lane { channel, keyboard, .. } in self.lanes.values() {
            let unended = keyboard.finish(self.end, notes);
            // Drum machines often send no note-offs.
            if !channel.is_drums() {
                hanging.extend(unended);
            }
        }
        if let Some(note) = hanging.iter().min().map(|&first| notes[first]) {
            let text = match hanging.len() {
                1 => format!("the note on key {} never ends; it is held to the end of the file", note.key),
                count => format!("{count} notes never end, from this one on; they are held to the end of the file"),
            };
            let place = format!("track {}, {}", self.part_tracks[&note.part], position(time, note.tick));
            warnings.push(Message::warning(&self.midi.name, text).at(place));
        }
        for (feature, (track, tick)) in &self.changes.unsupported {
            let warning = Message::warning(&self.midi.name, format!("{feature} is not supported, and is ignored"));
            warnings.push(warning.at(format!("track {track}, {}", position(time, *tick))));
        }
        let first_lane = whole.lanes.last().map_or(0, |lanes| lanes.end);
        whole.lanes.push(first_lane..first_lane + self.lanes.len() as u16);
        controls.append(&mut self.changes.controls);
        whole.texts.extend(loops.markers(&self.marks, self.end, &mut |mark, text| {
            let place = format!("track {}, {}", mark.track, position(time, mark.tick));
            warnings.push(Message::warning(&self.midi.name, text).at(place));
        }));
        whole.end_of_track = whole.end_of_track.max(self.end);
    }
}

/// `bar:beat`.
pub(super) fn position(time: &TimeMap, tick: Tick) -> String {
    let place = time.bar_beat(tick);
    format!("{}:{}", place.bar, place.beat)
}

fn lane_of(part: &Part) -> Option<u16> {
    match part.source {
        PartSource::Midi { lane, .. } => Some(lane),
        PartSource::Stem { .. } => None,
    }
}

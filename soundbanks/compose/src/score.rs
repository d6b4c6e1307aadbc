//! A piece of music, and its Standard MIDI File: a first track of tempo and markers, then a named track for each part.

use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

use crate::File;
use crate::notation::STEP;
use crate::part::Part;

const QUARTER: u32 = 4 * STEP;

pub struct Score {
    pub name: String,
    pub parts: Vec<Part>,
    tempo: u32,
    beats: u32,
    bars: u32,
    markers: Vec<(u32, String)>,
}

impl Score {
    /// `tempo` is quarter notes a minute, and `beats` is how many make a bar.
    pub fn new(name: &str, tempo: u32, beats: u32, bars: u32) -> Self {
        Self { name: name.into(), parts: Vec::new(), tempo, beats, bars, markers: Vec::new() }
    }

    /// Places a marker on a bar and beat, from 1. Many DAWs keep only one in a place, so a second is refused.
    pub fn mark(&mut self, bar: u32, beat: u32, text: &str) -> &mut Self {
        let tick = ((bar - 1) * self.beats + beat - 1) * QUARTER;
        assert!(self.markers.iter().all(|(taken, _)| *taken != tick), "{bar}:{beat} of {} has a marker", self.name);
        self.markers.push((tick, text.into()));
        self
    }

    /// Adds a track on the next free channel.
    pub fn part(&mut self, name: &'static str, program: u8) -> &mut Part {
        let taken = self.parts.iter().filter(|part| part.channel != 10).count() as u8;
        self.add(Part::new(name, taken + if taken < 9 { 1 } else { 2 }, program, self.beats * QUARTER))
    }

    /// Adds a track on the drum channel.
    pub fn drums(&mut self, name: &'static str) -> &mut Part {
        self.add(Part::new(name, 10, 0, self.beats * QUARTER))
    }

    fn add(&mut self, part: Part) -> &mut Part {
        let index = self.parts.len();
        self.parts.push(part);
        &mut self.parts[index]
    }

    /// Its file in `folder`.
    pub fn file(&self, folder: &str) -> File {
        let opening = [
            MetaMessage::TimeSignature(self.beats as u8, 2, 24, 8),
            MetaMessage::Tempo(((60_000_000 + self.tempo / 2) / self.tempo).into()),
        ];
        let markers = self.markers.iter().map(|(tick, text)| (*tick, MetaMessage::Marker(text.as_bytes())));
        let metas = opening.into_iter().map(|meta| (0, meta)).chain(markers);
        let mut smf = Smf::new(Header::new(Format::Parallel, Timing::Metrical((QUARTER as u16).into())));
        smf.tracks.push(self.track(&self.name, metas.map(|(tick, meta)| (tick, TrackEventKind::Meta(meta))).collect()));
        smf.tracks.extend(self.parts.iter().map(|part| self.track(part.name, messages(part))));
        let mut bytes = Vec::new();
        smf.write_std(&mut bytes).expect("a vector takes any bytes");
        File { path: format!("{folder}/{}.mid", self.name), bytes }
    }

    fn track<'a>(&self, name: &'a str, mut events: Vec<(u32, TrackEventKind<'a>)>) -> Vec<TrackEvent<'a>> {
        let end = self.bars * self.beats * QUARTER;
        events.insert(0, (0, TrackEventKind::Meta(MetaMessage::TrackName(name.as_bytes()))));
        events.sort_by_key(|(tick, _)| *tick);
        assert!(events.iter().all(|(tick, _)| *tick <= end), "{name} runs past the end of {}", self.name);
        events.push((end, TrackEventKind::Meta(MetaMessage::EndOfTrack)));
        let mut now = 0;
        let timed =
            |(tick, kind): (u32, _)| TrackEvent { delta: (tick - std::mem::replace(&mut now, tick)).into(), kind };
        events.into_iter().map(timed).collect()
    }
}

/// In the order that those on one tick must keep: set-up, the ends of notes, their starts.
fn messages(part: &Part) -> Vec<(u32, TrackEventKind<'static>)> {
    let mut all = vec![(0, MidiMessage::ProgramChange { program: part.program.into() })];
    for &(tick, controller, value) in &part.controls {
        all.push((tick, MidiMessage::Controller { controller: controller.into(), value: value.into() }));
    }
    let notes = || part.notes.iter();
    all.extend(notes().map(|n| (n.start + n.length, MidiMessage::NoteOff { key: n.key.into(), vel: 64.into() })));
    all.extend(notes().map(|n| (n.start, MidiMessage::NoteOn { key: n.key.into(), vel: n.velocity.into() })));
    let channel = (part.channel - 1).into();
    all.into_iter().map(|(tick, message)| (tick, TrackEventKind::Midi { channel, message })).collect()
}

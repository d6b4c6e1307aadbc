//! A terse writer of MIDI files.

use midly::{Format, Header, MetaMessage, MidiMessage, PitchBend, Smf, Timing, TrackEvent, TrackEventKind};

const TICKS_PER_QUARTER: u16 = 960;

/// A format 1 file. Times are quarter notes from 0, and channels count from 1.
///
/// ```ignore
/// Midi::new().tempo(0.0, 90.0).marker(4.0, "#goto a").track("bass", 2).note(0.0, 1.0, 36).end(8.0)
/// ```
#[derive(Clone, Debug)]
pub struct Midi {
    tracks: Vec<Vec<(u32, Event)>>,
    channel: u8,
    velocity: u8,
    end: u32,
}

#[derive(Clone, Debug)]
enum Event {
    Plain(TrackEventKind<'static>),
    Text(fn(&[u8]) -> MetaMessage<'_>, String),
}

impl Default for Midi {
    fn default() -> Self {
        Self::new()
    }
}

impl Midi {
    /// One unnamed track on channel 1, at velocity 127.
    pub fn new() -> Self {
        Self { tracks: vec![Vec::new()], channel: 0, velocity: 127, end: 0 }
    }

    /// Begins another track; what follows goes in it.
    pub fn track(mut self, name: &str, channel: u8) -> Self {
        self.tracks.push(Vec::new());
        self.channel(channel).add(0.0, Event::Text(|text| MetaMessage::TrackName(text), name.into()))
    }

    /// The channel of what follows.
    pub fn channel(self, channel: u8) -> Self {
        Self { channel: channel - 1, ..self }
    }

    /// The velocity of the notes that follow.
    pub fn velocity(self, velocity: u8) -> Self {
        Self { velocity, ..self }
    }

    /// One note.
    pub fn note(self, at: f64, length: f64, key: u8) -> Self {
        let (key, vel) = (key.into(), self.velocity.into());
        self.message(at, MidiMessage::NoteOn { key, vel }).message(at + length, MidiMessage::NoteOff { key, vel })
    }

    /// One note every `step`, each lasting half of it.
    pub fn notes(self, at: f64, step: f64, keys: impl IntoIterator<Item = u8>) -> Self {
        keys.into_iter().enumerate().fold(self, |midi, (n, key)| midi.note(at + n as f64 * step, step / 2.0, key))
    }

    /// A program change.
    pub fn program(self, at: f64, program: u8) -> Self {
        self.message(at, MidiMessage::ProgramChange { program: program.into() })
    }

    /// A controller.
    pub fn control(self, at: f64, controller: u8, value: u8) -> Self {
        self.message(at, MidiMessage::Controller { controller: controller.into(), value: value.into() })
    }

    /// The pitch wheel, from -8192 to 8191.
    pub fn bend(self, at: f64, value: i16) -> Self {
        self.message(at, MidiMessage::PitchBend { bend: PitchBend::from_int(value) })
    }

    /// Quarter notes a minute, which the file rounds to whole microseconds a quarter.
    pub fn tempo(self, at: f64, per_minute: f64) -> Self {
        self.meta(at, MetaMessage::Tempo(((60e6 / per_minute).round() as u32).into()))
    }

    /// A time signature.
    pub fn meter(self, at: f64, numerator: u8, denominator: u8) -> Self {
        self.meta(at, MetaMessage::TimeSignature(numerator, denominator.ilog2() as u8, 24, 8))
    }

    /// A label, or commands after a `#`.
    pub fn marker(self, at: f64, text: &str) -> Self {
        self.add(at, Event::Text(|text| MetaMessage::Marker(text), text.into()))
    }

    /// A plain text event.
    pub fn text(self, at: f64, text: &str) -> Self {
        self.add(at, Event::Text(|text| MetaMessage::Text(text), text.into()))
    }

    /// Where the tracks end, if that is after their last events.
    pub fn end(self, at: f64) -> Self {
        Self { end: tick(at), ..self }
    }

    /// The file. Events of one tick keep the order in which they were given.
    pub fn bytes(&self) -> Vec<u8> {
        let mut file = Smf::new(Header::new(Format::Parallel, Timing::Metrical(TICKS_PER_QUARTER.into())));
        for track in &self.tracks {
            let mut events: Vec<_> = track.iter().map(|(tick, event)| (*tick, event.kind())).collect();
            events.sort_by_key(|(tick, _)| *tick);
            let end = events.last().map_or(0, |(tick, _)| *tick).max(self.end);
            events.push((end, TrackEventKind::Meta(MetaMessage::EndOfTrack)));
            let mut now = 0;
            let timed = |(tick, kind)| TrackEvent { delta: u32::into(tick - std::mem::replace(&mut now, tick)), kind };
            file.tracks.push(events.into_iter().map(timed).collect());
        }
        let mut bytes = Vec::new();
        file.write_std(&mut bytes).unwrap();
        bytes
    }

    fn message(self, at: f64, message: MidiMessage) -> Self {
        let channel = self.channel.into();
        self.add(at, Event::Plain(TrackEventKind::Midi { channel, message }))
    }

    fn meta(self, at: f64, message: MetaMessage<'static>) -> Self {
        self.add(at, Event::Plain(TrackEventKind::Meta(message)))
    }

    fn add(mut self, at: f64, event: Event) -> Self {
        self.tracks.last_mut().unwrap().push((tick(at), event));
        self
    }
}

impl Event {
    fn kind(&self) -> TrackEventKind<'_> {
        match self {
            Self::Plain(kind) => *kind,
            Self::Text(meta, text) => TrackEventKind::Meta(meta(text.as_bytes())),
        }
    }
}

fn tick(quarters: f64) -> u32 {
    (quarters * f64::from(TICKS_PER_QUARTER)).round() as u32
}

//! Events, as the game polls them.

use std::fmt::{Display, Write};

use dalsegno_format::event as core;
use dalsegno_format::name::NameId;

use crate::name::{Id, Sound};
use crate::words::{Kind, Words};

/// Something that happened. Fields that do not apply to its kind are empty or 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// When. An event can be polled before it is heard, except by [`Engine::poll_heard`](crate::Engine::poll_heard).
    pub frame: u64,
    /// The marker, sequence, sound, register or other thing that it is about.
    pub name: String,
    /// The hash of `name`.
    pub id: Id,
    /// The sound that it is about or that it happened in, if the game played that. The start and end of a sound that
    /// another plays have none, so that each handle ends once.
    pub sound: Option<Sound>,
    /// A register's new value.
    pub value: u8,
    /// The bar of a beat, from 1.
    pub bar: i32,
    /// The beat within that bar, from 1.
    pub beat: i32,
    /// A note's key, as it sounds.
    pub key: u8,
    /// A note's velocity.
    pub velocity: u8,
    /// A note's MIDI channel, from 1.
    pub channel: u16,
    /// The frames that a note or a beat will last if the tempo holds, or 0 for a note that the game is holding.
    pub length: u32,
    /// The player that it happened in.
    pub player: String,
    /// The sequence that it happened in.
    pub sequence: String,
    /// The statement that caused it, and where that was written.
    pub source: String,
    /// Why it happened or, for an error, what went wrong.
    pub reason: String,
    /// The emitter of the sound that it is about or that it happened in.
    pub emitter: String,
    /// The hash of `emitter`.
    pub emitter_id: Id,
    /// The path, in its project, of the sample that this sound picked.
    pub sample: String,
    /// A line's text.
    pub text: String,
    /// Who says it.
    pub speaker: String,
    /// How long it has to go, if it is left alone.
    pub seconds: f64,
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// A beat began in some player.
    Beat,
    /// A bar began. It follows the bar's first beat, on the same frame.
    Bar,
    /// The music passed a marker, or a sound one of its sample's.
    Marker,
    /// A script ran `emit`.
    Emit,
    /// A script changed a global register.
    Register,
    /// A sequence began.
    SequenceStart,
    /// A sequence is over, though it may ring on.
    SequenceEnd,
    /// The music jumped: to the label named, round a loop, or by a seek.
    Jump,
    /// A sound started, or a chain went on to its next sample.
    SoundStart,
    /// A sound that started is over, for whatever reason.
    SoundEnd,
    /// A sound is fading out to make room for another.
    SoundStolen,
    /// A sound was refused. No end follows.
    SoundBlocked,
    /// Something went wrong, and the rest plays on.
    Error,
    /// The stream named was not read in time. It comes back in its right place.
    Starved,
    /// The audio moved to the device named or, if the name is empty, there is none and time runs on in silence.
    DeviceChanged,
    /// A note of the part named began. See [`Engine::report_notes`](crate::Engine::report_notes).
    NoteOn,
    /// It was let go.
    NoteOff,
    /// A line of dialogue began, or goes on after a restore. It follows the line's [`Self::SoundStart`].
    Subtitle,
    /// A line was cut short, and `reason` says why. This comes before the subtitle of any line that takes its place.
    Interrupted,
}

/// An error with no text, for [`Engine::poll_into`](crate::Engine::poll_into) to fill.
impl Default for Event {
    fn default() -> Self {
        let (frame, id, sound, value, bar, beat) = Default::default();
        let (key, velocity, channel, length) = Default::default();
        let (emitter_id, seconds) = Default::default();
        let [name, player, sequence, source, reason, emitter, sample, text, speaker] = Default::default();
        Self {
            kind: EventKind::Error,
            frame,
            name,
            id,
            sound,
            value,
            bar,
            beat,
            key,
            velocity,
            channel,
            length,
            player,
            sequence,
            source,
            reason,
            emitter,
            emitter_id,
            sample,
            text,
            speaker,
            seconds,
        }
    }
}

fn say(text: &mut String, what: Option<impl Display>) {
    what.into_iter().for_each(|what| _ = write!(text, "{what}"));
}

impl Event {
    /// Makes it an event with only these, in the memory that its texts have.
    pub(super) fn reset(&mut self, kind: EventKind, frame: u64, name: &str) {
        let Self { name: own, player, sequence, source, reason, emitter, sample, text, speaker, .. } = self;
        [own, player, sequence, source, reason, emitter, sample, text, speaker].into_iter().for_each(String::clear);
        self.name.push_str(name);
        self.id = if name.is_empty() { Id::default() } else { Id::of(name) };
        (self.kind, self.frame, self.sound, self.value, self.bar, self.beat) = (kind, frame, None, 0, 0, 0);
        (self.key, self.velocity, self.channel, self.length) = (0, 0, 0, 0);
        (self.emitter_id, self.seconds) = Default::default();
    }

    /// Adds to a list what polling would give for one of the conductor's events.
    pub(super) fn add_to(events: &mut Vec<Self>, event: &core::Event, words: &Words) {
        let Some((kind, about)) = classify(event.kind) else { return };
        let mut new = Self::default();
        new.explain(kind, about, event, words);
        let bar = (kind == EventKind::Beat && new.beat == 1).then(|| Self { kind: EventKind::Bar, ..new.clone() });
        events.extend([new].into_iter().chain(bar));
    }

    pub(super) fn explain(
        &mut self,
        kind: EventKind,
        about: Option<(Kind, NameId)>,
        event: &core::Event,
        words: &Words,
    ) {
        use core::EventKind as Core;
        self.reset(kind, event.frame, "");
        self.id = about.map(|(_, id)| Id(id)).unwrap_or_default();
        say(&mut self.name, about.map(|(of, id)| words.show_name(of, id)));
        say(&mut self.player, event.player.map(|id| words.show_name(Kind::Player, id)));
        say(&mut self.sequence, event.sequence.map(|id| words.show_name(Kind::Sequence, id)));
        say(&mut self.source, event.source.and_then(|place| words.show_source(place)));
        self.sound = event.sound.map(|handle| Sound(handle.0));
        self.emitter_id = event.emitter.map(Id).unwrap_or_default();
        say(&mut self.emitter, event.emitter.map(|id| words.show_name(Kind::Emitter, id)));
        self.sample.extend(event.sample.and_then(|(bank, sample)| words.sample(bank, sample)));
        match event.kind {
            Core::Subtitle { caption, .. } | Core::Interrupted { caption, .. } => {
                let [speaker, text] = words.caption(caption).unwrap_or_default();
                self.speaker.push_str(speaker);
                self.text.push_str(text);
                self.seconds = if let Core::Subtitle { seconds, .. } = event.kind { seconds.into() } else { 0.0 };
            }
            Core::SampleMarker { number, .. } => {
                if let Some(name) = event.sample.and_then(|sample| words.sample_marker(sample, number)) {
                    name.clone_into(&mut self.name);
                }
            }
            Core::Error(fault) => return say(&mut self.reason, Some(words.show_fault(fault))),
            Core::Beat { bar, beat, length } => (self.bar, self.beat, self.length) = (bar, beat, length),
            Core::NoteOn { key, velocity, channel, .. } | Core::NoteOff { key, velocity, channel, .. } => {
                (self.key, self.velocity, self.channel) = (key, velocity, u16::from(channel) + 1);
                self.length = if let Core::NoteOn { length, .. } = event.kind { length } else { 0 };
            }
            Core::Register { value, .. } => self.value = value,
            Core::SoundStart { handle, .. }
            | Core::SoundEnd { handle, .. }
            | Core::SoundStolen { handle, .. }
            | Core::SoundBlocked { handle, .. } => self.sound = handle.map(|handle| Sound(handle.0)),
            _ => {}
        }
        say(&mut self.reason, event.reason.map(|reason| words.show_reason(reason)));
    }
}

/// What the game is told of an event, if anything: its kind, and what it is about.
pub(super) fn classify(kind: core::EventKind) -> Option<(EventKind, Option<(Kind, NameId)>)> {
    use core::EventKind as Core;
    let named = |kind, of, id| (kind, Some((of, id)));
    Some(match kind {
        Core::Beat { .. } => (EventKind::Beat, None),
        Core::NoteOn { name, .. } => named(EventKind::NoteOn, Kind::Part, name),
        Core::NoteOff { name, .. } => named(EventKind::NoteOff, Kind::Part, name),
        Core::Subtitle { sound, .. } => named(EventKind::Subtitle, Kind::Sound, sound),
        Core::Interrupted { sound, .. } => named(EventKind::Interrupted, Kind::Sound, sound),
        Core::Marker { name } | Core::SampleMarker { name, .. } => named(EventKind::Marker, Kind::Marker, name),
        Core::Emit { name } => named(EventKind::Emit, Kind::Symbol, name),
        Core::Register { name, .. } => named(EventKind::Register, Kind::Register, name),
        Core::SequenceStart { name } => named(EventKind::SequenceStart, Kind::Sequence, name),
        Core::SequenceEnd { name } => named(EventKind::SequenceEnd, Kind::Sequence, name),
        Core::Jump { label, .. } => (EventKind::Jump, label.map(|label| (Kind::Marker, label))),
        Core::SoundStart { sound, .. } => named(EventKind::SoundStart, Kind::Sound, sound),
        Core::SoundEnd { sound, .. } => named(EventKind::SoundEnd, Kind::Sound, sound),
        Core::SoundStolen { sound, .. } => named(EventKind::SoundStolen, Kind::Sound, sound),
        Core::SoundBlocked { sound, .. } => named(EventKind::SoundBlocked, Kind::Sound, sound),
        Core::Error(_) => (EventKind::Error, None),
        _ => return None,
    })
}

//! Events, as the game polls them.

use dalsegno_format::command::Handle;
use dalsegno_format::event as core;
use dalsegno_format::name::NameId;

use super::{Engine, State};
use crate::render::Notice;
use crate::words::{Kind, Words};
use crate::{Id, Sound};

/// Something that happened. Fields that do not apply to its kind are empty or 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// When. An event can be polled before it is heard: see [`crate::Clock::seconds_until`].
    pub frame: u64,
    /// The marker, sequence, sound, register or other thing that it is about.
    pub name: String,
    /// The hash of `name`.
    pub id: Id,
    /// The sound that it is about, if the game played it.
    pub sound: Option<Sound>,
    /// A register's new value.
    pub value: u8,
    /// The bar of a beat, from 1.
    pub bar: i32,
    /// The beat within that bar, from 1.
    pub beat: i32,
    /// The player that it happened in.
    pub player: String,
    /// The sequence that it happened in.
    pub sequence: String,
    /// The statement that caused it, and where that was written.
    pub source: String,
    /// Why it happened or, for an error, what went wrong.
    pub reason: String,
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// A beat began in some player.
    Beat,
    /// A bar began. It follows the bar's first beat, on the same frame.
    Bar,
    /// The music passed a marker.
    Marker,
    /// A script ran `emit`.
    Emit,
    /// A script changed a global register.
    Register,
    /// A sequence began.
    SequenceStart,
    /// A sequence is over, though it may ring on.
    SequenceEnd,
    /// The music jumped: to the label named, or round a loop.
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
}

impl Event {
    fn new(kind: EventKind, frame: u64, name: String) -> Self {
        let id = if name.is_empty() { Id::default() } else { Id::of(&name) };
        let (player, sequence, source, reason) = Default::default();
        Self { kind, frame, name, id, sound: None, value: 0, bar: 0, beat: 0, player, sequence, source, reason }
    }

    fn explain(event: &core::Event, words: &Words) -> Option<Self> {
        use core::EventKind as Core;
        let plain = |kind| Self::new(kind, event.frame, String::new());
        let named =
            |kind, of: Kind, id: NameId| Self { id: Id(id), ..Self::new(kind, event.frame, words.name(of, id)) };
        let of_sound = |kind, id, handle: Option<Handle>| Self {
            sound: handle.map(|handle| Sound(handle.0)),
            ..named(kind, Kind::Sound, id)
        };
        let mut explained = match event.kind {
            Core::Beat { bar, beat, .. } => Self { bar, beat, ..plain(EventKind::Beat) },
            Core::Marker { name } => named(EventKind::Marker, Kind::Marker, name),
            Core::Emit { name } => named(EventKind::Emit, Kind::Symbol, name),
            Core::Register { name, value, .. } => Self { value, ..named(EventKind::Register, Kind::Register, name) },
            Core::SequenceStart { name } => named(EventKind::SequenceStart, Kind::Sequence, name),
            Core::SequenceEnd { name } => named(EventKind::SequenceEnd, Kind::Sequence, name),
            Core::Jump { label: Some(label), .. } => named(EventKind::Jump, Kind::Marker, label),
            Core::Jump { .. } => plain(EventKind::Jump),
            Core::SoundStart { sound, handle, .. } => of_sound(EventKind::SoundStart, sound, handle),
            Core::SoundEnd { sound, handle } => of_sound(EventKind::SoundEnd, sound, handle),
            Core::SoundStolen { sound, handle } => of_sound(EventKind::SoundStolen, sound, handle),
            Core::SoundBlocked { sound, handle } => of_sound(EventKind::SoundBlocked, sound, handle),
            Core::Error(fault) => Self { reason: words.fault(fault), ..plain(EventKind::Error) },
            _ => return None,
        };
        explained.player = event.player.map(|id| words.name(Kind::Player, id)).unwrap_or_default();
        explained.sequence = event.sequence.map(|id| words.name(Kind::Sequence, id)).unwrap_or_default();
        explained.source = event.source.and_then(|place| words.source(place)).unwrap_or_default();
        if let Some(reason) = event.reason.filter(|_| explained.reason.is_empty()) {
            explained.reason = words.reason(reason);
        }
        Some(explained)
    }
}

impl Engine {
    /// The next event, if one is waiting. Those that find no room are counted in [`crate::Stats::lost_events`].
    pub fn poll(&self) -> Option<Event> {
        let mut state = self.shared().lock();
        if let Some(event) = state.events.pop_front() {
            return Some(event);
        }
        let event = match state.notices.pop().ok()? {
            Notice::Event(event) => Event::explain(&event, &state.words)?,
            Notice::Starved { frame, bank_slot, sample } => {
                let bank = state.banks.iter().find(|loaded| loaded.linked.slot == bank_slot);
                let name = bank.and_then(|loaded| state.words.sample(loaded.linked.serial, sample));
                Event::new(EventKind::Starved, frame, name.unwrap_or_default().to_owned())
            }
        };
        if event.kind == EventKind::Beat && event.beat == 1 {
            state.events.push_front(Event { kind: EventKind::Bar, ..event.clone() });
        }
        Some(event)
    }
}

impl State {
    /// Makes an event on the game's side.
    pub(crate) fn announce(&mut self, kind: EventKind, name: &str, reason: &str) {
        if self.events.len() >= self.config.events as usize {
            self.events.pop_front();
        }
        let event = Event::new(kind, self.status.get().rendered, name.to_owned());
        self.events.push_back(Event { reason: reason.to_owned(), ..event });
    }
}

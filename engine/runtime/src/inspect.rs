//! How Dalsegno's own tools watch an engine. It may change in any release.
//!
//! While an [`Inspector`] exists, the renderer puts every event into its ring, and fills a [`View`] whenever it asks
//! for one. Both are plain data of a fixed size, with no pointer into the engine, so they can cross to another
//! process. With no inspector, none of this costs anything.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use dalsegno_core::conductor::{Counts, SoundView, WaitingView};
use dalsegno_format::bank::Index;
use dalsegno_format::command::Command;
pub use dalsegno_format::draft::{BusKey, Draft, Drafted, SoundKey};
use dalsegno_format::event::{BankSerial, Event};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{BarBeat, Tick};
pub use dalsegno_format::view::{BusGains, Gains};
use dalsegno_mixer::{Loudness, Meter};
#[cfg(feature = "attach")]
use serde::{Deserialize, Serialize};

use crate::channel::exchange::{Reader, Writer};

/// The engine at one moment.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "attach", derive(Serialize, Deserialize))]
pub struct View {
    /// The first frame that has not been played.
    pub frame: u64,
    /// How much is playing.
    pub counts: Counts,
    /// Time spent rendering over the time rendered.
    pub load: f32,
    /// Of the output, while it is being measured.
    pub loudness: Option<Loudness>,
    /// What scripts see of each global register.
    pub registers: Vec<(NameId, u8)>,
    /// The local registers of the emitter or sound that was asked about.
    pub locals: Vec<(NameId, u8)>,
    /// Every bus.
    pub buses: Vec<(NameId, Meter)>,
    /// What the gain of each is made of, in the same order.
    pub bus_gains: Vec<BusGains>,
    /// The settings of effects and the sends that are not as their banks give them, by bus and name.
    pub knobs: Vec<(NameId, NameId, f32)>,
    /// How the streams fare.
    pub streams: Streams,
    /// Where the first listener is, in metres.
    pub listener: [f32; 3],
    /// Those in force, lowest first, each with its weight from 0 to 1.
    pub snapshots: Vec<(NameId, f32)>,
    /// Those that are playing a sequence.
    pub players: Vec<Player>,
    /// The parts of all players.
    pub parts: Vec<Part>,
    /// Every playing sound.
    pub sounds: Vec<SoundView>,
    /// Those that have been placed, and where.
    pub emitters: Vec<(NameId, [f32; 3])>,
    /// Every voice.
    pub voices: Vec<Voice>,
}

/// How the streams fare.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "attach", derive(Serialize, Deserialize))]
pub struct Streams {
    /// The audible voices that stream.
    pub playing: u32,
    /// How many can.
    pub limit: u32,
    /// How often one has run dry while this inspector has watched.
    pub starved: u32,
}

/// Where a player is.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "attach", derive(Serialize, Deserialize))]
pub struct Player {
    /// Its name.
    pub name: NameId,
    /// What it plays.
    pub sequence: (BankSerial, Index),
    /// The playhead.
    pub tick: Tick,
    /// The same, as a musician names it.
    pub place: BarBeat,
    /// What scripts have made of the written tempo, as a percentage.
    pub tempo: f32,
    /// Whether it stands still.
    pub paused: bool,
    /// The sequence that it will go back to.
    pub caller: Option<NameId>,
    /// The switch that it waits to make.
    pub waiting: Option<WaitingView>,
    /// Its place in [`View::parts`].
    pub parts: Range<usize>,
}

/// One track or stem of what a player plays.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "attach", derive(Serialize, Deserialize))]
pub struct Part {
    /// What scripts have left of its level, from 0 to 1.
    pub level: f32,
    /// Whether the game has silenced it.
    pub silenced: bool,
    /// The key that each written key would sound on now.
    #[cfg_attr(feature = "attach", serde(with = "keys"))]
    pub keys: [u8; 128],
}

/// Serde knows no array so long.
#[cfg(feature = "attach")]
mod keys {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub(super) fn serialize<S: Serializer>(keys: &[u8; 128], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(keys)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[u8; 128], D::Error> {
        <&[u8]>::deserialize(deserializer)?.try_into().map_err(D::Error::custom)
    }
}

/// One voice.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "attach", derive(Serialize, Deserialize))]
pub struct Voice {
    /// Tells it from the others. Lower is older.
    pub serial: u64,
    /// The sound or sequence that holds it.
    pub holder: NameId,
    /// Its part, if it is music.
    pub part: Option<u8>,
    /// What it plays.
    pub sample: (BankSerial, Index),
    /// Whether it counts against the limit.
    pub audible: bool,
    /// Whether it is paused. A voice that is neither this nor audible is virtual, or about to end.
    pub paused: bool,
    /// Whether its note has ended.
    pub released: bool,
    /// Its gain.
    pub loudness: f32,
    /// The factors of that.
    pub gains: Gains,
    /// The bus that it plays on.
    pub bus: NameId,
}

/// What a tool lays over an engine, in order to listen. No save holds it. It needs the feature `attach`.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "attach", derive(Serialize, Deserialize))]
pub struct Overrides {
    /// Global registers that keep these values whatever the game writes. Let go, each takes the game's last write.
    pub held: Vec<(NameId, f32)>,
    /// Buses that are silent.
    pub muted: Vec<NameId>,
    /// If there are any, only these buses are heard, with those under them and those that they send to.
    pub soloed: Vec<NameId>,
    /// Edits that are heard before any bank has them.
    pub drafts: Vec<Draft>,
}

impl Overrides {
    /// Holds a register at a value from 0 to 127, or lets it go.
    pub fn hold(&mut self, register: NameId, value: Option<f32>) {
        self.held.retain(|(other, _)| *other != register);
        self.held.extend(value.map(|value| (register, value)));
    }

    /// Mutes a bus, or lets it sound.
    pub fn mute(&mut self, bus: NameId, is_on: bool) {
        self.muted.retain(|other| *other != bus);
        self.muted.extend(is_on.then_some(bus));
    }

    /// Solos a bus, or ceases to.
    pub fn solo(&mut self, bus: NameId, is_on: bool) {
        self.soloed.retain(|other| *other != bus);
        self.soloed.extend(is_on.then_some(bus));
    }

    /// What a register is held at.
    pub fn value_of(&self, register: NameId) -> Option<f32> {
        self.held.iter().find(|(other, _)| *other == register).map(|(_, value)| *value)
    }

    /// If a command of the tool's own writes a held register, moves the hold instead and returns true.
    pub fn absorb(&mut self, command: &Command) -> bool {
        let Command::Set { register, value } = *command else { return false };
        self.held.iter_mut().find(|(other, _)| *other == register).map(|held| held.1 = value).is_some()
    }
}

/// What an inspector and the renderer tell each other.
#[derive(Debug, Default)]
pub(crate) struct Flags {
    pub wants_view: AtomicBool,
    /// The name whose local registers are wanted.
    pub focus: AtomicU64,
    pub lost: AtomicU64,
    pub has_new_overrides: AtomicBool,
}

/// The watching end, from [`tools::watch`](crate::tools::watch). The renderer stops its work when this is dropped.
pub struct Inspector {
    pub(crate) views: Reader<View>,
    pub(crate) events: rtrb::Consumer<Event>,
    pub(crate) overrides: Writer<Overrides>,
    pub(crate) flags: Arc<Flags>,
}

impl Inspector {
    /// Has the renderer fill a view after its next buffer, with the local registers of the emitter named `focus`, or
    /// else of the newest sound of that name.
    pub fn ask(&self, focus: NameId) {
        self.flags.focus.store(focus.0, Ordering::Relaxed);
        self.flags.wants_view.store(true, Ordering::Release);
    }

    /// The last view that was filled.
    pub fn view(&mut self) -> &View {
        self.views.refresh();
        self.views.get()
    }

    /// Replaces the overrides, from the next quantum on. They end when this is dropped.
    pub fn set_overrides(&mut self, overrides: &Overrides) {
        self.overrides.publish(|own| {
            own.clone_from(overrides);
            own.held.retain(|(_, value)| (0.0..=127.0).contains(value));
        });
        self.flags.has_new_overrides.store(true, Ordering::Release);
    }

    /// Takes the events that are waiting.
    pub fn events(&mut self) -> impl Iterator<Item = Event> + '_ {
        std::iter::from_fn(|| self.events.pop().ok())
    }

    /// How many events have found the ring full.
    pub fn lost(&self) -> u64 {
        self.flags.lost.load(Ordering::Relaxed)
    }
}

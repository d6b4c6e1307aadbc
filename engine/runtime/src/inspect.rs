//! How Dalsegno's own tools watch an engine. It may change in any release.
//!
//! While an [`Inspector`] exists, the renderer puts every event into its ring, and fills a [`View`] whenever it asks
//! for one. Both are plain data of a fixed size, with no pointer into the engine, so they could cross to another
//! process. With no inspector, none of this costs anything.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

pub use dalsegno_core::conductor::{Counts, SoundView, WaitingView};
use dalsegno_format::bank::Index;
use dalsegno_format::event::{BankSerial, Event};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{BarBeat, Tick};
use dalsegno_mixer::{Loudness, Meter};

use crate::channel::exchange::Reader;

/// The engine at one moment.
#[derive(Clone, Debug, Default)]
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

/// Where a player is.
#[derive(Clone, Debug)]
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
pub struct Part {
    /// What scripts have left of its level, from 0 to 1.
    pub level: f32,
    /// Whether the game has silenced it.
    pub silenced: bool,
    /// The key that each written key would sound on now.
    pub keys: [u8; 128],
}

/// One voice.
#[derive(Clone, Debug)]
pub struct Voice {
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
}

/// What an inspector and the renderer tell each other.
#[derive(Debug, Default)]
pub(crate) struct Flags {
    pub wants_view: AtomicBool,
    /// The name whose local registers are wanted.
    pub focus: AtomicU64,
    pub lost: AtomicU64,
}

/// The watching end, from [`tools::watch`](crate::tools::watch). The renderer stops its work when this is dropped.
pub struct Inspector {
    pub(crate) views: Reader<View>,
    pub(crate) events: rtrb::Consumer<Event>,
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

    /// Takes the events that are waiting.
    pub fn events(&mut self) -> impl Iterator<Item = Event> + '_ {
        std::iter::from_fn(|| self.events.pop().ok())
    }

    /// How many events have found the ring full.
    pub fn lost(&self) -> u64 {
        self.flags.lost.load(Ordering::Relaxed)
    }
}

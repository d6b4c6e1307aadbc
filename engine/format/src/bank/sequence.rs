//! Music: sequences, players, transitions and pitch maps.

use super::{ControlChange, Duration, Entry, Grid, Index};
use crate::name::{Name, NameId};
use crate::time::{Tick, TimeMap};

/// Parts in one sequence: a playing sequence lists them in place.
pub const MAX_PARTS: usize = 256;

/// Registers that one sequence's controllers hold: each is looked at whenever the sequence has anything to do.
pub const MAX_REGISTER_CURVES: usize = 128;

/// One piece of music: MIDI, recorded stems or both, on one clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sequence {
    /// What scripts and the game call it.
    pub name: Name,
    /// Tempo, metre and pickup.
    pub time: TimeMap,
    /// Where it ends. Notes and stems may ring on past it.
    pub end: Tick,
    /// At its end it goes back to [`Self::restart`].
    pub looped: bool,
    /// Where its loop starts, if not at bar 1.
    pub loop_start: Option<Tick>,
    /// What scripts can address.
    pub parts: Vec<Part>,
    /// In order of tick.
    pub notes: Vec<Note>,
    /// In order of tick. On one tick they come after the notes that end and before those that start, unless a
    /// [`super::Control::NoteOn`] or [`super::Control::NoteOff`] places the note among them.
    pub controls: Vec<ControlChange>,
    /// Markers and labels, in order of tick.
    pub markers: Vec<Marker>,
    /// Each chord lasts until the next. It has a bit for each pitch class from C, or none to go by the notes.
    pub chords: Vec<(Tick, u16)>,
    /// Each register that one of its controllers holds, and that controller's values in order of tick.
    pub register_curves: Vec<(Index, Vec<(Tick, u8)>)>,
    /// Its commands.
    pub script: Option<Index>,
    /// Where it is mixed.
    pub bus: Index,
    /// In dB.
    pub gain: f32,
    /// The parts that have a gain of their own, and that gain in dB.
    pub stem_gains: Vec<(u8, f32)>,
    /// Its stems keep their pitch when its tempo changes.
    pub stretches: bool,
    /// Its voices' standing when the engine runs out; higher stays.
    pub priority: u8,
}

impl Sequence {
    /// Where its loop starts.
    pub fn restart(&self) -> Tick {
        self.loop_start.unwrap_or_else(|| self.time.origin())
    }

    /// A part's own gain, in dB.
    pub fn gain_of(&self, part: u8) -> f32 {
        self.stem_gains.iter().find(|it| it.0 == part).map_or(0.0, |it| it.1)
    }
}

/// One track's notes on one channel, or one stem.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The track's or stem's name. Several parts may share one.
    pub name: Name,
    /// What it plays.
    pub source: PartSource,
}

/// What a part plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartSource {
    /// Notes.
    Midi {
        /// The channel as scripts number it, less one. Each further port adds 16.
        channel: u8,
        /// Parts with one lane share their controllers: one channel of one port of one file.
        lane: u16,
    },
    /// A recording that starts at tick 0.
    Stem {
        /// The audio.
        sample: Index,
    },
}

/// A note with its written length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note {
    /// Where it starts.
    pub tick: Tick,
    /// Zero or more.
    pub length: Tick,
    /// An index into [`Sequence::parts`].
    pub part: u8,
    /// 0 to 127.
    pub key: u8,
    /// 1 to 127.
    pub velocity: u8,
}

/// A named place, which is reported to the game and can be jumped to.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// Names may repeat; a jump takes the first.
    pub name: Name,
    /// Where it stands.
    pub tick: Tick,
    /// Where the sequence's script goes on after a jump here; 0 where there is no script.
    pub pc: u32,
}

/// A declared player.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Player {
    /// What scripts and the game call it.
    pub name: Name,
    /// What it plays first.
    pub sequence: Option<Index>,
    /// Logic that outlives any one sequence.
    pub script: Option<Index>,
}

/// Defaults for a `switch`. What the statement itself says wins.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transition {
    /// The sequences that it leaves; none means any.
    pub from: Vec<NameId>,
    /// The sequences that it leads to; none means any.
    pub to: Vec<NameId>,
    /// When it happens.
    pub on: Option<Grid>,
    /// A sequence to play in between.
    pub via: Option<Index>,
    /// A sequence that plays in place of the destination, and counts as it.
    pub into: Option<Index>,
    /// The length of a cross-fade.
    pub fade: Option<Duration>,
    /// How long the old sequence and the new one take to fade, each in place of `fade`.
    pub fades: [Option<Duration>; 2],
    /// Where the destination is entered.
    pub at: Option<Entry>,
}

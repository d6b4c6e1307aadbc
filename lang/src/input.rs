//! What the compiler is given, and what it hands back.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use dalsegno_format::bank::Index;
use dalsegno_format::time::Tick;

use crate::Message;

/// Whose commands a [`Program`] holds: an index into that table of the bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// A sequence.
    Sequence(Index),
    /// A declared player.
    Player(Index),
    /// A sound.
    Sound(Index),
}

/// All the text of one sequence, player or sound.
#[derive(Clone, Debug)]
pub struct Program {
    /// Whose it is.
    pub owner: Owner,
    /// A sequence's MIDI text. Events of one tick run in the order given, before the lines that files place there.
    pub events: Vec<TextEvent>,
    /// Its `.dsg` files.
    pub files: Vec<ScriptFile>,
    /// What TICK counts in `at BAR:BEAT:TICK`: the resolution of the sequence's MIDI file.
    pub ticks_per_quarter: u32,
    /// The project states the sequence's length. Otherwise a command past its end lengthens it.
    pub fixed_length: bool,
}

impl Program {
    /// No text yet, at 480 ticks a quarter.
    pub fn new(owner: Owner) -> Self {
        Self { owner, events: Vec::new(), files: Vec::new(), ticks_per_quarter: 480, fixed_length: false }
    }
}

/// A decoded `.dsg` file, or commands that stand in another file.
#[derive(Clone, Debug)]
pub struct ScriptFile {
    /// Its path, relative to the project.
    pub name: String,
    /// What it says.
    pub text: String,
    /// The lines of the file that hold the text, from 1. Escapes can put several lines of text on one of them.
    pub lines: RangeInclusive<usize>,
}

impl ScriptFile {
    /// A file that holds nothing else.
    pub fn whole(name: String, text: String) -> Self {
        Self { name, text, lines: 1..=usize::MAX }
    }
}

/// A decoded meta-event, which may be a command, a label or prose.
#[derive(Clone, Debug)]
pub struct TextEvent {
    /// The path of the MIDI file or stem, relative to the project.
    pub file: String,
    /// From 1, or 0 in a stem.
    pub track: u32,
    /// Where it stands.
    pub tick: Tick,
    /// It is a marker or a cue point, and not a plain text event. Lyrics are never given.
    pub marker: bool,
    /// What it says.
    pub text: String,
}

/// Where registers come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registers {
    /// The project declares them, and any other name is an error.
    Declared,
    /// An unknown name becomes a register, as for a bare MIDI file.
    ByUse,
}

/// What the scripts can make the instruments do, so that a bank keeps the samples for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// The numbers that `program` statements can set, in whichever bank the part is in.
    pub programs: BTreeSet<u8>,
    /// `transpose`, `degrees` or `pitchmap` can move notes to other keys.
    pub moves_keys: bool,
}

/// The outcome of [`crate::compile`].
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// Errors and warnings. After an error the bank's scripts must not be used.
    pub messages: Vec<Message>,
    /// What the scripts can reach.
    pub reach: Reach,
}

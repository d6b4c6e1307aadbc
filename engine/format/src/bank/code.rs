//! A compiled script: its ops, its handlers, and where each statement was written.

use super::{Duration, Grid, Op};
use crate::name::{Name, NameId};
use crate::time::Tick;

/// Values on the stack at once: it lives in the renderer's own frame.
pub const MAX_STACK: usize = 64;
/// Variables in one script: a running script holds them in place.
pub const MAX_VARIABLES: usize = 128;
/// Counted loops inside one another: each thread holds its counters in place.
pub const MAX_LOOP_DEPTH: usize = 16;
/// Handlers in one script: a running script keeps two bits for each in place.
pub const MAX_HANDLERS: usize = 1024;

/// The commands of one sequence, player or sound.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// The main thread starts at 0. In a sequence that is the set-up, which ends in [`Op::Enter`].
    pub code: Vec<Op>,
    /// In the order written.
    pub handlers: Vec<Handler>,
    /// Where the main thread goes on when a sequence is entered, or loops back, at a place with no label: the first
    /// entry at or after that tick, or nowhere if there is none. They rise by tick, and none lies inside an `if`.
    pub entries: Vec<(Tick, u32)>,
    /// The variables' names, by slot. All start at 0.
    pub variables: Vec<Name>,
    /// What [`Target::Parts`](super::Target::Parts) refers to.
    pub part_sets: Vec<PartSet>,
    /// The files that `sources` refers to, relative to the project.
    pub files: Vec<String>,
    /// The statements, in rising order of `pc`.
    pub sources: Vec<Location>,
    /// The binds that glide, in rising order of `pc`.
    pub glides: Vec<Glide>,
    /// Each [`Op::Play`] that waits for a grid, by its place, in rising order.
    pub play_grids: Vec<(u32, Grid)>,
}

impl Script {
    /// The statement that the op at `pc` belongs to.
    pub fn source_at(&self, pc: u32) -> Option<&Location> {
        self.sources[..self.sources.partition_point(|source| source.pc <= pc)].last()
    }

    /// How the bind whose expression is at `pc` glides, if it does.
    pub fn glide_at(&self, pc: u32) -> Option<Glide> {
        Some(self.glides[self.glides.binary_search_by_key(&pc, |it| it.pc).ok()?])
    }

    /// The grid that the [`Op::Play`] at `pc` waits for, if any.
    pub fn play_grid_at(&self, pc: u32) -> Option<Grid> {
        Some(self.play_grids[self.play_grids.binary_search_by_key(&pc, |it| it.0).ok()?].1)
    }
}

/// The `over` of a bind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glide {
    /// The bind's expression.
    pub pc: u32,
    /// How long the target takes to reach each new value.
    pub over: Duration,
    /// The bind stands at the start of its script, so the target takes its first value at once.
    pub starts_there: bool,
}

/// Where a statement was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    /// Its first op.
    pub pc: u32,
    /// An index into [`Script::files`].
    pub file: u32,
    /// Its track in a MIDI file, from 1.
    pub track: Option<u32>,
    /// Its line in a text file, or within its event, from 1.
    pub line: u32,
    /// Its column, from 1.
    pub column: u32,
    /// Its place in the sequence, if it has one.
    pub tick: Option<Tick>,
    /// The statement as written.
    pub text: String,
}

/// Code that runs on a thread of its own when something happens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    /// What starts it.
    pub trigger: Trigger,
    /// Its first op.
    pub body: u32,
}

/// What starts a handler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// A condition becomes true.
    When {
        /// An expression that ends in [`Op::Yield`].
        condition: u32,
        /// When it is read.
        grid: Grid,
    },
    /// Each line of a grid other than [`Grid::Now`].
    Every(Grid),
    /// Its owner is asked to stop.
    Stop,
}

/// The parts that a statement names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartSet {
    /// Every part; pitch commands then skip drums.
    pub all: bool,
    /// Channels, from 0.
    pub channels: Vec<u8>,
    /// Tracks and stems.
    pub names: Vec<NameId>,
}

//! What steps of a play show.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use dalsegno_format::bank::Index;
use dalsegno_format::event::Fault;
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

use super::code::Piece;
use super::formula::{Leaf, Overrun};
use super::knowledge::{Classes, Knowledge};
use super::regions::Known;
use super::score::Score;
use super::turn::Turn;

/// Something wrong that a play of the score can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Violation {
    /// By script and op, where a statement is to blame.
    Fault(Fault, Option<(Index, u32)>),
    /// At the last op of the operand.
    Overrun(Index, u32, Overrun),
    /// A `play` finds the engine full of sounds.
    Flooded(Index, u32, NameId),
    NoZone {
        sequence: Index,
        part: u8,
    },
    Crowded,
}

impl Violation {
    /// Whether nothing that follows it says anything more about the score.
    pub fn breaks(&self) -> bool {
        matches!(self, Self::Fault(Fault::Spin | Fault::Full(_), _) | Self::Flooded(..))
    }

    /// Whether both would be the same finding.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Overrun(script, pc, _), Self::Overrun(other_script, other_pc, _)) => {
                (script, pc) == (other_script, other_pc)
            }
            // A script runs out of fuel on whichever op of its loop it has come to.
            (Self::Fault(Fault::Spin, a), Self::Fault(Fault::Spin, b)) => a.map(|it| it.0) == b.map(|it| it.0),
            _ => self == other,
        }
    }
}

/// Something that a listener or the game would notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    /// Frames into the step.
    pub offset: u32,
    pub what: u64,
    /// If its value follows inputs, an index into [`Seen::readings`].
    pub reading: Option<u32>,
    /// It is a bind's, and so comes again in every step.
    pub is_standing: bool,
}

/// What happened in one step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Happening {
    pub effects: Vec<Effect>,
    /// Each playback, and again for each jump that left notes sounding.
    pub playing: Vec<Index>,
    /// The pieces that stubs were started for.
    pub started: Vec<Piece>,
    /// The sites that played a sound and went on.
    pub plays: BTreeSet<u32>,
    /// What scripts stopped, and the sequences that ended.
    pub stopped: BTreeSet<NameId>,
    pub turns: BTreeSet<Turn>,
    pub sounds: bool,
    /// The last sequence that reached its end with nothing said.
    pub ran_off: Option<Index>,
}

/// How things stood for an expectation after one frame.
#[derive(Clone, PartialEq)]
pub struct Sight {
    pub offset: u32,
    pub leaves: Vec<Leaf>,
    /// The sequence that is to be playing was.
    pub has_arrived: bool,
}

/// All that one step has shown.
#[derive(Clone, Default)]
pub struct Trace {
    /// The inputs under which it went as it did.
    pub known: Known,
    pub happening: Happening,
    /// Each with the inputs that it needs, where those are fewer.
    pub violations: Vec<(Violation, Option<Known>)>,
    /// Sequences that jumped, each with the tick that it left.
    pub jumps: Vec<(Index, Tick)>,
    /// The stretches of music that played.
    pub heard: Vec<(Index, Tick, Tick)>,
    pub sights: Vec<Sight>,
    /// Some decision hung on an input; and one did after the step's first frame.
    pub is_stirred: bool,
    pub is_stirred_late: bool,
    /// A site whose outcomes could not all be tried.
    pub too_wide: Option<u32>,
    pub ops: u64,
    pub events: u64,
}

impl Trace {
    pub fn is_broken(&self) -> bool {
        self.violations.iter().any(|(violation, _)| violation.breaks())
    }
}

/// What all the steps so far have shown.
#[derive(Default)]
pub struct Seen {
    /// By script and op: how often it has run, up to a limit.
    pub visits: Vec<Vec<u32>>,
    /// By site: whether it has been false, and whether true.
    pub truths: Vec<[bool; 2]>,
    pub heard: HashSet<(Index, Tick, Tick)>,
    pub transitions: HashSet<Index>,
    /// What scripts have started.
    pub started: BTreeSet<Piece>,
    pub readings: Vec<Classes>,
    pub reading_ids: HashMap<Classes, u32>,
    /// The written and sounding keys that found no zone, by sequence and part.
    pub lost_keys: BTreeMap<(Index, u8), BTreeSet<(u8, u8)>>,
    pub most_voices: usize,
    /// By script and slot, the lowest and highest value read.
    pub variables: BTreeMap<(Index, u16), (i32, i32)>,
}

/// What lasts from step to step.
pub struct Study<'b> {
    pub score: &'b Score<'b>,
    pub knowledge: Knowledge<'b>,
    pub seen: Seen,
}

impl<'b> Study<'b> {
    pub fn new(score: &'b Score<'b>) -> Self {
        let visits = score.bank.scripts.iter().map(|script| vec![0; script.code.len()]).collect();
        let seen = Seen { visits, truths: vec![[false; 2]; score.program.sites.len()], ..Seen::default() };
        Self { score, knowledge: Knowledge::new(score.bank, &score.ranges), seen }
    }
}

//! One player: what it waits for, and what its script carries from one sequence to the next.

use arrayvec::ArrayVec;

use crate::conductor::banks::{Asset, Banks};
use crate::conductor::cause::Cause;
use crate::conductor::ids::PlaybackId;
use crate::conductor::lines::Lines;
use crate::conductor::params::{Params, Value};
use dalsegno_format::bank::{Duration, Grid, Index, Kind, Target};
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::Route;

/// Different settings of parts that a player's script keeps in force. Past that, the oldest is forgotten.
const MAX_STANDING: usize = 64;

/// Anyone may read a player; only the music changes one.
#[derive(Clone, Debug)]
pub struct Player {
    pub plan: Plan,
    /// It has been started, and waits for this grid of its starter's music.
    pub awaiting: Option<(Grid, Cause)>,
    pub waiting: Option<Waiting>,
    /// The lines of the playbacks that it has left on this frame.
    pub passed: Lines,
    pub standing: Standing,
    /// Changes of sequence and wraps in one quantum, and which quantum that is.
    pub changes: (u32, u64),
}

/// What a player starts with, in its own bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub bank: BankSlot,
    pub first: Option<Index>,
    pub script: Option<Index>,
}

impl Plan {
    pub fn empty(bank: BankSlot) -> Self {
        Self { bank, first: None, script: None }
    }

    /// The player that a name opens: one that is declared, or else one for the sequence of that name.
    pub fn named(banks: &Banks, name: NameId, own: Option<BankSlot>) -> Option<Self> {
        let declared = banks.find(Kind::Player, name, own).map(|Asset { bank, index }| {
            let player = &banks.get(bank).players[index as usize];
            Self { bank, first: player.sequence, script: player.script }
        });
        let sequence = || banks.find(Kind::Sequence, name, own);
        declared.or_else(|| sequence().map(|it| Self { first: Some(it.index), ..Self::empty(it.bank) }))
    }

    pub fn first(self) -> Option<Asset> {
        self.first.map(|index| Asset { bank: self.bank, index })
    }
}

/// A switch that has yet to be carried out.
#[derive(Clone, Copy, Debug)]
pub struct Waiting {
    pub route: Route,
    pub via: Option<NameId>,
    pub grid: Grid,
    pub fade_out: Option<Duration>,
    pub fade_in: Option<Duration>,
    /// The caller on whose grid it waits, and for whose return.
    pub behind: Option<PlaybackId>,
    pub cause: Cause,
}

/// What a player will do next: a waiting switch, or else the second half of a transition.
#[derive(Clone, Copy)]
pub struct Change {
    /// None if the player is silent.
    pub from: Option<PlaybackId>,
    /// The pickup of what starts.
    pub lead: i128,
    pub waiting: Waiting,
}

/// What a player's script has set on parts and on the tempo, oldest first. It holds for each sequence that follows.
#[derive(Clone, Debug, Default)]
pub struct Standing(ArrayVec<(Target, Value), MAX_STANDING>);

impl Standing {
    pub fn usual(target: Target) -> Value {
        if let Target::Parts(_, param) = target { Params::UNSET.get(param) } else { Value::Number(100.0) }
    }

    pub fn all(&self) -> &[(Target, Value)] {
        &self.0
    }

    pub fn get(&self, target: Target) -> Value {
        self.0.iter().find(|it| it.0 == target).map_or(Self::usual(target), |it| it.1)
    }

    pub fn set(&mut self, target: Target, value: Value) {
        self.0.iter_mut().filter(|it| it.0 == target).for_each(|it| it.1 = value);
    }

    /// Makes a target the newest, with the `present` value or else the one that it has.
    pub fn renew(&mut self, target: Target, present: Option<Value>) {
        let value = present.unwrap_or_else(|| self.get(target));
        self.0.retain(|it| it.0 != target);
        self.0.drain(..(self.0.len() + 1).saturating_sub(MAX_STANDING));
        self.0.push((target, value));
    }
}

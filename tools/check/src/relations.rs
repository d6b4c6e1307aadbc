//! Which pieces each piece can set going, and where it enters them.

use std::collections::{BTreeSet, HashMap};

use dalsegno_format::bank::{Bank, Entry, EntryKind, Grid, Index, Kind, Op, Transition};
use dalsegno_format::name::NameId;

use super::code::Piece;
use super::program::{Act, Program};

/// A sequence that a switch can lead to.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub sequence: Index,
    pub entry: Entry,
    /// It is played once: it is called, or lies on the way.
    pub is_bridge: bool,
}

impl Arrival {
    pub fn once(sequence: Index) -> Self {
        Self { sequence, entry: Entry::Start, is_bridge: true }
    }
}

/// The transitions that may serve a switch to `to`.
pub fn transitions_to(bank: &Bank, to: NameId) -> impl Iterator<Item = &Transition> {
    bank.transitions.iter().filter(move |it| it.to.is_empty() || it.to.contains(&to))
}

/// Where a switch to `to` can lead. `entries` are those that it states, if it does.
pub fn arrivals_at(bank: &Bank, to: NameId, entries: &[Entry]) -> Vec<Arrival> {
    let (mut arrivals, named) = (Vec::new(), bank.find(Kind::Sequence, to));
    for transition in transitions_to(bank, to).map(Some).chain([None]) {
        let usual = [transition.and_then(|it| it.at).unwrap_or(Entry::Start)];
        for &entry in if entries.is_empty() { &usual } else { entries } {
            let sequence = transition.and_then(|it| it.into).or(named);
            arrivals.extend(sequence.map(|sequence| Arrival { sequence, entry, is_bridge: false }));
        }
        arrivals.extend(transition.and_then(|it| it.via).map(Arrival::once));
    }
    arrivals
}

/// The grid that a `switch` states, if this is one.
pub fn switch_grid(op: Op) -> Option<Option<Grid>> {
    if let Op::Switch { grid, .. } | Op::SwitchFading { grid, .. } = op { Some(grid) } else { None }
}

/// Where a `switch` or a `call` can lead.
pub fn arrivals(program: &Program, act: &Act) -> Vec<Arrival> {
    let (bank, sites) = (program.bank, program.sites_in(&act.sites));
    let once = |names: &[NameId]| -> Vec<_> {
        names.iter().filter_map(|name| bank.find(Kind::Sequence, *name)).map(Arrival::once).collect()
    };
    let (via, at) = match act.op {
        Op::Call => return once(&act.names),
        Op::Switch { via, at, .. } | Op::SwitchFading { via, at, .. } => (via, at),
        _ => return Vec::new(),
    };
    let entries = match at {
        Some(EntryKind::Label) => sites.last().iter().flat_map(|it| program.names(it)).map(Entry::Label).collect(),
        Some(EntryKind::Same) => vec![Entry::Same],
        Some(EntryKind::Last) => vec![Entry::Last],
        None => Vec::new(),
    };
    let bridges = sites.get(1).filter(|_| via).map_or(Vec::new(), |site| once(&program.names(site)));
    act.names.iter().flat_map(|to| arrivals_at(bank, *to, &entries)).chain(bridges).collect()
}

pub fn started(bank: &Bank, act: &Act) -> impl Iterator<Item = Piece> {
    act.names.iter().filter(|_| matches!(act.op, Op::Start(_))).filter_map(|name| Piece::started(bank, *name))
}

pub fn played(bank: &Bank, act: &Act) -> impl Iterator<Item = Index> {
    act.names.iter().filter(|_| matches!(act.op, Op::Play { .. })).filter_map(|name| bank.find(Kind::Sound, *name))
}

pub struct Relations {
    /// What a piece can have its own player play.
    follows: HashMap<Piece, Vec<Piece>>,
    starts: HashMap<Piece, Vec<Piece>>,
}

impl Relations {
    pub fn of(program: &Program) -> Self {
        let (bank, mut relations) = (program.bank, Self { follows: HashMap::new(), starts: HashMap::new() });
        for piece in Piece::all(bank) {
            let first = if let Piece::Player(index) = piece { bank.players[index as usize].sequence } else { None };
            let arrivals = program.acts_of(piece).flat_map(|act| arrivals(program, act)).map(|it| it.sequence);
            let others = |pieces: BTreeSet<Piece>| pieces.into_iter().filter(|other| *other != piece).collect();
            relations.follows.insert(piece, others(arrivals.chain(first).map(Piece::Sequence).collect()));
            relations.starts.insert(piece, others(program.acts_of(piece).flat_map(|it| started(bank, it)).collect()));
        }
        relations
    }

    /// The players and sequences that a piece can set going.
    pub fn named_by(&self, piece: Piece) -> impl Iterator<Item = Piece> {
        self.follows[&piece].iter().chain(&self.starts[&piece]).copied()
    }

    /// These pieces, and all that their player can go on to.
    pub fn repertoire(&self, pieces: impl IntoIterator<Item = Piece>) -> BTreeSet<Piece> {
        reach(pieces, |piece| self.follows[&piece].iter().copied())
    }

    /// The same, with the players that they start.
    pub fn family(&self, pieces: impl IntoIterator<Item = Piece>) -> BTreeSet<Piece> {
        reach(pieces, |piece| self.named_by(piece))
    }
}

pub fn reach<T: Copy + Ord, I: IntoIterator<Item = T>>(
    from: impl IntoIterator<Item = T>,
    onward: impl Fn(T) -> I,
) -> BTreeSet<T> {
    let (mut waiting, mut reached) = (Vec::from_iter(from), BTreeSet::new());
    while let Some(item) = waiting.pop() {
        if reached.insert(item) {
            waiting.extend(onward(item));
        }
    }
    reached
}

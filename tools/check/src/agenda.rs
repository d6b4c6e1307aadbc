//! The roots that are yet to be explored: those that the game starts, and then the players that scripts have started.

use std::collections::{BTreeSet, VecDeque};

use super::code::Piece;
use super::relations;
use super::roots::Root;
use super::score::Score;
use super::slice::{Detail, Slice};

pub struct Agenda<'a> {
    score: &'a Score<'a>,
    waiting: VecDeque<Root>,
    met: BTreeSet<Piece>,
}

impl<'a> Agenda<'a> {
    pub fn new(score: &'a Score<'a>) -> Self {
        let roots = &score.roots.all;
        Self { score, waiting: roots.iter().cloned().collect(), met: roots.iter().map(|root| root.piece).collect() }
    }

    /// The next root, with its core.
    pub fn take(&mut self) -> Option<(Root, Slice)> {
        let root = self.waiting.pop_front()?;
        let core = Slice::core(self.score, &root, Detail::Flow);
        Some((root, core))
    }

    /// Adds the players that a core has stubs for, if they `may_start`.
    pub fn add_stubs_of(&mut self, core: &Slice, may_start: impl Fn(&Piece) -> bool) {
        let acts = self.score.routines_of(&core.real).flat_map(|routine| &routine.acts);
        let started = acts.flat_map(|act| relations::started(self.score.bank, act));
        let stubs = started.filter(|piece| !core.real.contains(piece) && may_start(piece) && self.met.insert(*piece));
        self.waiting.extend(stubs.map(|piece| self.score.roots.aloof(piece)));
    }
}

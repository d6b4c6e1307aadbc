//! A copy of a running script, to learn what it is about to do without its doing so.

use super::fuel::{Account, Budget};
use super::interpreter::{Host, Interpreter};
use super::round::Round;
use super::running::{Flags, Running};
use super::world::World;
use crate::conductor::banks::Banks;
use crate::conductor::lines::Lines;
use dalsegno_format::bank::Reads;

/// Enough for some dozens of statements. The script itself pays nothing.
const OPS: i64 = 4000;

pub struct Rehearsal {
    pub script: Running,
    budget: Budget,
    /// What it changes, which no one is told of.
    changed: Reads,
}

impl Rehearsal {
    pub fn of(script: &Running) -> Self {
        Self::within(script, OPS)
    }

    pub fn within(script: &Running, ops: i64) -> Self {
        let script = Running { account: Account::NEW, served: Flags::default(), unfinished: None, ..script.clone() };
        Self { script, budget: Budget::of_ops(ops), changed: Reads::NOTHING }
    }

    pub fn interpreter<'a, W: World>(&'a mut self, host: Host<'a, W>) -> Interpreter<'a, W> {
        Interpreter::new(Host { changed: &mut self.changed, ..host }, &mut self.script, &mut self.budget, false)
    }

    /// The handlers' turn on a frame with these lines.
    pub fn begin_round<'a>(&mut self, banks: &'a Banks, lines: Lines, at_end: bool) -> Option<Round<'a>> {
        Round::begin(self.script.main.script, &mut self.script, banks, (Reads::POSITION, lines), at_end)
    }
}

//! A copy of a running script, to learn what it is about to do without its doing so.

use super::fuel::Tank;
use super::interpreter::{Host, Interpreter};
use super::round::Round;
use super::running::{Flags, Running};
use super::world::World;
use crate::conductor::banks::Banks;
use crate::conductor::lines::Lines;
use dalsegno_format::bank::Reads;

/// Enough for some dozens of statements. The script itself pays nothing.
const FUEL: u32 = 4000;

pub struct Rehearsal {
    pub script: Running,
    fuel: Tank,
}

impl Rehearsal {
    pub fn of(script: &Running) -> Self {
        let mut fuel = Tank::EMPTY;
        fuel.fill(0, FUEL);
        Self { script: Running { fuel, served: Flags::default(), ..script.clone() }, fuel }
    }

    pub fn interpreter<'a, W: World>(&'a mut self, host: Host<'a, W>) -> Interpreter<'a, W> {
        Interpreter::new(host, &mut self.script, &mut self.fuel)
    }

    /// The handlers' turn on a frame with these lines.
    pub fn begin_round<'a>(&mut self, banks: &'a Banks, lines: Lines, at_end: bool) -> Option<Round<'a>> {
        Round::begin(self.script.main.script, &mut self.script, banks, (Reads::POSITION, lines), at_end)
    }
}

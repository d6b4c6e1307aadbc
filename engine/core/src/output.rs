//! Where the conductor's decisions go.

use dalsegno_format::bank::{Bank, Index};
use dalsegno_format::event::{CodePlace, Event};
use dalsegno_format::run::{BankSlot, Run};

/// Receives all that the conductor decides. Nothing flows back from a mixer, so control never depends on the signal.
pub trait Output {
    /// Mixes part of a voice into the present quantum. One voice's runs come in order and never overlap.
    fn run(&mut self, run: &Run, bank: &Bank);

    /// Mixes several runs, in order. Seeing the next lets a mixer fetch its frames early.
    fn runs(&mut self, runs: &[(Run, &Bank)]) {
        runs.iter().for_each(|(run, bank)| self.run(run, bank));
    }

    /// Reports an event. They come in order of frame.
    fn event(&mut self, event: &Event);

    /// A voice is likely to start at this frame of a sample soon. For reading streams ahead.
    fn expect(&mut self, _slot: BankSlot, _bank: &Bank, _sample: Index, _frame: u32) {}

    /// Whether it wants an event for each branch that a script takes, which makes scripts several times slower.
    fn is_watching(&self) -> bool {
        true
    }

    /// What sees inside scripts, if it is watching. Only the score checker has one.
    fn probe(&mut self) -> Option<&mut dyn Probe> {
        None
    }
}

/// Sees each op that runs, and may change what it computes.
pub trait Probe {
    /// A script is about to run this op.
    fn visit(&mut self, _place: CodePlace) {}

    /// A switch has taken its defaults from this transition.
    fn use_transition(&mut self, _index: Index) {}

    /// An op has computed `value`; the script gets what this returns.
    fn steer(&mut self, _place: CodePlace, value: i32) -> i32 {
        value
    }
}

//! Shares out the steps of a check, so that its time is bounded whatever the score.

use dalsegno_format::bank::Bank;

/// For each so many sequences, a check may take its steps once more.
const SEQUENCES: u64 = 25;
/// Enough for the small scripts of sounds, however little is left.
const LEAST: u64 = 400;

/// Steps for one kind of work: the most for one piece of it, and what is left for all.
pub struct Purse {
    most: u64,
    left: u64,
}

impl Purse {
    fn new(most: u64, times: u64) -> Self {
        Self { most, left: most.saturating_mul(times) }
    }

    pub fn allowance(&self) -> u64 {
        self.most.min((self.left / 2).max(LEAST))
    }

    pub fn spend(&mut self, steps: u64) {
        self.left = self.left.saturating_sub(steps);
    }
}

pub struct Budget {
    /// For the explorations on which a verdict hangs.
    pub proof: Purse,
    /// For those in which nothing is in doubt, which only measure waits and look for what is never reached.
    pub survey: Purse,
    pub trials: Purse,
    /// For measuring waits, in its own units.
    pub waits: u64,
}

impl Budget {
    pub fn new(bank: &Bank, steps: u64) -> Self {
        let steps = steps.saturating_mul(SEQUENCES + bank.sequences.len() as u64) / SEQUENCES;
        let (proof, survey, trials) = (Purse::new(steps, 3), Purse::new(steps / 8, 2), Purse::new(steps / 16, 2));
        Self { proof, survey, trials, waits: steps.saturating_mul(64) }
    }
}

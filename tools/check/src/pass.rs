//! Which handlers one exploration runs.
//!
//! Handlers that cannot steer the music would multiply the states for nothing, so they are left out of the first
//! pass and come back a few at a time: all those that read one register together.

use std::collections::BTreeSet;

use dalsegno_format::bank::{Bank, Index};

use super::plan::Plan;
use super::roots::Root;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pass {
    /// Only the handlers that steer.
    Steering,
    /// Also those that read no register.
    Unconditional,
    Reading(Index),
}

impl Pass {
    pub fn adds(self, apart: &Option<BTreeSet<Index>>) -> bool {
        apart.as_ref().is_some_and(|read| match self {
            Self::Steering => false,
            Self::Unconditional => read.is_empty(),
            Self::Reading(register) => read.contains(&register),
        })
    }
}

pub fn adds_to(pass: Pass, root: &Root, plan: &Plan, bank: &Bank) -> bool {
    let scripts = root.family.iter().filter_map(|piece| piece.script(bank));
    scripts.flat_map(|script| &plan.apart[script as usize]).any(|apart| pass.adds(apart))
}

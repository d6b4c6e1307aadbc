//! What every part needs to add itself to a fingerprint: its ids, times and values, freed of how they came about.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::address::Address;
use super::clock::{Clock, frames_for};
use super::ids::ScopeId;
use super::params::{Params, Value};
use dalsegno_format::bank::Param;
use dalsegno_format::run::BankSlot;
use dalsegno_format::time::{SECOND, Tick};

/// What a forgotten register holds.
pub const UNKNOWN: u8 = 254;

/// Countdowns that are nearer than one part in this many of a second are in the same state.
const GRAINS_A_SECOND: u64 = 50;

pub struct Digest<'a> {
    pub clock: Clock,
    /// The living scopes, oldest first. A place here stands for an id, which depends on the past.
    pub ages: Vec<ScopeId>,
    /// These follow from the rest of the state.
    pub bound: Vec<Address>,
    pub half_beats: bool,
    /// By sequence, the ticks after which it is as if it stood at the same place again, or 0.
    pub periods: &'a [Tick],
}

impl Digest<'_> {
    pub fn age(&self, scope: Option<impl Into<ScopeId>>) -> Option<usize> {
        let scope = scope?.into();
        self.ages.iter().position(|other| *other == scope)
    }

    pub fn frames(&self, frames: u64) -> u64 {
        let grain = (u64::from(self.clock.rate) / GRAINS_A_SECOND).max(1);
        // Round lengths fall on the edge of a grain, and come out a frame either way.
        frames.saturating_add(grain / 3) / grain
    }

    pub fn time(&self, time: i128) -> u64 {
        self.frames(frames_for(time, SECOND))
    }

    /// Nothing for a value that is bound.
    pub fn value(&self, address: Address, value: Value) -> Option<(i32, Option<BankSlot>)> {
        let bank = if let Value::PitchMap(map) = value { Some(map.bank) } else { None };
        (!self.bound.contains(&address)).then_some((libm::roundf(value.number() as f32) as i32, bank))
    }

    pub fn params(&self, params: &Params, address: impl Fn(Param) -> Address, h: &mut impl Hasher) {
        for (param, value) in params.changed() {
            let part = if let Address::Part(_, part, _) = address(param) { Some(part) } else { None };
            self.value(address(param), value).inspect(|value| (part, param, value).hash(h));
        }
    }
}

/// Hashes things whose order does not matter.
pub fn in_any_order<T>(items: impl Iterator<Item = T>, h: &mut impl Hasher, write: impl Fn(T, &mut DefaultHasher)) {
    h.write_u64(items.fold(0, |sum: u64, item| {
        let mut hasher = DefaultHasher::new();
        write(item, &mut hasher);
        sum.wrapping_add(hasher.finish())
    }));
}

//! A way from one bus to another.

use crate::lag::Lag;
use crate::plane::Ramp;
use crate::signal::Signal;
use crate::simd::Unit;

/// What a route is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Parent,
    /// With the place of its level among the mix's values.
    Send(usize),
    /// The side-chain of the effect of this number.
    Key(usize),
}

pub struct Route {
    pub to: usize,
    pub purpose: Purpose,
    /// It was in the rack before, and only fades out.
    pub is_leaving: bool,
    /// Its factor at the end of the last quantum.
    pub level: f32,
    pub lag: Option<Lag>,
}

impl Route {
    /// Whether the other does the same job in another rack.
    pub fn is_like(&self, other: &Self) -> bool {
        let are_sends = matches!((self.purpose, other.purpose), (Purpose::Send(_), Purpose::Send(_)));
        self.to == other.to && (are_sends || self.purpose == other.purpose)
    }

    /// Adds a quantum of `from` to `to`, on the way to `level`. `spare` is silent, and is left so.
    pub fn carry(&mut self, unit: Unit, level: f32, from: &Signal, to: &mut Signal, spare: &mut Signal) {
        let ramp = Ramp::between(std::mem::replace(&mut self.level, level), level);
        // What is bound for the shared reverb and chorus would get there twice if it went by a send as well.
        let planes = if self.purpose == Purpose::Parent { from.planes().len() } else { from.heard() };
        let Some(lag) = &mut self.lag else { return to.add_planes(unit, from, planes, ramp) };
        spare.add_planes(unit, from, planes, ramp);
        lag.process(spare, 0);
        to.add_planes(unit, spare, planes, Ramp::UNITY);
        spare.clear();
    }
}

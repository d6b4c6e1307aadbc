//! What an exploration does with the value of an operand.

use super::odometer::Odometer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Only whether it is 0 matters; if not, it becomes this.
    Truth(i32),
    /// Each value between these bounds matters.
    Exact(i32, i32),
    /// Values from `top` up differ only in their remainder by `period`.
    Folded { top: i32, period: i32 },
    /// The length of a time. Where that is random, its ends and its middle are tried.
    Length,
    /// It steers nothing, and the engine is given this instead.
    Inert(i32),
    /// It is the condition of a handler that is left out.
    Absent,
}

impl Role {
    pub const ANY: Self = Self::Exact(i32::MIN, i32::MAX);

    pub fn settle(self, value: i32) -> i32 {
        match self {
            Self::Truth(truth) if value != 0 => truth,
            Self::Exact(low, high) => value.clamp(low, high),
            Self::Folded { top, period } if value > top => top + (value - top) % period,
            _ => value,
        }
    }

    pub fn draw(self, count: u64, draws: &mut Odometer) -> u64 {
        match self {
            Self::Length if count > 16 => draws.choose(3) * (count - 1) / 2,
            _ => draws.choose(count),
        }
    }

    pub fn is_inert(self) -> bool {
        matches!(self, Self::Inert(_) | Self::Absent)
    }
}

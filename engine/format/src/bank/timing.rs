//! When a change comes, how long it takes, and where it enters.

use serde::{Deserialize, Serialize};

use crate::name::NameId;
use crate::time::Unit;

/// Moments in the music.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Grid {
    /// Any frame.
    Now,
    /// Every so many beats or bars from bar 1.
    Every(u16, Unit),
    /// Any marker, or those of one name.
    Marker(Option<NameId>),
    /// The end of the sequence or of a loop's pass.
    End,
}

/// The unit of a [`Duration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TimeUnit {
    /// Beats or bars of the music that is playing, or of 4/4 at 120 where there is none.
    Musical(Unit),
    /// Seconds. Milliseconds are seconds over 1000.
    Seconds,
}

/// An exact length of time. It is zero unless both numbers have one sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Duration {
    /// Over `denominator`.
    pub numerator: i32,
    /// Under `numerator`.
    pub denominator: i32,
    /// What is counted.
    pub unit: TimeUnit,
}

impl Duration {
    /// Seconds, to the microsecond below half an hour and to the millisecond above.
    pub fn from_seconds(seconds: f64) -> Self {
        let denominator = if seconds < 1800.0 { 1_000_000 } else { 1000 };
        Self { numerator: libm::round(seconds * f64::from(denominator)) as i32, denominator, unit: TimeUnit::Seconds }
    }
}

/// Where a switch enters its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Entry {
    /// At its pickup, or bar 1.
    Start,
    /// At a label.
    Label(NameId),
    /// On the beat that the old sequence has reached, wrapped to the new one's length.
    Same,
    /// Where it was last left, or else at its start.
    Last,
}

impl Entry {
    /// A sequence that has a label of this name is entered there by [`Self::Last`], as release 1 has it.
    pub const LAST: &str = "last";
}

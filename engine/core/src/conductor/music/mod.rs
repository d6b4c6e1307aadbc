//! Music: players, and the playbacks of sequences that they run.
//!
//! A playhead counts written time multiplied by the output rate. In that unit a frame and a tick are both whole
//! numbers, so nothing is ever rounded and nothing drifts.

mod drive;
mod lines;
mod notes;
mod parts;
mod playback;
mod player;
mod stems;
mod switch;

pub(super) use self::lines::Lines;
pub(super) use self::notes::Sounding;
pub(super) use self::parts::Part;
pub(super) use self::playback::{Opening, Playback};
pub(super) use self::player::{Plan, Player};
pub(super) use self::switch::Waiting;
use dalsegno_format::time::SECOND;

/// A playhead starts this far ahead, so that every event falls on its nearest frame.
pub(super) const HALF_FRAME: i128 = SECOND / 2;

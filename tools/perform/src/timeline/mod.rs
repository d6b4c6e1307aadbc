//! What a game would do, one call a line. Times and settings are read first, and the calls once the bank is known.
//! The grammar is `dalsegno::timeline`, which also writes recordings.

mod cue;
mod file;
mod piece;
mod plan;
mod planner;
mod shelf;

pub use self::cue::{Cue, Operation};
pub use self::file::Timeline;
pub use self::piece::MAX_SECONDS;
pub(crate) use self::piece::frame_of;
pub(crate) use self::plan::Plan;

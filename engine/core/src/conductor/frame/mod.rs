//! The order of work on a frame, and all that joins one part to another.
//!
//! `settle` has the order and `apply` the commands; `capture` and `restore` make saves. No modules call each other in a
//! circle.

mod apply;
mod between;
mod buses;
mod capture;
mod chase;
mod controllers;
mod cueing;
mod drive;
mod edits;
mod foresight;
mod handlers;
mod joining;
mod kept;
mod lifetime;
mod live;
mod one_sound;
mod playing;
mod reader;
mod restore;
mod scene;
mod settle;
mod smoothing;
mod spots;
mod state;
mod subjects;
mod switching;
mod threads;
mod values;

pub use self::capture::capture;
pub use self::restore::{Extent, restore};
pub use self::settle::{adopt_banks, adopt_drafts, close_bank, cue, mix_voices, obey, run_until};
pub use self::state::State;
#[cfg(feature = "explore")]
pub use self::{buses::update_desk, lifetime::close, settle::catch_up};

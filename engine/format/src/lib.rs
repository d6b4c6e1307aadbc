//! What Dalsegno stores, and what its parts hand to one another. Nothing here plays anything.
//!
//! Games use the `dalsegno` crate; this one is its inside and makes no promise of a stable API.
#![forbid(unsafe_code)]

mod additions;
pub mod adpcm;
pub mod bank;
mod bank_file;
pub mod channel;
pub mod command;
pub mod container;
pub mod draft;
pub mod event;
pub mod gain;
pub mod math;
pub mod name;
mod play;
mod reader;
mod record;
pub mod run;
pub mod save;
mod stored;
pub mod time;
mod v1;
mod v2;
pub mod view;

/// Frames computed at once. Trial kernels cost 1.0, 0.68 and 0.62 ns a voice-frame at 32, 64 and 128.
pub const QUANTUM: usize = 128;

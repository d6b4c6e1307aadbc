//! Decides what Dalsegno plays, and touches no sample.
//!
//! A [`bank::Bank`] is validated data. A [`conductor::Conductor`] takes [`command::Command`]s, runs the bank's
//! scripts and sequences, and reports to an [`output::Output`] which stretches of which samples to mix, and why.
//! Games use the `dalsegno` crate; this one is its inside and makes no promise of a stable API.
#![forbid(unsafe_code)]

pub mod adpcm;
pub mod bank;
pub mod command;
pub mod conductor;
pub mod container;
pub mod event;
pub mod link;
pub mod name;
pub mod output;
pub mod time;
pub mod voice;

/// Frames computed at once. Trial kernels cost 1.0, 0.68 and 0.62 ns a voice-frame at 32, 64 and 128.
pub const QUANTUM: usize = 128;

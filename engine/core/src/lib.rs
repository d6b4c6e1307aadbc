//! Decides what Dalsegno plays, and touches no sample.
//!
//! A [`conductor::Conductor`] takes commands, runs the banks' scripts and sequences, and reports to an
//! [`output::Output`] which stretches of which samples to mix, and why.
//! Games use the `dalsegno` crate; this one is its inside and makes no promise of a stable API.
#![forbid(unsafe_code)]

pub mod conductor;
pub mod link;
pub mod output;
pub mod voice;

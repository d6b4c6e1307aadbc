//! Turns a project's MIDI, audio, instruments and scripts into a Dalsegno bank.

pub mod build;
pub mod convert;
mod effects;
pub mod header;
pub mod project;
mod search;
pub mod sizes;
pub mod starter;
pub mod template;

pub use dalsegno_lang::{Message, Severity};

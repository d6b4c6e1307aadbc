//! Turns MIDI, audio, instruments and scripts into Dalsegno banks.

pub mod audio;

pub use dalsegno_lang::{Message, Severity};

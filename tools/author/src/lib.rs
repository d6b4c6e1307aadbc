//! Turns MIDI, audio, instruments and scripts into Dalsegno banks.

pub mod audio;
pub mod instrument;
pub mod looper;
pub mod midi;
pub mod ps1;
mod resample;
pub mod starter;
pub mod stream;
pub mod text;

pub use dalsegno_lang::{Message, Severity};

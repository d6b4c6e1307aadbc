//! Turns MIDI, audio, instruments and scripts into Dalsegno banks.

pub mod audio;
pub mod build;
pub mod check;
pub mod convert;
pub mod header;
pub mod info;
pub mod instrument;
pub mod looper;
pub mod midi;
pub mod output;
pub mod perform;
pub mod project;
pub mod ps1;
mod resample;
pub mod starter;
pub mod stream;
pub mod template;
pub mod text;

pub use dalsegno_lang::{Message, Severity};

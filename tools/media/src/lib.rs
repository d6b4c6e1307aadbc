//! Reads and writes the files that a bank is made from: text, audio, MIDI, instruments and the PlayStation's formats.
#![forbid(unsafe_code)]

pub mod audio;
mod buffer;
pub mod export;
pub mod instrument;
pub mod looper;
pub mod midi;
pub mod output;
pub mod ps1;
#[cfg(test)]
mod ps1_file_tests;
pub mod resample;
mod rmid;
pub mod stream;
pub mod text;
pub mod vorbis;

pub use dalsegno_lang::Message;

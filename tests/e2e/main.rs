//! End-to-end tests: real files in, audio out. They are one binary, because linking takes longer than they do.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail it by panicking")]

mod attach;
mod audio_files;
mod building;
mod checker;
mod compressed_audio;
mod damaged;
mod demos;
mod dialogue;
mod embedding;
mod fidelity;
mod finding_files;
mod idle_keys;
mod instrument_files;
mod instruments;
mod language;
mod measures;
mod midi_files;
mod midi_messages;
mod mixing;
mod music;
mod project_instruments;
mod project_keys;
mod project_messages;
mod ps1;
mod ps1_library;
mod real_scores;
mod recipes;
mod release_1;
mod scene;
mod small_banks;
mod soak;
mod sounds;
mod starter;
mod streams;

//! Instrument files (SF2, SF3, DLS and SFZ), read into the engine's one model.

mod library;

pub use self::library::{LazyAudio, Library};

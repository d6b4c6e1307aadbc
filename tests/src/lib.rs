//! Tools for the end-to-end tests: make a project, render it under the allocation guard, and measure the audio.
//!
//! ```ignore
//! let project = Project::new("[sounds.hit]\nsamples = 'hit.wav'").wav("hit.wav", &impulse());
//! assert_eq!(onsets(&project.render("0.5 play hit", 1.0).left), [24_000]);
//! ```
#![expect(clippy::unwrap_used, reason = "these tools fail a test by panicking")]

pub mod fuzz;
mod measure;
mod memory;
mod messages;
mod midi;
mod outside;
mod project;
mod rendering;
pub mod scores;
mod signal;

pub use dalsegno_media::audio::Audio;
pub use dalsegno_perform::Options;

pub use self::{measure::*, memory::*, messages::*, midi::*, outside::*, project::*, rendering::*, signal::*};

/// The rate of every test signal, and of rendering unless a test says otherwise.
pub const RATE: usize = 48_000;

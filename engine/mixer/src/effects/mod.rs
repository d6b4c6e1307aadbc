//! What an effect is, and those that every mixer has: the low-pass, the reverb, the chorus and the limiter.
//!
//! Every delay in them is at least a quantum long, so nothing in a quantum feeds back into it and the vectors can run
//! along time.

mod chorus;
mod delay;
mod effect;
mod game;
mod limiter;
mod lowpass;
mod reverb;
mod sleep;
mod true_peak;
mod tuning;

pub use self::chorus::Chorus;
pub use self::effect::{Context, Effect, NEUTRAL, Values};
pub use self::game::{GameEffect, Hosted, MAX_LATENCY};
pub use self::limiter::{LATENCY, Limiter};
pub use self::lowpass::Lowpass;
pub use self::reverb::Reverb;
pub use self::sleep::INAUDIBLE;

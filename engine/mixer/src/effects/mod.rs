//! What can be done to a bus's signal: the low-pass, the reverb, the chorus and the limiter.
//!
//! Every delay in them is at least a quantum long, so nothing in a quantum feeds back into it and the vectors can run
//! along time.

mod chain;
mod chorus;
mod delay;
mod effect;
mod limiter;
mod lowpass;
mod reverb;
mod sleep;
mod tuning;

pub use self::chain::Chain;
pub use self::chorus::Chorus;
pub use self::effect::{Context, Effect};
pub use self::limiter::Limiter;
pub use self::lowpass::Lowpass;
pub use self::reverb::Reverb;

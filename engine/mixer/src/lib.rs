//! Turns the conductor's runs into audio, one quantum at a time.
//!
//! ```text
//! run -> source -> resampler -> low-pass -> panner -> bus -> its effects -> ... -> master -> limiter
//!                                                      '-> sends -> reverb, chorus -^
//! ```
//!
//! The mixer decides nothing: all that it keeps is signal. The recursive stages, ADPCM decoding and the low-pass, hold
//! runs back until they can do 16 at once. That number is the same on every vector unit, and so is the order of summing.
//!
//! Games use the `dalsegno` crate; this one is its inside and makes no promise of a stable API.

// Kernels index small arrays by constants, which keeps them in registers even in a lightly optimised build.
#![allow(clippy::needless_range_loop)]
// Without `simd128` there is no vector unit to run the kernels.
#![cfg_attr(all(target_arch = "wasm32", not(target_feature = "simd128")), allow(dead_code, unused))]

mod bus;
mod buses;
mod effects;
mod filter;
mod meter;
mod mixer;
mod panner;
mod plane;
mod resample;
mod returns;
mod settings;
mod signal;
mod simd;
mod source;
mod strips;
#[cfg(test)]
mod tests;

pub use self::meter::Meter;
pub use self::mixer::Mixer;
pub use self::panner::Layout;
pub use self::settings::{MixerSettings, Quality};
pub use self::simd::VectorUnit;
pub use self::source::Source;

//! Turns the conductor's runs into audio, one quantum at a time.
//!
//! ```text
//! run -> source -> resampler -> low-pass -> panner -> bus -> its effects -> ... -> master -> limiter
//!                                                      '-> sends -> other buses, reverb, chorus -^
//! ```
//!
//! The mixer decides nothing: all that it keeps is signal. The recursive stages, ADPCM decoding and the low-pass, hold
//! runs back until they can do 16 at once. That number is the same on every vector unit, and so is the order of summing.
//!
//! Games use the `dalsegno` crate; this one is its inside and makes no promise of a stable API.

// Kernels index small arrays by constants, which keeps them in registers even in a lightly optimised build.
#![allow(clippy::needless_range_loop)]
// WebAssembly has either the vector kernels or the plain ones.
#![cfg_attr(target_arch = "wasm32", allow(dead_code, unused))]
// What the optional effects share with the rest is not worth a gate for each item.
#![cfg_attr(not(all(feature = "effects", feature = "surround")), allow(dead_code, unused_imports))]

#[cfg(feature = "surround")]
mod binaural;
mod bus;
mod buses;
mod effects;
#[cfg(any(feature = "effects", feature = "stretch", feature = "surround"))]
mod fft;
mod filter;
mod fold;
#[cfg(feature = "effects")]
mod inserts;
mod lag;
mod layout;
#[cfg(feature = "loudness")]
mod loudness;
mod meter;
mod mixer;
mod monitor;
#[cfg(feature = "effects")]
mod offline;
mod output;
mod panner;
#[cfg(any(feature = "effects", feature = "surround"))]
mod partitions;
mod plane;
#[cfg(any(feature = "effects", feature = "surround"))]
mod polyphase;
mod rack;
mod remix;
mod resample;
mod returns;
mod settings;
mod signal;
mod simd;
mod source;
#[cfg(feature = "stretch")]
mod stretch;
mod strips;
#[cfg(test)]
mod tests;
mod tree;
mod voice_sends;

pub use self::effects::{GameEffect, MAX_LATENCY};
pub use self::layout::{Layout, MAX_CHANNELS};
#[cfg(feature = "loudness")]
pub use self::loudness::LoudnessMeter;
pub use self::meter::{Loudness, Meter};
pub use self::mixer::Mixer;
pub use self::monitor::Switches;
#[cfg(feature = "effects")]
pub use self::offline::process;
pub use self::panner::harmonics;
pub use self::rack::{BusPlan, EffectPlan, GamePlan, Rack, RackError, RackPlan, SendPlan};
pub use self::remix::Remix;
pub use self::settings::{MixerSettings, Quality};
pub use self::simd::VectorUnit;
pub use self::source::Source;

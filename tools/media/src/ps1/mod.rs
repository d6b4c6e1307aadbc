//! PlayStation ADPCM: the encoder, loop fitting, and VAG files.

mod closure;
mod decoder;
mod encode;
mod pack;
mod search;
#[cfg(test)]
mod tests;
pub mod vag;
pub(crate) mod voice;

pub use decoder::Decoder;
pub use encode::Effort;
pub use pack::{Layout, Options, Packed, pack};

pub use crate::resample::Fit;

//! PlayStation ADPCM: the encoder, loop fitting, and the console's file formats.

mod closure;
mod decoder;
mod encode;
mod pack;
mod search;
#[cfg(test)]
mod tests;

pub use decoder::Decoder;
pub use encode::Effort;
pub use pack::{Layout, Options, Packed, pack};

pub use crate::resample::Fit;

//! PlayStation ADPCM: the encoder, loop fitting, and the console's file formats.

mod closure;
mod decoder;
mod encode;
mod export;
#[cfg(test)]
mod format_tests;
mod pack;
mod search;
#[cfg(test)]
mod tests;
pub(crate) mod vab;
pub mod vag;
mod voice;

pub use decoder::Decoder;
pub use encode::Effort;
pub use export::{Export, export};
pub use pack::{Layout, Options, Packed, pack};

pub use crate::resample::Fit;

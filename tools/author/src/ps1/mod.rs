//! PlayStation ADPCM: the encoder, loop fitting, and the console's file formats.

mod pack;

pub use pack::{Effort, Options, Packed, pack};

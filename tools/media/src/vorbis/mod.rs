//! Vorbis as a bank holds it: bare packets, encoded here or kept from an Ogg file.

mod packets;
mod seams;

pub use self::packets::Packets;
pub use self::seams::{Correction, corrections, packed};

//! Instruments: what a note is played on.

use serde::{Deserialize, Serialize};

use crate::name::Name;

/// The bank number of drum kits, as in SoundFonts.
pub const DRUM_BANK: u16 = 128;

/// What one program plays.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instrument {
    /// For tools and messages.
    pub name: Name,
    /// A bank that is missing falls back to 0, and a missing drum kit to kit 0.
    pub bank: u16,
    /// From 0.
    pub program: u8,
}

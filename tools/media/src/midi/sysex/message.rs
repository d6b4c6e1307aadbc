//! What system exclusive messages ask for, whichever standard words it.

use dalsegno_format::bank::{KeyParam, ToneParam};

/// Whose rules a bank select follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standard {
    /// GM2 and GS, which do not contradict one another.
    #[default]
    General,
    /// The first General MIDI, which has no banks.
    Gm1,
    Xg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Reset(Standard),
    /// Ends [`Standard::Gm1`], and resets nothing.
    AllowBanks,
    /// In hundredths of a cent.
    FineTuning(i32),
    /// In semitones.
    CoarseTuning(i8),
    Volume(u8),
    /// For each channel whose bit is set: the cents of the keys of an octave, from C.
    ScaleTuning {
        channels: u16,
        cents: [Option<i8>; 12],
    },
    /// For the channel of this number, from 0.
    Part(u8, PartSetting),
    /// For one key of each part that plays this drum map, from 1.
    Drum {
        map: u8,
        key: u8,
        param: KeyParam,
        value: u8,
    },
    /// What it is, for a warning.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartSetting {
    /// Controller 0 or 32, by the rules of this standard.
    Bank(Standard, u8, u8),
    Program(u8),
    /// The same as this controller with this value.
    Controller(u8, u8),
    /// From 1, or none for a melodic part.
    DrumMap(Option<u8>),
    Mono(bool),
    /// In semitones.
    KeyShift(i8),
    /// In semitones.
    BendRange(u8),
    /// With 64 for no change.
    Tone(ToneParam, u8),
    /// The cents of one key of the octave, from C.
    ScaleTuning(u8, i8),
}

/// A value whose middle is 64.
pub fn centred(value: u8) -> i8 {
    value.cast_signed() - 64
}

/// A 14-bit tuning of up to a semitone each way, in hundredths of a cent.
pub fn fine_tuning(high: u8, low: u8) -> i32 {
    ((i32::from(high) << 7 | i32::from(low)) - 8192) * 10_000 / 8192
}

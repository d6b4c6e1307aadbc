//! What a script sets on a part or a sound, and what that does to voices.

use super::banks::{Asset, Banks};
use crate::voice::Steering;
use dalsegno_format::bank::{OPEN, Param};
use dalsegno_format::save::{Record, Save, Spot};

/// The lowest gain of a bus, in dB. Set by the game, it is silence whatever is added to it.
pub const SILENT: f32 = -144.0;

/// What can be written to an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    /// It may come from another bank than the sequence whose part it maps.
    PitchMap(Asset),
}

impl Value {
    /// As a script reads it. A pitch map is its index.
    pub fn number(self) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::PitchMap(map) => map.index.into(),
        }
    }

    pub fn capture(self, save: &mut Save, spot: Spot, banks: &Banks) {
        save.push(&match self {
            Self::Number(number) => Record::Value(spot, number),
            Self::PitchMap(map) => match banks.pitch_map(map) {
                Some(map) => Record::PitchMap(spot, map.name.id()),
                None => Record::Value(spot, NO_PITCH_MAP.into()),
            },
        });
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number.into())
    }
}

/// What scripts and saves write for a part with no pitch map.
const NO_PITCH_MAP: f32 = -1.0;

/// See [`Param`] for the units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Params {
    pub volume: f32,
    pub pan: f32,
    pub pitch: f32,
    pub lowpass: f32,
    pub transpose: f32,
    pub degrees: f32,
    pub pitch_map: Option<Asset>,
    pub mute: f32,
    pub program: f32,
}

impl Params {
    pub const UNSET: Self = Self {
        volume: 127.0,
        pan: 64.0,
        pitch: 0.0,
        lowpass: OPEN,
        transpose: 0.0,
        degrees: 0.0,
        pitch_map: None,
        mute: 0.0,
        program: -1.0,
    };

    pub fn get(&self, param: Param) -> Value {
        let Self { volume, pan, pitch, lowpass, transpose, degrees, pitch_map, mute, program } = *self;
        match param {
            Param::Volume => volume.into(),
            Param::Pan => pan.into(),
            Param::Pitch => pitch.into(),
            Param::Lowpass => lowpass.into(),
            Param::Transpose => transpose.into(),
            Param::Degrees => degrees.into(),
            Param::PitchMap => pitch_map.map_or(NO_PITCH_MAP.into(), Value::PitchMap),
            Param::Mute => mute.into(),
            Param::Program => program.into(),
        }
    }

    pub fn set(&mut self, param: Param, value: Value) {
        let number = value.number() as f32;
        match param {
            Param::Volume => self.volume = number,
            Param::Pan => self.pan = number,
            Param::Pitch => self.pitch = number,
            Param::Lowpass => self.lowpass = number,
            Param::Transpose => self.transpose = number,
            Param::Degrees => self.degrees = number,
            Param::PitchMap => self.pitch_map = if let Value::PitchMap(map) = value { Some(map) } else { None },
            Param::Mute => self.mute = number,
            Param::Program => self.program = number,
        }
    }

    /// Those that differ from [`Self::UNSET`].
    pub fn changed(&self) -> impl Iterator<Item = (Param, Value)> {
        let all = if *self == Self::UNSET { &[][..] } else { &Param::ALL };
        all.iter().map(|param| (*param, self.get(*param))).filter(|(param, value)| *value != Self::UNSET.get(*param))
    }

    pub fn steering(&self) -> Steering {
        Steering {
            gain: level_to_gain(self.volume) * (1.0 - self.mute),
            pan: ((self.pan - 64.0) / 63.0).max(-1.0),
            cents: self.pitch,
            lowpass: self.lowpass,
        }
    }
}

/// One steering on top of another.
pub fn combine(a: Steering, b: Steering) -> Steering {
    Steering {
        gain: (a.gain * b.gain).min(1e6),
        pan: a.pan + b.pan,
        cents: a.cents + b.cents,
        lowpass: a.lowpass.min(b.lowpass),
    }
}

/// Controller 7's curve.
pub fn level_to_gain(level: f32) -> f32 {
    (level / 127.0) * (level / 127.0)
}

pub fn decibels_to_gain(decibels: f32) -> f32 {
    if decibels == 0.0 { 1.0 } else { libm::exp10f(decibels.min(120.0) / 20.0) }
}

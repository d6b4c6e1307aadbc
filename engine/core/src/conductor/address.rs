//! The addresses of the values that scripts, the game and motions write.

use super::ids::{EmitterId, PlaybackId, PlayerId, ScopeId, ScriptId, SoundId};
use super::params::SILENT;
use dalsegno_format::bank::{Binary, BusParam, Knob, Measure, OPEN, Param, Setting, Target};
use dalsegno_format::command::SoundParam;
use dalsegno_format::name::NameId;

/// Who holds a set of local registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    Root(ScopeId),
    Emitter(EmitterId),
}

/// One register's storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Global(u16),
    Local(Home, u16),
}

/// One value, where a script's [`Target`] may stand for many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Address {
    Register(Cell),
    Variable(ScriptId, u16),
    Part(PlaybackId, u8, Param),
    Tempo(PlaybackId),
    /// What a player's script has set, for sequences that it has yet to play.
    Standing(PlayerId, Target),
    Sound(SoundId, Param),
    /// In the game's units.
    GameSound(SoundId, SoundParam),
    /// A layer's share of its parent's power.
    Share(SoundId),
    /// How much of its way a sound that a script is moving has gone.
    Flight(SoundId),
    /// In a script's units.
    ScriptBus(u16, BusParam),
    /// In the game's units.
    GameBus(u16, BusParam),
    /// A setting of one of a bus's effects, or a send, which scripts and the game share.
    Knob(u16, NameId, &'static Setting),
    Snapshot(NameId),
    Fade(ScopeId),
}

impl Address {
    pub fn param(self) -> Option<Param> {
        match self {
            Self::Part(_, _, param) | Self::Sound(_, param) | Self::Standing(_, Target::Parts(_, param)) => Some(param),
            Self::GameSound(_, SoundParam::Lowpass) => Some(Param::Lowpass),
            Self::ScriptBus(_, BusParam::Lowpass) | Self::GameBus(_, BusParam::Lowpass) => Some(Param::Lowpass),
            Self::Knob(.., Setting { measure: Measure::Hertz, .. }) => Some(Param::Lowpass),
            _ => None,
        }
    }

    /// The scope that holds the value, if one does.
    pub fn scope(self) -> Option<ScopeId> {
        match self {
            Self::Register(Cell::Local(Home::Root(scope), _)) | Self::Fade(scope) => Some(scope),
            Self::Part(id, ..) | Self::Tempo(id) => id.into(),
            Self::Standing(id, _) => id.into(),
            Self::Sound(id, _) | Self::GameSound(id, _) | Self::Share(id) | Self::Flight(id) => id.into(),
            Self::Knob(..) => None,
            Self::Register(_) | Self::Variable(..) | Self::ScriptBus(..) | Self::GameBus(..) | Self::Snapshot(_) => {
                None
            }
        }
    }

    /// Whether it takes only whole numbers.
    pub fn is_whole(self) -> bool {
        let smooth = |param| matches!(param, Param::Volume | Param::Pan | Param::Pitch | Param::Lowpass);
        matches!(self, Self::Register(_) | Self::Variable(..)) || self.param().is_some_and(|param| !smooth(param))
    }

    /// What a script means by this number.
    pub fn in_own_units(self, number: i32) -> f64 {
        match self {
            Self::Knob(..) => f64::from(number) / f64::from(Knob::PARTS),
            Self::ScriptBus(_, BusParam::Gain) => Binary::level(number),
            _ if self.param() == Some(Param::Volume) => Binary::level(number),
            _ => number.into(),
        }
    }

    /// The nearest number that it can take.
    pub fn clamp(self, number: f64) -> f64 {
        let (low, high) = match self {
            Self::Variable(..) => (i32::MIN.into(), i32::MAX.into()),
            Self::Part(_, _, param) | Self::Sound(_, param) | Self::Standing(_, Target::Parts(_, param)) => {
                range(param)
            }
            Self::Tempo(_) | Self::Standing(..) => (1.0, 1000.0),
            Self::GameSound(_, param) => game_range(param),
            Self::ScriptBus(_, BusParam::Lowpass) | Self::GameBus(_, BusParam::Lowpass) => range(Param::Lowpass),
            Self::Register(_) | Self::Share(_) | Self::ScriptBus(..) => (0.0, 127.0),
            Self::Knob(.., setting) => (setting.least.into(), setting.most.into()),
            Self::GameBus(_, BusParam::Gain) => (SILENT.into(), 48.0),
            Self::GameBus(..) | Self::Snapshot(_) | Self::Fade(_) | Self::Flight(_) => (0.0, 1.0),
        };
        // Unlike `clamp`, this also disposes of a NaN.
        number.max(low).min(high)
    }
}

fn range(param: Param) -> (f64, f64) {
    match param {
        Param::Volume | Param::Pan => (0.0, 127.0),
        Param::Pitch => (-24_000.0, 24_000.0),
        Param::Lowpass => (10.0, OPEN.into()),
        Param::Transpose | Param::Degrees => (-1024.0, 1024.0),
        // As a number it can only be none.
        Param::PitchMap => (-1.0, -1.0),
        Param::Mute => (0.0, 1.0),
        Param::Program => (-1.0, 127.0),
    }
}

pub fn game_range(param: SoundParam) -> (f64, f64) {
    match param {
        SoundParam::Gain => (SILENT.into(), 48.0),
        SoundParam::Pitch => (-96.0, 96.0),
        SoundParam::Pan => (-1.0, 1.0),
        SoundParam::Lowpass => range(Param::Lowpass),
    }
}

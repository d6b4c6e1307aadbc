//! Values that a tool has heard in place of a bank's own, until a rebuilt bank has them. None is ever stored.

use serde::{Deserialize, Serialize};

use crate::bank::{BusParam, Index, OPEN, Snapshot};
use crate::math::bounded;
use crate::name::NameId;

/// One setting, as it is being edited.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// What it stands in for.
    pub of: Drafted,
    /// The ends of a range, or one value twice. The unit is the bank's.
    pub values: [f32; 2],
}

/// What can be drafted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Drafted {
    /// A setting of a bus.
    Bus {
        /// The snapshot whose value it is, if it is not the bus's own.
        snapshot: Option<NameId>,
        /// The bus.
        bus: NameId,
        /// Which.
        key: BusKey,
    },
    /// A setting of a sound.
    Sound(NameId, SoundKey),
}

/// Something that a bus or a snapshot sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BusKey {
    /// One that every bus has.
    Param(BusParam),
    /// The dB that a snapshot adds to the gain.
    Trim,
    /// A setting of an effect, or a send.
    Knob(NameId),
}

/// A setting of a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is the sound's field of that name")]
pub enum SoundKey {
    Gain,
    Pitch,
    Near,
    Far,
}

impl Draft {
    /// In force at once.
    pub const MOST: usize = 32;

    /// Within what a bank may hold, whatever it was.
    pub fn bounded(self) -> Self {
        let [least, most] = match self.of {
            Drafted::Bus { key: BusKey::Param(BusParam::Gain) | BusKey::Trim, .. }
            | Drafted::Sound(_, SoundKey::Gain) => [-144.0, 48.0],
            Drafted::Bus { key: BusKey::Param(BusParam::Lowpass), .. } => [10.0, OPEN],
            Drafted::Bus { key: BusKey::Param(BusParam::Reverb | BusParam::Chorus), .. } => [0.0, 1.0],
            // Each is held to its own range where it is used.
            Drafted::Bus { key: BusKey::Knob(_), .. } => [-1e6, 1e6],
            Drafted::Sound(_, SoundKey::Pitch) => [-96.0, 96.0],
            Drafted::Sound(_, SoundKey::Near | SoundKey::Far) => [1e-3, 1e6],
        };
        Self { values: self.values.map(|value| bounded(value, least, most)), ..self }
    }
}

impl Snapshot {
    /// All that it sets, each with its bus. The trims come after the gains that they add to.
    pub fn changes(&self) -> impl Iterator<Item = (Index, BusKey, f32)> {
        let settings = self.settings.iter().map(|&(bus, param, value)| (bus, BusKey::Param(param), value));
        let trims = self.trims.iter().map(|&(bus, value)| (bus, BusKey::Trim, value));
        settings.chain(trims).chain(self.knobs.iter().map(|&(bus, knob, value)| (bus, BusKey::Knob(knob), value)))
    }
}

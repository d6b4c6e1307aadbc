//! The keys of buses, snapshots and the room.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::project::value::{Several, Table, Text};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Bus {
    /// The bus that it feeds: `master` by default.
    pub parent: Option<Text>,
    /// In dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
    /// The cutoff in Hz; 20000 and above is off.
    #[schemars(range(min = 10, max = 96_000))]
    pub lowpass: f32,
    /// The send to the room.
    #[schemars(range(min = 0, max = 1))]
    pub reverb: f32,
    /// The send to the chorus.
    #[schemars(range(min = 0, max = 1))]
    pub chorus: f32,
    /// Sounds at once on it and below it; 0 is no limit.
    #[schemars(range(max = 65_535))]
    pub polyphony: u32,
    /// Past `polyphony`, `steal` stops the oldest and `block` refuses the newest.
    pub limit: Limit,
    /// Turns it down while anything plays on another bus.
    pub duck: Several<Duck>,
}

impl Default for Bus {
    fn default() -> Self {
        let dalsegno_format::bank::BusSettings { gain, lowpass, reverb, chorus } = Default::default();
        let duck = Several::default();
        Self { parent: None, gain, lowpass, reverb, chorus, polyphony: 0, limit: Limit::Steal, duck }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Limit {
    Steal,
    Block,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["by"]))]
pub(crate) struct Duck {
    /// The bus that is listened for, with those below it.
    pub by: Text,
    /// How far down, in dB.
    #[schemars(range(min = -144, max = 0))]
    pub gain: f32,
    /// Seconds to go down.
    #[schemars(range(min = 0, max = 60))]
    pub attack: f32,
    /// Seconds to come back.
    #[schemars(range(min = 0, max = 60))]
    pub release: f32,
}

impl Default for Duck {
    fn default() -> Self {
        Self { by: Text::default(), gain: -9.0, attack: 0.05, release: 0.5 }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Snapshot {
    /// Seconds to come and go, where the caller gives no time.
    #[schemars(range(min = 0, max = 3600))]
    pub fade: f32,
    /// The room while it holds, as in `[bank]`.
    pub room: Option<RoomOrPreset>,
    /// Every other key names a bus. They are gathered here before the file is read into these structs.
    #[schemars(flatten)]
    pub buses: Table<BusChange>,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self { fade: 0.0, room: None, buses: Table::default() }
    }
}

/// Any other key names a bus, and holds the values that replace its own. What is left out stays as it is.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BusChange {
    /// In dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: Option<f32>,
    /// The cutoff in Hz.
    #[schemars(range(min = 10, max = 96_000))]
    pub lowpass: Option<f32>,
    /// The send to the room.
    #[schemars(range(min = 0, max = 1))]
    pub reverb: Option<f32>,
    /// The send to the chorus.
    #[schemars(range(min = 0, max = 1))]
    pub chorus: Option<f32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum RoomOrPreset {
    Preset(Preset),
    Room(Room),
}

/// In the order of core's `Room::PRESETS`.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(description = "")]
pub(crate) enum Preset {
    Room,
    #[default]
    Chamber,
    Hall,
    Cave,
    Plate,
    Outdoors,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Room {
    /// Gives whatever is left out.
    pub preset: Preset,
    /// Seconds to fall by 60 dB.
    #[schemars(range(min = 0.1, max = 30))]
    pub decay: Option<f32>,
    /// How much sooner the highs die.
    #[schemars(range(min = 0, max = 1))]
    pub damping: Option<f32>,
    /// The spacing of the echoes.
    #[schemars(range(min = 0, max = 1))]
    pub size: Option<f32>,
    /// Seconds before the first echo.
    #[schemars(range(min = 0, max = 0.1))]
    pub predelay: Option<f32>,
    /// The level of its return, in dB.
    #[schemars(range(min = -144, max = 24))]
    pub gain: Option<f32>,
}

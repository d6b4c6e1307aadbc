//! The keys of buses, snapshots and the room.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, EffectChange, Preset, SendLevel};
use crate::project::value::{At, Several, Table, Text};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Bus {
    /// The bus that this one feeds. The default is `master`.
    pub parent: Option<Text>,
    /// The bus's gain in dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
    /// The low-pass cutoff in Hz. 20000 and above is off.
    #[schemars(range(min = 10, max = 96_000))]
    pub lowpass: f32,
    /// The send to the shared reverb, which is the bank's `room`.
    #[schemars(range(min = 0, max = 1))]
    pub reverb: f32,
    /// The send to the chorus.
    #[schemars(range(min = 0, max = 1))]
    pub chorus: f32,
    /// The most sounds that can play at once on this bus and its child buses. 0 is no limit.
    #[schemars(range(max = 65_535))]
    pub polyphony: u32,
    /// What happens at the `polyphony` limit: `steal` stops the oldest sound, and `block` refuses the new one.
    pub limit: Limit,
    /// Turns this bus down while anything plays on another bus.
    pub duck: Several<Duck>,
    /// The effect chain, in order. It comes before the bus's low-pass and gain.
    pub effects: Several<Effect>,
    /// Sends to other buses, each with a level in dB: `{ cave = -6.0 }`.
    pub sends: Table<SendLevel>,
    /// On 5.1 and 7.1, the share of the bus's power that moves from the front pair to the centre speaker.
    #[schemars(range(min = 0, max = 1))]
    pub centre: f32,
    /// On 5.1 and 7.1, how much of the bus's bass is sent to the LFE channel.
    #[schemars(range(min = 0, max = 1))]
    pub lfe: f32,
}

impl Default for Bus {
    fn default() -> Self {
        let dalsegno_format::bank::BusSettings { gain, lowpass, reverb, chorus } = Default::default();
        let (duck, effects, sends, centre, lfe) = Default::default();
        Self {
            parent: None,
            gain,
            lowpass,
            reverb,
            chorus,
            polyphony: 0,
            limit: Limit::Steal,
            duck,
            effects,
            sends,
            centre,
            lfe,
        }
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
    /// The bus that triggers the ducking. Its child buses count too.
    pub by: Text,
    /// The gain while ducked, in dB.
    #[schemars(range(min = -144, max = 0))]
    pub gain: f32,
    /// Seconds to duck.
    #[schemars(range(min = 0, max = 60))]
    pub attack: f32,
    /// Seconds to recover.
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
    /// Seconds to fade the snapshot in and out, unless the game or script gives a time.
    #[schemars(range(min = 0, max = 3600))]
    pub fade: f32,
    /// The shared reverb while the snapshot is active, written as in `[bank]`.
    pub room: Option<At<RoomOrPreset>>,
    /// Every other key names a bus. They are gathered here before the file is read into these structs.
    #[schemars(flatten)]
    pub buses: Table<BusChange>,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self { fade: 0.0, room: None, buses: Table::default() }
    }
}

/// Any other key is the name of a bus, with the settings to override. Settings that you leave out do not change.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "BUS")]
pub(crate) struct BusChange {
    /// A gain in dB that replaces the bus's.
    #[schemars(range(min = -144, max = 48))]
    pub gain: Option<f32>,
    /// A gain in dB that is added to the bus's, or to that of an earlier snapshot.
    #[schemars(range(min = -144, max = 48))]
    pub trim: Option<f32>,
    /// The low-pass cutoff in Hz. A table instead changes the bus's effect named `lowpass`.
    #[schemars(with = "Option<NumberOrEffect<10, 96_000>>")]
    pub lowpass: Option<f32>,
    /// The send to the shared reverb. A table instead changes the bus's effect named `reverb`.
    #[schemars(with = "Option<NumberOrEffect<0, 1>>")]
    pub reverb: Option<f32>,
    /// The send to the chorus.
    #[schemars(range(min = 0, max = 1))]
    pub chorus: Option<f32>,
    /// The levels of the bus's sends to other buses, in dB.
    pub sends: Table<SendLevel>,
    /// Every other table. They are gathered here as the buses are.
    #[schemars(flatten)]
    pub effects: Table<EffectChange>,
}

/// The schema of a key that is both a setting of every bus and the usual name of an effect.
struct NumberOrEffect<const MIN: i32, const MAX: i32>;

impl<const MIN: i32, const MAX: i32> JsonSchema for NumberOrEffect<MIN, MAX> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("NumberOrEffect{MIN}To{MAX}").into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let number = schemars::json_schema!({ "type": "number", "minimum": MIN, "maximum": MAX });
        schemars::json_schema!({ "anyOf": [number, generator.subschema_for::<EffectChange>()] })
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum RoomOrPreset {
    Preset(Preset),
    Room(Room),
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Room {
    /// The preset that supplies any settings that you leave out.
    pub preset: Preset,
    /// Seconds for the reverb to fall by 60 dB.
    #[schemars(range(min = 0.1, max = 30))]
    pub decay: Option<f32>,
    /// How much faster the high frequencies decay.
    #[schemars(range(min = 0, max = 1))]
    pub damping: Option<f32>,
    /// The spacing of the echoes.
    #[schemars(range(min = 0, max = 1))]
    pub size: Option<f32>,
    /// Seconds before the first echo.
    #[schemars(range(min = 0, max = 0.1))]
    pub predelay: Option<f32>,
    /// The reverb's return level, in dB.
    #[schemars(range(min = -144, max = 24))]
    pub gain: Option<f32>,
}

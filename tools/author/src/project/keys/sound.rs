//! The keys of sound effects and ambience.

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Limit, SendLevel};
use crate::project::value::{At, Level, Several, Spread, Table, Text, TextOr};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sound {
    /// Another sound, which gives whatever is left out.
    pub extends: Option<Text>,
    /// Audio files to choose from. A glob gives its files in name order.
    pub samples: Several<String>,
    /// How likely each sample is: one number for each entry of `samples`, or for each file that they give.
    #[schemars(inner(range(min = 0.000_001, max = 1_000_000)))]
    pub weights: Option<At<Vec<f32>>>,
    /// How a sample is chosen. `norepeat` avoids the most recent half.
    pub pick: Pick,
    /// Repeats the sample's loop, or all of it if it has none, until stopped.
    pub r#loop: bool,
    /// Joins fresh picks end to end until stopped.
    pub chain: bool,
    /// Instances at once; 0 is no limit.
    #[schemars(range(max = 65_535))]
    pub polyphony: u32,
    /// Past `polyphony`, `steal` stops the oldest and `block` refuses the newest.
    pub limit: Limit,
    /// Seconds after a start in which further requests are refused.
    #[schemars(range(min = 0, max = 3600))]
    pub cooldown: f32,
    /// Its standing when voices run out; higher stays.
    pub priority: u8,
    /// In dB, or `[low, high]` for a random one.
    pub gain: Spread<-144, 48>,
    /// In semitones, or `[low, high]`.
    pub pitch: Spread<-96, 96>,
    /// From left to right, or `[low, high]`.
    pub pan: Spread<-1, 1>,
    /// Moves it, as it starts, to the nearest tone of the music's chord or scale.
    pub tune: Option<At<Tune>>,
    /// How long it fades in: seconds, or a time as scripts write it, such as `"1 beat"`.
    pub fade_in: Option<At<TextOr<f64>>>,
    /// How long it fades out when it is stopped.
    pub fade_out: Option<At<TextOr<f64>>>,
    /// Seconds into its sample at which it starts, or `[low, high]`.
    pub offset: Spread<0, 86_400>,
    /// Another sound, which plays when this one is stopped.
    pub tail: Option<Text>,
    /// Where it is mixed. By default that is the bus of the sound that plays it, or else `sfx`.
    pub bus: Option<Text>,
    /// Up to 4 other buses that it also feeds, each with a level in dB: `{ cave = -6.0 }`. By default it has those of
    /// the sound that plays it.
    pub sends: Table<SendLevel>,
    /// Its commands: a `.dsg` file, or several. A sound with only a script lives while that runs.
    pub script: Several<String>,
    /// A script in place, which follows any that `script` names.
    pub commands: Option<Text>,
    /// How it changes with its distance from the listener.
    pub distance: At<Distance>,
    /// Makes it quieter and duller from the side and behind, on an emitter that the game has aimed.
    pub cone: Option<At<Cone>>,
    /// Its radius in metres. It is half spread round the listener at that distance, and all round at none.
    #[schemars(range(min = 0, max = 1_000_000))]
    pub spread: f32,
    /// What becomes of it when the game says that its emitter is wholly occluded.
    pub occlusion: Option<Occlusion>,
    /// How much an emitter's movement bends its pitch: 1 is physical and 0 is none.
    #[schemars(range(min = 0, max = 10))]
    pub doppler: f32,
    /// Other sounds that play for as long as it does, cross-faded at equal power along a register.
    pub blend: Option<At<Blend>>,
    /// Other sounds that play for as long as it does: their names, or tables for those whose level follows a register.
    pub layers: Several<NameOrLayer>,
    /// One-shots at random times and places, for as long as it plays.
    pub scatter: Several<Scatter>,
}

impl Sound {
    /// Whether it has nothing to play.
    pub fn is_empty(&self) -> bool {
        let plays_others = self.blend.is_some() || !self.layers.is_empty() || !self.scatter.is_empty();
        self.samples.is_empty() && self.script.is_empty() && self.commands.is_none() && !plays_others
    }
}

impl Default for Sound {
    fn default() -> Self {
        let core = dalsegno_format::bank::Sound::default();
        Self {
            extends: None,
            samples: Several::default(),
            weights: None,
            pick: Pick::NoRepeat,
            r#loop: false,
            chain: false,
            polyphony: core.polyphony,
            limit: Limit::Steal,
            cooldown: core.cooldown,
            priority: core.priority,
            gain: Spread::Fixed(0.0),
            pitch: Spread::Fixed(0.0),
            pan: Spread::Fixed(0.0),
            tune: None,
            fade_in: None,
            fade_out: None,
            offset: Spread::Fixed(0.0),
            tail: None,
            bus: None,
            sends: Table::default(),
            script: Several::default(),
            commands: None,
            distance: At::default(),
            cone: None,
            spread: 0.0,
            occlusion: None,
            doppler: core.distance.doppler,
            blend: None,
            layers: Several::default(),
            scatter: Several::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pick {
    Random,
    NoRepeat,
    InOrder,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tune {
    Chord,
    Scale,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Distance {
    /// Full level up to this many metres.
    #[schemars(range(min = 0.001, max = 1_000_000))]
    pub near: f32,
    /// Silent from this many metres.
    #[schemars(range(min = 0.001, max = 1_000_000))]
    pub far: f32,
    /// The shape from `near` to `far`: `inverse` loses 6 dB for each doubling.
    pub rolloff: Rolloff,
    /// In place of `near`, `far` and `rolloff`: a curve from metres to a level of 0 to 127.
    pub curve: Option<Text>,
    /// The cutoff in Hz at `far`. It falls from open at `near`, by the same ratio for each doubling.
    #[schemars(range(min = 10, max = 20_000))]
    pub lowpass: Option<f32>,
    /// Its send to the shared room at `far`, which grows from none at `near`; or `[at near, at far]`.
    pub reverb: Option<Spread<0, 1>>,
    /// The dB that its sends to buses, and its emitter's, have gained by `far`.
    #[schemars(range(min = -144, max = 24))]
    pub sends: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Cone {
    /// The whole angle in degrees within which nothing changes.
    #[schemars(range(min = 0, max = 360))]
    pub inner: f32,
    /// The whole angle outside which `gain` and `lowpass` apply in full.
    #[schemars(range(min = 0, max = 360))]
    pub outer: f32,
    /// In dB.
    #[schemars(range(min = -144, max = 0))]
    pub gain: f32,
    /// The cutoff in Hz; 20000 is off.
    #[schemars(range(min = 10, max = 20_000))]
    pub lowpass: f32,
}

impl Default for Cone {
    fn default() -> Self {
        Self { inner: 90.0, outer: 270.0, gain: -12.0, lowpass: dalsegno_format::bank::OPEN }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Occlusion {
    /// The change in its direct level, in dB.
    #[schemars(range(min = -60, max = 0))]
    pub gain: f32,
    /// The cutoff in Hz; 20000 is off.
    #[schemars(range(min = 10, max = 20_000))]
    pub lowpass: f32,
    /// The change in the level that it sends to rooms, in dB. At 0 it is round a corner, and at `gain` behind a wall.
    #[schemars(range(min = -60, max = 0))]
    pub sends: f32,
}

impl Default for Occlusion {
    fn default() -> Self {
        let dalsegno_format::bank::Occlusion { gain, lowpass, sends } = Default::default();
        Self { gain, lowpass, sends }
    }
}

impl Default for Distance {
    fn default() -> Self {
        let core = dalsegno_format::bank::Distance::default();
        Self {
            near: core.near,
            far: core.far,
            rolloff: Rolloff::Inverse,
            curve: None,
            lowpass: None,
            reverb: None,
            sends: 0.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Rolloff {
    Inverse,
    Linear,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Blend {
    /// The register that the sounds follow.
    pub register: Text,
    /// Each sound, with the value at which it alone is heard: `{ forest = 0, edge = 64, meadow = 127 }`.
    pub sounds: Table<Level>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layer {
    /// What plays.
    pub sound: Text,
    /// What its level follows. Without one it plays at its own.
    pub register: Option<Text>,
    /// From the register's value to power, 0 to 127. Without one, the value is the power.
    pub curve: Option<Text>,
}

#[derive(Debug, JsonSchema)]
#[schemars(untagged)]
pub(crate) enum NameOrLayer {
    Name(String),
    Layer(Layer),
}

/// By hand, because serde's untagged enums lose the spans of what is inside them.
impl<'de> Deserialize<'de> for NameOrLayer {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(LayerVisitor)
    }
}

struct LayerVisitor;

impl<'de> Visitor<'de> for LayerVisitor {
    type Value = NameOrLayer;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a name or a table")
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<NameOrLayer, E> {
        Ok(NameOrLayer::Name(name.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<NameOrLayer, A::Error> {
        Layer::deserialize(MapAccessDeserializer::new(map)).map(NameOrLayer::Layer)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scatter {
    /// What plays.
    pub sound: Text,
    /// The mean number a second; 0.1 is one in ten seconds.
    #[schemars(range(min = 0, max = 1000))]
    pub density: f32,
    /// Scales the density by its value over 127.
    pub register: Option<Text>,
    /// A curve that the register goes through first.
    pub curve: Option<Text>,
    /// Metres away in a random direction, or `[low, high]`. Without it, each plays where its parent does.
    pub distance: Option<Spread<0, 1_000_000>>,
}

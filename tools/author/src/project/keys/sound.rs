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
    /// Another sound to inherit keys from.
    pub extends: Option<Text>,
    /// The audio files that each play picks from. A glob gives its files in name order.
    pub samples: Several<String>,
    /// The relative chance of each sample. Give one number for each entry of `samples`, or one for each file that they
    /// match.
    #[schemars(inner(range(min = 0.000_001, max = 1_000_000)))]
    pub weights: Option<At<Vec<f32>>>,
    /// How a sample is picked. `norepeat` picks at random, but avoids the most recently played half of the samples.
    pub pick: Pick,
    /// Loops until stopped. A sample with no loop points repeats in full.
    pub r#loop: bool,
    /// Keeps picking samples and playing them end to end, until stopped.
    pub chain: bool,
    /// The most instances that can play at once. 0 is no limit.
    #[schemars(range(max = 65_535))]
    pub polyphony: u32,
    /// What happens at the `polyphony` limit: `steal` stops the oldest instance, and `block` refuses the new one.
    pub limit: Limit,
    /// For this many seconds after the sound starts, further plays are refused.
    #[schemars(range(min = 0, max = 3600))]
    pub cooldown: f32,
    /// The priority for voice stealing. Sounds with a higher priority are stolen last.
    pub priority: u8,
    /// The gain in dB, or `[low, high]` for a random gain on each play.
    pub gain: Spread<-144, 48>,
    /// The pitch in semitones, or `[low, high]` for a random pitch.
    pub pitch: Spread<-96, 96>,
    /// The pan from left (-1) to right (1), or `[low, high]` for a random pan.
    pub pan: Spread<-1, 1>,
    /// Tunes each instance, as it starts, to the nearest note of the music's chord or scale.
    pub tune: Option<At<Tune>>,
    /// The length of the fade-in: seconds, or a time such as `"1 beat"`.
    pub fade_in: Option<At<TextOr<f64>>>,
    /// The length of the fade-out when the sound is stopped.
    pub fade_out: Option<At<TextOr<f64>>>,
    /// Starts this many seconds into the sample, or `[low, high]` for a random start.
    pub offset: Spread<0, 86_400>,
    /// Another sound, which plays when this one is stopped.
    pub tail: Option<Text>,
    /// The bus that the sound plays on. The default is the bus of the sound that plays it, or else `sfx`.
    pub bus: Option<Text>,
    /// Sends to up to 4 other buses, each with a level in dB: `{ cave = -6.0 }`. The default is the sends of the sound
    /// that plays it.
    pub sends: Table<SendLevel>,
    /// One or more `.dsg` files with the sound's script. A sound with no samples lasts while its script runs.
    pub script: Several<String>,
    /// Script text written here in the project file. It follows any `script` files.
    pub commands: Option<Text>,
    /// How the sound changes with its distance from the listener.
    pub distance: At<Distance>,
    /// Makes the sound directional: quieter and duller from the side and behind. The game must aim its emitter.
    pub cone: Option<At<Cone>>,
    /// The sound's radius in metres. At this distance it spreads halfway round the listener, and at no distance it
    /// surrounds the listener.
    #[schemars(range(min = 0, max = 1_000_000))]
    pub spread: f32,
    /// How the sound changes when the game reports that its emitter is fully occluded.
    pub occlusion: Option<Occlusion>,
    /// The amount of Doppler shift: 1 is physically accurate and 0 is none.
    #[schemars(range(min = 0, max = 10))]
    pub doppler: f32,
    /// Other sounds that play for as long as this one, with a register cross-fading between them at equal power.
    pub blend: Option<At<Blend>>,
    /// Other sounds that play together with this one. Give a name, or a table for a layer whose level follows a
    /// register.
    pub layers: Several<NameOrLayer>,
    /// One-shots to play at random times and positions while this sound plays, like FMOD's scatterer.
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
    /// The sound is at full level within this many metres.
    #[schemars(range(min = 0.001, max = 1_000_000))]
    pub near: f32,
    /// The sound is silent beyond this many metres.
    #[schemars(range(min = 0.001, max = 1_000_000))]
    pub far: f32,
    /// How the level falls from `near` to `far`. `inverse` loses 6 dB each time the distance doubles.
    pub rolloff: Rolloff,
    /// A curve from metres to a level of 0 to 127, to use instead of `near`, `far` and `rolloff`.
    pub curve: Option<Text>,
    /// The low-pass cutoff in Hz at `far`. The filter is open at `near`, and the cutoff falls by the same ratio each
    /// time the distance doubles.
    #[schemars(range(min = 10, max = 20_000))]
    pub lowpass: Option<f32>,
    /// The send to the shared reverb at `far`, rising from 0 at `near`. `[at near, at far]` sets both ends.
    pub reverb: Option<Spread<0, 1>>,
    /// The dB added at `far` to the sound's and its emitter's sends to buses.
    #[schemars(range(min = -144, max = 24))]
    pub sends: f32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Cone {
    /// The full angle, in degrees, within which the sound is unchanged.
    #[schemars(range(min = 0, max = 360))]
    pub inner: f32,
    /// The full angle, in degrees, outside which `gain` and `lowpass` apply completely.
    #[schemars(range(min = 0, max = 360))]
    pub outer: f32,
    /// The gain in dB outside the `outer` angle.
    #[schemars(range(min = -144, max = 0))]
    pub gain: f32,
    /// The low-pass cutoff in Hz outside the `outer` angle. 20000 is off.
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
    /// The change in the direct level, in dB.
    #[schemars(range(min = -60, max = 0))]
    pub gain: f32,
    /// The low-pass cutoff in Hz. 20000 is off.
    #[schemars(range(min = 10, max = 20_000))]
    pub lowpass: f32,
    /// The change in the sends to reverb, in dB. Use 0 for a sound round a corner, and the same as `gain` for one
    /// behind a wall.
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
    /// The register that controls the cross-fade.
    pub register: Text,
    /// Each sound, with the register value at which only that sound is heard:
    /// `{ forest = 0, edge = 64, meadow = 127 }`.
    pub sounds: Table<Level>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layer {
    /// The sound to play as a layer.
    pub sound: Text,
    /// The register that controls the layer's level. Without one, the layer plays at its own level.
    pub register: Option<Text>,
    /// A curve from the register's value to the layer's power, from 0 to 127. Without one, the value is used directly.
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
    /// The sound to scatter.
    pub sound: Text,
    /// The average number of plays a second. 0.1 is one every ten seconds.
    #[schemars(range(min = 0, max = 1000))]
    pub density: f32,
    /// A register that scales the density, from none at 0 to full at 127.
    pub register: Option<Text>,
    /// A curve to apply to the register's value first.
    pub curve: Option<Text>,
    /// How many metres away each one plays, in a random direction, or `[low, high]`. By default, each plays at the
    /// position of the scattering sound.
    pub distance: Option<Spread<0, 1_000_000>>,
}

//! The keys of effects. Which apply, and their ranges, follow from an effect's type, so the build checks them again.

use std::borrow::Cow;

use dalsegno_format::bank::{EffectKind, Ps1Room, Room, SEND};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::project::value::{At, Table, TextOr};

/// Keys and their values, as written.
pub(crate) type Settings = Table<At<TextOr<f32>>>;

/// One of a bus's effects.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct Effect(pub Settings);

/// What a snapshot changes in one effect.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct EffectChange(pub Settings);

/// The level of a send, in dB.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct SendLevel(pub f32);

/// The name of a room: one of `Room::PRESETS` or of `Ps1Room::NAMED`.
#[derive(Clone, Debug, Deserialize, serde::Serialize)]
#[serde(transparent)]
pub(crate) struct Preset(pub String);

const NUMBERS: [(&str, &str); 18] = [
    ("hz", "A filter's cutoff or centre frequency."),
    ("q", "A filter's sharpness. At 0.707 there is no resonant peak."),
    ("gain", "In dB: the boost or cut of a bell or shelf. For other effects, the level of the wet signal."),
    ("threshold", "The level in dB above which a compressor acts."),
    ("ratio", "A compressor's ratio. At 4, a level 4 dB over the threshold comes out 1 dB over."),
    ("attack", "A compressor's attack time in seconds."),
    ("release", "A compressor's release time in seconds."),
    ("knee", "The width in dB of a compressor's soft knee, centred on the threshold."),
    ("makeup", "A compressor's make-up gain in dB."),
    ("drive", "The gain in dB going into the distortion."),
    ("time", "A delay's length: seconds, or a time such as `\"1/2 beat\"`, which follows the tempo."),
    ("beats", "A delay's length in beats, instead of `time`."),
    ("feedback", "How much of each echo is left in the next."),
    ("decay", "Seconds for a reverb to fall by 60 dB."),
    ("damping", "How much faster a reverb's high frequencies decay."),
    ("size", "The spacing of a reverb's echoes."),
    ("predelay", "Seconds before a reverb's first echo."),
    ("mix", "The balance from dry (0) to wet (1)."),
];

/// As it would be written, and not as the nearest number of 64 bits to one of 32.
fn plainly(number: f32) -> Value {
    number.to_string().parse().unwrap_or_default()
}

/// The widest range that any type gives a key.
fn number(key: &str) -> Value {
    let all = || EffectKind::NAMED.iter().flat_map(|(_, kind)| kind.settings()).filter(|it| it.name == key);
    let (least, most) = all().fold((f32::MAX, f32::MIN), |(least, most), it| (least.min(it.least), most.max(it.most)));
    json!({ "type": "number", "minimum": plainly(least), "maximum": plainly(most) })
}

macro_rules! schema {
    ($type:ident, $schema:expr) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

fn presets() -> Vec<&'static str> {
    Room::PRESETS.map(|it| it.0).into_iter().chain(Ps1Room::NAMED.map(|it| it.0)).collect()
}

schema!(Preset, json_schema!({ "type": "string", "enum": presets() }));
schema!(SendLevel, json_schema!({ "type": "number", "minimum": plainly(SEND.least), "maximum": plainly(SEND.most) }));
schema!(
    EffectChange,
    json_schema!({
        "type": "object",
        "title": "EFFECT",
        "description": "Any other key is the name of one of the bus's effects, with the settings to override.",
        "additionalProperties": { "anyOf": [{ "type": "number" }, { "type": "string" }] },
    })
);
schema!(Effect, {
    let mut keys = json!({
        "type": { "type": "string", "enum": EffectKind::NAMED.map(|it| it.0), "description": "The kind of effect." },
        "name": { "type": "string", "description": "A name for scripts, snapshots and calls: its type by default." },
        "preset": { "type": "string", "enum": presets(), "description": "Supplies a reverb's default settings." },
        "file": { "type": "string", "description": "The impulse response for convolution." },
        "sidechain": { "type": "string", "description": "The bus that a compressor listens to, instead of its own." },
    });
    for (key, meaning) in NUMBERS {
        keys[key] = if key == "time" { json!({ "anyOf": [number(key), { "type": "string" }] }) } else { number(key) };
        keys[key]["description"] = meaning.into();
    }
    json_schema!({ "type": "object", "properties": keys, "required": ["type"], "additionalProperties": false })
});

impl Default for Preset {
    fn default() -> Self {
        Self("chamber".into())
    }
}

impl Preset {
    /// Its settings, and the PlayStation's reverb if it is one of those.
    pub fn room(&self) -> (Room, Option<Ps1Room>) {
        let room = Room::PRESETS.iter().find(|it| it.0.eq_ignore_ascii_case(&self.0)).map(|it| it.1);
        (room.unwrap_or_default(), Ps1Room::NAMED.iter().find(|it| it.0.eq_ignore_ascii_case(&self.0)).map(|it| it.1))
    }
}

#[test]
fn every_setting_of_every_type_has_a_key() {
    for setting in EffectKind::NAMED.iter().flat_map(|(_, kind)| kind.settings()) {
        assert!(NUMBERS.iter().any(|(key, _)| *key == setting.name), "{}", setting.name);
    }
}

//! The keys of `dalsegno.toml`. The schema, the checks of type and range, and the manual all come from these structs.

mod check;
mod dialogue;
mod effect;
mod mix;
mod music;
mod sound;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::{check::*, dialogue::*, effect::*, mix::*, music::*, sound::*};
use super::value::{At, Level, Several, Table, Text, TextOr};

/// A Dalsegno project.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "dalsegno.toml")]
pub(crate) struct File {
    /// Settings for the whole bank.
    pub bank: Bank,
    /// Named values from 0 to 127, like FMOD's parameters. The game writes them to report its state, and can also read
    /// them.
    pub registers: Table<Register>,
    /// How audio files are stored and looped, by path or glob. If several entries match a file, each key comes from the
    /// most specific entry that sets it. By default a file keeps its own loop and root key.
    pub samples: Table<Sample>,
    /// Sound effects and ambience, like FMOD's events. A name that is a path or glob, such as `"foley/*.wav"`, makes
    /// one sound for each file, named after the file without its extension.
    pub sounds: Table<Sound>,
    /// Lines of dialogue, from a CSV table and a folder of audio for each language. Each line becomes a sound on the
    /// `voice` bus.
    pub dialogue: Option<Dialogue>,
    /// The tree of mixer buses. `master` and its children `music`, `sfx`, `voice` and `ambience` always exist; declare
    /// one to change its settings.
    pub buses: Table<Bus>,
    /// Named states of the mix. Snapshots stack, and releasing one brings back the settings that it covered.
    pub snapshots: Table<Snapshot>,
    /// The instruments that play MIDI programs. Any other program comes from the bank's `soundfont`, or else from the
    /// built-in starter set.
    pub instruments: Table<Instrument>,
    /// Scales and key tables for the `pitchmap` statement. Give each one of `scale`, `steps` or `table`.
    pub pitchmaps: Table<PitchMap>,
    /// Curves that map one value to another, for scripts and sounds. Write `[x, y]` points in order of x. A curve is
    /// straight between its points and flat beyond them.
    pub curves: Table<Vec<At<[f32; 2]>>>,
    /// Lists for scripts, of names, globs of names or whole numbers. Indexes count from 0, and an index past the end
    /// gives the last element.
    pub lists: Table<Vec<At<TextOr<i32>>>>,
    /// Pieces of music. A name that is a path or glob, such as `"seg/*.mid"`, makes one sequence for each MIDI or audio
    /// file, named after the file without its extension.
    pub sequences: Table<Sequence>,
    /// A player plays one sequence after another. Declare one to give it a script that keeps running across sequences.
    pub players: Table<Player>,
    /// Default options for a `switch` between sequences. The most specific matching entry is used, or the first of
    /// those that tie.
    pub transitions: Vec<At<Transition>>,
    /// Settings for `dalsegno check`.
    pub check: Check,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Bank {
    /// The bank's name. Loading a bank replaces any loaded bank of the same name, so banks that are used together need
    /// different names.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The most voices that are audible at once. The default is 256, or 24 in the `ps1` profile.
    #[schemars(range(min = 1, max = 4096))]
    pub voices: Option<At<u32>>,
    /// How many voices are reserved for the music, so that sound effects cannot steal them. The default is half of
    /// `voices`.
    #[schemars(range(max = 4096))]
    pub music_voices: Option<At<u32>>,
    /// An SF2, SF3 or DLS file that plays the programs not listed under `[instruments]`.
    pub soundfont: Option<Text>,
    /// How all samples and instruments are stored, including the starter set. `[samples]` can override it.
    pub codec: Option<At<Codec>>,
    /// The Vorbis quality, as in oggenc.
    #[schemars(range(min = -1, max = 10))]
    pub quality: f64,
    /// The most memory that the loaded bank may use, in bytes or as a size such as `"8 MiB"`. The build fails if the
    /// bank needs more.
    pub budget: Option<At<TextOr<u64>>>,
    /// Keeps every key of all 128 programs, the drum kits and the project's instruments, so that the game can play any
    /// MIDI file that it loads.
    pub general_midi: bool,
    /// `ps1` applies the PlayStation's limits: 24 voices, ADPCM and 512 KiB of samples.
    pub profile: Profile,
    /// The shared reverb, which every `reverb` send feeds. Give a preset's name, or a table of settings.
    pub room: Option<RoomOrPreset>,
    /// Limits the output's true peak to this level, in dBTP. Without it, samples are limited to full scale.
    #[schemars(range(min = -24, max = 0))]
    pub ceiling: Option<f32>,
}

impl Default for Bank {
    fn default() -> Self {
        let name = dalsegno_format::bank::About::default().name.to_string();
        Self {
            name,
            voices: None,
            music_voices: None,
            soundfont: None,
            general_midi: false,
            codec: None,
            quality: 4.0,
            budget: None,
            profile: Profile::Modern,
            room: None,
            ceiling: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Profile {
    Modern,
    Ps1,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Register {
    /// The register's starting value: a number, or a name from `values`. The default is 0.
    pub default: Option<At<TextOr<Level>>>,
    /// A description, shown in the simulator and in generated headers.
    pub doc: String,
    /// Names for particular values, such as `{ jungle = 0, cave = 1 }`.
    pub values: Table<Level>,
    /// Marks a register that scripts write and the game reads.
    pub out: bool,
    /// Gives each sound instance, emitter and player its own value, instead of one global value.
    pub local: bool,
    /// Ignores small changes. Scripts see a value from the game only if it differs from the one that they see by more
    /// than this, or is 0 or 127.
    pub hysteresis: Level,
    /// Ignores brief changes. Scripts see a change from the game only after it has lasted this many seconds.
    #[schemars(range(min = 0, max = 3600))]
    pub hold: f32,
    /// The seconds that the register takes to glide to each value written by the game or a controller.
    #[schemars(range(min = 0, max = 3600))]
    pub smooth: f32,
    /// The number of a MIDI controller, on any channel, that drives the register while a sequence containing that
    /// controller plays.
    pub controller: Option<Level>,
    /// The longest that the music may take to respond to a change, or `dalsegno check` fails. Give seconds, or a time
    /// such as `"1 bar"`.
    pub max_wait: Option<At<TextOr<f64>>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sample {
    /// `pcm` is 16-bit and the default. `vorbis` is about ten times smaller on disk. `adpcm` is 3.5 times smaller on
    /// disk and in memory, and is the default in the `ps1` profile. `stream` plays from disk with no loss of quality.
    pub codec: Option<At<Codec>>,
    /// The Vorbis quality, overriding the bank's `quality`.
    #[schemars(range(min = -1, max = 10))]
    pub quality: Option<f64>,
    /// Whether a stem or sound is streamed from the bank's file while it plays. By default, Vorbis over 10 s is
    /// streamed.
    pub stream: Option<At<bool>>,
    /// The loop points: `[first frame, frame after the last]`, `"auto"` to search for them, `true` for the whole file,
    /// or `false` for no loop.
    pub r#loop: Option<At<Loop>>,
    /// The sample's pitch as a MIDI key. It may have a fraction: 69.25 is a quarter of a semitone above A 440.
    #[schemars(range(min = 0, max = 127))]
    pub root: Option<f64>,
    /// Resamples the file to this rate, in Hz. `loop` still counts frames of the original file.
    #[schemars(range(min = 1000, max = 192_000))]
    pub rate: Option<u32>,
    /// Mixes the file down to one channel.
    pub mono: Option<bool>,
    /// The length in seconds of a cross-fade that smooths the loop's seam.
    #[schemars(range(min = 0, max = 600))]
    pub crossfade: Option<f64>,
    /// Hides the seam of a long ambience by summing this many time-shifted copies of its loop.
    #[schemars(range(min = 2, max = 64))]
    pub rotations: Option<u32>,
    /// How hard the ADPCM encoder searches. The default is `normal`.
    pub effort: Option<dalsegno_media::ps1::Effort>,
}

impl Sample {
    /// Takes from `other` each option that is not yet set.
    pub fn fill_from(&mut self, other: &Self) {
        *self = Self {
            codec: self.codec.take().or(other.codec.clone()),
            quality: self.quality.or(other.quality),
            stream: self.stream.take().or(other.stream.clone()),
            r#loop: self.r#loop.take().or(other.r#loop.clone()),
            root: self.root.or(other.root),
            rate: self.rate.or(other.rate),
            mono: self.mono.or(other.mono),
            crossfade: self.crossfade.or(other.crossfade),
            rotations: self.rotations.or(other.rotations),
            effort: self.effort.or(other.effort),
        };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Codec {
    Pcm,
    Adpcm,
    Stream,
    Vorbis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Loop {
    Frames([u32; 2]),
    Search(Auto),
    Whole(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Auto {
    Auto,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Player {
    /// The sequence that the player starts with. The default is the sequence with the player's name, if there is one.
    pub sequence: Option<Text>,
    /// One or more `.dsg` files with the player's script.
    pub script: Several<String>,
    /// Script text written here in the project file. It follows any `script` files.
    pub commands: Option<Text>,
}

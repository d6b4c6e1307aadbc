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
    /// The bank as a whole.
    pub bank: Bank,
    /// What the game reports and reads: named values of 0 to 127.
    pub registers: Table<Register>,
    /// How audio files are stored and looped, by path or glob. Where several match a file, each key comes from the
    /// most specific that sets it. Without any, a file's own loop and root key hold.
    pub samples: Table<Sample>,
    /// Sound effects and ambience. A name that is a path or glob, such as `"foley/*.wav"`, makes one sound for each file,
    /// named by its stem.
    pub sounds: Table<Sound>,
    /// Lines of dialogue, from a table and a folder for each language. Each key is a sound on the `voice` bus.
    pub dialogue: Option<Dialogue>,
    /// The mix, as a tree. `master` and its children `music`, `sfx`, `voice` and `ambience` always exist; declare one
    /// to change it.
    pub buses: Table<Bus>,
    /// Named states of the mix. Snapshots stack, and releasing one restores what lies under it.
    pub snapshots: Table<Snapshot>,
    /// What MIDI programs play. A program that none claims falls to the bank's `soundfont`, or else to the starter set.
    pub instruments: Table<Instrument>,
    /// Scales and tables for the `pitchmap` statement. Each takes one of `scale`, `steps` and `table`.
    pub pitchmaps: Table<PitchMap>,
    /// Functions for scripts and sounds, as `[x, y]` points with x rising. A curve is straight between its points and
    /// flat beyond them.
    pub curves: Table<Vec<At<[f32; 2]>>>,
    /// Lists for scripts: names, globs of names, or whole numbers. An index counts from 0, and one past the end takes
    /// the last.
    pub lists: Table<Vec<At<TextOr<i32>>>>,
    /// Pieces of music. A name that is a path or glob, such as `"seg/*.mid"`, makes one sequence for each MIDI or audio
    /// file, named by its stem.
    pub sequences: Table<Sequence>,
    /// Players, for logic that outlives any one sequence.
    pub players: Table<Player>,
    /// Defaults for `switch`. The most specific that matches wins, then the first.
    pub transitions: Vec<At<Transition>>,
    /// Settings for `dalsegno check`.
    pub check: Check,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Bank {
    /// Loading a bank replaces any of the same name, so banks that a game loads together each need their own.
    #[schemars(length(min = 1))]
    pub name: String,
    /// Voices audible at once: 256, or 24 in the `ps1` profile.
    #[schemars(range(min = 1, max = 4096))]
    pub voices: Option<At<u32>>,
    /// Voices that sound effects can never take from the music: half of `voices` by default.
    #[schemars(range(max = 4096))]
    pub music_voices: Option<At<u32>>,
    /// An SF2, SF3 or DLS file that serves the programs which no instrument claims.
    pub soundfont: Option<Text>,
    /// How every sample, instrument and the starter set are stored, unless `[samples]` says otherwise.
    pub codec: Option<At<Codec>>,
    /// How much Vorbis keeps, as in oggenc.
    #[schemars(range(min = -1, max = 10))]
    pub quality: f64,
    /// The build fails if the loaded bank needs more memory: a size such as `"8 MiB"`, or bytes.
    pub budget: Option<At<TextOr<u64>>>,
    /// Keeps every key of all 128 programs, the drum kits and the project's instruments, for MIDI files that the game loads.
    pub general_midi: bool,
    /// `ps1` keeps to the PlayStation's limits: 24 voices, ADPCM and 512 KiB of samples.
    pub profile: Profile,
    /// The reverb that every send shares: a preset's name, or a table.
    pub room: Option<RoomOrPreset>,
    /// The highest true peak of the output, in dBTP. Without it only the samples are held, to full scale.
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
    /// Its value until it is first written: a number (0 if left out) or one of its `values`.
    pub default: Option<At<TextOr<Level>>>,
    /// What it means, for the simulator and generated headers.
    pub doc: String,
    /// Names for some of its values, such as `{ jungle = 0, cave = 1 }`.
    pub values: Table<Level>,
    /// Scripts write it and the game reads it.
    pub out: bool,
    /// Each playing sound, emitter and player has its own.
    pub local: bool,
    /// Scripts see the game's write only once it differs by more than this from what they see, or is 0 or 127.
    pub hysteresis: Level,
    /// Scripts see the game's change only once it has lasted this many seconds.
    #[schemars(range(min = 0, max = 3600))]
    pub hold: f32,
    /// Seconds that it takes to reach each value that the game or a controller writes.
    #[schemars(range(min = 0, max = 3600))]
    pub smooth: f32,
    /// A MIDI controller, on any channel. A sequence that has it holds the register at the controller's value.
    pub controller: Option<Level>,
    /// `dalsegno check` fails where the music can take longer than this to answer a change: seconds, or a time as
    /// scripts write it, such as `"1 bar"`.
    pub max_wait: Option<At<TextOr<f64>>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sample {
    /// `pcm` is 16-bit and the default. `vorbis` is about ten times smaller on disk. `adpcm` is 3.5 times smaller, in
    /// memory too, and the default in the `ps1` profile. `stream` stays on disk and loses nothing.
    pub codec: Option<At<Codec>>,
    /// How much Vorbis keeps, in place of the bank's `quality`.
    #[schemars(range(min = -1, max = 10))]
    pub quality: Option<f64>,
    /// Whether a stem or a sound is read from the bank's file while it plays. By default, only Vorbis over 10 s is.
    pub stream: Option<At<bool>>,
    /// `[first frame, frame after the last]`, `"auto"` to search for one, `true` for the whole file, `false` for none.
    pub r#loop: Option<At<Loop>>,
    /// The key that it sounds; 69.25 is a quarter of a semitone above A 440.
    #[schemars(range(min = 0, max = 127))]
    pub root: Option<f64>,
    /// Resamples it to this many frames a second. `loop` still counts the file's own frames.
    #[schemars(range(min = 1000, max = 192_000))]
    pub rate: Option<u32>,
    /// Mixes it down to one channel.
    pub mono: Option<bool>,
    /// Seconds over which to cross-fade the loop's seam.
    #[schemars(range(min = 0, max = 600))]
    pub crossfade: Option<f64>,
    /// Hides the seam of a long ambience by summing this many rotations of its loop.
    #[schemars(range(min = 2, max = 64))]
    pub rotations: Option<u32>,
    /// How hard the ADPCM encoder searches: `normal` by default.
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
    /// What it plays first: by default the sequence of its own name, if there is one.
    pub sequence: Option<Text>,
    /// Its commands: a `.dsg` file, or several.
    pub script: Several<String>,
    /// A script in place, which follows any that `script` names.
    pub commands: Option<Text>,
}

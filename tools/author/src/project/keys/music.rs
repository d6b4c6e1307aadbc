//! The keys of sequences, transitions, instruments and pitch maps.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::project::value::{At, Level, Several, Table, Text, TextOr};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sequence {
    /// Another sequence to inherit keys from.
    pub extends: Option<Text>,
    /// A MIDI file, or several that play together.
    pub midi: Several<String>,
    /// One or more `.dsg` files, whose commands are added to those in the MIDI file.
    pub script: Several<String>,
    /// Script text written here in the project file. It follows any `script` files.
    pub commands: Option<Text>,
    /// Audio tracks by name, such as `{ drums = "drums.wav" }` or, with a gain in dB,
    /// `{ drums = { file = "drums.wav", gain = -3.0 } }`. Each starts at the beginning of the sequence, including any
    /// pickup.
    pub stems: Table<At<TextOr<Stem>>>,
    /// Reads markers in the stems' WAV files as labels and commands, like those in a MIDI file.
    pub markers: bool,
    /// Time-stretches the stems, so that they keep their pitch when a script changes the `tempo`.
    pub stretch: bool,
    /// The tempo in quarter notes a minute, overriding the MIDI file's tempo map. With neither, the tempo is 120.
    #[schemars(range(min = 1, max = 2000))]
    pub tempo: Option<f64>,
    /// The time signature, such as `"6/8"`, overriding those in the MIDI file. With neither, it is 4/4.
    pub meter: Option<Text>,
    /// The length in bars. Anything that sounds past it rings on as a tail. By default, MIDI lasts until its last End
    /// of Track or command, rounded up to a whole beat, and a sequence of only stems lasts exactly as long as the
    /// longest.
    #[schemars(range(min = 0.001, max = 100_000))]
    pub bars: Option<At<f64>>,
    /// The number of beats before bar 1. They do not count towards `bars`, and a loop does not repeat them.
    #[schemars(range(min = 0, max = 1024))]
    pub pickup: f64,
    /// `true` loops from the end back to bar 1. `[start, end]`, in seconds, plays an intro and then repeats that span.
    /// `[start]` repeats from there to the end of the longest stem, and `"file"` takes a stem's own loop points.
    pub r#loop: Option<At<SequenceLoop>>,
    /// Reads a loop from the MIDI file's controllers: `rpgmaker` (111), `hmi` (110 and 111), `xmi` (116 and 117),
    /// `emidi` (116 to 119) or `touhou` (2 and 4). The markers `loopStart` and `loopEnd`, or `[` and `]`, work without
    /// this key.
    pub loop_controllers: dalsegno_media::midi::LoopControllers,
    /// The bus that the sequence plays on. The default is `music`.
    pub bus: Option<Text>,
    /// The sequence's gain in dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
    /// The priority for voice stealing. Voices with a higher priority are stolen last.
    pub priority: u8,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline, extend("required" = ["file"]))]
pub(crate) struct Stem {
    /// An audio file.
    pub file: String,
    /// The stem's gain in dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum SequenceLoop {
    Whole(bool),
    Seconds(#[schemars(length(min = 1, max = 2))] Vec<f64>),
    File(FromFile),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FromFile {
    File,
}

impl Sequence {
    /// Whether it has nothing to play and no length.
    pub fn is_empty(&self) -> bool {
        self.midi.is_empty()
            && self.stems.is_empty()
            && self.script.is_empty()
            && self.commands.is_none()
            && self.bars.is_none()
    }
}

impl Default for Sequence {
    fn default() -> Self {
        Self {
            extends: None,
            midi: Several::default(),
            script: Several::default(),
            commands: None,
            stems: Table::default(),
            markers: true,
            stretch: false,
            tempo: None,
            meter: None,
            bars: None,
            pickup: 0.0,
            r#loop: None,
            loop_controllers: Default::default(),
            bus: None,
            gain: 0.0,
            priority: 64,
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Transition {
    /// The sequences being left, as names or globs. The default, `"*"`, matches any.
    pub from: Several<String>,
    /// The sequences being entered, as names or globs. The default matches any.
    pub to: Several<String>,
    /// When the switch happens: `"now"`, `"beat"`, `"bar"`, `"2 bars"`, `"marker"`, `"marker NAME"` or `"end"`.
    pub on: Option<Text>,
    /// A sequence to play in between, such as a drum fill.
    pub via: Option<Text>,
    /// A sequence to play instead of `to`. While it plays, `to` counts as playing.
    pub into: Option<Text>,
    /// The length of a cross-fade: seconds, or a time such as `"2 beats"`.
    pub fade: Option<At<TextOr<f64>>>,
    /// The length of the old sequence's fade-out, overriding `fade`.
    pub fade_out: Option<At<TextOr<f64>>>,
    /// The length of the new sequence's fade-in, overriding `fade`.
    pub fade_in: Option<At<TextOr<f64>>>,
    /// Where the new sequence starts: at a label, `"same"` for the beat that the old one has reached, or `"last"` for
    /// where the new one was last left.
    pub at: Option<Text>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Instrument {
    /// Another instrument to inherit keys from.
    pub extends: Option<Text>,
    /// The MIDI program that the instrument plays. It is optional for a drum kit, where it defaults to 0; for a `file`,
    /// whose presets then keep their own numbers; and for an instrument that exists only to be extended.
    pub program: Option<At<Level>>,
    /// The instrument's MIDI bank. Music that selects a missing bank gets bank 0.
    pub bank: Option<Level>,
    /// Makes the instrument a drum kit, which channel 10 plays.
    pub drums: bool,
    /// The instrument's samples, each with the keys and velocities that play it. Overlapping zones sound together.
    pub zones: Several<Zone>,
    /// An SF2, SF3, DLS or SFZ file to use instead of `zones`.
    pub file: Option<Text>,
    /// The preset to take from `file`: a name, or `[bank, program]`. The default is the file's only preset, or else the
    /// one that matches `program`.
    pub preset: Option<At<TextOr<[u16; 2]>>>,
    /// The volume envelope of each note. With a `file`, each key that you give overrides the file's value.
    pub envelope: Envelope,
    /// The instrument's gain in dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
    /// The instrument's tuning in semitones.
    #[schemars(range(min = -96, max = 96))]
    pub pitch: f32,
    /// The pan, from left (-1) to right (1).
    #[schemars(range(min = -1, max = 1))]
    pub pan: f32,
    /// The low-pass cutoff in Hz.
    #[schemars(range(min = 10, max = 96_000))]
    pub lowpass: Option<f32>,
    /// Keeps all the instrument's zones, so that the game can play any note on it. With no `zones` or `file`, the
    /// instrument is `program` from the soundfont or the starter set.
    pub playable: bool,
    /// The bus for notes that the game plays on this instrument. The default is `music`.
    pub bus: Option<Text>,
}

impl Instrument {
    /// Whether it only gives the game a name for a program.
    pub fn is_borrowed(&self) -> bool {
        self.playable && self.zones.is_empty() && self.file.is_none() && (self.program.is_some() || self.drums)
    }

    /// Whether it lacks a program or anything to play.
    pub fn is_incomplete(&self) -> bool {
        (self.program.is_none() && !self.drums) || (self.zones.is_empty() && self.file.is_none())
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["sample"]))]
pub(crate) struct Zone {
    /// An audio file. The files of a glob take turns, as a round robin.
    pub sample: Text,
    /// The key that plays the sample at its recorded pitch. The default is `key`, or else the sample's own root key, or
    /// else 60.
    #[schemars(range(min = 0, max = 127))]
    pub root: Option<f64>,
    /// A single key that plays the zone, as in a drum kit.
    pub key: Option<Level>,
    /// The key range, as `[lowest, highest]`. The default is all keys.
    pub keys: Option<At<[Level; 2]>>,
    /// The velocity range, as `[softest, loudest]`. The default is all velocities.
    pub velocities: Option<At<[Level; 2]>>,
    /// Whether the zone loops. A sample with no loop points repeats in full. By default, the zone loops if its sample
    /// has loop points.
    pub r#loop: Option<bool>,
    /// Plays the sample to its end, however short the note. This is the default for a drum that does not loop.
    pub oneshot: Option<bool>,
    /// A choke group. A note stops the other notes of its group, as a closed hi-hat stops an open one. 0 is no group.
    pub group: Level,
    /// The zone's envelope. Each key that you give overrides the instrument's value.
    pub envelope: Envelope,
    /// A gain in dB, added to the instrument's.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
    /// A tuning in semitones, added to the instrument's.
    #[schemars(range(min = -96, max = 96))]
    pub pitch: f32,
    /// A pan from left (-1) to right (1), added to the instrument's.
    #[schemars(range(min = -1, max = 1))]
    pub pan: f32,
    /// The low-pass cutoff in Hz, overriding the instrument's.
    #[schemars(range(min = 10, max = 96_000))]
    pub lowpass: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Envelope {
    /// Seconds of silence before the attack. The default is 0.
    #[schemars(range(min = 0, max = 100))]
    pub delay: Option<f32>,
    /// Seconds to reach full level. The default is 0.
    #[schemars(range(min = 0, max = 100))]
    pub attack: Option<f32>,
    /// Seconds to stay at full level. The default is 0.
    #[schemars(range(min = 0, max = 100))]
    pub hold: Option<f32>,
    /// Seconds to fall to `sustain`. The default is 0.
    #[schemars(range(min = 0, max = 100))]
    pub decay: Option<f32>,
    /// The level while the note is held. The default is 1.
    #[schemars(range(min = 0, max = 1))]
    pub sustain: Option<f32>,
    /// Seconds to die away after the note is released. The default is just long enough to avoid a click.
    #[schemars(range(min = 0, max = 100))]
    pub release: Option<f32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PitchMap {
    /// The scale's root, as a note such as `"F#"` or `"Bb"`, or as a MIDI key. The default is C.
    pub root: Option<At<TextOr<Level>>>,
    /// A scale or mode by name, from the table below.
    pub scale: Option<Text>,
    /// The scale's tones in semitones above the root, such as `[0, 3, 5, 7, 10]`.
    #[schemars(length(min = 1), inner(range(max = 12)))]
    pub steps: Option<At<Vec<u8>>>,
    /// A list of 128 keys: the key to play in place of each MIDI key.
    #[schemars(length(equal = 128))]
    pub table: Option<Vec<Level>>,
    /// What happens to a held note when the map changes its pitch.
    pub held: Held,
    /// The seconds that a note takes to reach its new pitch, with `held = "glide"`.
    #[schemars(range(min = 0, max = 60))]
    pub glide: f32,
}

impl Default for PitchMap {
    fn default() -> Self {
        Self { root: None, scale: None, steps: None, table: None, held: Held::Keep, glide: 0.1 }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Held {
    Keep,
    Restrike,
    Glide,
}

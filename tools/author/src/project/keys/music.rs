//! The keys of sequences, transitions, instruments and pitch maps.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::project::value::{At, Level, Several, Table, Text, TextOr};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sequence {
    /// Another sequence, which gives whatever is left out.
    pub extends: Option<Text>,
    /// A MIDI file, or several that play together.
    pub midi: Several<String>,
    /// A `.dsg` file, or several. It joins the commands inside the MIDI file.
    pub script: Several<String>,
    /// A script in place, which follows any that `script` names.
    pub commands: Option<Text>,
    /// Recorded parts by name, such as `{ drums = "drums.wav" }` or, with a gain in dB,
    /// `{ drums = { file = "drums.wav", gain = -3.0 } }`. Each starts with the pickup.
    pub stems: Table<At<TextOr<Stem>>>,
    /// The markers in its stems' WAV files are labels and commands, as those of a MIDI file are.
    pub markers: bool,
    /// When a script changes its `tempo`, its stems keep their pitch.
    pub stretch: bool,
    /// Quarter notes a minute, in place of the MIDI file's tempo map. Without either it is 120.
    #[schemars(range(min = 1, max = 2000))]
    pub tempo: Option<f64>,
    /// Such as `"6/8"`, in place of the MIDI file's metres. Without either it is 4/4.
    pub meter: Option<Text>,
    /// Its musical length; what sounds past it rings on as a tail. Without it, MIDI lasts to its last End of Track or
    /// command, rounded up to a whole beat, and stems alone last exactly as long as the longest.
    #[schemars(range(min = 0.001, max = 100_000))]
    pub bars: Option<At<f64>>,
    /// Beats before bar 1. They are no part of `bars` or of a loop.
    #[schemars(range(min = 0, max = 1024))]
    pub pickup: f64,
    /// With `true` it goes back to bar 1 at its end. `[start, end]` in seconds plays an intro and then repeats that
    /// span, and `"file"` takes the span from a stem's own loop points.
    pub r#loop: Option<At<SequenceLoop>>,
    /// Reads a loop from the MIDI file's controllers: `rpgmaker` (111), `hmi` (110 and 111), `xmi` (116 and 117),
    /// `emidi` (116 to 119) or `touhou` (2 and 4). The markers `loopStart` and `loopEnd`, and `[` and `]`, need no key.
    pub loop_controllers: dalsegno_media::midi::LoopControllers,
    /// Where it is mixed: `music` by default.
    pub bus: Option<Text>,
    /// In dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
    /// Its voices' standing when the engine runs out; higher stays.
    pub priority: u8,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline, extend("required" = ["file"]))]
pub(crate) struct Stem {
    /// An audio file.
    pub file: String,
    /// In dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum SequenceLoop {
    Whole(bool),
    Seconds([f64; 2]),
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
    /// The sequences that it leaves: names or globs of names. `"*"` is any, and the default.
    pub from: Several<String>,
    /// The sequences that it leads to, written as for `from`.
    pub to: Several<String>,
    /// A grid as scripts write it: `"now"`, `"beat"`, `"bar"`, `"2 bars"`, `"marker"`, `"marker NAME"` or `"end"`.
    pub on: Option<Text>,
    /// A sequence to play in between.
    pub via: Option<Text>,
    /// A sequence that plays in place of `to`, and counts as it.
    pub into: Option<Text>,
    /// A cross-fade: seconds, or a time as scripts write it, such as `"2 beats"`.
    pub fade: Option<At<TextOr<f64>>>,
    /// How long the old sequence fades out, in place of `fade`.
    pub fade_out: Option<At<TextOr<f64>>>,
    /// How long the new one fades in, in place of `fade`.
    pub fade_in: Option<At<TextOr<f64>>>,
    /// Where to enter: a label, `"same"` for the beat that the old sequence has reached, or `"last"` for where the new
    /// one was last left.
    pub at: Option<Text>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Instrument {
    /// Another instrument, which gives whatever is left out.
    pub extends: Option<Text>,
    /// The program that it plays. It may be left out of a drum kit (0), of a `file`, whose presets then keep their own
    /// numbers, and of an instrument that is only extended.
    pub program: Option<At<Level>>,
    /// The MIDI bank that it lies in. A bank that is missing falls back to 0.
    pub bank: Option<Level>,
    /// It is a drum kit, which channel 10 plays.
    pub drums: bool,
    /// Its samples, and the notes that each serves. Zones that overlap sound together.
    pub zones: Several<Zone>,
    /// In place of `zones`: an SF2, SF3, DLS or SFZ file.
    pub file: Option<Text>,
    /// Which of the file's presets: a name, or `[bank, program]`. By default it is the only one, or that of `program`.
    pub preset: Option<At<TextOr<[u16; 2]>>>,
    /// The level's course in each note. With a `file`, each key that is given replaces the file's own.
    pub envelope: Envelope,
    /// In dB.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
    /// In semitones.
    #[schemars(range(min = -96, max = 96))]
    pub pitch: f32,
    /// From left to right.
    #[schemars(range(min = -1, max = 1))]
    pub pan: f32,
    /// The cutoff in Hz.
    #[schemars(range(min = 10, max = 96_000))]
    pub lowpass: Option<f32>,
    /// The game plays notes on it, so the bank keeps all of its zones. With no `zones` and no `file`, it names what the
    /// soundfont or the starter set has for its `program`.
    pub playable: bool,
    /// Where the game's notes on it are mixed: `music` by default.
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
    /// An audio file. A glob gives files that take turns.
    pub sample: Text,
    /// The key on which it plays unchanged: by default `key`, else the sample's own root, else 60.
    #[schemars(range(min = 0, max = 127))]
    pub root: Option<f64>,
    /// The one key that it serves, as in a drum kit.
    pub key: Option<Level>,
    /// `[lowest, highest]`: all by default.
    pub keys: Option<At<[Level; 2]>>,
    /// `[softest, loudest]`: all by default.
    pub velocities: Option<At<[Level; 2]>>,
    /// Whether it repeats the sample's loop, or all of it if it has none. By default it does if the sample has a loop.
    pub r#loop: Option<bool>,
    /// It plays to its end, however short the note. That is the default in a drum kit, unless it loops.
    pub oneshot: Option<bool>,
    /// A note stops those of the same group, as a closed hi-hat stops an open one; 0 is none.
    pub group: Level,
    /// Each key that is given replaces the instrument's.
    pub envelope: Envelope,
    /// In dB, on top of the instrument's.
    #[schemars(range(min = -144, max = 48))]
    pub gain: f32,
    /// In semitones, on top of the instrument's.
    #[schemars(range(min = -96, max = 96))]
    pub pitch: f32,
    /// From left to right, on top of the instrument's.
    #[schemars(range(min = -1, max = 1))]
    pub pan: f32,
    /// The cutoff in Hz, in place of the instrument's.
    #[schemars(range(min = 10, max = 96_000))]
    pub lowpass: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Envelope {
    /// Seconds of silence first: none by default.
    #[schemars(range(min = 0, max = 100))]
    pub delay: Option<f32>,
    /// Seconds to reach full level: none by default.
    #[schemars(range(min = 0, max = 100))]
    pub attack: Option<f32>,
    /// Seconds to stay at full level: none by default.
    #[schemars(range(min = 0, max = 100))]
    pub hold: Option<f32>,
    /// Seconds to fall to `sustain`: none by default.
    #[schemars(range(min = 0, max = 100))]
    pub decay: Option<f32>,
    /// The level while the note is held: 1 by default.
    #[schemars(range(min = 0, max = 1))]
    pub sustain: Option<f32>,
    /// Seconds to die away once the note is let go: by default, just long enough not to click.
    #[schemars(range(min = 0, max = 100))]
    pub release: Option<f32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PitchMap {
    /// The scale's first tone, such as `"F#"` or `"Bb"`, or a key: C by default.
    pub root: Option<At<TextOr<Level>>>,
    /// A scale or mode by name, from the table below.
    pub scale: Option<Text>,
    /// The scale's tones in semitones above the root, such as `[0, 3, 5, 7, 10]`.
    #[schemars(length(min = 1), inner(range(max = 12)))]
    pub steps: Option<At<Vec<u8>>>,
    /// The key that each of the 128 keys becomes.
    #[schemars(length(equal = 128))]
    pub table: Option<Vec<Level>>,
    /// What a sounding note does when its pitch would change.
    pub held: Held,
    /// Seconds that a `glide` takes.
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

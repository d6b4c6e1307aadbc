//! What the conductor reports, and why. Events hold no text: a reader looks names up in the banks.

use serde::{Deserialize, Serialize};

use crate::bank::{Grid, Index};
use crate::command::Handle;
use crate::name::NameId;
use crate::time::Tick;

/// One thing that happened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// When.
    pub frame: u64,
    /// What.
    pub kind: EventKind,
    /// The player that it happened in.
    pub player: Option<NameId>,
    /// The sequence that it happened in.
    pub sequence: Option<NameId>,
    /// The sound that it happened in, if the game played that.
    pub sound: Option<Handle>,
    /// The emitter of the sound that it is about or that it happened in.
    pub emitter: Option<NameId>,
    /// The sample that this sound last picked.
    pub sample: Option<(BankSerial, Index)>,
    /// The statement that caused it.
    pub source: Option<CodePlace>,
    /// Why.
    pub reason: Option<Reason>,
}

/// Tells apart every bank that an engine has ever loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BankSerial(pub u32);

/// One op of one script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CodePlace {
    /// The bank.
    pub bank: BankSerial,
    /// An index into its scripts.
    pub script: Index,
    /// An index into that script's code.
    pub pc: u32,
}

/// One line of dialogue, in one language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caption {
    /// The main bank.
    pub bank: BankSerial,
    /// An index into its lines.
    pub line: Index,
    /// An index into its languages.
    pub language: u8,
}

/// What happened. Channels count from 0 here.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum EventKind {
    /// A note started on `key`, having been written on `written`. With no `voices`, no zone could play it. `name` is its
    /// part's, and `length` is in frames at the present pace, or 0 if its end is not known.
    NoteOn { part: u8, name: NameId, channel: u8, key: u8, written: u8, velocity: u8, voices: u8, length: u32 },
    /// A note was let go: its length was over and no pedal held it, or it was cut short.
    NoteOff { part: u8, name: NameId, channel: u8, key: u8, velocity: u8 },
    /// A sound started, or a chain went on to its next sample.
    SoundStart { sound: NameId, handle: Option<Handle> },
    /// A sound that started is over, for whatever reason.
    SoundEnd { sound: NameId, handle: Option<Handle> },
    /// A sound is fading out to make room.
    SoundStolen { sound: NameId, handle: Option<Handle> },
    /// A sound was refused; no end follows.
    SoundBlocked { sound: NameId, handle: Option<Handle> },
    /// A line of dialogue began or was restored, and has so long to go.
    Subtitle { sound: NameId, caption: Caption, seconds: f32 },
    /// A line was cut short.
    Interrupted { sound: NameId, caption: Caption },
    /// A sound passed this one of its sample's markers.
    SampleMarker { name: NameId, number: u32 },
    /// A voice of the music was taken or refused.
    VoiceStolen,
    /// A sequence began.
    SequenceStart { name: NameId },
    /// A sequence is over, though it may ring on.
    SequenceEnd { name: NameId },
    /// The playhead moved: to a label, or with a loop.
    Jump { label: Option<NameId>, from: Tick, to: Tick },
    /// A switch is waiting for its grid.
    SwitchWaiting { to: NameId, on: Grid },
    /// The playhead passed a marker.
    Marker { name: NameId },
    /// A script's `emit`.
    Emit { name: NameId },
    /// A beat began; `length` is its expected length in frames.
    Beat { bar: i32, beat: i32, length: u32 },
    /// The value that scripts see of a register changed. The game wrote it if the reason is [`Reason::Game`].
    Register { name: NameId, value: u8, local: bool },
    /// An `if` or a counted loop was decided.
    Branch { taken: bool },
    /// Something went wrong, and the rest plays on.
    Error(Fault),
}

/// What can go wrong while playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fault {
    /// A script looped with no time passing, and was stopped.
    Spin,
    /// No loaded bank has this name as that kind of thing.
    Unknown(Noun, NameId),
    /// The engine cannot hold one more of these.
    Full(Resource),
}

/// What a name was taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is its name")]
pub enum Noun {
    Bus,
    GlobalRegister,
    Instrument,
    Label,
    LanguageBank,
    LocalRegister,
    PlayerOrSequence,
    RunningPlayer,
    Sequence,
    Setting,
    Snapshot,
    Sound,
    /// Anything that can be stopped or paused.
    Subject,
}

impl std::fmt::Display for Noun {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Bus => "bus",
            Self::GlobalRegister => "global register",
            Self::Instrument => "instrument",
            Self::Label => "label",
            Self::LanguageBank => "loaded bank for the language",
            Self::RunningPlayer => "running player",
            Self::LocalRegister => "local register",
            Self::PlayerOrSequence => "player or sequence",
            Self::Sequence => "sequence",
            Self::Setting => "setting of that bus",
            Self::Snapshot => "snapshot",
            Self::Sound => "sound",
            Self::Subject => "player, sequence, sound, emitter or bus",
        })
    }
}

/// What an engine holds only so many of. It is displayed in the plural.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is its name")]
pub enum Resource {
    Cues,
    Emitters,
    HeldNotes,
    Motions,
    Playbacks,
    Players,
    RunningScripts,
    ScatteredSounds,
    Sends,
    Snapshots,
    WaitingHandlers,
}

impl std::fmt::Display for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cues => "calls that wait for a beat",
            Self::Emitters => "emitters",
            Self::HeldNotes => "held notes",
            Self::Motions => "sweeps and binds",
            Self::Playbacks => "playing sequences",
            Self::Players => "players",
            Self::RunningScripts => "running scripts",
            Self::ScatteredSounds => "scattered sounds",
            Self::Sends => "sends from one emitter",
            Self::Snapshots => "snapshots",
            Self::WaitingHandlers => "waiting handlers",
        })
    }
}

/// Why something happened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    /// The game asked.
    Game,
    /// A script did it, having last read these registers.
    Script(Readings),
    /// It ran to its end.
    Finished,
    /// It was stopped.
    Stopped,
    /// Its player went on to this sequence.
    SwitchedTo(NameId),
    /// Its sequence or a loop went round.
    Loop,
    /// A sound drew it: the next link of a chain, a layer or a scattered one-shot.
    PickedBy(NameId),
    /// The sound's own limit, of this many.
    Polyphony(u32),
    /// This bus's limit, of this many.
    BusPolyphony(NameId, u32),
    /// The engine's limit, of this many voices.
    Voices(u32),
    /// The sound started too short a time ago.
    Cooldown,
    /// This emitter speaks one line at a time.
    Speaking(NameId),
    /// The engine has no room to keep track of it.
    Full,
    /// A save was restored.
    Restored,
}

/// The last few registers that a thread read, with their values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Readings {
    names: [NameId; 3],
    values: [u8; 3],
    count: u8,
}

impl Readings {
    /// Notes one reading, forgetting the oldest if there is no room.
    pub fn note(&mut self, name: NameId, value: u8) {
        let known = self.iter().position(|(other, _)| other == name);
        if known.is_none() && usize::from(self.count) == self.names.len() {
            self.names.rotate_left(1);
            self.values.rotate_left(1);
        } else if known.is_none() {
            self.count += 1;
        }
        let slot = known.unwrap_or(usize::from(self.count) - 1);
        (self.names[slot], self.values[slot]) = (name, value);
    }

    /// The readings, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (NameId, u8)> + use<> {
        self.names.into_iter().zip(self.values).take(self.count.into())
    }
}

//! What a game can ask of the conductor.

use serde::{Deserialize, Serialize};

use crate::bank::{BusParam, Duration, Entry, Grid};
use crate::name::NameId;
pub use crate::play::{PlayOptions, SoundParam};

/// Names one playing sound. The caller numbers them and never uses a number twice, so a stale one is harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Handle(pub u64);

/// What a command acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    /// One playing sound.
    Handle(Handle),
    /// Every player, sequence, sound, emitter or bus of this name.
    Name(NameId),
}

/// Where something is and how far it moves in a second, in the game's axes and unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Where it is.
    pub position: [f32; 3],
    /// For Doppler. `None` derives it from successive positions.
    pub velocity: Option<[f32; 3]>,
}

/// Listeners at once, for a split screen.
pub const MAX_LISTENERS: usize = 4;

/// Where a listener is and how it is turned. A direction that is left out is as it is at rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ListenerPlace {
    /// Where directions are judged from.
    pub at: Placement,
    /// Which way it faces.
    pub forward: Option<[f32; 3]>,
    /// What is overhead.
    pub up: Option<[f32; 3]>,
    /// Another point to measure distance from. The velocity is then that point's.
    pub from: Option<[f32; 3]>,
}

/// A change of sequence. What is left out comes from the bank's transitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Switch {
    /// The destination.
    pub to: NameId,
    /// When; the next bar by default.
    pub on: Option<Grid>,
    /// A sequence to play in between.
    pub via: Option<NameId>,
    /// The length of a cross-fade.
    pub fade: Option<Duration>,
    /// How long the old sequence and the new one take to fade, each in place of `fade`.
    pub fades: [Option<Duration>; 2],
    /// Where to enter.
    pub at: Option<Entry>,
}

/// One call by the game. Every number must be finite. An unknown name becomes an error event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Command {
    /// Writes a global register, from 0 to 127.
    Set { register: NameId, value: f32 },
    /// Writes a local register of a sound, an emitter or a player.
    SetLocal { of: Subject, register: NameId, value: f32 },
    /// Opens a player, on the grid of `main` or else of the oldest open player.
    Start { player: NameId, on: Grid },
    /// Changes what a player plays. With none named that is `main`, or else the oldest open player.
    Switch { player: Option<NameId>, switch: Switch },
    /// Plays a sequence, then resumes the present one.
    Call { player: Option<NameId>, sequence: NameId },
    /// Jumps to a label of the present sequence.
    Goto { player: Option<NameId>, label: NameId },
    /// Moves a player to so long `after` the start of a bar. With none, seconds count from the start of the sequence,
    /// and beats and bars from bar 1.
    Locate { player: NameId, bar: Option<i32>, after: Duration },
    /// Silences one part of a sequence, or lets it sound, whatever scripts say. For auditioning.
    Silence { sequence: NameId, part: u8, silent: bool },
    /// Plays a sound. An emitter comes into being when it is first named.
    Play { sound: NameId, handle: Option<Handle>, emitter: Option<NameId>, options: PlayOptions },
    /// Moves a setting of the sounds that a subject stands for.
    SetSound { subject: Subject, param: SoundParam, value: f32, over: Option<Duration> },
    /// Goes to a place in a sound's sample.
    SeekSound { handle: Handle, to: Duration },
    /// Plays a note on an instrument. With no length it is held, and a velocity of 0 only lets the key go.
    Note { instrument: NameId, key: u8, velocity: u8, length: Option<Duration> },
    /// Stops something, after its `on stop` handlers.
    Stop { subject: Subject, fade: Option<Duration> },
    /// Holds something where it is.
    Pause(Subject),
    /// Lets it go on.
    Resume(Subject),
    /// Places an emitter, and may aim it.
    Move { emitter: NameId, to: Placement, forward: Option<[f32; 3]> },
    /// Points an emitter's cones.
    Aim { emitter: NameId, forward: [f32; 3] },
    /// Says how much lies between an emitter and the listener, from 0 to 1.
    Occlude { emitter: NameId, amount: f32 },
    /// Has an emitter's sounds feed a bus too, at a level in dB. Silence takes the send away.
    Send { emitter: NameId, bus: NameId, level: f32 },
    /// Forgets an emitter. Its one-shots play out where it was, and its loops stop.
    Remove { emitter: NameId },
    /// Places a listener. Number 0 is always there, and another comes into being.
    Listener { number: u8, place: ListenerPlace },
    /// Takes away a listener other than number 0.
    RemoveListener(u8),
    /// Moves a bus's setting. The gain, in dB, is added to what the bank, snapshots and scripts set.
    SetBus { bus: NameId, param: BusParam, value: f32, over: Option<Duration> },
    /// Moves a setting of one of a bus's effects, or a send.
    SetKnob { bus: NameId, knob: NameId, value: f32, over: Option<Duration> },
    /// Chooses the language that lines are spoken in, and that of their subtitles.
    Language { voice: NameId, text: NameId },
    /// Lays a snapshot on top of the others.
    Snapshot { name: NameId, over: Option<Duration> },
    /// Lifts a snapshot.
    Release { name: NameId, over: Option<Duration> },
}

/// Commands that may wait for their beats at once.
pub const MAX_CUES: usize = 1024;

/// A command that waits for a player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    /// The player.
    pub player: NameId,
    /// The count of beats that it is to have played.
    pub beat: f64,
    /// What is then done.
    pub command: Command,
}

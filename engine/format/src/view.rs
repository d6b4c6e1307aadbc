//! What the conductor shows of itself as plain data, which a tool in another process can be sent.

use serde::{Deserialize, Serialize};

use crate::bank::Grid;
use crate::command::Handle;
use crate::name::NameId;

/// How much is playing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Voices that count against the limit.
    pub audible: usize,
    /// Voices that are virtual, paused or in their last few milliseconds.
    pub unheard: usize,
    /// The limit that the engine and its banks agree on.
    pub limit: usize,
    /// Sounds.
    pub sounds: usize,
    /// Players, with those that only ring on.
    pub players: usize,
    /// Notes that have not been let go.
    pub notes: usize,
}

/// A change of sequence that is to come.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitingView {
    /// The destination.
    pub to: NameId,
    /// What plays in between.
    pub via: Option<NameId>,
    /// What it waits for.
    pub on: Grid,
    /// Frames until then, if no script jumps first.
    pub frames: Option<u64>,
}

/// One playing sound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SoundView {
    /// Its name.
    pub sound: NameId,
    /// The game's handle for it.
    pub handle: Option<Handle>,
    /// Its emitter.
    pub emitter: Option<NameId>,
    /// Where it is.
    pub position: Option<[f32; 3]>,
    /// Whether it is on its way out.
    pub stopping: bool,
}

/// The factors that a voice's gain is the product of, as it enters its bus. One that does not apply is 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gains {
    /// The gain of its sound as that was drawn, of its stem, or of its instrument's zone.
    pub source: f32,
    /// What its note's velocity takes from that of 127.
    pub velocity: f32,
    /// What its channel does, with any other modulator.
    pub controllers: f32,
    /// A note that is still rising counts as at its peak.
    pub envelope: f32,
    /// Its share as a layer.
    pub blend: f32,
    /// A script's `volume` and `mute`.
    pub script: f32,
    /// The game's gain for a sound, or the silencing of a part.
    pub game: f32,
    /// The gain of its sequence, or of the sounds that play it.
    pub above: f32,
    /// All fades and cross-fades.
    pub fade: f32,
    /// With its cone.
    pub distance: f32,
    /// Of its emitter.
    pub occlusion: f32,
    /// On the louder side.
    pub pan: f32,
}

impl Gains {
    /// They change nothing.
    pub const UNITY: Self = Self {
        source: 1.0,
        velocity: 1.0,
        controllers: 1.0,
        envelope: 1.0,
        blend: 1.0,
        script: 1.0,
        game: 1.0,
        above: 1.0,
        fade: 1.0,
        distance: 1.0,
        occlusion: 1.0,
        pan: 1.0,
    };
}

/// The dB that a bus's gain is the sum of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BusGains {
    /// Its name.
    pub bus: NameId,
    /// What it feeds.
    pub parent: Option<NameId>,
    /// As its bank gives it.
    pub own: f32,
    /// What the snapshots change that by.
    pub snapshots: f32,
    /// What scripts have set.
    pub script: f32,
    /// What the game has set.
    pub game: f32,
    /// The deepest of its ducks.
    pub duck: f32,
}

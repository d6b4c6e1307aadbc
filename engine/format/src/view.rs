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

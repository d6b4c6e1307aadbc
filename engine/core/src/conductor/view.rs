//! What clocks, meters and tools are shown of a conductor.

use super::ids::PlaybackId;
use crate::link::Linked;
use dalsegno_format::bank::Index;
use dalsegno_format::command::Handle;
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_format::time::{BarBeat, Tick};
pub use dalsegno_format::view::{Counts, SoundView, WaitingView};

/// Where a player is on the present frame.
#[derive(Clone, Copy, Debug)]
pub struct PlayerView<'a> {
    /// Its name.
    pub player: NameId,
    /// The bank of what it plays.
    pub bank: &'a Linked,
    /// An index into that bank's sequences.
    pub sequence: Index,
    /// The playhead.
    pub tick: Tick,
    /// The same, as a musician names it.
    pub place: BarBeat,
    /// Frames until the next beat, at the present pace.
    pub frames_to_beat: u64,
    /// The length of the present beat in frames.
    pub beat_frames: u64,
    /// What scripts have made of the written tempo, as a percentage.
    pub tempo: f32,
    /// Whether it stands still.
    pub paused: bool,
    /// The sequence that it will go back to.
    pub caller: Option<NameId>,
    /// The switch that it waits to make, or the sequence that a transition leads to.
    pub waiting: Option<WaitingView>,
    pub(super) playback: PlaybackId,
}

/// The little of that which the game is told after every quantum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SongView {
    /// The player's name.
    pub player: NameId,
    /// The name of what it plays.
    pub name: NameId,
    /// Where that is to be found.
    pub sequence: (BankSerial, Index),
    /// The playhead, at the written tempo.
    pub seconds: f64,
    /// Written seconds a second, whenever it moves.
    pub pace: f64,
    /// Whether it stands still.
    pub paused: bool,
    /// The player's count of beats at bar 1.
    pub beat_offset: f64,
}

/// One voice.
#[derive(Clone, Copy, Debug)]
pub struct VoiceView<'a> {
    /// Its slot.
    pub slot: u32,
    /// Lower is older.
    pub serial: u64,
    /// The sound or sequence that holds it.
    pub holder: NameId,
    /// Its part, if it is music.
    pub part: Option<u8>,
    /// The bank of its sample.
    pub bank: &'a Linked,
    /// An index into that bank's samples.
    pub sample: Index,
    /// The slot of its bus.
    pub bus: u16,
    /// Whether it counts against the limit.
    pub audible: bool,
    /// Whether it is paused. A voice that is neither this nor audible is virtual, or about to end.
    pub paused: bool,
    /// Whether its note has ended.
    pub released: bool,
    /// Its gain.
    pub loudness: f32,
    /// Its standing.
    pub priority: u8,
}

/// What a sound is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundState {
    /// It waits for its grid.
    Waiting,
    /// It plays, heard or not.
    Playing,
    /// It stands still.
    Paused,
    /// It is on its way out.
    Stopping,
}

/// Where a sound of the game's is, in seconds of its sample.
#[derive(Clone, Copy, Debug)]
pub struct SoundPlace {
    /// The game's handle for it.
    pub handle: Handle,
    /// Its name.
    pub sound: NameId,
    /// What it is doing.
    pub state: SoundState,
    /// When it was at `position`.
    pub frame: u64,
    /// Where it was then.
    pub position: f64,
    /// How far each frame moves it on.
    pub speed: f64,
    /// The length of its sample, if it has one.
    pub length: Option<f64>,
    /// The ends of the loop that it repeats.
    pub looped: Option<[f64; 2]>,
    /// Whether its speed holds until something happens.
    pub is_steady: bool,
}

impl SoundPlace {
    /// For a sound with no sample.
    pub fn new(handle: Handle, sound: NameId, state: SoundState) -> Self {
        Self { handle, sound, state, frame: 0, position: 0.0, speed: 0.0, length: None, looped: None, is_steady: true }
    }
}

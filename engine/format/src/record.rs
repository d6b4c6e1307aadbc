//! What a save holds.
//!
//! Frames and playhead times are counted from the moment of the save, at the rate in the header.
#![expect(missing_docs, reason = "most fields are their names")]

use arrayvec::ArrayVec;

use crate::bank::{BusParam, Duration, Entry, Grid, MAX_LOOP_DEPTH, OPEN, Param};
use crate::command::{Handle, PlayOptions, SoundParam};
use crate::name::NameId;
use crate::run::Position;
use crate::time::{BarBeat, Tick, Unit};

/// A scope's serial number, by which later records refer to it.
pub type Id = u64;

#[derive(Clone, Debug)]
pub enum Record {
    Header {
        rate: u32,
        seed: u64,
    },
    Deck {
        purpose: Purpose,
        name: NameId,
        seed: u64,
        recent: ArrayVec<u16, MAX_RECENT>,
        cooling: u64,
    },
    HeldWrite {
        register: NameId,
        value: u8,
        frames: u64,
    },
    Listener {
        body: Body,
        still_in: Option<u64>,
        right: [f32; 3],
    },
    Emitter {
        name: NameId,
        body: Option<Body>,
        still_in: Option<u64>,
    },
    PausedBus(NameId),
    Duck {
        bus: NameId,
        by: NameId,
        depth: f32,
    },
    Snapshot {
        name: NameId,
        laid: bool,
    },

    Player {
        scope: SavedScope,
        has_first: bool,
        awaiting: Option<Grid>,
    },
    Playback {
        scope: SavedScope,
        place: Place,
        course: Course,
    },
    Sound {
        scope: SavedScope,
        handle: Option<Handle>,
        drawn: Steering,
        offset: Option<[f32; 3]>,
        has_played: bool,
    },
    /// A note that has not been let go. `left` is `None` if only a pedal holds it.
    Note {
        of: Id,
        note: SavedNote,
        written: u8,
        key: u8,
        left: Option<i128>,
        sostenuto: bool,
        age: u64,
    },
    NoteVoice {
        of: Id,
        note: SavedNote,
        zone: u16,
        sample: NameId,
        trim: f32,
        glide: f32,
        progress: Progress,
    },
    Tail {
        of: Id,
        part: PartId,
        progress: Progress,
    },
    SampleVoice {
        of: Id,
        sample: NameId,
        progress: Progress,
    },
    Turns {
        of: Id,
        part: PartId,
        last_key: Option<u8>,
        turns: ArrayVec<(u8, u8), 128>,
    },
    /// What a player plays and waits for. It follows the player's playbacks.
    Playing {
        of: Id,
        current: Option<Id>,
        waiting: Option<SavedSwitch>,
    },
    Call {
        callee: Id,
        caller: Id,
        for_stop: Option<Id>,
    },
    /// A sound's children have all been listed.
    Begun(Id),
    Scatter {
        of: Id,
        index: u8,
        left: u64,
    },

    /// The records that hold a program counter or a handler's number count only if the script still has this shape.
    Script {
        of: Id,
        shape: u32,
    },
    Thread {
        of: Id,
        is_main: bool,
        thread: SavedThread,
    },
    Handler {
        of: Id,
        number: u16,
        holds: bool,
        served: bool,
    },
    /// Scripts that have changed run their opening lines again here.
    ScriptsDone,
    Value(Spot, f64),
    PitchMap(Spot, NameId),
    Sweep {
        spot: Spot,
        from: f64,
        to: f64,
        done: u64,
        frames: u64,
        by: Option<(Id, Option<Id>)>,
    },
    Bind {
        spot: Spot,
        by: Id,
        pc: u32,
    },
    /// How far a playback's stems are ahead of its place, as a [`Position`].
    Drift {
        of: Id,
        offset: i64,
    },

    /// The frames until the sweep of the record before next moves.
    SweepDue(u64),
    /// More of the voice of the record before.
    VoiceState {
        serial: u64,
        status: Status,
        ramps: Ramps,
    },
    /// How far up their ranges a sound's gain, pitch and pan were drawn, from 0 to 1.
    Draws {
        of: Id,
        draws: [f32; 3],
    },
    /// The shapes of the notes and of the zones that a playback's held notes came from.
    Score {
        of: Id,
        notes: u32,
        zones: u32,
    },
    /// A pause of the game's, which only a recording takes up. [`Self::PausedBus`] is a script's.
    GamePausedBus(NameId),
    /// All of the listener of that number. These follow [`Self::Listener`].
    ListenerState(u8, SavedListener),
    /// Where an emitter points, and its occlusion as it is heard and as it is going to be.
    EmitterSurroundings {
        key: NameId,
        forward: Option<[f32; 3]>,
        occlusion: [f32; 2],
    },
    EmitterSend {
        key: NameId,
        bus: NameId,
        level: f32,
    },
    /// Where a sound's script has moved it.
    Flight(Id, Flight),
    /// More of the emitter that was saved as `key`. That is not its `name` if the game has removed it.
    EmitterHistory {
        key: NameId,
        name: NameId,
        idle: u64,
        needs_place: bool,
        tracking: Option<Tracking>,
    },
    /// The seconds in a beat that delays follow.
    Beat(f32),
    /// There have been more emitters than the engine could hold.
    EmittersLost,
    /// What the game has chosen for dialogue.
    Languages {
        voice: NameId,
        text: NameId,
    },
    /// Comes just before [`Self::Begun`]: the shape of the layers that its sound has started, whether or not they still play.
    Layers(u32),
    /// A stem has a voice, whose position follows from the transport.
    StemVoice {
        of: Id,
        part: PartId,
    },
    /// The next thing in that pool takes this slot. Things that are due on one frame go in the order of their slots.
    Slot(Pool, u32),
    /// A line that a playback stands on, or that a player has passed on this frame.
    Line(Id, Line),
    /// A playback's handlers have had their turn on the line where it ends.
    EndHandled(Id),
    /// A voice that is being cut. It is not heard again, but its scope lasts as long as it would have.
    Leaving {
        of: Id,
        serial: u64,
        frames: u64,
    },
    /// Where a layer's level comes among the motions.
    Curve(Spot),
    /// A scope for which the commands of this frame have left work.
    Queued(Id, Queue),
    /// An emitter, by its key, or else the listener, that has been moved on this frame.
    Moved(Option<NameId>),
    /// The game's latest sound, whose layers and script wait for the calls that follow it on this frame.
    Deferred(Id),
    /// The bits of what has changed on this frame, which binds and handlers have yet to be told of.
    Changed(u64),
    /// The same since a script's conditions were read, unless they are all to be read.
    Stale(Id, u64),
    /// How the sound of the next record is played.
    PlayOptions(PlayOptions),
    /// A command of the game's that waits for a beat.
    Cue(crate::command::Cue),
    /// A player's count of beats when it last left a playback or, for a playback, the count at its bar 1.
    BeatCount {
        of: Id,
        count: f64,
    },
    /// Where a sequence was last left.
    LastPlace {
        sequence: NameId,
        tick: i64,
    },
    /// How a player's waiting switch fades in, if not as it fades out.
    FadeIn {
        of: Id,
        fade: Option<Duration>,
    },
    /// A smoothed register on its way, or else the target of the bind before.
    Glide {
        spot: Spot,
        from: f64,
        to: f64,
        done: u64,
        frames: u64,
    },
    /// How far a sound was moved to fit the music.
    Tuned {
        of: Id,
        cents: f32,
    },
    /// A sound that rings on after the stop that played it.
    IsTail(Id),
}

/// A straight line that reaches its `target` in so many `frames`. For each still to go it is `slope` away.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    pub frames: u64,
    pub target: f32,
    pub slope: f32,
}

/// All of a voice that is on its way somewhere.
#[derive(Clone, Copy, Debug)]
pub struct Ramps {
    /// Its steered pitch, its glide, its own cutoff and its steered one.
    pub tone: [Option<Ramp>; 4],
    pub fade: Option<Ramp>,
    pub gate: Option<Ramp>,
    /// Its gain on each side.
    pub course: [Option<Ramp>; 2],
    /// The frames for which it dies away, if it has just been paused.
    pub tail: Option<u64>,
    /// The gain, pan, pitch and cutoff that it was last steered to.
    pub steered: [f32; 4],
    /// Its step for the rest of the quantum, if its pitch is moving.
    pub step: Option<Position>,
    /// Whether it has been heard.
    pub sounded: bool,
}

/// Why a voice is or is not heard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It counts against the limit.
    Audible,
    Paused,
    /// Virtual, because it is too quiet to hear.
    Silent,
    /// Virtual, because others outrank it.
    Outranked,
    /// In its last few milliseconds.
    Leaving,
}

#[derive(Clone, Copy, Debug)]
pub enum Pool {
    Players,
    Playbacks,
    Sounds,
    Scripts,
}

#[derive(Clone, Copy, Debug)]
pub enum Queue {
    Steering,
    Review,
}

/// A moment of a grid.
#[derive(Clone, Copy, Debug)]
pub enum Line {
    Count(Unit, i64),
    Marker(NameId),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct SavedListener {
    pub body: Body,
    pub still_in: Option<u64>,
    pub tracking: Option<Tracking>,
    pub eyes: Option<[f32; 3]>,
    /// Its right, its up and its ahead.
    pub facing: [[f32; 3]; 3],
}

/// A straight way that a script moves a sound along, in metres, and the share of it that lies behind.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub seconds: f32,
    pub progress: f32,
}

/// The latest moves of something whose velocity is worked out from them. Each number is frames ago.
#[derive(Clone, Copy, Debug)]
pub struct Tracking {
    pub anchor: ([f32; 3], u64),
    pub latest: u64,
    pub stride: Option<[f32; 3]>,
    pub cut: Option<([f32; 3], u64)>,
    pub shift: [f32; 3],
}

#[derive(Clone, Copy, Debug)]
pub struct SavedScope {
    pub id: Id,
    pub parent: Option<Id>,
    pub name: NameId,
    pub bank: NameId,
    pub emitter: Option<NameId>,
    pub life: Life,
    pub paused: bool,
    pub exempt: bool,
    pub crossfades: bool,
}

/// The first tick that a playback has yet to play.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The last marker before it, which of those of that name it is, and the ticks since.
    pub label: Option<(NameId, u32, Tick)>,
    /// For when that marker is gone.
    pub bar_beat: BarBeat,
    /// How far the playhead is past it.
    pub ahead: i128,
    pub late: i128,
}

/// Where a playback is headed.
#[derive(Clone, Copy, Debug)]
pub struct Course {
    pub counts_as: NameId,
    pub onward: Option<Route>,
    pub superseded: bool,
    pub leaves: Option<(i128, u64)>,
    pub ending: bool,
}

/// A part is looked for by name and channel, then by channel alone. Its index only decides between equals.
#[derive(Clone, Copy, Debug)]
pub struct PartId {
    pub name: NameId,
    pub channel: Option<u8>,
    pub index: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct SavedNote {
    pub serial: u64,
    pub part: PartId,
    pub struck: u8,
    pub velocity: u8,
    /// The instrument's bank and program.
    pub program: Option<(u16, u8)>,
}

#[derive(Clone, Copy, Debug)]
pub struct SavedSwitch {
    pub route: Route,
    pub via: Option<NameId>,
    pub grid: Grid,
    pub fade: Option<Duration>,
    pub behind: Option<Id>,
}

#[derive(Clone, Copy, Debug)]
pub struct SavedThread {
    pub pc: u32,
    pub counters: [i32; MAX_LOOP_DEPTH],
    pub wait: SavedWait,
    pub late: i128,
    pub for_stop: Option<Id>,
    pub awake: bool,
    /// For a sequence's main thread in its set-up: where it then goes on.
    pub entry: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum SavedWait {
    Ready,
    Time { left: i128, musical: bool },
    Sound(Id),
    Done,
}

/// A value, by name.
#[derive(Clone, Copy, Debug)]
pub enum Spot {
    Global(NameId),
    Local(Id, NameId),
    EmitterLocal(NameId, NameId),
    Variable(Id, NameId),
    Part(Id, PartId, Param),
    Tempo(Id),
    /// A part set of the player's script and a parameter, or else the tempo.
    Standing(Id, Option<(u32, Param)>),
    Sound(Id, Param),
    Share(Id),
    ScriptBus(NameId, BusParam),
    GameBus(NameId, BusParam),
    Snapshot(NameId),
    Fade(Id),
    /// A bus, and a setting of one of its effects or a send.
    Knob(NameId, NameId),
    Flight(Id),
    GameSound(Id, SoundParam),
}

/// How far a scope is on its way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Life {
    Live,
    /// Its `on stop` handlers are running; a fade of this many frames follows.
    Stopping(u64),
    Fading,
    /// It starts nothing more, and remains only while its voices and children do.
    Over,
    /// It was stopped while it stood still. Its `on stop` handlers run until they first wait, and then it closes.
    StoppingSuspended,
}

/// Where a switch leads. It goes by names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    pub plays: NameId,
    pub counts_as: NameId,
    pub entry: Entry,
    /// For `at same` by way of a transition: the beats that had gone by when that began.
    pub beats_before: i64,
}

/// Recent picks that one chooser avoids at most, since it remembers them in place.
pub const MAX_RECENT: usize = 128;

/// What a stream is for. With the name of the sound, list or script it identifies the stream, in saves too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Purpose {
    Sound,
    List,
    Script,
    Scatter,
    Notes,
}

/// Where something is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    pub position: [f32; 3],
    pub velocity: [f32; 3],
}

/// What scripts, fades and emitters do on top of a voice's own settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steering {
    /// A factor.
    pub gain: f32,
    /// From -1 to 1; added to its own.
    pub pan: f32,
    /// Added to its pitch.
    pub cents: f32,
    /// In Hz; see [`OPEN`]. A voice has one filter, so the lower of this and its own cutoff holds.
    pub lowpass: f32,
}

impl Default for Steering {
    fn default() -> Self {
        Self { gain: 1.0, pan: 0.0, cents: 0.0, lowpass: OPEN }
    }
}

/// What a new voice needs to carry on from an old one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The place in the sample.
    pub position: Position,
    /// The frames that it has run.
    pub age: u64,
    /// The age at which it was released.
    pub released: Option<u64>,
    /// The output rate that ages are counted at.
    pub rate: u32,
}

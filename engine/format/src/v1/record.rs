//! The records of a save.

use arrayvec::ArrayVec;

use super::code::{BusParam, Duration, Entry, Grid, Param};
use super::command::Cue;
use super::names::{Handle, NameId};
use super::time::{BarBeat, Unit};
use crate::record as working;
use crate::stored::{Stored, frozen};
use crate::v2::*;
use crate::v2::{PlayOptions, SoundParam};

frozen! {
    enum Record {
        Header { rate: u32, seed: u64 },
        Deck { purpose: Purpose, name: NameId, seed: u64, recent: ArrayVec<u16, 128>, cooling: u64 },
        HeldWrite { register: NameId, value: u8, frames: u64 },
        Listener { body: Body, still_in: Option<u64>, right: [f32; 3] },
        Emitter { name: NameId, body: Option<Body>, still_in: Option<u64> },
        PausedBus(bus: NameId),
        Duck { bus: NameId, by: NameId, depth: f32 },
        Snapshot { name: NameId, laid: bool },
        Player { scope: SavedScope, has_first: bool, awaiting: Option<Grid> },
        Playback { scope: SavedScope, place: Place, course: Course },
        Sound { scope: SavedScope, handle: Option<Handle>, drawn: Steering, offset: Option<[f32; 3]>, has_played: bool },
        Note { of: u64, note: SavedNote, written: u8, key: u8, left: Option<i128>, sostenuto: bool, age: u64 },
        NoteVoice { of: u64, note: SavedNote, zone: u16, sample: NameId, trim: f32, glide: f32, progress: Progress },
        Tail { of: u64, part: PartId, progress: Progress },
        SampleVoice { of: u64, sample: NameId, progress: Progress },
        Turns { of: u64, part: PartId, last_key: Option<u8>, turns: ArrayVec<(u8, u8), 128> },
        Playing { of: u64, current: Option<u64>, waiting: Option<SavedSwitch> },
        Call { callee: u64, caller: u64, for_stop: Option<u64> },
        Begun(of: u64),
        Scatter { of: u64, index: u8, left: u64 },
        Script { of: u64, shape: u32 },
        Thread { of: u64, is_main: bool, thread: SavedThread },
        Handler { of: u64, number: u16, holds: bool, served: bool },
        ScriptsDone,
        Value(spot: Spot, value: f64),
        PitchMap(spot: Spot, name: NameId),
        Sweep { spot: Spot, from: f64, to: f64, done: u64, frames: u64, by: Option<(u64, Option<u64>)> },
        Bind { spot: Spot, by: u64, pc: u32 },
        Drift { of: u64, offset: i64 } since 2,
        SweepDue(frames: u64) since 2,
        VoiceState { serial: u64, status: Status, ramps: Ramps } since 2,
        Draws { of: u64, draws: [f32; 3] } since 2,
        Score { of: u64, notes: u32, zones: u32 } since 2,
        GamePausedBus(bus: NameId) since 2,
        ListenerState(number: u8, listener: SavedListener) since 2,
        EmitterSurroundings { key: NameId, forward: Option<[f32; 3]>, occlusion: [f32; 2] } since 2,
        EmitterSend { key: NameId, bus: NameId, level: f32 } since 2,
        Flight(of: u64, flight: Flight) since 2,
        EmitterHistory { key: NameId, name: NameId, idle: u64, needs_place: bool, tracking: Option<Tracking> } since 2,
        EmittersLost since 2,
        Beat(seconds: f32) since 2,
        Layers(shape: u32) since 2,
        StemVoice { of: u64, part: PartId } since 2,
        Slot(pool: Pool, slot: u32) since 2,
        Line(of: u64, line: Line) since 2,
        EndHandled(of: u64) since 2,
        Leaving { of: u64, serial: u64, frames: u64 } since 2,
        Curve(spot: Spot) since 2,
        Queued(of: u64, queue: Queue) since 2,
        Moved(key: Option<NameId>) since 2,
        Deferred(of: u64) since 2,
        Changed(reads: u64) since 2,
        Stale(of: u64, reads: u64) since 2,
        PlayOptions(options: PlayOptions) since 2,
        Cue(cue: Cue) since 2,
        BeatCount { of: u64, count: f64 } since 2,
        Languages { voice: NameId, text: NameId } since 2,
        LastPlace { sequence: NameId, tick: i64 } since 2,
        FadeIn { of: u64, fade: Option<Duration> } since 2,
        Glide { spot: Spot, from: f64, to: f64, done: u64, frames: u64 } since 2,
        Tuned { of: u64, cents: f32 } since 2,
        IsTail(of: u64) since 2,
    };
    enum Line { Count(unit: Unit, count: i64), Marker(name: NameId), End };
    enum Purpose { Sound, List, Script, Scatter, Notes };
    struct Body { position: [f32; 3], velocity: [f32; 3] };
    struct SavedListener {
        body: Body, still_in: Option<u64>, tracking: Option<Tracking>, eyes: Option<[f32; 3]>, facing: [[f32; 3]; 3],
    };
    struct Flight { from: [f32; 3], to: [f32; 3], seconds: f32, progress: f32 };
    struct SavedScope {
        id: u64, parent: Option<u64>, name: NameId, bank: NameId, emitter: Option<NameId>, life: Life,
        paused: bool, exempt: bool, crossfades: bool,
    };
    enum Life { Live, Stopping(fade: u64), Fading, Over, StoppingSuspended };
    struct Place { label: Option<(NameId, u32, i64)>, bar_beat: BarBeat, ahead: i128, late: i128 };
    struct Course { counts_as: NameId, onward: Option<Route>, superseded: bool, leaves: Option<(i128, u64)>, ending: bool };
    struct Route { plays: NameId, counts_as: NameId, entry: Entry, beats_before: i64 };
    struct Steering { gain: f32, pan: f32, cents: f32, lowpass: f32 };
    struct PartId { name: NameId, channel: Option<u8>, index: u8 };
    struct SavedNote { serial: u64, part: PartId, struck: u8, velocity: u8, program: Option<(u16, u8)> };
    struct Progress { position: u64, age: u64, released: Option<u64>, rate: u32 };
    struct SavedSwitch { route: Route, via: Option<NameId>, grid: Grid, fade: Option<Duration>, behind: Option<u64> };
    struct SavedThread {
        pc: u32, counters: [i32; 16], wait: SavedWait, late: i128, for_stop: Option<u64>, awake: bool, entry: Option<u32>,
    };
    enum SavedWait { Ready, Time { left: i128, musical: bool }, Sound(id: u64), Done };
    enum Spot {
        Global(register: NameId), Local(of: u64, register: NameId), EmitterLocal(emitter: NameId, register: NameId),
        Variable(of: u64, name: NameId), Part(of: u64, part: PartId, param: Param), Tempo(of: u64),
        Standing(of: u64, setting: Option<(u32, Param)>), Sound(of: u64, param: Param), Share(of: u64),
        ScriptBus(bus: NameId, param: BusParam), GameBus(bus: NameId, param: BusParam), Snapshot(name: NameId),
        Fade(of: u64), Knob(bus: NameId, name: NameId) since 2, Flight(of: u64) since 2,
        GameSound(of: u64, param: SoundParam) since 2,
    };
}

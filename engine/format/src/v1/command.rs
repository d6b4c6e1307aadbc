//! The game's commands, which a save holds while they wait for a beat. They came after release 1.

use super::code::{BusParam, Duration, Entry, Grid};
use super::names::{Handle, NameId};
use crate::command as working;
use crate::stored::{Stored, frozen};
use crate::v2::{PlayOptions, SoundParam};

frozen! {
    struct Cue { player: NameId, beat: f64, command: Command };
    enum Command {
        Set { register: NameId, value: f32 },
        SetLocal { of: Subject, register: NameId, value: f32 },
        Start { player: NameId, on: Grid },
        Switch { player: Option<NameId>, switch: Switch },
        Call { player: Option<NameId>, sequence: NameId },
        Goto { player: Option<NameId>, label: NameId },
        Locate { player: NameId, bar: Option<i32>, after: Duration },
        Silence { sequence: NameId, part: u8, silent: bool },
        Play { sound: NameId, handle: Option<Handle>, emitter: Option<NameId>, options: PlayOptions },
        SetSound { subject: Subject, param: SoundParam, value: f32, over: Option<Duration> },
        SeekSound { handle: Handle, to: Duration },
        Note { instrument: NameId, key: u8, velocity: u8, length: Option<Duration> },
        Stop { subject: Subject, fade: Option<Duration> },
        Pause(subject: Subject),
        Resume(subject: Subject),
        Move { emitter: NameId, to: Placement, forward: Option<[f32; 3]> },
        Aim { emitter: NameId, forward: [f32; 3] },
        Occlude { emitter: NameId, amount: f32 },
        Send { emitter: NameId, bus: NameId, level: f32 },
        Remove { emitter: NameId },
        Listener { number: u8, place: ListenerPlace },
        RemoveListener(number: u8),
        SetBus { bus: NameId, param: BusParam, value: f32, over: Option<Duration> },
        SetKnob { bus: NameId, knob: NameId, value: f32, over: Option<Duration> },
        Snapshot { name: NameId, over: Option<Duration> },
        Release { name: NameId, over: Option<Duration> },
        Language { voice: NameId, text: NameId },
    };
    enum Subject { Handle(handle: Handle), Name(name: NameId) };
    struct Placement { position: [f32; 3], velocity: Option<[f32; 3]> };
    struct ListenerPlace { at: Placement, forward: Option<[f32; 3]>, up: Option<[f32; 3]>, from: Option<[f32; 3]> };
    struct Switch {
        to: NameId, on: Option<Grid>, via: Option<NameId>, fade: Option<Duration>, fades: [Option<Duration>; 2],
        at: Option<Entry>,
    };
}

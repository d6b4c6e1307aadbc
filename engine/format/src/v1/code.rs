//! Bytecode.

use super::names::{Name, NameId};
use super::time::Unit;
use crate::bank as working;
use crate::stored::{Stored, frozen};

frozen! {
    struct Script {
        code: Vec<Op>, handlers: Vec<Handler>, entries: Vec<(i64, u32)>, variables: Vec<Name>,
        part_sets: Vec<PartSet>, files: Vec<String>, sources: Vec<Location>,
    } later { glides, play_grids };
    struct Location { pc: u32, file: u32, track: Option<u32>, line: u32, column: u32, tick: Option<i64>, text: String };
    struct Handler { trigger: Trigger, body: u32 };
    enum Trigger { When { condition: u32, grid: Grid }, Every(grid: Grid), Stop };
    enum Grid { Now, Every(count: u16, unit: Unit), Marker(name: Option<NameId>), End };
    enum TimeUnit { Musical(unit: Unit), Seconds };
    struct Duration { numerator: i32, denominator: i32, unit: TimeUnit };
    enum Entry { Start, Label(name: NameId), Same, Last since 2 };
    enum EntryKind { Label, Same, Last since 2 };
    struct PartSet { all: bool, channels: Vec<u8>, names: Vec<NameId> };
    enum Param { Volume, Pan, Pitch, Lowpass, Transpose, Degrees, PitchMap, Mute, Program };
    enum BusParam { Gain, Lowpass, Reverb, Chorus };
    enum Target {
        Register(index: u32), Variable(slot: u16), Parts(set: u32, param: Param), Own(param: Param), Tempo,
        Bus(index: u32, param: BusParam), Knob(bus: u32, place: u8) since 2,
    };
    enum Binary {
        Add, Subtract, Multiply, Divide, Remainder, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
        And, Or, Min, Max, InParts since 2, Decibels since 2,
    };
    enum Op {
        Push(value: i32), Get(target: Target), Binary(operator: Binary), Not, Abs, Position(unit: Unit),
        Curve(index: u32), Element(list: u32), Pick(list: u32), CountSamples, Playing, Random, Yield,
        Jump(pc: u32), JumpUnless(pc: u32), Count(counter: u8), Repeat { counter: u8, passes: u16 }, Halt,
        Enter, At(tick: i64), EndPass, Seek { tick: i64, pc: u32 }, Goto,
        Set(target: Target), Sweep(target: Target, unit: TimeUnit), Bind(target: Target, pc: u32),
        Call, Switch { grid: Option<Grid>, via: bool, fade: Option<TimeUnit>, at: Option<EntryKind> },
        Start(grid: Grid), Stop(unit: Option<TimeUnit>), Pause, Resume, End, Play { wait: bool },
        Wait(unit: TimeUnit), Snapshot(unit: Option<TimeUnit>), Release(unit: Option<TimeUnit>), Emit,
        SwitchFading { grid: Option<Grid>, via: bool, fades: [Option<TimeUnit>; 2], at: Option<EntryKind> } since 2,
        Move(unit: Option<TimeUnit>) since 2,
    };
    struct Curve { name: Name, points: Vec<[f32; 2]> };
    struct List { name: Name, holds_names: bool, elements: Vec<i32> };
}

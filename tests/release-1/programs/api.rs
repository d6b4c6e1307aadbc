// The public API of release 1's `dalsegno`, written as code that compiles only while all of it is still there.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::{Read, Seek};
use std::ops::Deref;
use std::path::Path;
use std::time::Duration;

use dalsegno::{
    Batch, Beat, BusSetting, Clock, Config, Controls, Device, Engine, Error, ErrorKind, Event, EventKind, Grid, Id,
    Meter, Name, PendingSave, Position, Quality, Renderer, Result, Sound, Stats, Switch, Target, Time, VectorUnit,
};

macro_rules! implement {
    ($($($type:ty),+: $bounds:tt;)*) => {$($(implement!($type, $bounds);)+)*};
    ($type:ty, ($($bounds:tt)*)) => {{
        fn has<T: $($bounds)*>() {}
        has::<$type>();
    }};
}

macro_rules! fields {
    ($($type:ty { $($field:ident: $kind:ty),* $(,)? })*) => {$($(
        let _: fn(&mut $type) -> &mut $kind = |it| &mut it.$field;
    )*)*};
}

fn traits() {
    implement! {
        Batch, Controls, Engine, PendingSave: (Debug + Send + Sync + Unpin + 'static);
        Renderer: (Debug + Send + Unpin + 'static);
        Batch, Engine: (Deref<Target = Controls>);
        Engine: (Clone);
        Beat, Clock, Meter, Position, Stats, Time: (Copy + Debug + Default + PartialEq + Send + Sync);
        BusSetting: (Copy + Debug + PartialEq + Send + Sync);
        Config: (Clone + Debug + Default + PartialEq + Send + Sync);
        Device: (Clone + Debug + Eq + Send + Sync);
        Error: (Clone + Display + Eq + std::error::Error + Send + Sync + 'static);
        ErrorKind, EventKind: (Copy + Debug + Eq + Hash + Send + Sync);
        Event: (Clone + Debug + PartialEq + Send + Sync);
        Grid<'_>, Name<'_>, Switch<'_>, Target<'_>: (Copy + Debug + Send + Sync);
        Id: (Default);
        Id, Sound: (Copy + Debug + Ord + Hash + Send + Sync);
        Quality, VectorUnit: (Copy + Debug + Default + Eq + Send + Sync);
        Position: (From<[f32; 3]>);
        Time: (From<Duration>);
    }
}

fn conversions<'a>(text: &'a str, owned: &'a String, id: Id, sound: Sound, any: impl Into<Name<'a>> + Copy) {
    let _: [Name<'a>; 3] = [text.into(), owned.into(), id.into()];
    let _: (Switch<'a>, [Target<'a>; 2]) = (Switch::from(any), [Target::from(any), sound.into()]);
    let _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
}

fn structs() {
    fields! {
        Beat { bar: i32, beat: i32, phase: f32, next: u64 }
        Clock { rate: u32, heard: u64, rendered: u64, beat: Option<Beat> }
        Config {
            rate: u32, seed: u64, quality: Option<Quality>, dry: bool, vector_unit: VectorUnit, voices: u32,
            sounds: u32, players: u32, emitters: u32, registers: u32, buses: u32, banks: u32, queue: u32, events: u32,
            streams: u32, offline: bool, device: Option<String>, buffer: u32,
        }
        Device { id: String, name: String, is_default: bool }
        Event {
            kind: EventKind, frame: u64, name: String, id: Id, sound: Option<Sound>, value: u8, bar: i32, beat: i32,
            player: String, sequence: String, source: String, reason: String,
        }
        Meter { peak: [f32; 2], rms: [f32; 2] }
        Stats { voices: u32, virtual_voices: u32, sounds: u32, players: u32, load: f32, lost_events: u64 }
    }
}

fn variants(name: Name, sound: Sound, count: u16, length: f64, level: f32) {
    let _ = [BusSetting::Gain(level), BusSetting::Lowpass(level), BusSetting::Reverb(level), BusSetting::Chorus(level)];
    let _ = [Grid::Now, Grid::Beats(count), Grid::Bars(count), Grid::AnyMarker, Grid::Marker(name), Grid::End];
    let _ = const { [Grid::BEAT, Grid::BAR] };
    let _ = [Target::Sound(sound), Target::Name(name)];
    let _ = [Time::Default, Time::Seconds(length), Time::Beats(length), Time::Bars(length)];
}

/// A program may have cast these to numbers, so each list is in its order.
pub fn numbered_variants() -> [Vec<u8>; 4] {
    use ErrorKind::*;
    use EventKind::*;
    let events = [
        Beat, Bar, Marker, Emit, Register, SequenceStart, SequenceEnd, Jump, SoundStart, SoundEnd, SoundStolen,
        SoundBlocked, Error, Starved, DeviceChanged,
    ];
    [
        [Argument, UnknownName, Full, Io, Bank, Save, Device, Recording].map(|it| it as u8).into(),
        events.map(|it| it as u8).into(),
        [Quality::Sinc, Quality::Cubic, Quality::Linear, Quality::Spu].map(|it| it as u8).into(),
        [VectorUnit::Best, VectorUnit::Avx2, VectorUnit::Baseline, VectorUnit::Plain].map(|it| it as u8).into(),
    ]
}

fn plain_functions() {
    let _: fn() -> Vec<Device> = dalsegno::devices;
    let _: fn(&Config) -> Result<Engine> = Engine::open;
    let _: fn(&Config) -> Result<(Engine, Renderer)> = Engine::new;
    let _: fn(&Engine) -> Batch = Engine::batch;
    let _: fn(&Engine) -> Clock = Engine::clock;
    let _: fn(&Engine) -> Stats = Engine::stats;
    let _: fn(&Engine) -> Option<Event> = Engine::poll;
    let _: fn(&Engine) -> Option<Device> = Engine::device;
    let _: fn(&Engine, Option<&str>) -> Result<()> = Engine::set_device;
    let _: fn(&Engine) -> Result<PendingSave> = Engine::save;
    let _: fn(&Engine, &[u8]) -> Result<()> = Engine::restore;
    let _: fn(&Engine) -> Result<()> = Engine::record;
    let _: [fn(&Engine) -> Result<String>; 2] = [Engine::take_recording, Engine::stop_recording];
    let _: fn(&PendingSave) -> Option<&[u8]> = PendingSave::bytes;
    let _: fn(&PendingSave, Duration) -> Option<&[u8]> = PendingSave::wait;
    let _: fn(&Batch) -> Result<()> = Batch::submit;
    let _: fn(&Batch, u64) -> Result<()> = Batch::submit_at;
    let _: fn(&mut Renderer, &mut [f32]) = Renderer::render;
    let _: fn(&mut Renderer, &mut [i16]) = Renderer::render_i16;
    let _: fn(&Renderer) -> u32 = Renderer::latency;
    let _: fn(&mut Renderer, u32) = Renderer::set_output_latency;
    let _: fn(&Clock, u64) -> f64 = Clock::seconds_until;
    let _: fn(&Error) -> ErrorKind = Error::kind;
    let _: fn([f32; 3], [f32; 3]) -> Position = Position::moving;
    let _: fn(&str) -> Id = Id::of;
    let _: [u64; 2] = const { [Id::from_bits(1_u64).to_bits(), Sound::from_bits(1_u64).to_bits()] };
}

fn loading(
    engine: &Engine,
    path: impl AsRef<Path>,
    bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    reader: impl Read + Seek + Send + 'static,
) {
    let _: [Result<Id>; 3] = [engine.load(path), engine.load_bytes(bytes), engine.load_reader(reader)];
}

fn by_name<'a>(engine: &Engine, name: impl Into<Name<'a>> + Copy, grid: Grid<'a>, time: impl Into<Time> + Copy) {
    let _: (Result<()>, Option<u8>, Option<Meter>) = (engine.unload(name), engine.get(name), engine.meter(name));
    let _: Switch<'a> = Switch::to(name).player(name).on(grid).via(name).fade(time).at(name).at_same().at_start();
}

fn controls<'a>(
    it: &Controls,
    name: impl Into<Name<'a>> + Copy,
    target: impl Into<Target<'a>> + Copy,
    switch: impl Into<Switch<'a>>,
    time: impl Into<Time> + Copy,
    place: impl Into<Position> + Copy,
    (grid, setting, value, way): (Grid, BusSetting, i32, [f32; 3]),
) {
    let _: [(); 3] = [it.set(name, value), it.set_local(target, name, value), it.stop(target)];
    let _: [Result<Sound>; 2] = [it.play(name), it.play_on(name, name)];
    let _: [Result<()>; 15] = [
        it.start(name),
        it.start_on(name, grid),
        it.switch(switch),
        it.call(name, name),
        it.goto(name, name),
        it.silence(name, name, true),
        it.fade_out(target, time),
        it.pause(target),
        it.resume(target),
        it.move_emitter(name, place),
        it.remove_emitter(name),
        it.move_listener(place, way, way),
        it.set_bus(name, setting, time),
        it.snapshot(name, time),
        it.release(name, time),
    ];
}

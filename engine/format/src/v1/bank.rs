//! A bank's tables, apart from instruments and bytecode.

use std::ops::Range;

use super::code::{BusParam, Duration, Entry, Grid};
use super::names::{Name, NameId};
use super::time::TimeMap;
use crate::bank as working;
use crate::stored::{Stored, frozen};
use crate::v2::{KeyParam, ToneParam, Vorbis};

frozen! {
    struct About { name: Name, voices: u32, music_voices: u32, profile: Profile, room: Option<Room> }
        later { ps1_room, ceiling };
    enum Profile { Modern, Ps1 };
    struct Register {
        name: Name, doc: String, default: u8, values: Vec<(Name, u8)>, out: bool, local: bool, hysteresis: u8, hold: f32,
    } later { smooth, controller };

    struct Sample {
        name: String, rate: f64, channels: u8, frames: u32, looped: Option<Range<u32>>, codec: Codec, bytes: Range<u64>,
    };
    enum Codec { Pcm16, Adpcm(history: AdpcmHistory), Stream(stream: Stream) };
    struct AdpcmHistory { checkpoints: Vec<[i16; 2]>, at_loop: [[i16; 2]; 2] };
    struct Stream { heads: Vec<StreamHead>, encoding: StreamEncoding, pages: Vec<StreamPage> };
    struct StreamHead { frames: Range<u32>, bytes: Range<u64> };
    enum StreamEncoding { Pcm16, Vorbis { headers: Vec<u8> }, SharedVorbis(vorbis: Vorbis) since 2 };
    struct StreamPage { bytes: Range<u32>, skip: u16, checksum: u32 };

    struct Sequence {
        name: Name, time: TimeMap, end: i64, looped: bool, parts: Vec<Part>, notes: Vec<Note>,
        controls: Vec<ControlChange>, markers: Vec<Marker>, script: Option<u32>, bus: u32, gain: f32, priority: u8,
    } later { loop_start, stem_gains, stretches, chords, register_curves };
    struct Part { name: Name, source: PartSource };
    enum PartSource { Midi { channel: u8, lane: u16 }, Stem { sample: u32 } };
    struct Note { tick: i64, length: i64, part: u8, key: u8, velocity: u8 };
    struct ControlChange { tick: i64, lane: u16, control: Control, value: i32 };
    enum Control {
        Controller(number: u8), Program, Bend, BendRange, Tuning, Pressure, ScaleTuning(key: u8), VibratoRange,
        KeySwitch since 2, HeldSwitch since 2,
        Mono since 2, Tone(param: ToneParam) since 2, Key(key: u8, param: KeyParam) since 2, NoteOn since 2,
        NoteOff(key: u8) since 2, SoundOff since 2, SostenutoOnHeldKeys since 2,
    };
    struct Marker { name: Name, tick: i64, pc: u32 };
    struct Player { name: Name, sequence: Option<u32>, script: Option<u32> };
    struct Transition {
        from: Vec<NameId>, to: Vec<NameId>, on: Option<Grid>, via: Option<u32>, into: Option<u32>,
        fade: Option<Duration>, at: Option<Entry>,
    } later { fades };
    struct PitchMap { name: Name, tones: Tones, held: Held };
    enum Tones { Scale(classes: Vec<u8>), Table(keys: Vec<u8>) };
    enum Held { Keep, Restrike, Glide(seconds: f32) };

    struct Sound {
        name: Name, samples: Vec<(u32, f32)>, pick: Pick, repeat: Repeat, polyphony: u32, limit: Limit, cooldown: f32,
        priority: u8, gain: [f32; 2], pitch: [f32; 2], pan: [f32; 2], bus: Option<u32>, script: Option<u32>,
        distance: Distance, layers: Vec<Layer>, scatter: Vec<Scatter>,
    } later { cone, spread, occlusion, sends, fade_in, fade_out, offset, tuning, fixed_layers };
    enum Pick { Random, NoRepeat, InOrder };
    enum Repeat { Once, Loop, Chain };
    enum Limit { Steal, Block };
    struct Distance { near: f32, far: f32, rolloff: Rolloff, doppler: f32 } later { lowpass, reverb, sends };
    enum Rolloff { Inverse, Linear, Curve(index: u32) };
    struct Layer { sound: u32, register: u32, curve: u32 };
    struct Scatter { sound: u32, density: f32, register: Option<u32>, curve: Option<u32>, distance: Option<[f32; 2]> };

    struct Bus { name: Name, parent: Option<u32>, settings: BusSettings, polyphony: u32, limit: Limit, ducks: Vec<Duck> }
        later { effects, sends, centre, lfe };
    struct BusSettings { gain: f32, lowpass: f32, reverb: f32, chorus: f32 };
    struct Duck { by: u32, gain: f32, attack: f32, release: f32 };
    struct Snapshot { name: Name, settings: Vec<(u32, BusParam, f32)>, room: Option<Room>, fade: f32 }
        later { trims, knobs };
    struct Room { decay: f32, damping: f32, size: f32, predelay: f32, gain: f32 };
}

//! Stored types that came after release 1. Once a release has written one, it is as fixed as those of [`crate::v1`].

use crate::stored::{Stored, frozen};
use crate::v1::{Duration, Grid};

mod working {
    pub use crate::bank::*;
    pub use crate::play::*;
    pub use crate::record::{Pool, Queue, Ramp, Ramps, Status, Tracking};
}

frozen! {
    struct KeySwitches { last: Option<[u8; 2]>, is_default: bool, down: Option<u8>, up: Option<u8>, previous: Option<u8> };
    enum ToneParam { VibratoRate, VibratoDepth, VibratoDelay, Cutoff, Resonance, Attack, Decay, Release };
    enum KeyParam { Pressure, Pitch, FinePitch, Level, Pan, Reverb, Chorus };
    struct Vorbis { headers: u32, peak: f32 };
    struct Ramp { frames: u64, target: f32, slope: f32 };
    struct Ramps {
        tone: [Option<Ramp>; 4], fade: Option<Ramp>, gate: Option<Ramp>, course: [Option<Ramp>; 2], tail: Option<u64>,
        steered: [f32; 4], step: Option<u64>, sounded: bool,
    };
    enum Status { Audible, Paused, Silent, Outranked, Leaving };
    enum Pool { Players, Playbacks, Sounds, Scripts };
    enum Queue { Steering, Review };
    struct Tracking { anchor: ([f32; 3], u64), latest: u64, stride: Option<[f32; 3]>, cut: Option<([f32; 3], u64)>, shift: [f32; 3] };
    enum SoundParam { Gain, Pitch, Pan, Lowpass };
    struct PlayOptions {
        settings: [f32; 4], from: Option<Duration>, fade: Option<Duration>, looping: Option<bool>, next: Option<Grid>,
    };
}

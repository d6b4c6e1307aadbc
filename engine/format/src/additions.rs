//! Stored types of the sections that banks have gained since release 1. They are as fixed as those of [`crate::v2`].

use std::ops::Range;

use crate::bank as working;
use crate::stored::{Stored, frozen};
use crate::v1::{Duration, Name, NameId};
use crate::v2::Vorbis;

frozen! {
    struct Effect { name: Name, kind: EffectKind, values: Vec<f32>, sidechain: Option<u32>, response: Option<Response> };
    enum EffectKind {
        Lowpass, Highpass, Bell, Lowshelf, Highshelf, Compressor, Distortion, Delay, Reverb, Convolution,
        Ps1Reverb(room: Ps1Room),
    };
    enum Ps1Room { Room, StudioSmall, StudioMedium, StudioLarge, Hall, HalfEcho, SpaceEcho, ChaosEcho, Delay };
    struct Dialogue { languages: Vec<Name>, spoken: u8, lines: Vec<DialogueLine> };
    struct DialogueLine { sound: u32, speaker: String, texts: Vec<String> };
    struct Speech { of: Name, language: Name, takes: Vec<(NameId, Vec<(u32, f32)>)> };
    struct SampleMarkers { sample: u32, markers: Vec<(u32, Name)> };
    struct Packed {
        vorbis: Vorbis, bytes: Range<u64>, checksum: u32, skip: u16, channels: u8, frames: u32, corrections: Vec<(u32, Vec<i16>)>,
    };
    struct Cone { inner: f32, outer: f32, gain: f32, lowpass: f32 };
    struct Occlusion { gain: f32, lowpass: f32, sends: f32 };
    struct Glide { pc: u32, over: Duration, starts_there: bool };
    struct Tuning { to: Harmony, roots: Vec<(u32, f32)> };
    enum Harmony { Chord, Scale };
    struct Response { rate: u32, channels: Vec<Vec<f32>> };
}

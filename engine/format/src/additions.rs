//! Stored types of the sections that banks have gained since release 1. They are as fixed as those of [`crate::v2`].

use crate::bank as working;
use crate::stored::{Stored, frozen};
use crate::v1::Name;

frozen! {
    struct Effect { name: Name, kind: EffectKind, values: Vec<f32>, sidechain: Option<u32>, response: Option<Response> };
    enum EffectKind {
        Lowpass, Highpass, Bell, Lowshelf, Highshelf, Compressor, Distortion, Delay, Reverb, Convolution,
        Ps1Reverb(room: Ps1Room),
    };
    enum Ps1Room { Room, StudioSmall, StudioMedium, StudioLarge, Hall, HalfEcho, SpaceEcho, ChaosEcho, Delay };
    struct Response { rate: u32, channels: Vec<Vec<f32>> };
}

//! Looping voices, described so that any mixer can play them.

use std::f64::consts::TAU;

pub const SAMPLE_RATE: u32 = 44_100;
/// Two seconds, which is also a whole number of ADPCM blocks.
pub const SAMPLE_FRAMES: usize = 88_200;

pub struct Scene {
    pub name: &'static str,
    /// Mono, at [`SAMPLE_RATE`].
    pub samples: Vec<Vec<i16>>,
    pub voices: Vec<Voice>,
}

pub struct Voice {
    pub sample: usize,
    /// A factor on the sample's rate.
    pub pitch: f64,
    pub gain: f64,
    /// From -1 to 1.
    pub pan: f64,
    /// How far into its sample it is, from 0 to 1.
    pub offset: f64,
}

impl Scene {
    /// MIX: 256 voices on 16 samples of noise, each with its own place, pitch, gain and pan.
    pub fn mix() -> Self {
        let mut state = 1_u64;
        let mut random = move || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 40) as f64 / f64::from(1 << 24)
        };
        let samples =
            (0..16).map(|_| (0..SAMPLE_FRAMES).map(|_| ((random() - 0.5) * 32768.0) as i16).collect()).collect();
        let voice = |index: usize| Voice {
            sample: index % 16,
            pitch: 0.5 + 1.5 * random(),
            gain: 0.01 + 0.03 * random(),
            pan: 2.0 * random() - 1.0,
            offset: random(),
        };
        Self { name: "mix", samples, voices: (0..256).map(voice).collect() }
    }

    /// One voice on a tone at -6 dBFS.
    pub fn tone(name: &'static str, hertz: f64, pitch: f64) -> Self {
        let frame = |at| (16384.0 * (TAU * hertz * at as f64 / f64::from(SAMPLE_RATE)).sin()).round() as i16;
        let voices = vec![Voice { sample: 0, pitch, gain: 1.0, pan: 0.0, offset: 0.0 }];
        Self { name, samples: vec![(0..SAMPLE_FRAMES).map(frame).collect()], voices }
    }
}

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

/// Voices that circle the listener at a metre, each at a height of its own, once in four seconds.
#[derive(Clone)]
pub struct Orbit {
    /// Every voice's place at each move of a lap.
    laps: Vec<Vec<[f32; 3]>>,
    blocks: usize,
}

impl Orbit {
    /// Blocks from one move to the next, which makes about 60 a second.
    pub const BLOCKS: usize = 3;

    /// `tilt` is how far, in radians, the highest is above the horizon and the lowest below it.
    pub fn new(voices: usize, tilt: f64) -> Self {
        let place = |step: usize, voice: usize| {
            let (round, up) = (TAU * (step as f64 / 250.0 + voice as f64 * 0.382), tilt * (voice as f64).sin());
            [round.sin() * up.cos(), up.sin(), round.cos() * up.cos()].map(|axis| axis as f32)
        };
        Self { laps: (0..250).map(|step| (0..voices).map(|voice| place(step, voice)).collect()).collect(), blocks: 0 }
    }

    /// The voices' new places before the next block, if they move then.
    pub fn moves(&mut self) -> &[[f32; 3]] {
        self.blocks += 1;
        if self.blocks % Self::BLOCKS == 1 { &self.laps[self.blocks / Self::BLOCKS % self.laps.len()] } else { &[] }
    }
}

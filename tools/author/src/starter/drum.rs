//! Synthesises one drum from layers that each die away.

use dalsegno_media::audio::Audio;

use super::signal::{self, Random, dying, sine};

const RATE: f64 = 44_100.0;

/// The frequencies of a cymbal's oscillators, over its lowest. No two are in a simple ratio.
const CLANG: [[f64; 2]; 3] = [[1.0, 4.73], [1.483, 3.371], [1.932, 2.546]];

/// What a layer sounds.
#[derive(Clone, Copy)]
pub enum Generator {
    /// A sine that starts at `bend` times its frequency and settles within the first sixth of the layer.
    Tone { hertz: f64, bend: f64 },
    /// A band of noise.
    Noise { hertz: f64, q: f64 },
    /// Square waves from `base` up, multiplied in pairs, and of those the band around `hertz`.
    Metal { base: f64, hertz: f64 },
}

/// `(generator, RMS at the onset, seconds to fall by 60 dB)`
pub type Layer = (Generator, f64, f64);

/// One key of the kit.
#[derive(Clone, Copy)]
pub struct Drum {
    pub key: u8,
    pub name: &'static str,
    pub layers: &'static [Layer],
    /// Scales every frequency, and the lengths the other way, so that one recipe makes drums of several sizes.
    pub tuning: f64,
    /// Seconds to reach full level.
    pub attack: f64,
    /// How many times it is struck, and the seconds between. Each stroke but the last is cut short.
    pub strokes: (usize, f64),
    /// Decibels, from a peak at full scale.
    pub gain: f32,
    /// From -1 to 1.
    pub pan: f32,
    /// Drums that share a number other than 0 cut each other off.
    pub choke: u8,
}

impl Drum {
    pub const fn new(key: u8, name: &'static str, layers: &'static [Layer], gain: f32, pan: f32) -> Self {
        Self { key, name, layers, tuning: 1.0, attack: 0.0004, strokes: (1, 0.0), gain, pan, choke: 0 }
    }

    pub const fn tuned(self, tuning: f64) -> Self {
        Self { tuning, ..self }
    }

    pub const fn soft(self, attack: f64) -> Self {
        Self { attack, ..self }
    }

    pub const fn strokes(self, count: usize, gap: f64) -> Self {
        Self { strokes: (count, gap), ..self }
    }

    pub const fn choke(self, choke: u8) -> Self {
        Self { choke, ..self }
    }

    /// Its sample, which starts and ends in silence.
    pub fn synthesise(&self) -> Audio {
        let mut random = Random::new(u64::from(self.key));
        let gap = (self.strokes.1 * RATE) as usize;
        let last_stroke = (self.strokes.0 - 1) * gap;
        let mut samples = Vec::new();
        for &(generator, level, seconds) in self.layers {
            let seconds = seconds / self.tuning.sqrt();
            let frames = last_stroke + (seconds * RATE) as usize;
            let early = (1..self.strokes.0).flat_map(|_| dying(3.0 * self.strokes.1, RATE).take(gap));
            let mut layer = self.sound(generator, frames, &mut random);
            layer.iter_mut().zip(early.chain(dying(seconds, RATE))).for_each(|(x, envelope)| *x *= level * envelope);
            signal::fade(layer.iter_mut().rev(), frames / 8);
            samples.resize(samples.len().max(frames), 0.0);
            samples.iter_mut().zip(layer).for_each(|(sum, x)| *sum += x);
        }
        signal::fade(samples.iter_mut(), (self.attack * RATE) as usize);
        // Rounding off the few highest peaks, as tape would, buys some 2 dB of level.
        let drive = 1.2 / signal::peak(&samples);
        let round_off = |x: &f64| (1.25 * x * drive / (1.0 + (x * drive) * (x * drive)).sqrt()) as f32;
        Audio {
            rate: RATE,
            channels: vec![samples.iter().map(round_off).collect()],
            looped: None,
            root: None,
            speakers: None,
        }
    }

    fn sound(&self, generator: Generator, frames: usize, random: &mut Random) -> Vec<f64> {
        match generator {
            Generator::Tone { hertz, bend } => {
                let mut turns = 0.0;
                let advance = |early: f64| {
                    turns += hertz * self.tuning * (1.0 + (bend - 1.0) * early) / RATE;
                    std::f64::consts::SQRT_2 * sine(turns)
                };
                dying(frames as f64 / RATE / 3.0, RATE).take(frames).map(advance).collect()
            }
            Generator::Noise { hertz, q } => {
                signal::band((0..frames).map(|_| random.noise()), hertz * self.tuning, q, RATE)
            }
            Generator::Metal { base, hertz } => {
                let steps =
                    CLANG.map(|pair| pair.map(|ratio| (ratio * base * self.tuning / RATE * 4_294_967_296.0) as u32));
                let clang = |frame: u32| {
                    let is_low = |[a, b]: &&[u32; 2]| (a.wrapping_mul(frame) ^ b.wrapping_mul(frame)) >> 31 == 1;
                    steps.iter().filter(is_low).count() as f64 - 1.5
                };
                let once = signal::band((0..frames as u32).map(clang), hertz * self.tuning, 1.0, RATE);
                signal::band(once.into_iter(), hertz * self.tuning, 0.7, RATE)
            }
        }
    }
}

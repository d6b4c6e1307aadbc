//! Sound effects, each a function of time and white noise.

mod body;
mod engine;
mod outdoors;
mod speech;

use std::io::Cursor;

use dalsegno_author::starter::signal::{self, Random};
use dalsegno_media::audio::{self, Audio, Depth};

pub use self::{body::*, engine::*, outdoors::*, speech::*};
use crate::File;

/// Nothing in these effects lies above 9 kHz.
const RATE: f64 = 22_050.0;

pub struct Clip {
    rate: f64,
    channels: Vec<Vec<f64>>,
    loops: bool,
}

impl Clip {
    /// A sound that starts and ends in silence.
    fn once(seconds: f64, seed: u64, sound: impl FnMut(f64, f64) -> f64) -> Self {
        let mut samples = pass(RATE, seconds, seed, sound);
        signal::fade(samples.iter_mut(), 24);
        signal::fade(samples.iter_mut().rev(), 400);
        Self { rate: RATE, channels: vec![samples], loops: false }
    }

    /// A loop. It is run twice on the same noise and the second pass is kept, so its filters end as they began. The
    /// rest is up to `sound`: all that it does must fit a whole number of times into `seconds`.
    fn cycle(rate: f64, seconds: f64, seed: u64, mut sound: impl FnMut(f64, f64) -> f64) -> Self {
        pass(rate, seconds, seed, &mut sound);
        Self { rate, channels: vec![pass(rate, seconds, seed, sound)], loops: true }
    }

    /// This on the left, and `right` on the right.
    fn beside(mut self, right: Self) -> Self {
        self.channels.extend(right.channels);
        self
    }

    /// Its file, at an RMS of -18 dB unless its peaks leave no room for that.
    pub fn file(&self, stem: &str) -> File {
        let all = self.channels.concat();
        let scale = (signal::amplitude(-18.0) / signal::rms(&all)).min(0.9 / signal::peak(&all));
        let channels = self.channels.iter().map(|side| side.iter().map(|x| (x * scale) as f32).collect()).collect();
        let looped = self.loops.then(|| 0..self.channels[0].len());
        wav(stem, &Audio { rate: self.rate, channels, looped, root: None, speakers: None })
    }
}

fn pass(rate: f64, seconds: f64, seed: u64, mut sound: impl FnMut(f64, f64) -> f64) -> Vec<f64> {
    let mut random = Random::new(seed);
    (0..(seconds * rate) as u32).map(|frame| sound(f64::from(frame) / rate, random.noise())).collect()
}

/// A 16-bit file.
pub fn wav(stem: &str, audio: &Audio) -> File {
    let mut bytes = Cursor::new(Vec::new());
    audio::write_wav(&mut bytes, audio, Depth::Int16).expect("a vector takes any bytes");
    File { path: format!("{stem}.wav"), bytes: bytes.into_inner() }
}

/// Rises smoothly from 0 to 1 and back as `progress` goes from 0 to 1, and is 0 outside.
fn arch(progress: f64) -> f64 {
    0.5 - 0.5 * signal::sine(progress.clamp(0.0, 1.0) + 0.25)
}

/// Falls by 60 dB in `seconds`.
fn dying(time: f64, seconds: f64) -> f64 {
    signal::amplitude(-60.0 * time / seconds)
}

//! Audio to put in projects.

use std::f64::consts::TAU;

use crate::{Audio, RATE};

/// One channel at [`RATE`].
pub fn mono(samples: impl IntoIterator<Item = f32>) -> Audio {
    Audio { rate: RATE as f64, channels: vec![samples.into_iter().collect()], ..Audio::default() }
}

/// Two channels from two mono signals of one length.
pub fn stereo(left: &Audio, right: &Audio) -> Audio {
    Audio { channels: vec![left.channels[0].clone(), right.channels[0].clone()], ..left.clone() }
}

/// A sine of amplitude 0.5 that starts at zero. It loops cleanly if it holds a whole number of cycles.
pub fn tone(hz: f64, seconds: f64) -> Audio {
    tone_at(RATE as f64, hz, seconds)
}

/// [`tone`] at another rate.
pub fn tone_at(rate: f64, hz: f64, seconds: f64) -> Audio {
    let sample = |frame| (0.5 * (TAU * hz * frame as f64 / rate).sin()) as f32;
    Audio { rate, ..mono((0..(seconds * rate).round() as usize).map(sample)) }
}

/// One frame of 0.5, then a millisecond of silence.
pub fn impulse() -> Audio {
    mono(std::iter::once(0.5).chain([0.0; RATE / 1000]))
}

/// A constant, in which any change of gain can be read directly.
pub fn steady(level: f32, seconds: f64) -> Audio {
    mono(std::iter::repeat_n(level, (seconds * RATE as f64).round() as usize))
}

/// White noise within ±0.25 that 16 bits hold exactly.
pub fn noise(seed: u64, frames: usize) -> Audio {
    let step =
        |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
    let states = std::iter::successors(Some(seed), step).skip(2).take(frames);
    mono(states.map(|state| f32::from((state >> 48) as i16 >> 2) / 32768.0))
}

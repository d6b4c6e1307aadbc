//! Turns a [`Room`] into the reverb's delays and gains.

use std::f32::consts::{LN_10, TAU};

use dalsegno_format::bank::Room;

use super::delay::READ;
use crate::plane::bounded;

/// Delay lines in the network.
pub const LINES: usize = 16;

/// The lines of the largest room, in milliseconds. No two are in a simple ratio, so their echoes do not pile up.
const LENGTHS: [f32; LINES] =
    [29.3, 53.9, 36.7, 71.3, 31.9, 61.1, 42.1, 83.9, 47.3, 33.7, 77.9, 39.7, 57.7, 44.9, 66.7, 50.3];

pub const LONGEST_PREDELAY: f32 = 0.1;

/// The pitch, in Hz, at which `damping` is exact.
const HIGHS: f32 = 5000.0;

/// Where one line is read, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tap {
    pub frames: usize,
    /// The weights of the frame at that delay, and of the two on each side of it.
    pub centre: f32,
    pub sides: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub room: Room,
    pub lines: [Tap; LINES],
    pub predelay: usize,
    /// The gain of the return.
    pub level: f32,
}

/// A line's delay in frames.
pub fn line_frames(line: usize, size: f32, rate: f32) -> usize {
    // At low rates the shortest lines would all come to a quantum; adding one keeps them apart.
    READ + (LENGTHS[line] * (0.2 + 0.8 * size) * rate / 1000.0) as usize
}

impl Tuning {
    pub fn new(room: &Room, rate: f32) -> Self {
        let decay = bounded(room.decay, 0.1, 30.0);
        let high_decay = decay * (1.0 - 0.9 * bounded(room.damping, 0.0, 1.0));
        let angle = TAU * (HIGHS / rate).min(0.2);
        let loss_at_highs = 1.0 - (libm::cosf(angle) + libm::cosf(2.0 * angle)) / 2.0;

        let mut kept_power = 0.0;
        let lines = std::array::from_fn(|line| {
            let frames = line_frames(line, bounded(room.size, 0.0, 1.0), rate);
            let kept = |decay: f32| libm::expf(-3.0 * LN_10 * frames as f32 / (rate * decay));
            let gain = kept(decay);
            // Past 0.64 the filter's deepest dip would turn over and rise again.
            let blend = ((1.0 - kept(high_decay) / gain) / loss_at_highs).min(0.64);
            kept_power += gain * gain / LINES as f32;
            Tap { frames, centre: gain * (1.0 - blend), sides: gain * blend / 4.0 }
        });
        // A long tail holds more energy. Taking that out makes a send of 1 about as loud as the dry sound in any room.
        let level = ((1.0 - kept_power) / kept_power).sqrt() * libm::exp10f(bounded(room.gain, -200.0, 40.0) / 20.0);
        let predelay = (bounded(room.predelay, 0.0, LONGEST_PREDELAY) * rate) as usize;
        Self { room: *room, lines, predelay, level }
    }
}

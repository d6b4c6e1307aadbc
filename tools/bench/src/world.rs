//! GAME's world, described so that any mixer can play it.

use std::f64::consts::TAU;

use crate::scene::{Orbit, SAMPLE_RATE, Scene};

pub const EMITTERS: usize = 200;
pub const STEMS: usize = 4;
/// Metres at which a sound begins to fade, and at which it has gone.
pub const REACH: [f32; 2] = [2.0, 60.0];
/// What each emitter sends to its room, in dB.
pub const SEND: f32 = -9.0;
/// The music's EQ: each band's Hz and dB.
pub const BANDS: [(f32, f32); 3] = [(200.0, -3.0), (1000.0, 2.0), (5000.0, 3.0)];

/// Moves in a lap.
const LAP: usize = 1000;

/// A position and a velocity.
pub type Body = [[f32; 3]; 2];

/// What the game does in one of its frames.
pub struct Frame<'a> {
    pub bodies: &'a [Body],
    /// The emitter that plays a shot.
    pub shot: Option<usize>,
}

#[derive(Clone)]
pub struct World {
    laps: Vec<Vec<Body>>,
    blocks: usize,
}

impl World {
    /// Emitters circle the listener at 3 to 23 m, once in 16 seconds.
    pub fn new() -> Self {
        let body = |step: usize, emitter: usize| {
            let (radius, angle) =
                (3.0 + 0.1 * emitter as f64, TAU * (step as f64 / LAP as f64 + emitter as f64 * 0.382));
            // Each circle is off centre, so that distances change and there is Doppler.
            let at = [radius * (angle.sin() + 0.3), 0.0, radius * angle.cos()];
            let velocity = [angle.cos(), 0.0, -angle.sin()].map(|axis| axis * radius * TAU / 16.0);
            [at, velocity].map(|vector| vector.map(|axis| axis as f32))
        };
        Self { laps: (0..LAP).map(|step| (0..EMITTERS).map(|at| body(step, at)).collect()).collect(), blocks: 0 }
    }

    pub fn start(&self) -> &[Body] {
        &self.laps[0]
    }

    /// The game's frame before the next block, if it has one then. Every other frame has a shot.
    pub fn frame(&mut self) -> Option<Frame<'_>> {
        self.blocks += 1;
        let number = self.blocks.is_multiple_of(Orbit::BLOCKS).then_some(self.blocks / Orbit::BLOCKS)?;
        Some(Frame {
            bodies: &self.laps[number % LAP],
            shot: number.is_multiple_of(2).then_some(number * 37 / 2 % EMITTERS),
        })
    }
}

/// Half a second, in mono.
pub fn shot(scene: &Scene) -> Vec<i16> {
    scene.samples[0][..SAMPLE_RATE as usize / 2].iter().map(|frame| frame / 16).collect()
}

/// Eight seconds of interleaved stereo.
pub fn stem(scene: &Scene) -> Vec<i16> {
    scene.samples[..8].iter().flatten().map(|sample| sample / 8).collect()
}

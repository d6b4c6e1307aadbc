//! Noise that makes the error of rounding independent of the signal.

/// Triangular noise of one step. It is the same on every run.
pub struct Dither {
    state: u64,
    step: f32,
}

impl Dither {
    /// For samples that will be rounded to so many bits.
    pub fn new(bits: u8) -> Self {
        Self { state: 0x2545_f491_4f6c_dd1d, step: 2.0 / (1_u32 << bits) as f32 }
    }

    /// Adds the noise, going on from the last call.
    pub fn add(&mut self, samples: &mut [f32]) {
        for sample in samples {
            *sample += (self.uniform() - self.uniform()) * self.step;
        }
    }

    fn uniform(&mut self) -> f32 {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 40) as f32 / (1 << 24) as f32
    }
}

//! Lets an effect with delay lines fall asleep once its tail has died away, so that it costs nothing.

use dalsegno_format::QUANTUM;

use crate::plane::Plane;
use crate::signal::Signal;
use crate::simd::{Unit, vectorized};

/// A signal below this (-110 dB) does not keep an effect awake.
pub const INAUDIBLE: f32 = 3e-6;

pub struct Sleep {
    /// Frames for which an input can be on its way and not yet heard.
    memory: usize,
    /// Frames until it falls asleep, if it hears and makes nothing more.
    awake: usize,
}

impl Sleep {
    pub fn new(memory: usize) -> Self {
        Self { memory, awake: 0 }
    }

    pub fn tail(&self) -> usize {
        self.awake
    }

    /// The mono bus that the effect listens to and its peak, or `None` if the effect can sleep through this quantum.
    pub fn listen<'a>(&self, unit: Unit, bus: Option<&'a Signal>) -> Option<(&'a Plane, f32)> {
        let (input, peak) = match bus.filter(|bus| !bus.is_silent()).map(|bus| &bus.planes()[0]) {
            Some(input) => (input, vectorized!(unit, simd => input.peak(simd))),
            None => (&Plane::SILENT, 0.0),
        };
        (peak > INAUDIBLE || self.awake > 0).then_some((input, peak))
    }

    /// Lets a quantum with this peak pass. True if the effect falls asleep, and must be cleared.
    pub fn pass(&mut self, peak: f32) -> bool {
        self.awake = if peak > INAUDIBLE { self.memory } else { self.awake.saturating_sub(QUANTUM) };
        self.awake == 0
    }
}

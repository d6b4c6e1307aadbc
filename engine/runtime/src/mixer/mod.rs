//! Turns the conductor's runs into stereo audio, one quantum at a time.
#![allow(missing_docs, dead_code)]

use dalsegno_core::QUANTUM;
use dalsegno_core::bank::Bank;
use dalsegno_core::output::{Mix, Run};

/// How voices are resampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    #[default]
    Sinc,
    Cubic,
    Linear,
    Spu,
}

/// The widest vector unit that the mixer may use. All give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorUnit {
    #[default]
    Best,
    Avx2,
    Baseline,
    Plain,
}

/// A bus's level of late, left and right, where 1 is full scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Meter {
    pub peak: [f32; 2],
    pub rms: [f32; 2],
}

/// What is fixed when a mixer is made.
#[derive(Clone, Copy, Debug)]
pub struct MixerSettings {
    pub rate: u32,
    /// `None` is `Spu` for a bank with the PS1 profile and `Sinc` for any other.
    pub quality: Option<Quality>,
    pub voice_slots: usize,
    pub buses: usize,
    pub vector_unit: VectorUnit,
    /// No reverb or chorus.
    pub dry: bool,
}

/// Supplies the frames of streamed samples.
pub trait StreamSource {
    /// Writes the run's unrolled signal from frame `first` on, which may be negative, to all of `left` and `right`.
    /// `right` is empty for a mono sample.
    fn fill(&mut self, run: &Run, bank: &Bank, first: i64, left: &mut [i16], right: &mut [i16]);
}

/// Plays every stream as silence.
pub struct NoStreams;

impl StreamSource for NoStreams {
    fn fill(&mut self, _: &Run, _: &Bank, _: i64, left: &mut [i16], right: &mut [i16]) {
        left.fill(0);
        right.fill(0);
    }
}

pub struct Mixer {
    meters: Vec<Meter>,
}

impl Mixer {
    pub fn new(settings: &MixerSettings) -> Self {
        Self { meters: vec![Meter::default(); settings.buses] }
    }
    pub fn run(&mut self, _run: &Run, _bank: &Bank, _streams: &mut dyn StreamSource) {}
    pub fn finish(&mut self, _mix: &Mix, out: &mut [[f32; 2]; QUANTUM]) {
        out.fill([0.0; 2]);
    }
    pub fn latency(&self) -> usize {
        64
    }
    pub fn set_dry(&mut self, _dry: bool) {}
    pub fn set_quality(&mut self, _quality: Option<Quality>) {}
    pub fn meter(&self, bus: usize) -> Meter {
        self.meters.get(bus).copied().unwrap_or_default()
    }
    pub fn is_silent(&self) -> bool {
        true
    }
}

//! The choices that a mixer is made with.

use crate::layout::Layout;
use crate::simd::VectorUnit;

/// How voices are resampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// A windowed sinc: noise and aliases stay 80 dB down.
    #[default]
    Sinc,
    /// A spline through four frames, which is what most engines use.
    Cubic,
    /// A straight line between two frames.
    Linear,
    /// The PlayStation's interpolation, which also dulls the highs.
    Spu,
}

/// What is fixed when a mixer is made.
#[derive(Clone, Copy, Debug)]
pub struct MixerSettings {
    /// Output frames a second.
    pub rate: u32,
    /// The speakers.
    pub layout: Layout,
    /// `None` is `Spu` for a bank with the PS1 profile and `Sinc` for any other.
    pub quality: Option<Quality>,
    /// Every run's `voice` is below this.
    pub voice_slots: usize,
    /// Every run's `bus` is below this.
    pub buses: usize,
    /// The widest that may be used.
    pub vector_unit: VectorUnit,
    /// No reverb or chorus.
    pub dry: bool,
}

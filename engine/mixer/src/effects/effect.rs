//! What an effect is, and what it is given.

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{EffectKind, OPEN};
use dalsegno_format::run::{BusMix, Mix};

use crate::filter;
use crate::layout::Layout;
use crate::signal::Signal;
use crate::simd::Unit;

/// The settings of a bus that changes nothing.
pub const NEUTRAL: BusMix = BusMix { parent: 0, gain: 1.0, lowpass: OPEN, reverb: 0.0, chorus: 0.0 };

/// Seconds that an effect's setting takes to follow a step.
const GLIDE: f32 = 0.02;

/// An effect's settings, in the order of its kind's list.
pub type Values = [f32; EffectKind::MAX_SETTINGS];

/// Changes a bus's signal, a quantum at a time.
///
/// An effect is built and dropped off the audio thread. None of these calls may allocate or wait.
pub trait Effect: Send {
    /// Works on `bus` in place. `other` is another bus that it listens to: a send or a side-chain.
    ///
    /// It may be skipped while both are silent and it has no tail.
    fn process(&mut self, context: &mut Context, bus: &mut Signal, other: Option<&Signal>);

    /// Frames for which it must still be run if its input stays silent. It is asked again after each quantum.
    fn tail(&self) -> usize;

    /// Whether it must be run with no input, even if that makes no sound.
    fn is_busy(&self) -> bool {
        self.tail() > 0
    }

    /// The most that it took off in the last quantum, in dB.
    fn reduction(&self) -> f32 {
        0.0
    }
}

/// The quantum in which an effect is run.
pub struct Context<'a> {
    pub unit: Unit,
    pub layout: Layout,
    /// The settings of the whole mix.
    pub mix: &'a Mix<'a>,
    /// Those of the effect's bus.
    pub bus: &'a BusMix,
    /// The bus was silent in the last quantum, so a setting has nothing to glide from.
    pub fresh: bool,
    /// The effect's own settings as they glide, at the quantum's end, and where they are heading.
    pub values: Values,
    pub wanted: Values,
    pub glide_quanta: u32,
    /// Reverbs are left out.
    pub dry: bool,
    /// Working memory, which all buses share.
    pub filters: &'a mut filter::Batch,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn new(unit: Unit, layout: Layout, rate: u32, mix: &'a Mix<'a>, filters: &'a mut filter::Batch) -> Self {
        let (values, glide_quanta) = (Values::default(), (GLIDE / QUANTUM as f32 * rate as f32) as u32 + 1);
        Self {
            unit,
            layout,
            mix,
            bus: &NEUTRAL,
            fresh: false,
            values,
            wanted: values,
            glide_quanta,
            dry: false,
            filters,
        }
    }
}

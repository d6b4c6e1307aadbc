//! What an effect is, and what it is given.

use dalsegno_format::run::{BusMix, Mix};

use crate::filter;
use crate::signal::Signal;
use crate::simd::Unit;

/// Changes a bus's signal, a quantum at a time.
///
/// An effect is built and dropped with its mixer, off the audio thread. None of these calls may allocate or wait.
pub trait Effect: Send {
    /// Works on `bus` in place. `other` is another bus that it listens to, as the reverb does to its send.
    ///
    /// It may be skipped while both are silent and it has no tail.
    fn process(&mut self, context: &mut Context, bus: &mut Signal, other: Option<&Signal>);

    /// Frames for which it must still be run if its input stays silent. It is asked again after each quantum.
    fn tail(&self) -> usize;

    /// Frames by which it delays the bus. This never changes.
    fn latency(&self) -> usize {
        0
    }
}

/// The quantum in which an effect is run.
pub struct Context<'a> {
    pub unit: Unit,
    /// The settings of the whole mix.
    pub mix: &'a Mix<'a>,
    /// Those of the effect's bus.
    pub bus: &'a BusMix,
    /// The bus was silent in the last quantum, so a setting has nothing to glide from.
    pub fresh: bool,
    /// Working memory, which all buses share.
    pub filters: &'a mut filter::Batch,
}

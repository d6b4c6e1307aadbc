//! One sound being played.

use crate::conductor::banks::Asset;
use crate::conductor::ids::EmitterId;
use crate::conductor::params::{Params, combine, decibels_to_gain};
use crate::conductor::space::Vector;
use crate::voice::Steering;
use dalsegno_format::bank::{Sound, Spread};
use dalsegno_format::command::Handle;

/// A layer's share of its parent's power when it has all of it.
pub const WHOLE: f32 = 127.0;

/// Anyone may read an instance; only the sounds change one.
#[derive(Clone, Debug)]
pub struct Instance {
    pub sound: Asset,
    /// Its own gain, pitch and pan, as they were drawn when it started.
    pub drawn: Steering,
    /// How far up its range each of the gain, pitch and pan was drawn, from 0 to 1. A save of release 1 does not say.
    pub draws: Option<[f32; 3]>,
    pub params: Params,
    /// As a layer: its power, up to [`WHOLE`].
    pub share: f32,
    /// Where it was scattered to: from its emitter, or else in the world.
    pub offset: Option<Vector>,
    /// Its script and layers have been started.
    pub begun: bool,
    /// It has played another sound.
    pub has_played: bool,
}

impl Instance {
    pub(super) fn set_draws(&mut self, sound: &Sound, draws: [f32; 3]) {
        let within = |[low, high]: Spread, draw: f32| if low == high { low } else { low + (high - low) * draw };
        let (gain, cents) = (decibels_to_gain(within(sound.gain, draws[0])), within(sound.pitch, draws[1]) * 100.0);
        self.drawn = Steering { gain, pan: within(sound.pan, draws[2]), cents, ..Steering::default() };
        self.draws = Some(draws);
    }

    pub(super) fn steering(&self) -> Steering {
        let gain = self.drawn.gain * libm::sqrtf(self.share / WHOLE);
        // A sound has no scale, so its degrees are semitones.
        let cents = self.drawn.cents + 100.0 * (self.params.transpose + self.params.degrees);
        combine(self.params.steering(), Steering { gain, cents, ..self.drawn })
    }
}

/// How a sound is to be played.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub handle: Option<Handle>,
    pub emitter: Option<EmitterId>,
    pub offset: Option<Vector>,
    pub share: Option<f32>,
}

//! One sound being played.

use crate::conductor::banks::Asset;
use crate::conductor::ids::EmitterId;
use crate::conductor::params::{Params, combine};
use crate::conductor::space::Vector;
use crate::voice::Steering;
use dalsegno_format::command::Handle;

/// A layer's share of its parent's power when it has all of it.
pub const WHOLE: f32 = 127.0;

/// Anyone may read an instance; only the sounds change one.
#[derive(Clone, Debug)]
pub struct Instance {
    pub sound: Asset,
    /// Its own gain, pitch and pan, as they were drawn when it started.
    pub drawn: Steering,
    pub params: Params,
    /// As a layer: its power, up to [`WHOLE`].
    pub share: f32,
    /// Where it was scattered to: from its emitter, or else in the world.
    pub offset: Option<Vector>,
    /// Its script and layers have been started.
    pub begun: bool,
    /// It has played another sound.
    pub has_played: bool,
    /// It goes on as another instance after a restore, so its end is not reported.
    pub replaced: bool,
}

impl Instance {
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

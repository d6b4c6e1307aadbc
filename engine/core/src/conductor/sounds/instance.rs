//! One sound being played.

use crate::conductor::banks::Asset;
use crate::conductor::cause::Cause;
use crate::conductor::ids::EmitterId;
use crate::conductor::params::{Params, combine, decibels_to_gain};
use crate::conductor::space::Vector;
use crate::voice::Steering;
use dalsegno_format::bank::{Repeat, Sound, Spread};
use dalsegno_format::command::{Handle, PlayOptions};
use dalsegno_format::save::Flight;
use dalsegno_format::view::Gains;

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
    /// The cents by which it was moved to fit the music, when it started.
    pub tuned: f32,
    pub params: Params,
    /// How it is played. The settings are the game's latest, and the grid is there only while it waits.
    pub options: PlayOptions,
    /// Why it was played, while it waits.
    pub cause: Cause,
    /// As a layer: its power, up to [`WHOLE`].
    pub share: f32,
    /// Where it was scattered to: from its emitter, or else in the world.
    pub offset: Option<Vector>,
    /// Where its script has moved it from there, or else from the listener's head.
    pub flight: Option<Flight>,
    /// Its script and layers have been started.
    pub begun: bool,
    /// It has played another sound.
    pub has_played: bool,
}

impl Instance {
    pub fn is_waiting(&self) -> bool {
        self.options.next.is_some()
    }

    pub fn repeat(&self, sound: &Sound) -> Repeat {
        self.options.looping.map_or(sound.repeat, |looping| if looping { Repeat::Loop } else { Repeat::Once })
    }

    pub(super) fn set_draws(&mut self, [gain, pitch, pan]: [Spread; 3], draws: [f32; 3]) {
        let within = |[low, high]: Spread, draw: f32| if low == high { low } else { low + (high - low) * draw };
        let (gain, cents) = (decibels_to_gain(within(gain, draws[0])), within(pitch, draws[1]) * 100.0);
        self.drawn = Steering { gain, pan: within(pan, draws[2]), cents, ..Steering::default() };
        self.draws = Some(draws);
    }

    /// The factors of [`Self::steering`]'s gain.
    pub(super) fn gains(&self) -> Gains {
        let (blend, game) = (libm::sqrtf(self.share / WHOLE), decibels_to_gain(self.options.settings[0]));
        Gains { source: self.drawn.gain, blend, script: self.params.steering().gain, game, ..Gains::UNITY }
    }

    pub(super) fn steering(&self) -> Steering {
        let gain = self.drawn.gain * libm::sqrtf(self.share / WHOLE);
        // A sound has no scale, so its degrees are semitones.
        let cents = self.drawn.cents + self.tuned + 100.0 * (self.params.transpose + self.params.degrees);
        let [decibels, semitones, pan, lowpass] = self.options.settings;
        let games = Steering { gain: decibels_to_gain(decibels), pan, cents: 100.0 * semitones, lowpass };
        combine(combine(self.params.steering(), Steering { gain, cents, ..self.drawn }), games)
    }
}

/// How a sound is to be played.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub handle: Option<Handle>,
    pub emitter: Option<EmitterId>,
    pub offset: Option<Vector>,
    pub share: Option<f32>,
    pub options: PlayOptions,
}

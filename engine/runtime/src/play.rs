//! How one sound is played and changed, and what can be asked about it.

use dalsegno_format::command::{PlayOptions, SoundParam};

use crate::arguments::{Grid, Time};
use crate::bounds::audible_or_silent;
use crate::name::Name;

/// A sound and how to play it. All of it holds from the sound's first sample, on top of what the bank says.
///
/// ```
/// # use dalsegno::{Grid, Play, Time};
/// let play = Play::new("engine").on("car").gain(-6.0).fade(Time::Seconds(0.5)).with("rpm", 10.5);
/// let stinger = Play::new("chime").next(Grid::BEAT);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Play<'a> {
    pub(crate) sound: Name<'a>,
    pub(crate) emitter: Option<Name<'a>>,
    /// Without the three fields below, which have yet to be checked.
    pub(crate) options: PlayOptions,
    pub(crate) from: Time,
    pub(crate) fade: Time,
    pub(crate) next: Option<Grid<'a>>,
    pub(crate) locals: Vec<(Name<'a>, f32)>,
}

impl<'a> Play<'a> {
    /// Plays this sound.
    pub fn new(sound: impl Into<Name<'a>>) -> Self {
        let (emitter, options, from, fade, next, locals) = Default::default();
        Self { sound: sound.into(), emitter, options, from, fade, next, locals }
    }

    /// From this emitter, which comes into being when it is first named.
    pub fn on(self, emitter: impl Into<Name<'a>>) -> Self {
        Self { emitter: Some(emitter.into()), ..self }
    }

    /// As [`SoundSetting::Gain`].
    pub fn gain(self, decibels: f32) -> Self {
        self.setting(SoundSetting::Gain(decibels))
    }

    /// As [`SoundSetting::Pitch`].
    pub fn pitch(self, semitones: f32) -> Self {
        self.setting(SoundSetting::Pitch(semitones))
    }

    /// As [`SoundSetting::Pan`].
    pub fn pan(self, pan: f32) -> Self {
        self.setting(SoundSetting::Pan(pan))
    }

    /// As [`SoundSetting::Lowpass`].
    pub fn lowpass(self, hz: f32) -> Self {
        self.setting(SoundSetting::Lowpass(hz))
    }

    /// Starts this far into its sample, and those of its layers.
    pub fn from(self, time: impl Into<Time>) -> Self {
        Self { from: time.into(), ..self }
    }

    /// Fades in.
    pub fn fade(self, time: impl Into<Time>) -> Self {
        Self { fade: time.into(), ..self }
    }

    /// Repeats its sample until it is stopped, or plays it once, whatever the bank says.
    pub fn looping(self, looping: bool) -> Self {
        Self { options: PlayOptions { looping: Some(looping), ..self.options }, ..self }
    }

    /// Waits for the next line of this grid in `main`, or else in the oldest player. With no music it plays at once.
    pub fn next(self, grid: Grid<'a>) -> Self {
        Self { next: Some(grid), ..self }
    }

    /// Gives a local register its first value. On an emitter that is the emitter's register.
    pub fn with(mut self, register: impl Into<Name<'a>>, value: f32) -> Self {
        self.locals.push((register.into(), value));
        self
    }

    fn setting(mut self, setting: SoundSetting) -> Self {
        let (param, value) = setting.lower();
        self.options[param] = value;
        self
    }
}

/// A new value for one setting of a sound. It replaces the game's last, and acts on top of the bank and scripts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SoundSetting {
    /// In dB, up to 48. Minus infinity is silence.
    Gain(f32),
    /// In semitones, from -96 to 96.
    Pitch(f32),
    /// From -1, the left, to 1.
    Pan(f32),
    /// The cutoff in Hz; 20,000 is off.
    Lowpass(f32),
}

impl SoundSetting {
    pub(crate) fn lower(self) -> (SoundParam, f32) {
        match self {
            Self::Gain(value) => (SoundParam::Gain, audible_or_silent(value)),
            Self::Pitch(value) => (SoundParam::Pitch, value),
            Self::Pan(value) => (SoundParam::Pan, value),
            Self::Lowpass(value) => (SoundParam::Lowpass, value),
        }
    }
}

/// A sound that has not ended. Its times are those of its sample, whatever its pitch.
///
/// For a sound with no sample of its own, they are those of the oldest sound that it plays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoundInfo {
    /// What it is doing.
    pub state: SoundState,
    /// Seconds into its sample, as far as has been rendered. It goes back with each pass of a loop.
    pub position: f64,
    /// The seconds in its sample. Until that has been picked, the longest that it may be.
    pub length: f64,
}

/// What a sound is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SoundState {
    /// It waits for its grid or its frame.
    Waiting,
    /// It plays, whether or not it is heard.
    Playing,
    /// It stands still, by its own pause or one above it.
    Paused,
    /// It has been stopped, and is fading or running its `on stop` handlers.
    Stopping,
}

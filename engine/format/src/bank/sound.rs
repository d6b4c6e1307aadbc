//! Sound effects and ambience.

use super::{Duration, Index, Limit};
use crate::name::Name;

/// Samples in one sound, and entries in one list that `pick` draws from: picks are remembered as 16-bit indices.
pub const MAX_CHOICES: usize = 1 << 16;

/// Kinds of one-shot that one sound scatters: a playing sound keeps a countdown for each in place.
pub const MAX_SCATTER: usize = 16;

/// A range to draw from evenly; both ends are the same for a fixed value.
pub type Spread = [f32; 2];

/// Something that the game or a script can play.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    /// What scripts and the game call it.
    pub name: Name,
    /// Its samples, each with a positive weight. There may be none.
    pub samples: Vec<(Index, f32)>,
    /// How a sample is chosen.
    pub pick: Pick,
    /// What happens at the sample's end.
    pub repeat: Repeat,
    /// Instances at once; 0 is no limit.
    pub polyphony: u32,
    /// What happens past that.
    pub limit: Limit,
    /// Seconds after a start in which further requests are refused.
    pub cooldown: f32,
    /// Its standing when voices run out; higher stays.
    pub priority: u8,
    /// In dB.
    pub gain: Spread,
    /// In semitones.
    pub pitch: Spread,
    /// From -1 to 1.
    pub pan: Spread,
    /// Its fade in, unless it is played with another.
    pub fade_in: Option<Duration>,
    /// Its fade out, unless it is stopped with another. With one, no fade touches the tails that its `on stop` plays.
    pub fade_out: Option<Duration>,
    /// How many seconds into its sample it starts, unless it is played from elsewhere.
    pub offset: Spread,
    /// How it takes its pitch from the music.
    pub tuning: Option<Tuning>,
    /// Where it is mixed. With none it is where the sound that plays it is, or else on `sfx`.
    pub bus: Option<Index>,
    /// Other buses that it feeds, each with a level in dB. With none it has those of the sound that plays it.
    pub sends: Vec<(Index, f32)>,
    /// Its commands.
    pub script: Option<Index>,
    /// How it is heard from an emitter.
    pub distance: Distance,
    /// Which way it is loudest, on an emitter that has been aimed.
    pub cone: Option<Cone>,
    /// Its radius in metres, within which it surrounds the listener.
    pub spread: f32,
    /// What a wall does to it. With none that is what it does to the sound that plays it, or else the default.
    pub occlusion: Option<Occlusion>,
    /// Sounds that play for as long as it does, each at a level that follows a register.
    pub layers: Vec<Layer>,
    /// Sounds that start with it, at their own levels.
    pub fixed_layers: Vec<Index>,
    /// One-shots that it scatters for as long as it plays.
    pub scatter: Vec<Scatter>,
}

impl Sound {
    /// The sounds that its layers and its scattering play.
    pub fn inner_sounds(&self) -> impl Iterator<Item = Index> {
        let layers = self.layers.iter().map(|it| it.sound).chain(self.fixed_layers.iter().copied());
        layers.chain(self.scatter.iter().map(|it| it.sound))
    }
}

impl Default for Sound {
    fn default() -> Self {
        Self {
            name: Name::default(),
            samples: Vec::new(),
            pick: Pick::NoRepeat,
            repeat: Repeat::Once,
            polyphony: 0,
            limit: Limit::Steal,
            cooldown: 0.0,
            priority: 64,
            gain: [0.0; 2],
            pitch: [0.0; 2],
            pan: [0.0; 2],
            fade_in: None,
            fade_out: None,
            offset: [0.0; 2],
            tuning: None,
            bus: None,
            sends: Vec::new(),
            script: None,
            distance: Distance::default(),
            cone: None,
            spread: 0.0,
            occlusion: None,
            layers: Vec::new(),
            fixed_layers: Vec::new(),
            scatter: Vec::new(),
        }
    }
}

/// How a sound takes its pitch from the music.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    /// The tones that it may take.
    pub to: Harmony,
    /// Each of its samples, with the key that it sounds.
    pub roots: Vec<(Index, f32)>,
}

/// Some of the tones of the music that is playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harmony {
    /// Those that are sounding.
    Chord,
    /// Those, and the others that are nearest in time, up to seven.
    Scale,
}

/// How one of several is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// Any, by weight.
    Random,
    /// By weight, but none of the most recent half.
    NoRepeat,
    /// Each in turn.
    InOrder,
}

/// What happens at the end of a sound's sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    /// It ends.
    Once,
    /// It repeats its loop, or all of itself if it has none, until stopped.
    Loop,
    /// A fresh pick follows with no gap, until stopped.
    Chain,
}

/// How a sound is heard from an emitter. Distances are metres.
#[derive(Clone, Debug, PartialEq)]
pub struct Distance {
    /// Full level up to here.
    pub near: f32,
    /// Silent from here.
    pub far: f32,
    /// The shape in between.
    pub rolloff: Rolloff,
    /// 1 is physical, 0 is none.
    pub doppler: f32,
    /// The cutoff in Hz at `far`. At `near` it is open.
    pub lowpass: Option<f32>,
    /// Its send to the shared room at `near` and at `far`, from 0 to 1.
    pub reverb: [f32; 2],
    /// The dB that its sends to buses have gained by `far`.
    pub sends: f32,
}

/// How a sound is heard from its side and from behind. The angles are whole widths, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// Within this nothing changes.
    pub inner: f32,
    /// Outside this the gain and the cutoff apply in full.
    pub outer: f32,
    /// In dB.
    pub gain: f32,
    /// In Hz.
    pub lowpass: f32,
}

/// What becomes of a sound whose emitter is wholly occluded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occlusion {
    /// The change in its direct level, in dB.
    pub gain: f32,
    /// In Hz.
    pub lowpass: f32,
    /// The change in the level that it sends, in dB, whatever `gain` is.
    pub sends: f32,
}

impl Default for Occlusion {
    fn default() -> Self {
        Self { gain: -12.0, lowpass: 800.0, sends: -6.0 }
    }
}

impl Distance {
    /// Whether it has a cutoff, or changes any send.
    pub fn changes_more_than_level(&self) -> bool {
        self.lowpass.is_some() || self.reverb != [0.0; 2] || self.sends != 0.0
    }
}

impl Default for Distance {
    fn default() -> Self {
        Self {
            near: 1.0,
            far: 100.0,
            rolloff: Rolloff::Inverse,
            doppler: 1.0,
            lowpass: None,
            reverb: [0.0; 2],
            sends: 0.0,
        }
    }
}

/// How level falls with distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rolloff {
    /// 6 dB for each doubling, eased to silence over the last fifth.
    Inverse,
    /// Amplitude falls in a straight line.
    Linear,
    /// A curve from metres to a level of 0 to 127. `near` and `far` do not apply.
    Curve(Index),
}

/// A bed that is heard over part of a register's range.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// What plays.
    pub sound: Index,
    /// What it follows.
    pub register: Index,
    /// From the register's value to power, 0 to 127: curves that add up to 127 cross-fade at equal power.
    pub curve: Index,
}

/// One-shots at random times and places.
#[derive(Clone, Debug, PartialEq)]
pub struct Scatter {
    /// What plays.
    pub sound: Index,
    /// The mean number a second.
    pub density: f32,
    /// A register that scales the density by its value over 127.
    pub register: Option<Index>,
    /// A curve that the register goes through first.
    pub curve: Option<Index>,
    /// Metres from the parent's emitter, or else from the listener, in any level direction. `None` leaves it in place.
    pub distance: Option<Spread>,
}

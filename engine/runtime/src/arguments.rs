//! The arguments of the game's calls.

use dalsegno_format::bank::{self, BusParam, TimeUnit};
use dalsegno_format::command::Placement;
use dalsegno_format::time::Unit;

use crate::bounds::{audible_or_silent, refusal};
use crate::error::Result;
use crate::name::Name;

/// Moments in the music, counted from bar 1.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Grid<'a> {
    /// At once.
    Now,
    /// Every so many beats.
    Beats(u16),
    /// Every so many bars.
    Bars(u16),
    /// Any marker.
    AnyMarker,
    /// A marker of this name.
    Marker(Name<'a>),
    /// The end of the sequence, or of a loop's pass.
    End,
}

impl Grid<'_> {
    /// The next beat.
    pub const BEAT: Self = Self::Beats(1);
    /// The next bar.
    pub const BAR: Self = Self::Bars(1);

    pub(crate) fn lower(self) -> Result<bank::Grid> {
        Ok(match self {
            Self::Beats(0) | Self::Bars(0) => return Err(refusal("a grid must count at least one beat or bar")),
            Self::Now => bank::Grid::Now,
            Self::Beats(count) => bank::Grid::Every(count, Unit::Beat),
            Self::Bars(count) => bank::Grid::Every(count, Unit::Bar),
            Self::AnyMarker => bank::Grid::Marker(None),
            Self::Marker(name) => bank::Grid::Marker(Some(name.id)),
            Self::End => bank::Grid::End,
        })
    }
}

/// How long a fade or another change takes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Time {
    /// What the bank says, or else just long enough not to click.
    #[default]
    Default,
    /// Seconds.
    Seconds(f64),
    /// Beats of the music that is playing.
    Beats(f64),
    /// Bars of the music that is playing.
    Bars(f64),
}

impl From<std::time::Duration> for Time {
    fn from(duration: std::time::Duration) -> Self {
        Self::Seconds(duration.as_secs_f64())
    }
}

impl Time {
    pub(crate) fn lower(self) -> Result<Option<bank::Duration>> {
        // Every tuplet up to eleven divides this, so that a third of a beat is exact.
        const TUPLETS: i32 = 221_760;
        let (count, unit, parts) = match self {
            Self::Default => return Ok(None),
            Self::Seconds(count) => (count, TimeUnit::Seconds, 1_000_000),
            Self::Beats(count) => (count, TimeUnit::Musical(Unit::Beat), TUPLETS),
            Self::Bars(count) => (count, TimeUnit::Musical(Unit::Bar), TUPLETS),
        };
        if !(0.0..=1e6).contains(&count) {
            return Err(refusal(format!("a length of time is {count}, but must be from 0 to 1000000")));
        }
        let parts = if count < 2000.0 { parts } else { 1000 };
        Ok(exact_duration(libm::round(count * f64::from(parts)) as u64, parts as u64, unit))
    }
}

/// A duration in its lowest terms, if they fit.
pub(crate) fn exact_duration(numerator: u64, denominator: u64, unit: TimeUnit) -> Option<bank::Duration> {
    let (mut divisor, mut rest) = (numerator, denominator);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let reduce = |term: u64| i32::try_from(term.checked_div(divisor)?).ok();
    Some(bank::Duration { numerator: reduce(numerator)?, denominator: reduce(denominator).filter(|&d| d > 0)?, unit })
}

/// A change of sequence. What is left out comes from the bank's transitions, or else is a cut on the next bar.
///
/// ```
/// # use dalsegno::{Grid, Switch, Time};
/// let switch = Switch::to("boss").on(Grid::BEAT).fade(Time::Bars(1.0));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Switch<'a> {
    pub(crate) to: Name<'a>,
    pub(crate) player: Option<Name<'a>>,
    pub(crate) on: Option<Grid<'a>>,
    pub(crate) via: Option<Name<'a>>,
    pub(crate) fade: Time,
    pub(crate) fades: [Time; 2],
    pub(crate) at: Option<bank::Entry>,
}

impl<'a> Switch<'a> {
    /// Leads to this sequence.
    pub fn to(sequence: impl Into<Name<'a>>) -> Self {
        Self {
            to: sequence.into(),
            player: None,
            on: None,
            via: None,
            fade: Time::Default,
            fades: [Time::Default; 2],
            at: None,
        }
    }

    /// Acts on this player, and not on `main`.
    pub fn player(self, player: impl Into<Name<'a>>) -> Self {
        Self { player: Some(player.into()), ..self }
    }

    /// Waits for this grid.
    pub fn on(self, grid: Grid<'a>) -> Self {
        Self { on: Some(grid), ..self }
    }

    /// Plays this sequence in between.
    pub fn via(self, sequence: impl Into<Name<'a>>) -> Self {
        Self { via: Some(sequence.into()), ..self }
    }

    /// Cross-fades.
    pub fn fade(self, fade: impl Into<Time>) -> Self {
        Self { fade: fade.into(), ..self }
    }

    /// Fades the old sequence out over this time, whatever the new one does.
    pub fn fade_out(self, fade: impl Into<Time>) -> Self {
        Self { fades: [fade.into(), self.fades[1]], ..self }
    }

    /// Fades the new sequence in over this time, whatever the old one does.
    pub fn fade_in(self, fade: impl Into<Time>) -> Self {
        Self { fades: [self.fades[0], fade.into()], ..self }
    }

    /// Enters where the sequence was last left, or else at its start.
    pub fn at_last(self) -> Self {
        Self { at: Some(bank::Entry::Last), ..self }
    }

    /// Enters at a label.
    pub fn at(self, label: impl Into<Name<'a>>) -> Self {
        Self { at: Some(bank::Entry::Label(label.into().id)), ..self }
    }

    /// Enters on the beat that the old sequence has reached.
    pub fn at_same(self) -> Self {
        Self { at: Some(bank::Entry::Same), ..self }
    }

    /// Enters at the start, whatever the bank's transitions say.
    pub fn at_start(self) -> Self {
        Self { at: Some(bank::Entry::Start), ..self }
    }
}

impl<'a, T: Into<Name<'a>>> From<T> for Switch<'a> {
    fn from(sequence: T) -> Self {
        Self::to(sequence)
    }
}

/// Where an emitter or a listener is, in the game's [unit](crate::Config::unit). Pass `[x, y, z]`, or use [`Self::moving`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position(pub(crate) Placement);

impl Position {
    /// A position with its velocity in units a second. Without one, Doppler follows successive positions.
    pub fn moving(position: [f32; 3], velocity: [f32; 3]) -> Self {
        Self(Placement { position, velocity: Some(velocity) })
    }
}

impl From<[f32; 3]> for Position {
    fn from(position: [f32; 3]) -> Self {
        Self(Placement { position, velocity: None })
    }
}

/// A new value for one setting of a bus.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BusSetting {
    /// In dB, up to 48, added to what the bank, snapshots and scripts set. This is the one for a volume slider, and
    /// minus infinity is silence.
    Gain(f32),
    /// The cutoff in Hz; 20,000 is off.
    Lowpass(f32),
    /// The send to the reverb, 0 to 1.
    Reverb(f32),
    /// The send to the chorus, 0 to 1.
    Chorus(f32),
}

impl BusSetting {
    pub(crate) fn lower(self) -> (BusParam, f32) {
        match self {
            Self::Gain(value) => (BusParam::Gain, audible_or_silent(value)),
            Self::Lowpass(value) => (BusParam::Lowpass, value),
            Self::Reverb(value) => (BusParam::Reverb, value),
            Self::Chorus(value) => (BusParam::Chorus, value),
        }
    }
}

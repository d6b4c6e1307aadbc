//! The arguments of the game's calls, and their checks.

use dalsegno_core::link::{EFFECTS, SCENE};
use dalsegno_format::bank::{self, BusParam, Knob, Measure, TimeUnit};
use dalsegno_format::command::{Command, MAX_LISTENERS, Placement, SoundParam};
use dalsegno_format::time::Unit;

use crate::error::{Error, ErrorKind, Result};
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

/// The lowest gain in dB. Whatever is added to it, the bus is silent.
const SILENT: f32 = -1000.0;

/// A gain in dB, with minus infinity as a number that is as silent. NaN stays NaN.
pub(crate) fn audible_or_silent(decibels: f32) -> f32 {
    decibels.clamp(SILENT, f32::INFINITY)
}

/// Refuses a value that a setting of an effect, or a send, cannot have. Minus infinity is the lowest of any dB.
pub fn check_knob(Knob { name, setting, .. }: &Knob, value: f32) -> Result<()> {
    let (least, most) = (setting.least, setting.most);
    if (least..=most).contains(&value) || (setting.measure == Measure::Decibels && value <= SILENT) {
        return Ok(());
    }
    Err(refusal(format!("`{name}` is {value}, but must be from {least} to {most}")))
}

/// Refuses a command with a number that is NaN, infinite or out of range.
pub(crate) fn check_numbers(command: &Command) -> Result<()> {
    // The square of a distance must stay finite in 32 bits.
    const FARTHEST: f32 = 1e12;
    let within = |what: &str, value: f32, low: f32, high: f32| {
        if (low..=high).contains(&value) {
            return Ok(());
        }
        Err(refusal(format!("{what} is {value}, but must be from {low} to {high}")))
    };
    let vector = |v: &[f32; 3]| v.iter().try_for_each(|&value| within("a coordinate", value, -FARTHEST, FARTHEST));
    let placement = |at: &Placement| vector(&at.position).and(at.velocity.iter().try_for_each(vector));
    let setting = |param, value| match param {
        SoundParam::Gain => within("a gain in dB", value, SILENT, 48.0),
        SoundParam::Pitch => within("a pitch in semitones", value, -96.0, 96.0),
        SoundParam::Pan => within("a pan", value, -1.0, 1.0),
        SoundParam::Lowpass => within("a cutoff in Hz", value, 1.0, 1e6),
    };
    let direction = |v: &[f32; 3]| if *v == [0.0; 3] { Err(refusal("a direction cannot be 0 0 0")) } else { vector(v) };
    let listener = |number: u8, first| within("a listener's number", number.into(), first, (MAX_LISTENERS - 1) as f32);
    match *command {
        Command::Set { value, .. } | Command::SetLocal { value, .. } => within("a register's value", value, 0.0, 127.0),
        Command::Play { options, .. } => {
            SoundParam::ALL.into_iter().try_for_each(|param| setting(param, options[param]))
        }
        Command::SetSound { param, value, .. } => setting(param, value),
        Command::Note { key, velocity, .. } => {
            within("a key", key.into(), 0.0, 127.0).and(within("a velocity", velocity.into(), 0.0, 127.0))
        }
        Command::Aim { .. }
        | Command::Occlude { .. }
        | Command::Send { .. }
        | Command::Listener { number: 1.., .. }
            if !SCENE =>
        {
            Err(refusal("the engine was built without `scene`"))
        }
        Command::Send { .. } if !EFFECTS => Err(refusal("the engine was built without `effects`")),
        Command::Move { to, forward, .. } => placement(&to).and(forward.iter().try_for_each(direction)),
        Command::Aim { forward, .. } => direction(&forward),
        Command::Occlude { amount, .. } => within("an amount of occlusion", amount, 0.0, 1.0),
        Command::Send { level, .. } => within("a send in dB", level, SILENT, bank::SEND.most),
        Command::Listener { number, place } => {
            let (forward, up) = (place.forward.unwrap_or([0.0, 0.0, -1.0]), place.up.unwrap_or([0.0, 1.0, 0.0]));
            listener(number, 0.0).and(placement(&place.at)).and(place.from.iter().try_for_each(vector))?;
            vector(&forward).and(vector(&up))?;
            // In 64 bits the products of the smallest numbers do not vanish.
            let product = |a: usize, b: usize| f64::from(forward[a % 3]) * f64::from(up[b % 3]);
            let parallel = (0..3).all(|axis| product(axis, axis + 1) == product(axis + 1, axis));
            if parallel { Err(refusal("the listener's `forward` and `up` must point different ways")) } else { Ok(()) }
        }
        Command::RemoveListener(number) => listener(number, 1.0),
        Command::SetBus { param: BusParam::Gain, value, .. } => within("a gain in dB", value, SILENT, 48.0),
        Command::SetBus { param: BusParam::Lowpass, value, .. } => within("a cutoff in Hz", value, 1.0, 1e6),
        Command::SetKnob { value, .. } => within("a setting", value, SILENT, 1e6),
        Command::SetBus { value, .. } => within("a send", value, 0.0, 1.0),
        _ => Ok(()),
    }
}

/// Refuses a count of beats that no player could come to.
pub(crate) fn check_beat(beat: f64) -> Result<()> {
    const MOST: f64 = 1e9;
    let refused = || refusal(format!("a count of beats is {beat}, but must be from -{MOST} to {MOST}"));
    (-MOST..=MOST).contains(&beat).then_some(()).ok_or_else(refused)
}

fn refusal(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Argument, message)
}

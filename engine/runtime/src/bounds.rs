//! The ranges that the numbers in the game's calls must lie in.

use dalsegno_core::link::{EFFECTS, SCENE};
use dalsegno_format::bank::{self, BusParam, Knob, Measure};
use dalsegno_format::command::{Command, MAX_LISTENERS, Placement, SoundParam};

use crate::error::{Error, ErrorKind, Result};

/// The lowest gain in dB that a call can carry. It stands for minus infinity, far below the conductor's silence.
const LEAST_GAIN: f32 = -1000.0;

/// A gain in dB, with minus infinity as a number that is as silent. NaN stays NaN.
pub(crate) fn audible_or_silent(decibels: f32) -> f32 {
    decibels.clamp(LEAST_GAIN, f32::INFINITY)
}

/// Refuses a value that a setting of an effect, or a send, cannot have. Minus infinity is the lowest of any dB.
pub fn check_knob(Knob { name, setting, .. }: &Knob, value: f32) -> Result<()> {
    let (least, most) = (setting.least, setting.most);
    if (least..=most).contains(&value) || (setting.measure == Measure::Decibels && value <= LEAST_GAIN) {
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
        SoundParam::Gain => within("a gain in dB", value, LEAST_GAIN, 48.0),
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
        Command::Send { level, .. } => within("a send in dB", level, LEAST_GAIN, bank::SEND.most),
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
        Command::SetBus { param: BusParam::Gain, value, .. } => within("a gain in dB", value, LEAST_GAIN, 48.0),
        Command::SetBus { param: BusParam::Lowpass, value, .. } => within("a cutoff in Hz", value, 1.0, 1e6),
        Command::SetKnob { value, .. } => within("a setting", value, LEAST_GAIN, 1e6),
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

pub(crate) fn refusal(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Argument, message)
}

//! The numbers of a bus's effects and sends that can be moved, and the ways that the signal takes.

use super::Index;
use super::effect::{EffectKind, Measure, Setting};
use super::mix::Bus;
use crate::name::Name;

/// Other buses that one bus sends to.
pub const MAX_SENDS: usize = 16;

/// Buses that one sound sends to, with those of its emitter: each run carries them all.
pub const MAX_SOUND_SENDS: usize = 4;

/// The frames a second that a recorded response may have.
pub const RESPONSE_RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;

/// The largest sample of a response, 60 dB over full scale, so that no sum overflows.
pub const LOUDEST_RESPONSE: f32 = 1000.0;

/// The level of a send.
pub const SEND: Setting =
    Setting { name: "sends", measure: Measure::Decibels, least: -144.0, most: 24.0, default: 0.0 };

/// A number of a bus that can be moved while it plays: a setting of one of its effects, or a send.
#[derive(Clone, Debug)]
pub struct Knob {
    /// Such as `presence.hz` or `sends.cave`.
    pub name: Name,
    /// Its unit and range.
    pub setting: &'static Setting,
    /// As the bank gives it.
    pub value: f32,
}

impl Knob {
    /// A script gives a value in so many parts to the unit. 20,000 Hz then still fits in 32 bits.
    pub const PARTS: i32 = 10_000;

    /// The most that one bus has.
    pub const MOST: usize = super::effect::MAX_EFFECTS * EffectKind::MAX_SETTINGS + MAX_SENDS;

    /// Those of one of `buses`: each effect's in turn, and then its sends.
    pub fn all_of(bus: &Bus, buses: &[Bus]) -> Vec<Self> {
        let mut knobs = Vec::new();
        for effect in &bus.effects {
            for (at, setting) in effect.kind.settings().iter().enumerate() {
                let value = effect.values.get(at).copied().unwrap_or(setting.default);
                knobs.push(Self { name: format!("{}.{}", effect.name, setting.name).into(), setting, value });
            }
        }
        for &(to, value) in &bus.sends {
            if let Some(to) = buses.get(to as usize) {
                knobs.push(Self { name: format!("{}.{}", SEND.name, to.name).into(), setting: &SEND, value });
            }
        }
        knobs
    }

    /// Whether it is a delay's length in beats. The knob before it is that delay's time.
    pub fn counts_beats(&self) -> bool {
        self.setting.name == "beats"
    }
}

/// A way that leads from a bus back to itself, through parents, sends and side-chains. It ends where it began.
pub fn cycle_among(buses: &[Bus]) -> Option<Vec<Index>> {
    let mut feeds: Vec<Vec<Index>> =
        buses.iter().map(|bus| bus.sends.iter().map(|send| send.0).chain(bus.parent).collect()).collect();
    for (bus, listener) in buses.iter().zip(0..) {
        for heard in bus.effects.iter().filter_map(|effect| effect.sidechain) {
            feeds.get_mut(heard as usize).into_iter().for_each(|feeds| feeds.push(listener));
        }
    }
    let (mut is_on_path, mut path) = (vec![false; buses.len()], Vec::new());
    for start in 0..buses.len() as Index {
        path.push(start);
        while let Some(&bus) = path.last() {
            is_on_path[bus as usize] = true;
            match feeds[bus as usize].pop().map(|next| (next, is_on_path.get(next as usize))) {
                Some((next, Some(true))) => {
                    return Some(path.into_iter().skip_while(|bus| *bus != next).chain([next]).collect());
                }
                Some((next, Some(false))) => path.push(next),
                Some((_, None)) => {}
                None => {
                    is_on_path[bus as usize] = false;
                    path.pop();
                }
            }
        }
    }
    None
}

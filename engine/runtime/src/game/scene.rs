//! What a game says of the world round its sounds.

use dalsegno_format::command::{Command, ListenerPlace};

use super::controls::Controls;
use crate::arguments::Position;
use crate::bounds::audible_or_silent;
use crate::error::Result;
use crate::name::Name;
use crate::words::Kind;

/// Where a listener is and how it is turned.
///
/// ```
/// # let (camera, character) = ([0.0, 2.0, 5.0], [0.0; 3]);
/// let listener = dalsegno::Listener::new(camera, [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]).measuring_from(character);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Listener(ListenerPlace);

impl Listener {
    /// One who faces `forward`, with `up` overhead. The two may have any length, but must point different ways.
    pub fn new(at: impl Into<Position>, forward: [f32; 3], up: [f32; 3]) -> Self {
        Self(ListenerPlace { at: at.into().0, forward: Some(forward), up: Some(up), from: None })
    }

    /// Measures distance, cones and Doppler from another point, such as the character that a camera follows. A velocity
    /// is then that point's.
    pub fn measuring_from(self, point: [f32; 3]) -> Self {
        Self(ListenerPlace { from: Some(point), ..self.0 })
    }
}

impl Controls {
    /// Points an emitter, for the cones of its sounds. Until then they are heard alike from all sides.
    pub fn aim_emitter<'a>(&self, emitter: impl Into<Name<'a>>, forward: [f32; 3]) -> Result<()> {
        self.call_with(|banks| Ok(Command::Aim { emitter: banks.noted(emitter.into()), forward }))
    }

    /// Says how much lies between an emitter and the listener, from 0 to 1. Each sound says what that does to it.
    pub fn occlude<'a>(&self, emitter: impl Into<Name<'a>>, amount: f32) -> Result<()> {
        self.call_with(|banks| Ok(Command::Occlude { emitter: banks.noted(emitter.into()), amount }))
    }

    /// Has an emitter's sounds feed a bus too, such as the room that it is in. The level is in dB, up to 24, and minus
    /// infinity takes the send away. An emitter has four at most.
    pub fn send<'a>(&self, emitter: impl Into<Name<'a>>, bus: impl Into<Name<'a>>, level: f32) -> Result<()> {
        self.call_with(|banks| {
            let bus = banks.known(Kind::Bus, bus)?;
            Ok(Command::Send { emitter: banks.noted(emitter.into()), bus, level: audible_or_silent(level) })
        })
    }

    /// Places one of the listeners 0 to 3. Number 0 is always there, and another comes into being. Each sound is heard
    /// by the nearest.
    pub fn place_listener(&self, number: u8, listener: Listener) -> Result<()> {
        self.call_with(|_| Ok(Command::Listener { number, place: listener.0 }))
    }

    /// Takes away one of the listeners 1 to 3.
    pub fn remove_listener(&self, number: u8) -> Result<()> {
        self.call_with(|_| Ok(Command::RemoveListener(number)))
    }
}

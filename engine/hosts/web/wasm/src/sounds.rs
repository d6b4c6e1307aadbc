//! The sounds that the page holds.
//!
//! The page cannot wait for a handle, so it names a new sound by a ticket of its own until it has been told the handle.

use dalsegno::{Engine, Sound, SoundState, Target};

use crate::notes::Notes;
use crate::refusal::Outcome;
use crate::value::Value;

/// A restore takes a few quanta to bring its sounds back.
const RESTORING_FRAMES: u64 = 1024;

pub struct Sounds {
    /// Each in the place that its number gives, until a later ticket takes that.
    tickets: Vec<(u64, Sound)>,
    /// Each with the frame before which it is not given up.
    watched: Vec<(Sound, u64)>,
}

impl Sounds {
    /// No more plays than the `queue` holds can be waiting for their handles.
    pub fn new(queue: u32) -> Self {
        Self { tickets: vec![(0, Sound::from_bits(0)); 2 * queue as usize], watched: Vec::with_capacity(512) }
    }

    fn place(&self, ticket: u64) -> usize {
        (ticket % self.tickets.len() as u64) as usize
    }

    pub fn played(&mut self, ticket: u64, sound: Sound, notes: &mut Notes) {
        let place = self.place(ticket);
        self.tickets[place] = (ticket, sound);
        self.watched.push((sound, 0));
        notes.begin("played").number(ticket as f64).number(sound.to_bits() as f64).end();
    }

    pub fn watch(&mut self, sound: Sound, now: u64) {
        self.watched.retain(|(other, _)| *other != sound);
        self.watched.push((sound, now + RESTORING_FRAMES));
    }

    /// From a handle, or from a ticket, which is negative. The ticket of a play that was refused names no sound.
    pub fn sound(&self, value: &Value) -> Outcome<Sound> {
        let number = value.number()?;
        let (ticket, sound) = self.tickets[self.place(-number as u64)];
        Ok(if number < 0.0 && ticket == -number as u64 { sound } else { Sound::from_bits(number as u64) })
    }

    pub fn target<'a>(&self, value: &Value<'a>) -> Outcome<Target<'a>> {
        if let Value::Number(_) = value { self.sound(value).map(Target::from) } else { value.name().map(Target::from) }
    }

    /// Lists those that have not ended.
    pub fn report(&mut self, engine: &Engine, now: u64, notes: &mut Notes) {
        notes.list();
        self.watched.retain(|&(sound, until)| {
            let Some(info) = engine.sound(sound) else { return now < until };
            let state = match info.state {
                SoundState::Waiting => 0.0,
                SoundState::Paused => 2.0,
                SoundState::Stopping => 3.0,
                _ => 1.0,
            };
            notes.number(sound.to_bits() as f64).number(state).number(info.position).number(info.length);
            true
        });
        notes.end();
    }
}

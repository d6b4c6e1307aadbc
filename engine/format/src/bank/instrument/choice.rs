//! What decides which zones a note sounds, beside its key and velocity.

/// Which end of a note starts a zone. All but an attack play as [`super::Looping::OneShot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteTrigger {
    /// Its start.
    Attack,
    /// Its release, which a pedal can put off.
    Release,
    /// Its key coming up, whatever the pedals do.
    KeyUp,
}

/// The keys that choose a zone's articulation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeySwitches {
    /// The lowest and highest key switch, of which the latest must be one.
    pub last: Option<[u8; 2]>,
    /// It passes `last` until a key switch is played.
    pub is_default: bool,
    /// A key switch that must be held.
    pub down: Option<u8>,
    /// One that must not be.
    pub up: Option<u8>,
    /// The key that the note before must have had.
    pub previous: Option<u8>,
}

impl KeySwitches {
    /// Whether they let a note sound the zone.
    pub fn allow(&self, note: &Strike) -> bool {
        let chosen = |[low, high]: [u8; 2]| note.last_switch.map_or(self.is_default, |key| (low..=high).contains(&key));
        self.last.is_none_or(chosen)
            && self.down.is_none_or(|key| note.held_switch == Some(key))
            && self.up.is_none_or(|key| note.held_switch != Some(key))
            && self.previous.is_none_or(|key| note.previous_key == Some(key))
    }
}

/// The start or the end of a note, with what came before it on its part.
#[derive(Clone, Copy, Debug)]
pub struct Strike<'a> {
    /// 0 to 127.
    pub key: u8,
    /// 0 to 127.
    pub velocity: u8,
    /// Which end of the note it is.
    pub trigger: NoteTrigger,
    /// The earlier notes on each key, for round robins.
    pub turns: &'a [u8; 128],
    /// Drawn once a note, from 0 up to but not including 1.
    pub chance: f32,
    /// The latest key switch.
    pub last_switch: Option<u8>,
    /// The latest that is still held.
    pub held_switch: Option<u8>,
    /// The key of the note before.
    pub previous_key: Option<u8>,
}

impl Strike<'_> {
    /// The start of a part's first note, with the lowest chance.
    pub const fn first(key: u8, velocity: u8) -> Self {
        let (trigger, turns) = (NoteTrigger::Attack, &[0; 128]);
        Self { key, velocity, trigger, turns, chance: 0.0, last_switch: None, held_switch: None, previous_key: None }
    }
}

//! Instruments: what a note is played on. SF2, DLS, SFZ, VAB and the project file all map onto this one model.

mod choice;
mod console;
mod modulator;
mod patch;

use std::ops::Range;

pub use self::{choice::*, console::*, modulator::*, patch::*};
use super::{Codec, Index, Sample};
use crate::name::Name;

/// The bank number of drum kits, as in SoundFonts.
pub const DRUM_BANK: u16 = 128;

/// A bank's number is the high byte of its bank select, plus this times the low byte where that tells two apart.
pub const LOW_BANK: u16 = 256;

/// Zones in one instrument. Every note looks at each; the largest sampled pianos have about 5,000.
pub const MAX_ZONES: usize = 1 << 14;

/// Modulators in one zone. Every controller change works through them for each sounding voice.
pub const MAX_MODULATORS: usize = 128;

/// What one program plays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Instrument {
    /// For tools and messages.
    pub name: Name,
    /// A bank that is missing falls back to 0, and a missing drum kit to kit 0.
    pub bank: u16,
    /// From 0.
    pub program: u8,
    /// A note sounds every zone that it matches.
    pub zones: Vec<Zone>,
}

impl Instrument {
    /// The zones that a note sounds, with their indices.
    pub fn zones_for(&self, note: Strike) -> impl Iterator<Item = (usize, &Zone)> {
        self.zones.iter().enumerate().filter(move |(_, zone)| {
            zone.covers(note.key, note.velocity)
                && zone.trigger == note.trigger
                && (zone.chance[0]..zone.chance[1]).contains(&note.chance)
                && zone.key_switches.allow(&note)
                && zone.has_its_turn(&note)
        })
    }

    /// Checks all that a voice relies on.
    pub fn validate(&self, samples: &[Sample]) -> Result<(), String> {
        let name = self.name.text();
        if self.zones.len() > MAX_ZONES {
            return Err(format!("instrument `{name}` has {} zones; the limit is {MAX_ZONES}", self.zones.len()));
        }
        self.zones.iter().enumerate().try_for_each(|(index, zone)| {
            zone.validate(samples).map_err(|fault| format!("instrument `{name}`, zone {}: {fault}", index + 1))
        })
    }
}

/// One sample, the notes that play it, and how they do.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    /// Its lowest and highest key.
    pub keys: [u8; 2],
    /// Its lowest and highest velocity.
    pub velocities: [u8; 2],
    /// Which end of a note starts it.
    pub trigger: NoteTrigger,
    /// Its place in a round robin, from 0.
    pub turn: u16,
    /// The length of that round robin; 1 for none.
    pub turns: u16,
    /// Every note on its keys moves the round robin on. Otherwise each key has its own.
    pub keys_share_turns: bool,
    /// The articulation that it belongs to.
    pub key_switches: KeySwitches,
    /// It plays when the note's random number is at least the first and below the second.
    pub chance: [f32; 2],
    /// The group that it belongs to, or 0.
    pub group: u32,
    /// The group whose start silences it, or 0. An exclusive class names itself.
    pub off_by: u32,
    /// The seconds in which it then fades; with `None` it is released as usual.
    pub off_fade: Option<f32>,
    /// For a release trigger: the dB that it loses for each second that the note was held.
    pub held_decay: f32,
    /// An index into the samples of its bank or library.
    pub sample: Index,
    /// The frame after the last that it plays, if not the sample's own end. Frames past that end are never played.
    pub end: Option<u32>,
    /// A loop in place of the sample's own. Only 16-bit samples can have one.
    pub looped: Option<Range<u32>>,
    /// How it uses the loop, if there is one.
    pub looping: Looping,
    /// The key at which the sample plays at its own rate. It may have a fraction.
    pub root: f32,
    /// Cents from one key to the next: 100, or 0 for a fixed pitch.
    pub key_tracking: f32,
    /// Stands in for the note's key, once the zone is chosen.
    pub fixed_key: Option<u8>,
    /// Stands in for the note's velocity, likewise.
    pub fixed_velocity: Option<u8>,
    /// The PlayStation's two ADSR words, which replace the patch's envelope.
    pub adsr: Option<[u16; 2]>,
    /// How it sounds before any modulator.
    pub patch: Patch,
    /// All that the note and its channel do to the patch: with none, not even velocity or volume has any effect.
    pub modulators: Vec<Modulator>,
}

/// How a zone uses its loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Looping {
    /// It does not.
    Off,
    /// It loops to the end of the release.
    Forever,
    /// It loops while the note is held, then plays on to the sample's end.
    UntilRelease,
    /// It does not, and it plays to its end however short the note is.
    OneShot,
}

impl Zone {
    /// A zone over all keys and velocities that follows the sample's own loop and the usual MIDI controllers.
    pub fn new(sample: Index, root: f32, envelope: Envelope) -> Self {
        Self {
            keys: [0, 127],
            velocities: [0, 127],
            trigger: NoteTrigger::Attack,
            turn: 0,
            turns: 1,
            keys_share_turns: false,
            key_switches: KeySwitches::default(),
            chance: [0.0, 1.0],
            group: 0,
            off_by: 0,
            off_fade: Some(0.02),
            held_decay: 0.0,
            sample,
            end: None,
            looped: None,
            looping: Looping::Forever,
            root,
            key_tracking: 100.0,
            fixed_key: None,
            fixed_velocity: None,
            adsr: None,
            patch: Patch { envelope, ..Patch::default() },
            modulators: Modulator::DEFAULTS.to_vec(),
        }
    }

    /// Whether the note lies in both its ranges.
    pub fn covers(&self, key: u8, velocity: u8) -> bool {
        (self.keys[0]..=self.keys[1]).contains(&key) && (self.velocities[0]..=self.velocities[1]).contains(&velocity)
    }

    fn has_its_turn(&self, note: &Strike) -> bool {
        let [low, high] = if self.keys_share_turns { self.keys } else { [note.key; 2] };
        let counts = note.turns.iter().take(usize::from(high) + 1).skip(low.into());
        counts.map(|count| u32::from(*count)).sum::<u32>() % u32::from(self.turns.max(1)) == u32::from(self.turn)
    }

    /// Whether its start silences a voice of `other` that an earlier note began on the same channel.
    pub fn silences(&self, other: &Self) -> bool {
        self.group != 0 && self.group == other.off_by
    }

    fn validate(&self, samples: &[Sample]) -> Result<(), &'static str> {
        let sample = samples.get(self.sample as usize).ok_or("its sample is missing")?;
        if self.looped.is_some() && self.looped != sample.looped && sample.codec != Codec::Pcm16 {
            return Err("only a 16-bit sample can be given another loop than its own");
        }
        if self.modulators.len() > MAX_MODULATORS {
            return Err("it has too many modulators");
        }
        let own = [self.root, self.key_tracking, self.held_decay, self.off_fade.unwrap_or(0.0)];
        let amounts = self.modulators.iter().map(|modulator| modulator.amount);
        // Voices clamp each result to its range; this bound only keeps the sums on the way there finite.
        let mut numbers = own.into_iter().chain(self.chance).chain(self.patch.numbers()).chain(amounts);
        if numbers.all(|number| number.abs() <= 4.3e9) { Ok(()) } else { Err("one of its values is out of range") }
    }
}

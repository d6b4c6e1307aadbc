//! What holds the notes that a game plays on a bank's instruments.
//!
//! Each instrument has a *live* sequence, of one part and no length. It is numbered after the bank's own, and is in no
//! file and no list. So the game's notes are played, paused, stopped and saved as those of the music are.

use super::{Bus, Contents, Index, Instrument, Part, PartSource, Sequence};
use crate::name::NameId;

/// As for a sequence that gives none.
const PRIORITY: u8 = 64;

/// The live sequences of one bank.
pub struct Live {
    first: Index,
    sequences: Vec<Sequence>,
}

impl Live {
    pub(super) fn new(contents: &Contents) -> Self {
        let sequence = |Instrument { name, .. }: &Instrument| Sequence {
            name: name.clone(),
            parts: vec![Part { name: name.clone(), source: PartSource::Midi { channel: 0, lane: 0 } }],
            bus: Bus::MUSIC,
            priority: PRIORITY,
            ..Sequence::default()
        };
        let mut sequences: Vec<_> = contents.instruments.iter().map(sequence).collect();
        for &(instrument, bus) in &contents.instrument_buses {
            sequences.get_mut(instrument as usize).into_iter().for_each(|sequence| sequence.bus = bus);
        }
        Self { first: contents.sequences.len() as Index, sequences }
    }

    /// The number of the live sequence of the instrument of this name.
    pub fn find(&self, instrument: NameId) -> Option<Index> {
        Some(self.first + self.sequences.iter().position(|it| it.name.id() == instrument)? as Index)
    }

    /// The instrument that a sequence stands for, if it is a live one.
    pub fn instrument_of(&self, sequence: Index) -> Option<Index> {
        sequence.checked_sub(self.first)
    }

    /// The live sequence of this number.
    pub fn sequence(&self, sequence: Index) -> &Sequence {
        &self.sequences[(sequence - self.first) as usize]
    }
}

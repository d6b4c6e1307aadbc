//! One voice, with whose it is and how it ranks.

use crate::conductor::ids::ScopeId;
use crate::voice::Voice;
use dalsegno_format::bank::Index;
use dalsegno_format::run::BankSlot;
pub use dalsegno_format::save::Status;

/// What a voice plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Sample,
    /// With `wraps` it runs on into its own start, to cover a loop that is a fraction of a frame longer than it.
    Stem {
        part: u8,
        wraps: bool,
    },
    /// A stem that rings on past the end of its pass.
    Tail {
        part: u8,
    },
    Note {
        part: u8,
        note: u64,
        key: u8,
        velocity: u8,
        instrument: Index,
        zone: u16,
        trim: f32,
    },
}

impl Role {
    pub fn part(self) -> Option<u8> {
        match self {
            Self::Note { part, .. } | Self::Stem { part, .. } | Self::Tail { part } => Some(part),
            Self::Sample => None,
        }
    }
}

/// What a new voice needs beside its sound.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub scope: ScopeId,
    pub role: Role,
    pub priority: u8,
    /// Whether to go virtual rather than end when it is outranked.
    pub persistent: bool,
    pub paused: bool,
}

/// The fields are in order of use, so that mixing reads few cache lines.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Allocation {
    pub bank: BankSlot,
    pub bus: u16,
    pub priority: u8,
    pub status: Status,
    pub persistent: bool,
    /// It is among those that are mixed.
    pub(super) listed: bool,
    /// Its place among the audible voices, while it is one.
    pub(super) place: u32,
    /// A restore or a seek has taken it from its scope, and left it to fade.
    pub(super) orphaned: bool,
    pub voice: Voice,
    pub scope: ScopeId,
    pub role: Role,
    pub serial: u64,
}

/// Lower gives way first: priority, then held over released, then loudness in steps of 6 dB.
pub type Rank = (u8, bool, u32);

impl Allocation {
    pub(super) fn rank(&self) -> Rank {
        (self.priority, !self.voice.is_released(), self.voice.loudness().to_bits() >> 23)
    }

    pub(super) fn is_music(&self) -> bool {
        self.role != Role::Sample
    }

    /// The voice as it will be on `now`, unless it is on its way out. The voice itself is left as it is, so that
    /// saving changes nothing that is heard.
    pub fn to_save(&self, now: u64) -> Option<Voice> {
        (self.status != Status::Leaving).then(|| {
            let mut voice = self.voice.clone();
            if voice.is_mixed() {
                voice.advance(now, 0, |_| ())
            } else {
                voice.skip(now)
            }
            voice
        })
    }
}

//! Where the game's sounds are, as the renderer publishes it.
//!
//! A sound that is left alone moves at a steady speed. So the list is filled again only when something has happened,
//! and the game works out the rest.

use dalsegno_core::conductor::{Conductor, SoundPlace, SoundState};
use dalsegno_format::command::{Command, Handle, MAX_CUES};
use dalsegno_format::name::NameId;

/// For so long a sound whose pitch slides is taken to keep its speed. With Doppler there is nearly always one.
const UNSTEADY_FRAMES: u64 = 1024;

#[derive(Debug, Default)]
pub(crate) struct Places {
    /// In order of handle. Their frames count from `origin`.
    all: Vec<SoundPlace>,
    /// Those that wait for a beat.
    cued: Vec<(Handle, NameId)>,
    origin: u64,
    /// The list holds until something happens on this frame of the conductor, or later.
    filled: u64,
    is_steady: bool,
}

impl Places {
    pub(crate) fn new(sounds: usize) -> Self {
        Self { all: Vec::with_capacity(sounds), cued: Vec::with_capacity(MAX_CUES), ..Self::default() }
    }

    /// The conductor was put in place on the frame `origin`.
    pub(crate) fn refill(&mut self, conductor: &Conductor, origin: u64) {
        let holds = self.is_steady || conductor.frame() < self.filled + UNSTEADY_FRAMES;
        if origin == self.origin && conductor.last_change() < self.filled && holds {
            return;
        }
        self.all.clear();
        self.all.extend(conductor.sound_places().take(self.all.capacity()));
        self.cued.clear();
        self.cued.extend(conductor.cues().iter().filter_map(|cue| match cue.command {
            Command::Play { sound, handle, .. } => Some((handle?, sound)),
            _ => None,
        }));
        self.origin = origin;
        (self.filled, self.is_steady) = (conductor.frame(), self.all.iter().all(|place| place.is_steady));
    }

    /// A sound as it stands on a frame of the engine.
    pub(crate) fn place(&self, handle: Handle, frame: u64) -> Option<SoundPlace> {
        let Ok(place) = self.all.binary_search_by_key(&handle, |place| place.handle).map(|at| self.all[at]) else {
            let (_, sound) = self.cued.iter().find(|(other, _)| *other == handle)?;
            return Some(SoundPlace::new(handle, *sound, SoundState::Waiting));
        };
        let position = place.position + place.speed * frame.saturating_sub(self.origin + place.frame) as f64;
        let position = match place.looped {
            Some([start, end]) if position >= end => start + (position - start) % (end - start),
            _ => position,
        };
        Some(SoundPlace { position, ..place })
    }
}

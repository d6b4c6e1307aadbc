//! Where each sequence was last left, for `at last`.

use arrayvec::ArrayVec;

use super::timing::Timing;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Record, Save};
use dalsegno_format::time::Tick;

/// Past this many sequences, the one that was left longest ago is forgotten.
const MOST: usize = 128;

#[derive(Clone, Default)]
pub struct LastPlaces {
    /// The latest comes last.
    all: ArrayVec<(NameId, Tick), MOST>,
    /// The score checker is watching a bank that goes back to such places.
    #[cfg(feature = "explore")]
    pub are_explored: bool,
}

/// Where a playback would go on from. One that has played out has no such place.
pub fn place_of(music: Timing) -> Option<Tick> {
    match music.exact_tick() {
        _ if music.playback.ending => None,
        _ if music.is_at_end() => music.sequence.looped.then(|| music.sequence.restart()),
        // An entry on the very end of a script's loop would lie outside it.
        tick => Some(tick - Tick::from(music.playback.transport.lines.end && music.ends_pass_at(tick))),
    }
}

impl LastPlaces {
    pub fn get(&self, sequence: NameId) -> Option<Tick> {
        self.all.iter().find(|it| it.0 == sequence).map(|it| it.1)
    }

    pub fn set(&mut self, sequence: NameId, tick: Option<Tick>) {
        self.all.retain(|it| it.0 != sequence);
        if let Some(tick) = tick {
            if self.all.is_full() {
                self.all.remove(0);
            }
            self.all.push((sequence, tick.max(0)));
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
    }

    pub fn capture(&self, save: &mut Save) {
        self.all.iter().for_each(|&(sequence, tick)| save.push(&Record::LastPlace { sequence, tick }));
    }

    /// What the checker tells states apart by. All of the places would multiply them past counting.
    #[cfg(feature = "explore")]
    pub fn latest(&self) -> Option<(NameId, Tick)> {
        self.all.last().copied().filter(|_| self.are_explored)
    }
}

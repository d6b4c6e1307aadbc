//! Counts the beats that each player has played, through its jumps, loops, switches and calls.
//!
//! The count is a playback's own place in beats and a whole offset, so whole counts are always beats of the music.

use crate::conductor::ids::{OfPlayback, OfPlayer, PlaybackId, PlayerId, ScopeId};
use crate::conductor::sizes::Sizes;
use crate::conductor::store::SparseColumn;
use dalsegno_format::save::{Id, Record, Save};

/// Places that are a frame or so apart are the same place, and must not cost a whole beat.
const SAME_PLACE: f64 = 1.0 / 64.0;

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct BeatCounts {
    offsets: SparseColumn<OfPlayback, f64>,
    /// Where each player's count stood when it last left a playback.
    left_on: SparseColumn<OfPlayer, f64>,
}

impl BeatCounts {
    pub fn new(sizes: &Sizes) -> Self {
        Self { offsets: SparseColumn::new(sizes.playbacks), left_on: SparseColumn::new(sizes.players) }
    }

    /// The count at bar 1 of a playback.
    pub fn offset(&self, id: PlaybackId) -> f64 {
        self.offsets.get(id).map_or(0.0, |offset| *offset)
    }

    /// Has a playback that stands at `beats` go on from a count, or from as little beyond it as may be.
    fn go_on_from(&mut self, id: PlaybackId, beats: f64, count: f64) {
        self.offsets.set(id, Some(libm::ceil(count - beats - SAME_PLACE)));
    }

    pub fn capture(&self, save: &mut Save, scope: ScopeId, of: Id) {
        let Self { offsets, left_on } = self;
        let count = scope.playback().and_then(|id| offsets.get(id)).or_else(|| left_on.get(scope.player()?));
        count.inspect(|count| save.push(&Record::BeatCount { of, count: **count }));
    }

    pub fn restore(&mut self, scope: ScopeId, count: f64) {
        let count = Some(count).filter(|count| count.abs() < 1e12);
        match scope {
            ScopeId::Playback(id) => self.offsets.set(id, count),
            ScopeId::Player(id) => self.left_on.set(id, count),
            ScopeId::Sound(_) => {}
        }
    }

    pub fn jump(&mut self, id: PlaybackId, from: f64, to: f64) {
        self.go_on_from(id, to, self.offset(id) + from);
    }

    pub fn leave(&mut self, player: PlayerId, id: PlaybackId, beats: f64) {
        self.left_on.set(player, Some(self.offset(id) + beats));
    }

    pub fn enter(&mut self, player: PlayerId, id: PlaybackId, beats: f64) {
        if let Some(&count) = self.left_on.get(player) {
            self.go_on_from(id, beats, count);
        }
    }
}

//! What every part needs to read its records: the save's times and scopes, as they are now. No saved value is trusted.

use super::clock::Clock;
use super::ids::{PlaybackId, PlayerId, ScopeId, SoundId};
use super::store::Lookup;
use dalsegno_format::save::Id;
use dalsegno_format::time::SECOND;

/// Far longer than any game runs, and short enough that sums of frames cannot overflow.
const MOST_FRAMES: u64 = 1 << 48;

#[derive(Clone)]
pub struct Restoring {
    /// What each saved scope has become.
    scopes: Lookup<Id, ScopeId>,
    saved_rate: u32,
    clock: Clock,
}

impl Restoring {
    pub fn new(scopes: usize) -> Self {
        Self { scopes: Lookup::new(scopes), saved_rate: 1, clock: Clock::new(1) }
    }

    pub fn begin(&mut self, clock: &Clock) {
        self.scopes.clear();
        (self.saved_rate, self.clock) = (clock.rate, *clock);
    }

    pub fn set_saved_rate(&mut self, rate: u32) {
        self.saved_rate = rate.max(1);
    }

    /// Frames at the saved rate, as frames now.
    pub fn frames(&self, frames: u64) -> u64 {
        self.time(frames.min(MOST_FRAMES).into()) as u64
    }

    /// A transport's time at the saved rate, as one now.
    pub fn time(&self, time: i128) -> i128 {
        let most = i128::from(MOST_FRAMES >> 4) * SECOND;
        (time.clamp(-most, most) * i128::from(self.clock.rate) / i128::from(self.saved_rate)).clamp(-most, most)
    }

    pub fn frame_in(&self, frames: u64) -> u64 {
        self.clock.now.saturating_add(self.frames(frames))
    }

    pub fn add_scope(&mut self, id: Id, scope: ScopeId) {
        self.scopes.set(id, scope);
    }

    /// Oldest first.
    pub fn scopes(&self) -> impl Iterator<Item = ScopeId> {
        self.scopes.iter().map(|(_, scope)| scope)
    }

    pub fn scope(&self, id: Id) -> Option<ScopeId> {
        self.scopes.get(id)
    }

    pub fn player(&self, id: Id) -> Option<PlayerId> {
        self.scope(id)?.player()
    }

    pub fn playback(&self, id: Id) -> Option<PlaybackId> {
        self.scope(id)?.playback()
    }

    pub fn sound(&self, id: Id) -> Option<SoundId> {
        self.scope(id)?.sound()
    }
}

//! What every part needs to read its records: the save's times and scopes, as they are now. No saved value is trusted.

use super::clock::Clock;
use super::ids::{PlaybackId, PlayerId, ScopeId, SoundId};
use super::keeping::Keeping;
use super::sizes::Sizes;
use super::store::{Bounded, Lookup};
use dalsegno_format::command::{Handle, MAX_CUES};
use dalsegno_format::event::{Event, EventKind};
use dalsegno_format::save::{Id, Queue, SavedScope};
use dalsegno_format::time::SECOND;

/// Far longer than any game runs, and short enough that sums of frames cannot overflow.
const MOST_FRAMES: u64 = 1 << 48;

#[derive(Clone)]
pub struct Restoring {
    /// What each saved scope has become.
    scopes: Lookup<Id, ScopeId>,
    /// The end of each sound that the restore has taken away, by serial, unless it goes on.
    ends: Bounded<(u64, Event)>,
    /// The work that was waiting, in its order.
    queued: Bounded<(ScopeId, Queue)>,
    pub keeping: Keeping,
    saved_rate: u32,
    clock: Clock,
}

impl Restoring {
    pub fn new(sizes: &Sizes) -> Self {
        Self {
            scopes: Lookup::new(sizes.scopes),
            ends: Bounded::new(sizes.sounds + MAX_CUES),
            keeping: Keeping::new(sizes),
            queued: Bounded::new(2 * sizes.scopes),
            saved_rate: 1,
            clock: Clock::new(1),
        }
    }

    pub fn begin(&mut self, clock: &Clock) {
        self.scopes.clear();
        self.queued.clear();
        (self.saved_rate, self.clock) = (clock.rate, *clock);
    }

    pub fn set_saved_rate(&mut self, rate: u32) {
        self.saved_rate = rate.max(1);
    }

    pub fn has_saved_rate(&self) -> bool {
        self.saved_rate == self.clock.rate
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

    /// For [`Clock::since`].
    pub fn frame_before(&self, frames: u64) -> u64 {
        self.clock.now.wrapping_sub(self.frames(frames))
    }

    pub fn hold_end(&mut self, serial: u64, end: Event) {
        self.ends.push((serial, end));
    }

    /// Takes the end of the sound that had a saved sound's handle or, with none, its serial and name.
    pub fn take_end_for(&mut self, scope: &SavedScope, handle: Option<Handle>) -> Option<Event> {
        let is_same = |(serial, end): &(u64, Event)| match end.kind {
            EventKind::SoundEnd { handle: Some(own), .. } | EventKind::SoundBlocked { handle: Some(own), .. } => {
                handle == Some(own)
            }
            EventKind::SoundEnd { sound, .. } | EventKind::SoundBlocked { sound, .. } => {
                handle.is_none() && (*serial, sound) == (scope.id, scope.name)
            }
            _ => false,
        };
        // Sounds come back in the order in which they went, so the search is short from this end.
        Some(self.ends.remove(self.ends.iter().rposition(is_same)?).1)
    }

    /// A sound that was waiting for a beat is to go on waiting.
    pub fn forget_end(&mut self, end: EventKind) {
        self.ends.iter().rposition(|(_, other)| other.kind == end).map(|at| self.ends.remove(at));
    }

    pub fn take_ends(&mut self) -> impl Iterator<Item = Event> {
        std::iter::from_fn(|| self.ends.pop().map(|(_, end)| end))
    }

    /// Call when all that is to be taken away has been.
    pub fn turn_ends(&mut self) {
        self.ends.reverse();
    }

    pub fn add_scope(&mut self, id: Id, scope: ScopeId) {
        self.scopes.set(id, scope);
    }

    pub fn add_queued(&mut self, id: Id, queue: Queue) -> Option<()> {
        self.queued.push((self.scope(id)?, queue)).then_some(())
    }

    pub fn queued(&self) -> &[(ScopeId, Queue)] {
        &self.queued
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

//! Recordings that have just run out, or are about to, and that another may join.

use crate::conductor::clock::Clock;
use crate::conductor::ids::{PlaybackId, PlayerId, VoiceId};
use crate::conductor::store::Bounded;
use crate::voice::Ending;
use dalsegno_format::run::BankSlot;

/// Each is kept for a few frames. One more is joined without its edges.
const MOST: usize = 48;

/// Whose stem a recording was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stem {
    pub player: PlayerId,
    pub playback: PlaybackId,
    pub part: u8,
    pub voice: VoiceId,
}

#[derive(Clone, Copy)]
struct Join {
    ending: Ending,
    /// None for a link of a chain.
    stem: Option<Stem>,
    /// Something has joined it, so it rings out.
    is_made: bool,
}

/// No part of a save: nothing here lasts as long as a restore's cross-fade.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Joins(Bounded<Join>);

impl Joins {
    pub fn new() -> Self {
        Self(Bounded::new(MOST))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn uses_bank(&self, slot: BankSlot) -> bool {
        self.0.iter().any(|join| join.ending.run().bank == slot)
    }

    pub fn has(&self, voice: VoiceId) -> bool {
        self.0.iter().any(|join| join.stem.is_some_and(|stem| stem.voice == voice))
    }

    /// Keeps the ending of a stem, in case its player goes on to another.
    pub fn offer(&mut self, stem: Stem, ending: Ending, clock: &Clock) {
        if !self.has(stem.voice) {
            self.add(Join { ending, stem: Some(stem), is_made: false }, clock);
        }
    }

    /// Has an ending ring out that is known to be joined.
    pub fn ring(&mut self, ending: Ending, clock: &Clock) {
        self.add(Join { ending, stem: None, is_made: true }, clock);
    }

    fn add(&mut self, join: Join, clock: &Clock) {
        self.forget_before(clock.quantum_start());
        self.0.push(join);
    }

    /// Joins all of a player's stems that end here and `fit`. Gives the one that ends nearest, for the new stems to
    /// follow, so that they stay in phase with one another.
    pub fn make(&mut self, player: PlayerId, now: u64, fit: impl Fn(&Ending) -> bool) -> Option<Ending> {
        let own = self.0.iter_mut().filter(|join| join.stem.is_some_and(|stem| stem.player == player));
        let joined = own.filter(|join| join.ending.is_near(now) && fit(&join.ending)).map(|join| {
            join.is_made = true;
            join.ending
        });
        joined.min_by_key(|ending| ending.overshoot(now).unsigned_abs())
    }

    /// The part and the ending of each of a playback's stems that has run out, and is not yet joined.
    pub fn open(&self, playback: PlaybackId) -> impl Iterator<Item = (u8, Ending)> {
        let open = self.0.iter().filter(|join| !join.is_made);
        open.filter_map(move |join| Some((join.stem.filter(|stem| stem.playback == playback)?.part, join.ending)))
    }

    /// Those that are joined.
    pub(super) fn made(&self) -> impl Iterator<Item = &Ending> {
        self.0.iter().filter(|join| join.is_made).map(|join| &join.ending)
    }

    pub(super) fn forget_before(&mut self, frame: u64) {
        self.0.retain(|join| join.ending.edges().end > frame);
    }
}

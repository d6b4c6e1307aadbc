//! The game's commands that wait for a beat of a player.

use super::store::Bounded;
use dalsegno_format::command::{Command, Cue, MAX_CUES};
use dalsegno_format::name::NameId;

/// By player, then by beat, and then in the order given.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Cues(Bounded<Cue>);

impl Cues {
    pub fn new() -> Self {
        Self(Bounded::new(MAX_CUES))
    }

    pub fn all(&self) -> &[Cue] {
        &self.0
    }

    /// Says whether it fitted.
    pub fn add(&mut self, cue: Cue) -> bool {
        let at = self.0.partition_point(|other| (other.player, other.beat) <= (cue.player, cue.beat));
        self.0.insert(at, cue)
    }

    /// The place of the earliest of each player's.
    pub fn firsts(&self) -> impl Iterator<Item = (usize, &Cue)> {
        let after = |player: NameId| self.0.partition_point(|cue| cue.player <= player);
        let next = move |at: &usize| self.0.get(*at).map(|cue| after(cue.player));
        std::iter::successors(Some(0), next).map_while(|at| Some((at, self.0.get(at)?)))
    }

    pub fn retain(&mut self, keep: impl FnMut(&mut Cue) -> bool) {
        self.0.retain(keep);
    }

    pub fn take(&mut self, at: usize) -> Command {
        self.0.remove(at).command
    }
}

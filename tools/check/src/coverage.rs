//! How sure it is that what was never seen to happen never does.

use std::collections::HashMap;

use super::assumptions::Assumptions;
use super::code::Piece;
use super::program::Routine;
use super::relations;
use super::score::Score;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    #[default]
    Exact,
    /// With what was assumed, in words.
    Assumed(String),
    Unknown,
}

impl Certainty {
    pub fn under(assumed: &Assumptions) -> Self {
        let sentences: Vec<_> = assumed.sentences().collect();
        if sentences.is_empty() { Self::Exact } else { Self::Assumed(sentences.join("; and that ")) }
    }

    /// What a claim has to add.
    pub fn proviso(&self) -> String {
        if let Self::Assumed(what) = self { format!(", provided that {what}") } else { String::new() }
    }
}

#[derive(Default)]
pub struct Coverage {
    routines: HashMap<u32, Certainty>,
    /// For its music, and for all of its script.
    pieces: HashMap<Piece, Certainty>,
}

impl Coverage {
    pub fn lower_pieces<'p>(&mut self, pieces: impl IntoIterator<Item = &'p Piece>, to: &Certainty) {
        for piece in pieces.into_iter().filter(|_| *to != Certainty::Exact) {
            let certainty = self.pieces.entry(*piece).or_default();
            *certainty = to.max(certainty).clone();
        }
    }

    /// Also for all that they start.
    pub fn lower_routines<'r>(&mut self, score: &Score, routines: impl IntoIterator<Item = &'r u32>, to: &Certainty) {
        for id in routines.into_iter().filter(|_| *to != Certainty::Exact) {
            let certainty = self.routines.entry(*id).or_default();
            *certainty = to.max(certainty).clone();
            let started =
                score.program.routines[*id as usize].acts.iter().flat_map(|act| relations::started(score.bank, act));
            started.for_each(|piece| self.lower_pieces(&score.ties[&piece].family, to));
        }
    }

    pub fn of_piece(&self, piece: Piece) -> Certainty {
        self.pieces.get(&piece).cloned().unwrap_or_default()
    }

    pub fn of_routine(&self, routine: &Routine) -> Certainty {
        self.routines.get(&routine.id).cloned().unwrap_or_default().max(self.of_piece(routine.owner))
    }

    /// The least that there is for any music.
    pub fn of_all_pieces(&self) -> Certainty {
        let music = self.pieces.iter().filter(|(piece, _)| !matches!(piece, Piece::Sound(_)));
        music.map(|(_, certainty)| certainty).max().cloned().unwrap_or_default()
    }

    pub fn has_gaps(&self) -> bool {
        self.routines.values().chain(self.pieces.values()).any(|it| *it == Certainty::Unknown)
    }
}

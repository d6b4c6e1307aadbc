//! Finds a way to each place where the music turns: every transition, jump and loop seam.

use std::collections::BTreeMap;
use std::sync::Arc;

use dalsegno_format::bank::Bank;
use dalsegno_format::name::NameId;

use super::code::Piece;
use super::explore::{Edge, Graph};
use super::oracle::Study;
use super::turn::Course;
use super::witness::{self, Goal};

/// Of the places from which one turn can be taken, so many are tried, spread evenly.
const MOST_PLACES: usize = 64;

/// The outcome of [`super::passages`].
#[derive(Clone, Debug, Default)]
pub struct Passages {
    /// Each turn, once for each place from which it can be taken.
    pub all: Vec<Passage>,
    /// Every state was visited, and a way was found to every turn.
    pub is_complete: bool,
}

/// A play that comes to one turn of the music.
#[derive(Clone, Debug)]
pub struct Passage {
    /// The player that turns.
    pub player: NameId,
    /// What the game does.
    pub timeline: String,
    /// What it has written by then, such as `kills = 1 and location = cave`.
    pub values: String,
    /// The frame of the turn.
    pub frame: u64,
}

impl Passages {
    pub(super) fn add(&mut self, study: &Study, whole: &Arc<Bank>, piece: Piece, graph: &Graph) {
        // Edges are in the order of their distance from the start, so the first of each is the soonest reached.
        let mut turns = BTreeMap::<_, BTreeMap<_, &Edge>>::new();
        for edge in &graph.edges {
            let (happening, place) = (graph.happening(edge), graph.nodes[edge.from as usize].place);
            for turn in &happening.turns {
                let places = turns.entry((*turn, place.map(|(sequence, _)| sequence), &happening.ended));
                places.or_default().entry(place).or_insert(edge);
            }
        }
        for ((turn, ..), places) in turns {
            let (tried, before) = (places.values().step_by(places.len().div_ceil(MOST_PLACES)), self.all.len());
            let found = tried
                .filter_map(|edge| witness::find(study, whole, piece, &graph.moves_through(edge), Goal::Turn(turn)));
            self.all.extend(found.map(|witness| Passage {
                player: turn.player,
                timeline: witness.timeline,
                values: witness.values,
                frame: witness.frame,
            }));
            self.is_complete &= self.all.len() > before || matches!(turn.course, Course::End(_));
        }
        self.is_complete &= !graph.is_unfinished;
    }
}

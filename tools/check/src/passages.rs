//! Finds a way to each place where the music turns: every transition, jump and loop seam.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Index};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

use super::agenda::Agenda;
use super::budget::Budget;
use super::explore::{Search, explore};
use super::graph::{Edge, Graph};
use super::lookout::Goal;
use super::plan::Plan;
use super::roots::Root;
use super::score::Score;
use super::slice::Detail;
use super::stage::{self, Stage};
use super::trace::Study;
use super::trials::{Found, Trials};
use super::turn::{Course, Turn};
use super::witness::{Route, Witnesses};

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

/// The ways to each turn, by the sequence that is playing before it, what ends with it, and the section that it enters.
type Ways = BTreeMap<(Turn, Option<Index>, BTreeSet<NameId>, usize), Vec<Route>>;

pub fn find(whole: &Arc<Bank>, score: &Score, steps: u64) -> Result<Passages, String> {
    let (study, stage, mut agenda) = (&mut Study::new(score), &Stage::new(score, Detail::Flow)?, Agenda::new(score));
    let (witnesses, bank) = (Witnesses::new(whole, study)?, &stage::variant(whole, stage::without_notes(whole))?);
    let (mut budget, mut passages) = (Budget::new(whole, steps), Passages { all: Vec::new(), is_complete: true });
    while let Some((root, core)) = agenda.take() {
        let (root, plan, mut ways) = (&root, &Plan::new(score, &root, &core), Ways::new());
        // If there are too many places, those that scripts cannot tell apart still lead to every switch.
        let is_complete = [false, true].into_iter().any(|folds| {
            let steps = budget.proof.allowance();
            let search = Search { root, plan, stage, promise: None, steps, runs: 1, half_beats: false, folds };
            let (graph, steps) = explore(study, search);
            budget.proof.spend(steps);
            add_ways(&mut ways, bank, root, &graph);
            passages.is_complete &= graph.obstacle.is_none() && !graph.is_broken();
            graph.obstacle.is_none() && !folds || graph.is_broken()
        });
        if !is_complete {
            let (timed, steps, found) = (BTreeSet::new(), budget.proof.allowance().max(steps / 4), Found::default());
            let mut trials = Trials { study, root, bank, promise: None, timed, notes_turns: true, steps, found };
            trials.roam();
            let known: BTreeSet<_> = ways.keys().map(|(turn, from, ..)| (*turn, *from)).collect();
            let new = trials.found.turns.into_iter().filter(|(key, _)| !known.contains(key));
            ways.extend(new.map(|((turn, from), route)| ((turn, from, BTreeSet::new(), 0), vec![route])));
        }
        for ((turn, ..), routes) in ways {
            let before = passages.all.len();
            let found = routes.iter().filter_map(|route| witnesses.find(study, route, Goal::Turn(turn)));
            passages.all.extend(found.map(|witness| Passage {
                player: turn.player,
                timeline: witness.timeline,
                values: witness.values,
                frame: witness.frame,
            }));
            passages.is_complete &= passages.all.len() > before || matches!(turn.course, Course::End(_));
        }
        agenda.add_stubs_of(&core, |_| true);
    }
    Ok(passages)
}

fn add_ways(ways: &mut Ways, bank: &Bank, root: &Root, graph: &Graph) {
    // Edges are in the order of their distance from the start, so the first of each is the soonest reached.
    let mut turns = BTreeMap::<_, BTreeMap<_, &Edge>>::new();
    for edge in &graph.edges {
        let (happening, place) = (graph.happening(edge), graph.nodes[edge.from as usize].place);
        let labels_passed = |(sequence, tick): (Index, Tick)| {
            Some(bank.sequences.get(sequence as usize)?.markers.partition_point(|marker| marker.tick <= tick))
        };
        for turn in &happening.turns {
            // Switches into different sections of one sequence are different turns.
            let landing = graph.nodes[edge.to as usize].place.filter(|_| matches!(turn.course, Course::Start(_)));
            let section = landing.and_then(labels_passed).unwrap_or(0);
            let places = turns.entry((*turn, place.map(|(sequence, _)| sequence), &happening.stopped, section));
            places.or_default().entry(place).or_insert(edge);
        }
    }
    for ((turn, from, ended, section), places) in turns {
        let tried = places.values().step_by(places.len().div_ceil(MOST_PLACES));
        let routes = || tried.map(|edge| Route::new(root.piece, graph.moves_through(edge))).collect();
        ways.entry((turn, from, ended.clone(), section)).or_insert_with(routes);
    }
}

//! Looks through a graph for a play that breaks an expectation.

use std::collections::BinaryHeap;

use dalsegno_format::bank::Bank;

use super::calls::Call;
use super::graph::{Graph, Move};
use super::pairs::Span;
use super::promise::{Promise, measure};

/// Times are counted in this many parts of their unit.
const PARTS: f64 = 1e6;
/// Steps of the search, for each edge of the graph.
const MOST_ROUNDS: usize = 200;

pub struct Breach {
    pub moves: Vec<Move>,
    /// The move from which the condition has held.
    pub since: usize,
}

pub struct TooLong;

/// A time for which the condition can have held in a state, and the way there.
struct Stretch {
    /// The edge that was last taken: the one before the condition held, if there is no `earlier`.
    edge: Option<u32>,
    earlier: Option<usize>,
}

pub fn find(bank: &Bank, graph: &Graph, promise: &Promise) -> Result<Option<Breach>, TooLong> {
    let Some((_, within)) = promise.deadline else {
        let Some((edge, known)) = graph.edges.iter().zip(&graph.bearings).find_map(|(it, on)| Some((it, on.touched?)))
        else {
            return Ok(None);
        };
        let moves = [graph.moves_to(edge.from), vec![Move { known, ..graph.move_of(edge) }]].concat();
        return Ok(Some(Breach { since: moves.len() - 1, moves }));
    };
    let pauses = graph.calls.iter().any(|call| matches!(call, Call::Pause(_)));
    let (mut longest, mut stretches, mut waiting) = (vec![None; graph.nodes.len()], Vec::new(), BinaryHeap::new());
    let lapses = graph
        .edges
        .iter()
        .zip(0..)
        .filter(|(edge, at)| graph.is_played(edge) && graph.bearings[*at as usize].lapsed.is_some());
    for (node, edge) in std::iter::once((0, None)).chain(lapses.map(|(edge, at)| (edge.to, Some(at)))) {
        // Music that the game has paused owes it nothing.
        if longest[node as usize].replace(0).is_none() && !(pauses && graph.nodes[node as usize].has_paused_music) {
            waiting.push((0, std::cmp::Reverse(stretches.len()), node));
            stretches.push(Stretch { edge, earlier: None });
        }
    }
    while let Some((time, std::cmp::Reverse(stretch), node)) = waiting.pop() {
        if stretches.len() > MOST_ROUNDS * graph.edges.len().clamp(10_000, 50_000) {
            return Err(TooLong);
        }
        let (place, edges) = (graph.nodes[node as usize].place, graph.nodes[node as usize].edges.clone());
        let limit = (promise.limit(bank, place) * PARTS) as i64;
        for at in edges.filter(|_| longest[node as usize] == Some(time)).collect::<Vec<_>>() {
            let (edge, bearing) = (&graph.edges[at as usize], graph.bearings[at as usize]);
            if edge.call.is_some() || bearing.held.is_none() || bearing.arrives == Some(0) {
                continue;
            }
            let Span { frames, beats } =
                Span::of(edge, if edge.stays { 0 } else { bearing.arrives.unwrap_or(edge.frames) });
            let later = time + (measure(bank, within.unit, (frames, beats), place) * PARTS) as i64;
            if later > limit || bearing.arrives.is_none() && longest[edge.to as usize] < Some(later) {
                stretches.push(Stretch { edge: Some(at), earlier: Some(stretch) });
                if later > limit {
                    return Ok(Some(breach(graph, &stretches)));
                }
                longest[edge.to as usize] = Some(later);
                waiting.push((later, std::cmp::Reverse(stretches.len() - 1), edge.to));
            }
        }
    }
    Ok(None)
}

/// The play that ends with the last stretch.
fn breach(graph: &Graph, stretches: &[Stretch]) -> Breach {
    let mut way: Vec<_> = std::iter::successors(stretches.last(), |it| Some(&stretches[it.earlier?])).collect();
    way.reverse();
    let lapse = way[0].edge.map(|at| &graph.edges[at as usize]);
    let mut moves = lapse.map_or(Vec::new(), |edge| graph.moves_to(edge.from));
    let since = moves.len() + usize::from(lapse.is_some());
    for stretch in way {
        let Some((edge, bearing)) = stretch.edge.map(|at| (&graph.edges[at as usize], graph.bearings[at as usize]))
        else {
            continue;
        };
        let known = if stretch.earlier.is_some() { bearing.held } else { bearing.lapsed };
        moves.push(Move { known: known.unwrap_or(edge.known), ..graph.move_of(edge) });
    }
    Breach { moves, since }
}

//! States that the music can enter and never leave, in which it is deaf or silent.

use std::collections::BTreeSet;

use dalsegno_format::bank::Index;

use super::calls::Call;
use super::graph::{Edge, Graph, components};

pub enum DeadEnd {
    /// It goes round for ever, and no write makes a difference. With the sequences that play there.
    Deaf(BTreeSet<Index>),
    /// It goes round for ever with nothing to hear.
    Empty,
    /// It is paused, and no write resumes it.
    Frozen,
    /// It ran off the end of this sequence.
    RanOff(Index),
}

/// Each dead end, with an edge that leads into it. `responsive` marks the states in which some write can be answered.
pub fn find<'g>(graph: &'g Graph, responsive: &[bool]) -> Vec<(&'g Edge, DeadEnd)> {
    let (node, is_played) = (|index: u32| &graph.nodes[index as usize], |it: &&Edge| graph.is_played(it));
    let (components, component_of) = components(&graph.network(graph.edges.iter().filter(is_played)));
    let (mut found, mut plays_again, mut goes_round) = (Vec::new(), vec![false; components.len()], false);
    for (members, index) in components.iter().zip(0..) {
        let edges = || members.iter().flat_map(|member| graph.edges_from(*member)).filter(is_played);
        let onward = || edges().map(|edge| component_of[edge.to as usize]);
        let is_cycle = edges().any(|edge| !edge.stays && component_of[edge.to as usize] == index);
        let first = members.iter().min().copied().unwrap_or(0);
        let is_steered = |edge: &Edge| matches!(graph.move_of(edge).call, Some(Call::Switch(_) | Call::Goto(_)));
        let has_music = members.iter().any(|member| node(*member).place.is_some());
        plays_again[index] = has_music || onward().any(|other| plays_again[other]);
        goes_round |= is_cycle && has_music;
        let is_dead = is_cycle
            && onward().all(|other| other == index)
            && !members.iter().any(|it| responsive[*it as usize])
            && !edges().any(is_steered);
        if is_dead && !has_music && node(first).has_paused_music {
            // The place to name is the last at which the music moved.
            let way_in = std::iter::successors(Some(first), |to| Some(graph.edges[node(*to).parent? as usize].from));
            let mut way_in = way_in.filter_map(|to| Some(&graph.edges[node(to).parent? as usize]));
            found.extend(way_in.find(|edge| node(edge.from).place.is_some()).map(|edge| (edge, DeadEnd::Frozen)));
        } else if is_dead && has_music {
            let playing = edges().flat_map(|edge| &graph.happening(edge).playing).copied().collect();
            let sounds = edges().any(|edge| graph.happening(edge).sounds);
            let entry = node(first).parent.map(|edge| &graph.edges[edge as usize]).or(edges().next());
            found.extend(entry.map(|entry| (entry, if sounds { DeadEnd::Deaf(playing) } else { DeadEnd::Empty })));
        }
    }
    // A score that never goes round is a piece with an end, and needs no word for that.
    let endings =
        graph.edges.iter().filter(is_played).filter(|edge| goes_round && !plays_again[component_of[edge.to as usize]]);
    found.extend(endings.filter_map(|edge| Some((edge, DeadEnd::RanOff(graph.happening(edge).ran_off?)))));
    found.sort_by_key(|(edge, _)| edge.from);
    found
}

//! States that the music can enter and never leave, in which it is deaf or silent.

use std::collections::BTreeSet;

use dalsegno_format::bank::Index;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::explore::{Edge, Graph};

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

/// The states, with each edge's length in frames.
pub fn network<'e>(graph: &Graph, edges: impl Iterator<Item = &'e Edge>) -> DiGraph<(), u64> {
    let mut network = DiGraph::with_capacity(graph.nodes.len(), graph.edges.len());
    graph.nodes.iter().for_each(|_| _ = network.add_node(()));
    network.extend_with_edges(edges.map(|edge| (edge.from, edge.to, u64::from(edge.frames))));
    network
}

/// Each dead end, with an edge that leads into it. `responsive` marks the states in which some write can be answered.
pub fn find<'g>(graph: &'g Graph, responsive: &[bool]) -> Vec<(&'g Edge, DeadEnd)> {
    let (node, is_played) =
        (|index: u32| &graph.nodes[index as usize], |it: &&Edge| !graph.nodes[it.to as usize].stopped);
    // Later components come first.
    let components = kosaraju_scc(&network(graph, graph.edges.iter().filter(is_played)));
    let components: Vec<Vec<u32>> =
        components.iter().map(|it| it.iter().map(|node| node.index() as u32).collect()).collect();
    let mut component_of = vec![0; graph.nodes.len()];
    for (members, index) in components.iter().zip(0..) {
        members.iter().for_each(|member| component_of[*member as usize] = index);
    }
    let (mut found, mut plays_again, mut goes_round) = (Vec::new(), vec![false; components.len()], false);
    for (members, index) in components.iter().zip(0..) {
        let edges = || members.iter().flat_map(|member| graph.edges_from(*member)).filter(is_played);
        let onward = || edges().map(|edge| component_of[edge.to as usize]);
        let (is_cycle, first) = (onward().any(|other| other == index), members.iter().min().copied().unwrap_or(0));
        let has_music = members.iter().any(|member| node(*member).place.is_some());
        plays_again[index] = has_music || onward().any(|other| plays_again[other]);
        goes_round |= is_cycle && has_music;
        let is_dead =
            is_cycle && onward().all(|other| other == index) && !members.iter().any(|it| responsive[*it as usize]);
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

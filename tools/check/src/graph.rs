//! The states that an exploration has visited, and the steps between them.
//!
//! Time falls into *moments*, on which something is due, and the *gaps* between them. A step from a moment takes one
//! frame, and leads into a gap. A step from a gap either runs on to the next moment or *stays*: it takes one frame, so
//! that the game can write again. One place in a gap stands for all, as long as only one clock is running.

use std::ops::Range;

use dalsegno_format::bank::Index;
use dalsegno_format::time::Tick;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::calls::Call;
use super::regions::Known;
use super::stage::Length;
use super::trace::{Happening, Violation};

pub struct Node {
    /// The edge by which it was first reached.
    pub parent: Option<u32>,
    pub edges: Range<u32>,
    /// Where the leading music is, if any is playing.
    pub place: Option<(Index, Tick)>,
    pub has_paused_music: bool,
    /// The game has asked it to stop.
    pub stopped: bool,
    pub is_gap: bool,
}

#[derive(PartialEq)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub frames: u32,
    pub beats: f32,
    /// The inputs under which it is taken.
    pub known: Known,
    /// An index into [`Graph::happenings`].
    pub happening: u32,
    /// An index into [`Graph::calls`].
    pub call: Option<u32>,
    pub length: Length,
    pub stays: bool,
}

impl Edge {
    /// Whether it is what comes of the game's doing nothing more than hold some values.
    pub fn is_unforced(&self) -> bool {
        !self.stays && self.call.is_none()
    }
}

/// What the game does for one step.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub known: Known,
    pub call: Option<Call>,
    pub length: Length,
}

/// How an edge bears on an expectation.
#[derive(Clone, Copy, Default)]
pub struct Bearing {
    /// The inputs with which the condition holds at some time, with which it holds throughout, and with which it does
    /// not hold at the end.
    pub touched: Option<Known>,
    pub held: Option<Known>,
    pub lapsed: Option<Known>,
    /// The frames until the sequence is playing, if it comes to.
    pub arrives: Option<u32>,
}

/// Why an exploration did not visit every state.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    Steps,
    /// A site has too many outcomes.
    TooWide(u32),
    /// The runs of a routine may pile up without end.
    Piling(u32),
    /// A sound follows the grid of music that is not its own.
    NoMusic,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub happenings: Vec<Happening>,
    pub calls: Vec<Call>,
    /// By edge, if an expectation is being checked.
    pub bearings: Vec<Bearing>,
    /// Each with the state and the move that first showed it.
    pub violations: Vec<(Violation, u32, Move)>,
    /// If there is one, it holds only some of the states.
    pub obstacle: Option<Obstacle>,
    /// A routine whose runs were kept to a number, by leaving out the steps that would have added more.
    pub capped: Option<u32>,
    /// It was left to the steps' spacing when things happen, so other frames may give other orders of events.
    pub has_rival_clocks: bool,
    /// The game's writes can set something off between moments.
    pub is_restless: bool,
}

impl Graph {
    pub fn edges_from(&self, node: u32) -> &[Edge] {
        let edges = &self.nodes[node as usize].edges;
        &self.edges[edges.start as usize..edges.end as usize]
    }

    pub fn happening(&self, edge: &Edge) -> &Happening {
        &self.happenings[edge.happening as usize]
    }

    pub fn is_broken(&self) -> bool {
        self.violations.iter().any(|(violation, ..)| violation.breaks())
    }

    /// Whether the game has not stopped the music by the end of an edge.
    pub fn is_played(&self, edge: &Edge) -> bool {
        !self.nodes[edge.to as usize].stopped
    }

    /// The moves of a shortest play that leads to a state.
    pub fn moves_to(&self, node: u32) -> Vec<Move> {
        self.nodes[node as usize].parent.map_or(Vec::new(), |edge| self.moves_through(&self.edges[edge as usize]))
    }

    /// The moves of a shortest play that ends with this edge.
    pub fn moves_through(&self, last: &Edge) -> Vec<Move> {
        let before = |edge: &&Edge| self.nodes[edge.from as usize].parent.map(|edge| &self.edges[edge as usize]);
        let mut moves: Vec<_> = std::iter::successors(Some(last), before).map(|edge| self.move_of(edge)).collect();
        moves.reverse();
        moves
    }

    pub fn move_of(&self, edge: &Edge) -> Move {
        Move { known: edge.known, call: edge.call.map(|call| self.calls[call as usize]), length: edge.length }
    }

    /// The states and some of the edges, with each edge's length in frames.
    pub fn network<'e>(&self, edges: impl Iterator<Item = &'e Edge>) -> DiGraph<(), u64> {
        let mut network = DiGraph::with_capacity(self.nodes.len(), self.edges.len());
        self.nodes.iter().for_each(|_| _ = network.add_node(()));
        network.extend_with_edges(edges.map(|edge| (edge.from, edge.to, u64::from(edge.frames))));
        network
    }
}

/// The sets of states that lead to one another, the later first; and which set each state is in.
pub fn components(network: &DiGraph<(), u64>) -> (Vec<Vec<u32>>, Vec<usize>) {
    let sets = kosaraju_scc(network).into_iter();
    let sets: Vec<Vec<u32>> = sets.map(|set| set.iter().map(|node| node.index() as u32).collect()).collect();
    let mut set_of = vec![0; network.node_count()];
    for (index, members) in sets.iter().enumerate() {
        members.iter().for_each(|member| set_of[*member as usize] = index);
    }
    (sets, set_of)
}

//! Visits every state that one root can reach, breadth first, so that each is reached by a shortest play.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use dalsegno_core::conductor::Conductor;
use dalsegno_format::bank::{Bank, Index, PartSource};
use dalsegno_format::event::{Event, Fault};
use dalsegno_format::time::{QUARTER, Tick};

use super::knowledge::Known;
use super::odometer::Odometer;
use super::oracle::{Happening, Oracle, Study, Violation};
use super::roots::Root;
use super::stage::{self, Events};

/// States that wait for their turn. Each holds a conductor of some kilobytes.
const MOST_WAITING: usize = 30_000;
/// Spins that are followed to the end of their fuel. The score has failed by then, and each takes a thousand steps' time.
const MOST_BREAKS: usize = 8;
/// Ops that take about as long as one step.
const OPS_A_STEP: u64 = 200;

/// Between beats a playhead is known only to the frame, so stretches that are played in turn may be this far apart.
pub const SLACK: Tick = QUARTER / 256;

pub struct Node {
    /// The edge by which it was first reached.
    pub parent: Option<u32>,
    pub edges: Range<u32>,
    /// Where the leading music is, if any is playing.
    pub place: Option<(Index, Tick)>,
    pub has_paused_music: bool,
    /// The game has asked it to stop.
    pub stopped: bool,
}

impl Node {
    fn new(state: &mut Conductor, parent: Option<u32>, stopped: bool) -> Self {
        Self { parent, edges: 0..0, place: place_of(state), has_paused_music: state.has_paused_music(), stopped }
    }
}

pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub frames: u32,
    pub beats: f32,
    /// The inputs under which it is taken.
    pub known: Known,
    /// An index into [`Graph::happenings`].
    pub happening: u32,
}

/// What the game does for one step.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub known: Known,
    pub stops: bool,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub happenings: Vec<Happening>,
    /// Each with the state and the move that first showed it.
    pub violations: Vec<(Violation, u32, Move)>,
    /// It ran out of steps, and holds only what came first.
    pub is_unfinished: bool,
}

impl Graph {
    pub fn is_broken(&self) -> bool {
        self.violations.iter().any(|(violation, ..)| violation.breaks())
    }

    pub fn edges_from(&self, node: u32) -> &[Edge] {
        let edges = &self.nodes[node as usize].edges;
        &self.edges[edges.start as usize..edges.end as usize]
    }

    pub fn happening(&self, edge: &Edge) -> &Happening {
        &self.happenings[edge.happening as usize]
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
        let stopped = |node: u32| self.nodes[node as usize].stopped;
        Move { known: edge.known, stops: stopped(edge.to) && !stopped(edge.from) }
    }
}

/// How one exploration is to go.
pub struct Search<'e> {
    pub root: &'e Root,
    /// At rest, with the bank to be explored.
    pub conductor: &'e Conductor,
    /// There are `on stop` handlers to try.
    pub may_stop: bool,
    pub steps: u64,
}

pub fn explore(study: &mut Study, search: &Search) -> Graph {
    let (bank, root, half_beats) = (study.bank, search.root, study.plan.watches);
    let mut graph = Graph::default();
    let (mut nodes, mut happenings, mut crossings) = (HashMap::new(), HashMap::new(), HashMap::new());
    let mut first = search.conductor.clone();
    first.forget(&root.open_registers);
    first.command(stage::start(bank, root.piece), &mut Events(|_: &Event| {}));
    graph.nodes.push(Node::new(&mut first, None, false));
    let (mut waiting, mut steps, mut breaks) = (VecDeque::from([first]), 0, 0);

    for from in 0.. {
        let Some(state) = waiting.pop_front() else { break };
        let (was_stopped, first_edge) = (graph.nodes[from as usize].stopped, graph.edges.len() as u32);
        let mut choices = Odometer::default();
        loop {
            if steps > search.steps || waiting.len() > MOST_WAITING || breaks == MOST_BREAKS {
                graph.edges.truncate(first_edge as usize);
                graph.nodes.retain(|node| node.parent.is_none_or(|edge| edge < first_edge));
                graph.is_unfinished = true;
                return graph;
            }
            let mut next = state.clone();
            let stops = search.may_stop && !was_stopped && choices.choose(2) == 1;
            let mut oracle = Oracle::new(study, root, &mut choices, next.frame());
            if stops {
                next.command(stage::stop(bank, root.piece), &mut oracle);
            }
            let beats = stage::step(&mut next, half_beats, &mut oracle);
            let Oracle { known, mut happening, violations, jumps, heard, ops, .. } = oracle;
            steps += 1 + ops / OPS_A_STEP;

            let is_broken = violations.iter().any(|(violation, _)| violation.breaks());
            breaks += usize::from(is_broken);
            for (violation, needed) in violations {
                if !graph.violations.iter().any(|(other, ..)| other.is_like(&violation)) {
                    graph.violations.push((violation, from, Move { known: needed.unwrap_or(known), stops }));
                }
            }
            happening.sounds |=
                heard.iter().any(|&(sequence, start, end)| has_music(bank, (sequence, start - SLACK, end)));
            study.seen.heard.extend(heard);
            let leaves_notes =
                |jump: &&(Index, Tick)| *crossings.entry(**jump).or_insert_with(|| is_crossed(bank, **jump));
            happening.playing.extend(jumps.iter().filter(leaves_notes).map(|(sequence, _)| *sequence));

            if !is_broken {
                let frames = (next.frame() - state.frame()) as u32;
                let (stopped, mut hasher) = (was_stopped || stops, DefaultHasher::new());
                next.forget(&root.open_registers);
                next.fingerprint(half_beats, &mut hasher);
                let to = *nodes.entry((hasher.finish(), stopped)).or_insert_with(|| {
                    let parent = Some(graph.edges.len() as u32);
                    graph.nodes.push(Node::new(&mut next, parent, stopped));
                    waiting.push_back(next);
                    graph.nodes.len() as u32 - 1
                });
                let happening = *happenings.entry(happening).or_insert_with_key(|happening| {
                    graph.happenings.push(happening.clone());
                    graph.happenings.len() as u32 - 1
                });
                graph.edges.push(Edge { from, to, frames, beats, known, happening });
            }
            if !choices.advance() {
                break;
            }
        }
        graph.nodes[from as usize].edges = first_edge..graph.edges.len() as u32;
    }
    graph
}

pub fn place_of(conductor: &mut Conductor) -> Option<(Index, Tick)> {
    conductor.playheads(false).first().map(|lead| (lead.sequence, lead.ticks.start))
}

/// Whether a note starts, or a stem plays, in this stretch of a sequence.
pub fn has_music(bank: &Bank, (sequence, start, end): (Index, Tick, Tick)) -> bool {
    let sequence = &bank.sequences[sequence as usize];
    sequence.notes.get(sequence.notes.partition_point(|note| note.tick < start)).is_some_and(|note| note.tick < end)
        || sequence.parts.iter().any(|part| matches!(part.source, PartSource::Stem { .. }))
}

fn is_crossed(bank: &Bank, (sequence, tick): (Index, Tick)) -> bool {
    let earlier = bank.sequences[sequence as usize].notes.iter().take_while(|note| note.tick < tick);
    earlier.map(|note| note.tick + note.length).any(|end| end > tick)
}

impl Violation {
    /// Whether nothing that follows it says anything more about the score.
    pub fn breaks(&self) -> bool {
        matches!(self, Self::Fault(Fault::Spin | Fault::Full(_), _))
    }

    /// Whether both would be the same finding.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Overrun(script, pc, _), Self::Overrun(other_script, other_pc, _)) => {
                (script, pc) == (other_script, other_pc)
            }
            // A script runs out of fuel on whichever op of its loop it has come to.
            (Self::Fault(Fault::Spin, a), Self::Fault(Fault::Spin, b)) => a.map(|it| it.0) == b.map(|it| it.0),
            _ => self == other,
        }
    }
}

//! Follows two plays side by side: one in which an input keeps its value, and one in which it has just changed. The game
//! writes nothing more in either. The answer to the change is the first effect on which they disagree.

use std::collections::{HashMap, HashSet};

use super::formula::Input;
use super::graph::{Edge, Graph};
use super::knowledge::Knowledge;
use super::regions::{Known, Unions, allowed};
use super::stage::GRAIN;
use super::trace::Effect;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub frames: f64,
    pub beats: f64,
}

impl Span {
    /// Random choices can put the answer off for any length of time.
    pub const ENDLESS: Self = Self { frames: f64::INFINITY, beats: f64::INFINITY };

    pub fn of(edge: &Edge, frames: u32) -> Self {
        Self { frames: frames.into(), beats: f64::from(edge.beats) * f64::from(frames) / f64::from(edge.frames.max(1)) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { frames: self.frames + other.frames, beats: self.beats + other.beats }
    }

    pub fn longer(self, other: Self) -> Self {
        Self { frames: self.frames.max(other.frames), beats: self.beats.max(other.beats) }
    }
}

/// One change of an input, and the readings that tell its two values apart.
pub struct Change {
    pub from: u8,
    pub to: u8,
    pub noticed_by: Vec<u32>,
}

/// The state of the play without the change, that of the play with it, and the frames by which the latter is ahead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair(pub u32, pub u32, pub i32);

impl Pair {
    pub fn together(node: u32) -> Self {
        Self(node, node, 0)
    }

    pub fn is_together(self) -> bool {
        self == Self::together(self.0)
    }

    fn after(old: u32, new: u32, lead: i64) -> Self {
        Self(old, new, if lead.abs() <= GRAIN.into() { 0 } else { lead as i32 })
    }
}

/// A step of both plays.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: Pair,
    /// None if they disagree in it.
    pub to: Option<Pair>,
    /// What the other inputs must be, in the [`Pairs::unions`].
    pub held: Known,
    pub span: Span,
}

pub struct Pairs<'p> {
    graph: &'p Graph,
    knowledge: &'p Knowledge<'p>,
    input: Input,
    pub unions: Unions,
    given: HashMap<(Known, u8), Option<Known>>,
    /// Some pairs were not followed, for lack of time.
    pub is_cut_short: bool,
}

/// How far into a step two lists of effects first differ, if they do.
pub fn difference(old: &[Effect], new: &[Effect], noticed_by: &[u32]) -> Option<u32> {
    let is_noticed = |effect: &Effect| effect.reading.is_some_and(|id| noticed_by.contains(&id));
    let same = old.iter().zip(new).take_while(|(a, b)| a.what == b.what && !is_noticed(b)).count();
    [old, new].into_iter().filter_map(|effects| Some(effects.get(same)?.offset)).min()
}

impl<'p> Pairs<'p> {
    pub fn new(graph: &'p Graph, knowledge: &'p Knowledge<'p>, input: Input) -> Self {
        Self { graph, knowledge, input, unions: Unions::default(), given: HashMap::new(), is_cut_short: false }
    }

    /// What the other inputs must be for an edge to be taken while this one has a value.
    pub fn held_for(&mut self, edge: &Edge, value: u8) -> Option<Known> {
        self.unions.work += 1;
        if edge.known == Known::NOTHING {
            return Some(Known::NOTHING);
        }
        *self.given.entry((edge.known, value)).or_insert_with(|| {
            let fitting =
                self.knowledge.regions(edge.known).iter().filter(|it| allowed(it, self.input) >> value & 1 == 1);
            self.unions
                .intern_any(fitting.map(|it| it.iter().filter(|it| it.0 != self.input).copied().collect()).collect())
        })
    }

    fn edges(&mut self, node: u32, value: u8) -> Vec<(&'p Edge, Known)> {
        let unforced = self.graph.edges_from(node).iter().filter(|edge| edge.is_unforced());
        unforced.filter_map(|edge| Some((edge, self.held_for(edge, value)?))).collect()
    }

    /// The links from these states, and from every pair that they lead to before the plays come together again.
    pub fn links(&mut self, states: &[u32], change: &Change, most_work: u64) -> Vec<Link> {
        let (mut links, mut seen) = (Vec::new(), HashSet::new());
        for state in states {
            let mut waiting = vec![Pair::together(*state)];
            while let Some(pair) = waiting.pop() {
                if self.unions.work >= most_work {
                    self.is_cut_short = true;
                    return links;
                }
                let first = links.len();
                self.step(pair, change, &mut links);
                waiting.extend(
                    links[first..].iter().filter_map(|it| it.to).filter(|it| !it.is_together() && seen.insert(*it)),
                );
            }
        }
        links
    }

    fn step(&mut self, from @ Pair(old, new, lead): Pair, change: &Change, links: &mut Vec<Link>) {
        let (graph, lead) = (self.graph, i64::from(lead));
        let effects = |edge: &Edge| &graph.happening(edge).effects;
        let [old_is_gap, new_is_gap] = [old, new].map(|node| graph.nodes[node as usize].is_gap);
        // A wait can give one play a moment that the other lacks. The one that is behind then catches up by itself.
        if lead != 0 || old_is_gap != new_is_gap {
            let is_new = lead < 0 || lead == 0 && new_is_gap;
            for (edge, held) in if is_new { self.edges(new, change.to) } else { self.edges(old, change.from) } {
                let (answer, frames) = (effects(edge).iter().find(|it| !it.is_standing), i64::from(edge.frames));
                let to = if is_new {
                    Pair::after(old, edge.to, lead + frames)
                } else {
                    Pair::after(edge.to, new, lead - frames)
                };
                let span = Span::of(edge, answer.map_or(frames.min(lead.abs()) as u32, |effect| effect.offset));
                links.push(Link { from, to: answer.is_none().then_some(to), held, span });
            }
            return;
        }
        let others = self.edges(old, change.from);
        for (edge, held) in self.edges(new, change.to) {
            let compare = |&(other, needed): &(&'p Edge, Known)| {
                let held = self.unions.overlap(held, needed)?;
                Some((difference(effects(other), effects(edge), &change.noticed_by), other, held))
            };
            let mut rivals: Vec<_> = others.iter().filter_map(compare).collect();
            self.unions.work += others.len() as u64 / 4;
            // Where chance has a say, the two plays are taken to agree for as long as they can.
            rivals.sort_by_key(|(offset, other, _)| {
                (u32::MAX - offset.unwrap_or(u32::MAX), !std::ptr::eq(*other, edge), other.to != edge.to)
            });
            let first = links.len();
            for (offset, other, held) in rivals {
                if links[first..].iter().all(|closer| self.unions.overlap(closer.held, held).is_none()) {
                    let to = Pair::after(other.to, edge.to, i64::from(edge.frames) - i64::from(other.frames));
                    let span = Span::of(edge, offset.unwrap_or(edge.frames.min(other.frames)));
                    links.push(Link { from, to: offset.is_none().then_some(to), held, span });
                }
            }
        }
    }
}

//! The longest wait between a write by the game and the first difference that it makes.
//!
//! From every state, two plays are followed side by side: one in which an input keeps its value, and one in which it
//! has just changed. The game writes nothing more in either. The answer is the first effect on which they disagree.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::explore::{Edge, Graph};
use super::formula::Input;
use super::knowledge::{Known, Region, Values, allowed, each, lowest};
use super::odometer::Odometer;
use super::oracle::{Effect, Study};

/// Steps of paired plays that one input may take: about a second.
const MAX_WORK: u64 = 40_000_000;
/// What it costs to follow two plays that have come apart, against one step of both together.
const PAIR_WORK: u64 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub frames: f64,
    pub beats: f64,
}

impl Span {
    /// Random choices can put the answer off for any length of time.
    const ENDLESS: Self = Self { frames: f64::INFINITY, beats: f64::INFINITY };

    fn of(edge: &Edge, frames: u32) -> Self {
        Self { frames: frames.into(), beats: f64::from(edge.beats) * f64::from(frames) / f64::from(edge.frames.max(1)) }
    }

    fn plus(self, other: Self) -> Self {
        Self { frames: self.frames + other.frames, beats: self.beats + other.beats }
    }

    pub fn longer(self, other: Self) -> Self {
        Self { frames: self.frames.max(other.frames), beats: self.beats.max(other.beats) }
    }
}

/// The write that waits longest.
#[derive(Clone, Debug)]
pub struct Worst {
    pub span: Span,
    /// It comes just after this edge has begun, or else at the very start.
    pub edge: Option<u32>,
    /// Every input's value just before it.
    pub before: Vec<(Input, u8)>,
    pub written: u8,
}

pub struct TooMany;

/// The inputs that a graph depends on, each with the sets of values that take the same edges everywhere.
pub fn inputs(graph: &Graph, study: &Study) -> BTreeMap<Input, Vec<Values>> {
    let mut inputs = BTreeMap::new();
    let mut refine = |input: Input, values: Values| {
        let classes: &mut Vec<Values> = inputs.entry(input).or_insert_with(|| vec![study.knowledge.domain(input)]);
        *classes = classes.iter().flat_map(|class| [class & values, class & !values]).filter(|it| *it != 0).collect();
    };
    let knowns: HashSet<_> = graph.edges.iter().map(|edge| edge.known).collect();
    let bounds: HashSet<_> = knowns.iter().flat_map(|known| study.knowledge.regions(*known)).flatten().collect();
    bounds.into_iter().for_each(|(input, values)| refine(*input, *values));
    for (input, _) in readings(graph).into_iter().flat_map(|id| study.seen.readings[id as usize].iter()) {
        refine(*input, Values::MAX);
    }
    inputs.values_mut().for_each(|classes| classes.sort_unstable_by_key(|class| lowest(*class)));
    inputs
}

fn readings(graph: &Graph) -> std::collections::BTreeSet<u32> {
    graph.happenings.iter().flat_map(|it| &it.effects).filter_map(|effect| effect.reading).collect()
}

/// One change of an input, and the readings that tell its two values apart.
struct Change {
    from: u8,
    to: u8,
    noticed_by: Vec<u32>,
}

/// Yields one change of an input for each that would be played differently from all those before it.
struct Changes {
    /// Named values first, so that the witness uses them where it can.
    values: Vec<u8>,
    /// For each reading of the input, the class of each value.
    readings: Vec<(u32, Vec<Option<usize>>)>,
    /// Numbers each set of decisions that some value leads to.
    courses: HashMap<Vec<bool>, usize>,
    settings: HashSet<Vec<usize>>,
    tried: HashSet<(usize, usize, Vec<u32>)>,
}

impl Changes {
    fn new(graph: &Graph, study: &Study, input: Input) -> Self {
        let classes_of =
            |classes: &[Values]| (0..128).map(|value| classes.iter().position(|it| it >> value & 1 == 1)).collect();
        let own =
            |id: u32| Some((id, classes_of(&study.seen.readings[id as usize].iter().find(|it| it.0 == input)?.1)));
        let (usual, all) = (study.knowledge.usual(input), study.knowledge.domain(input));
        let (courses, settings, tried) = Default::default();
        let (values, readings) =
            (each(usual).chain(each(all & !usual)).collect(), readings(graph).into_iter().filter_map(own).collect());
        Self { values, readings, courses, settings, tried }
    }

    /// The new ones under one setting of the other inputs. `masks` are the values that lead to each decision there.
    fn under(&mut self, masks: &[Values]) -> Vec<Change> {
        let course = |value: &u8| {
            let next = self.courses.len();
            *self.courses.entry(masks.iter().map(|mask| mask >> value & 1 == 1).collect()).or_insert(next)
        };
        let courses: Vec<_> = self.values.iter().map(course).collect();
        if !self.settings.insert(courses.clone()) {
            return Vec::new();
        }
        let read_as = |value: u8| self.readings.iter().map(move |(id, classes)| (*id, classes[usize::from(value)]));
        let (mut unlike, mut changes) = (HashSet::new(), Vec::new());
        let values = self.values.iter().copied().zip(courses);
        let values: Vec<_> =
            values.filter(|(value, course)| unlike.insert((*course, Vec::from_iter(read_as(*value))))).collect();
        for (&(from, old), &(to, new)) in values.iter().flat_map(|from| values.iter().map(move |to| (from, to))) {
            let noticed_by: Vec<_> = read_as(from).zip(read_as(to)).filter(|(a, b)| a != b).map(|(a, _)| a.0).collect();
            if from != to && self.tried.insert((old, new, noticed_by.clone())) {
                changes.push(Change { from, to, noticed_by });
            }
        }
        changes
    }
}

/// The longest wait for one input, if it is ever answered. Marks the states from which it can be.
pub fn longest(
    graph: &Graph,
    study: &Study,
    inputs: &BTreeMap<Input, Vec<Values>>,
    input: Input,
    responsive: &mut [bool],
) -> Result<Option<Worst>, TooMany> {
    let (mut decisions, mut numbers) = (Vec::new(), HashMap::<Known, usize>::new());
    let number = |edge: &Edge| {
        *numbers.entry(edge.known).or_insert_with(|| {
            decisions.push(study.knowledge.regions(edge.known));
            decisions.len() - 1
        })
    };
    let decision_of: Vec<_> = graph.edges.iter().map(number).collect();
    let masks = |held: &[(Input, u8)]| -> Vec<Values> {
        let fits = |region: &&Region| held.iter().all(|(other, value)| allowed(region, *other) >> value & 1 == 1);
        decisions
            .iter()
            .map(|regions| regions.iter().filter(fits).fold(0, |mask, it| mask | allowed(it, input)))
            .collect()
    };
    let by_edge = |masks: &[Values]| -> Vec<Values> {
        let mask = |(edge, decision): (&Edge, &usize)| {
            if graph.nodes[edge.to as usize].stopped { 0 } else { masks[*decision] }
        };
        graph.edges.iter().zip(&decision_of).map(mask).collect()
    };
    let others: Vec<_> = inputs.iter().filter(|(other, _)| **other != input).collect();
    let each_setting: usize = decisions.iter().map(|regions| regions.len() + 32).sum();
    let mut work =
        others.iter().fold(each_setting as u64, |work, (_, classes)| work.saturating_mul(classes.len() as u64));
    let (possible, mut changes) = (by_edge(&masks(&[])), Changes::new(graph, study, input));
    let (mut worst, mut setting) = (None::<Worst>, Odometer::default());
    loop {
        let mut pick = |classes: &[Values]| lowest(classes[setting.choose(classes.len() as u64) as usize]);
        let held: Vec<_> = others.iter().map(|(other, classes)| (**other, pick(classes))).collect();
        let masks = masks(&held);
        let changes = changes.under(&masks);
        work = work.saturating_add((changes.len() * graph.edges.len()) as u64);
        if work > MAX_WORK {
            return Err(TooMany);
        }
        let taken = if changes.is_empty() { Vec::new() } else { by_edge(&masks) };
        for change in &changes {
            let pairs = Pairs { graph, taken: &taken, change };
            let waits = pairs.waits();
            work += PAIR_WORK * (waits.len() - graph.nodes.len()) as u64;
            if work > MAX_WORK {
                return Err(TooMany);
            }
            let steady = pairs.steady(&waits);
            let through =
                |edge: usize| Some((pairs.wait_through(edge, input, &possible, &waits, &steady)?, Some(edge as u32)));
            for (span, edge) in
                waits[0].map(|wait| (wait, None)).into_iter().chain((0..graph.edges.len()).filter_map(through))
            {
                let longer = worst.as_ref().map_or(span, |worst| worst.span.longer(span));
                if worst.as_ref().is_none_or(|worst| span.frames > worst.span.frames + 2.0) {
                    let before = held.iter().copied().chain([(input, change.from)]).collect();
                    worst = Some(Worst { span, edge, before, written: change.to });
                }
                worst.iter_mut().for_each(|worst| worst.span = longer);
            }
            responsive.iter_mut().zip(&waits).for_each(|(responsive, wait)| *responsive |= wait.is_some());
        }
        if !setting.advance() {
            return Ok(worst);
        }
    }
}

struct Pairs<'p> {
    graph: &'p Graph,
    /// By edge, the input's values that take it.
    taken: &'p [Values],
    change: &'p Change,
}

impl Pairs<'_> {
    fn edges(&self, node: u32, value: u8) -> impl Iterator<Item = usize> {
        self.graph.nodes[node as usize]
            .edges
            .clone()
            .map(|it| it as usize)
            .filter(move |it| self.taken[*it] >> value & 1 == 1)
    }

    /// By state: whether the wait there is the same as a step before or after, so that it hangs on no line.
    fn steady(&self, waits: &[Option<Span>]) -> Vec<bool> {
        let mut steady = vec![false; self.graph.nodes.len()];
        for (edge, _) in
            self.graph.edges.iter().zip(self.taken).filter(|(_, taken)| *taken >> self.change.from & 1 == 1)
        {
            let (from, to) = (edge.from as usize, edge.to as usize);
            if waits[from].zip(waits[to]).is_some_and(|(a, b)| (a.frames - b.frames).abs() <= 2.0) {
                (steady[from], steady[to]) = (true, true);
            }
        }
        steady
    }

    /// The wait for a change that is made just after an edge has begun. `possible` are the values that can take each.
    fn wait_through(
        &self,
        index: usize,
        input: Input,
        possible: &[Values],
        waits: &[Option<Span>],
        steady: &[bool],
    ) -> Option<Span> {
        let (graph, edge) = (self.graph, &self.graph.edges[index]);
        let step = Span::of(edge, edge.frames);
        let wait = waits[edge.to as usize].filter(|_| possible[index] != 0);
        if !graph.happening(edge).watched.contains(&input) {
            return Some(wait?.plus(step));
        }
        // A watched input is seen at once, so the step adds nothing unless the answer then waits for a line.
        if possible[index] >> self.change.from & 1 == 1 {
            let was_begun = self.taken[index] >> self.change.from & 1 == 0 && wait?.frames == 0.0;
            return Some(if was_begun || steady[edge.to as usize] { wait? } else { wait?.plus(step) });
        }
        // The old value came within this step too, and set going what the new one must now wait behind.
        if self.taken[index] == 0 || wait.is_some_and(|wait| wait.frames == 0.0) {
            return None;
        }
        let next = self.edges(edge.to, self.change.from).map(|next| &graph.edges[next]);
        let behind = next.filter(|next| !steady[next.to as usize] && graph.happening(next).watched.contains(&input));
        let waits = behind.filter_map(|next| Some(waits[next.to as usize]?.plus(Span::of(next, next.frames))));
        waits.reduce(Span::longer).map(|wait| wait.plus(step))
    }

    /// How far into the step two edges first differ, if they do.
    fn difference(&self, old: &Edge, new: &Edge) -> Option<u32> {
        let (old_effects, new_effects) = (&self.graph.happening(old).effects, &self.graph.happening(new).effects);
        let is_noticed = |effect: &Effect| effect.reading.is_some_and(|id| self.change.noticed_by.contains(&id));
        let same = old_effects.iter().zip(new_effects).take_while(|(a, b)| a.what == b.what && !is_noticed(b)).count();
        [old_effects, new_effects].into_iter().filter_map(|effects| Some(effects.get(same)?.offset)).min()
    }

    /// By state, the longest wait for a change that has just been made there. Those of other pairs follow.
    fn waits(&self) -> Vec<Option<Span>> {
        let (graph, count) = (self.graph, self.graph.nodes.len() as u32);
        // The first pairs are each state with itself.
        let (mut apart, mut ids) = (Vec::<(u32, u32)>::new(), HashMap::new());
        let (mut waits, mut onward) = (Vec::<Option<Span>>::new(), Vec::<(u32, u32, u32)>::new());
        while let Some((old, new)) = (waits.len() as u32)
            .checked_sub(count)
            .map_or(Some((waits.len() as u32, waits.len() as u32)), |at| apart.get(at as usize).copied())
        {
            let mut wait = None::<Span>;
            for index in self.edges(new, self.change.to) {
                let edge = &graph.edges[index];
                // Where chance has a say, the two plays are taken to agree for as long as they can.
                let is_shared = old == new && self.taken[index] >> self.change.from & 1 == 1;
                let compare = |other: usize| (self.difference(&graph.edges[other], edge), graph.edges[other].to);
                let closest = match is_shared {
                    true => Some(compare(index)),
                    false => self
                        .edges(old, self.change.from)
                        .map(compare)
                        .max_by_key(|(offset, _)| offset.unwrap_or(u32::MAX)),
                };
                match closest {
                    Some((Some(offset), _)) => wait = Some(wait.unwrap_or_default().longer(Span::of(edge, offset))),
                    Some((None, other)) if other == edge.to => onward.push((other, waits.len() as u32, index as u32)),
                    Some((None, other)) => {
                        let next = *ids.entry((other, edge.to)).or_insert_with_key(|pair| {
                            apart.push(*pair);
                            count + apart.len() as u32 - 1
                        });
                        onward.push((next, waits.len() as u32, index as u32));
                    }
                    None => {}
                }
            }
            waits.push(wait);
        }
        longest_paths(graph, &mut waits, onward);
        waits
    }
}

/// Carries the waits back along `links`, each of which is a later pair, an earlier pair and the edge between.
fn longest_paths(graph: &Graph, waits: &mut [Option<Span>], mut links: Vec<(u32, u32, u32)>) {
    links.sort_unstable();
    let mut starts = vec![0; waits.len() + 1];
    links.iter().for_each(|link| starts[link.0 as usize + 1] += 1);
    (0..waits.len()).for_each(|pair| starts[pair + 1] += starts[pair]);
    let into = |pair: usize| &links[starts[pair]..starts[pair + 1]];

    let mut answered: Vec<_> = (0..waits.len()).filter(|pair| waits[*pair].is_some()).collect();
    let mut unsettled = vec![0_u32; waits.len()];
    while let Some(pair) = answered.pop() {
        for earlier in into(pair).iter().map(|link| link.1 as usize) {
            unsettled[earlier] += 1;
            if waits[earlier].is_none() {
                waits[earlier] = Some(Span::default());
                answered.push(earlier);
            }
        }
    }
    let mut settled: Vec<_> = (0..waits.len()).filter(|pair| waits[*pair].is_some() && unsettled[*pair] == 0).collect();
    while let Some(pair) = settled.pop() {
        for &(_, earlier, edge) in into(pair) {
            let (earlier, edge) = (earlier as usize, &graph.edges[edge as usize]);
            let through = waits[pair].unwrap_or_default().plus(Span::of(edge, edge.frames));
            waits[earlier] = waits[earlier].map(|wait| wait.longer(through));
            unsettled[earlier] -= 1;
            settled.extend((unsettled[earlier] == 0).then_some(earlier));
        }
    }
    waits
        .iter_mut()
        .zip(unsettled)
        .filter(|(_, unsettled)| *unsettled > 0)
        .for_each(|(wait, _)| *wait = Some(Span::ENDLESS));
}

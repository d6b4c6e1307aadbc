//! The longest wait between a write by the game and the first difference that it makes.
//!
//! It works back from each answer to the states that lead there, and takes along what the other inputs must be held at
//! on the way. So an input that has no bearing on the way costs nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::formula::Input;
use super::graph::Graph;
use super::pairs::{Change, Link, Pair, Pairs, Span};
use super::regions::{Known, Region, Values, each};
use super::trace::Study;

/// The write that waits longest.
#[derive(Clone, Debug)]
pub struct Worst {
    pub span: Span,
    /// The state in which it is made.
    pub node: u32,
    pub others: Region,
    pub input: Input,
    /// The value before it, and the value written.
    pub values: [u8; 2],
}

/// What a graph has to do with one input.
#[derive(Default)]
struct Bearing {
    /// The states in which something hangs on it.
    states: Vec<u32>,
    masks: BTreeSet<Values>,
    readings: BTreeSet<u32>,
}

pub struct Waits<'w> {
    graph: &'w Graph,
    study: &'w Study<'w>,
    bearings: BTreeMap<Input, Bearing>,
    /// The edges that are taken while the game holds its values, by the state that they lead to.
    into: Vec<Vec<u32>>,
}

impl<'w> Waits<'w> {
    pub fn new(graph: &'w Graph, study: &'w Study<'w>) -> Self {
        let (mut bearings, mut into) = (BTreeMap::<_, Bearing>::new(), vec![Vec::new(); graph.nodes.len()]);
        let mut inputs = HashMap::<_, Vec<Input>>::new();
        for (edge, index) in graph.edges.iter().zip(0..).filter(|(edge, _)| edge.is_unforced() && graph.is_played(edge))
        {
            into[edge.to as usize].push(index);
            let inputs = inputs.entry((edge.known, edge.happening)).or_insert_with(|| {
                let mut inputs = BTreeSet::new();
                for &(input, mask) in study.knowledge.regions(edge.known).iter().flatten() {
                    inputs.insert(input);
                    bearings.entry(input).or_default().masks.insert(mask);
                }
                for reading in graph.happening(edge).effects.iter().filter_map(|effect| effect.reading) {
                    for &(input, _) in study.seen.readings[reading as usize].iter() {
                        inputs.insert(input);
                        bearings.entry(input).or_default().readings.insert(reading);
                    }
                }
                inputs.into_iter().collect()
            });
            for input in inputs {
                let states = &mut bearings.entry(*input).or_default().states;
                states.extend((states.last() != Some(&edge.from)).then_some(edge.from));
            }
        }
        Self { graph, study, bearings, into }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.bearings.keys().copied()
    }

    /// One change of an input for each that would be played differently from the others.
    fn changes(&self, input: Input, bearing: &Bearing) -> Vec<Change> {
        let Study { knowledge, seen, .. } = self.study;
        let classes =
            |id: &u32| seen.readings[*id as usize].iter().find(|it| it.0 == input).map_or(&[][..], |it| &it.1);
        let (mut courses, mut unlike, mut values) = (HashMap::new(), HashSet::new(), Vec::new());
        // Named values come first, so that the witness uses them where it can.
        for value in each(knowledge.usual(input)).chain(each(knowledge.domain(input))) {
            let (has, next) = (|values: &Values| values >> value & 1 == 1, courses.len());
            let course = *courses.entry(Vec::from_iter(bearing.masks.iter().map(has))).or_insert(next);
            let read_as = Vec::from_iter(bearing.readings.iter().map(|id| classes(id).iter().position(has)));
            values.extend(unlike.insert((course, read_as.clone())).then_some((value, course, read_as)));
        }
        let (mut tried, mut changes, mut noticed_by) = (HashMap::<_, Vec<Vec<u32>>>::new(), Vec::new(), Vec::new());
        for ((from, old, read_before), (to, new, read_after)) in
            values.iter().flat_map(|a| values.iter().map(move |b| (a, b)))
        {
            let differing =
                bearing.readings.iter().zip(read_before.iter().zip(read_after)).filter(|(_, (a, b))| a != b);
            noticed_by.clear();
            noticed_by.extend(differing.map(|(id, _)| *id));
            let tried = tried.entry((*old, *new)).or_default();
            if from != to && !tried.contains(&noticed_by) {
                tried.push(noticed_by.clone());
                changes.push(Change { from: *from, to: *to, noticed_by: noticed_by.clone() });
            }
        }
        changes
    }

    /// The longest wait for one input, if it is ever answered, and the work that it took. If that has come to `most_work`,
    /// there may be a longer one. Marks the states in which it is answered.
    pub fn longest(&self, input: Input, most_work: u64, responsive: &mut [bool]) -> (Option<Worst>, u64) {
        let (bearing, mut worst) = (&self.bearings[&input], None::<Worst>);
        let mut pairs = Pairs::new(self.graph, &self.study.knowledge, input);
        let changes = self.changes(input, bearing);
        for (change, left) in changes.iter().zip((1..=changes.len() as u64).rev()) {
            if pairs.unions.work >= most_work {
                break;
            }
            // One change is not to take the work of all the others.
            let share = pairs.unions.work + (most_work - pairs.unions.work) / left.min(2);
            let links = pairs.links(&bearing.states, change, (pairs.unions.work + share) / 2);
            let (labels, waits) = self.work_back(&mut pairs, (&links, change), &bearing.states, share);
            pairs.is_cut_short |= pairs.unions.work >= share;
            for (&(Pair(node, ..), held), span) in labels.iter().zip(waits).filter(|((pair, _), _)| pair.is_together())
            {
                responsive[node as usize] = true;
                let longer = worst.as_ref().map_or(span, |worst| worst.span.longer(span));
                // Of waits that are as long, the one that is soonest reached makes the shortest witness.
                let is_worse = |it: &Worst| {
                    span.frames > it.span.frames + 8.0 || span.frames >= it.span.frames - 8.0 && node < it.node
                };
                if worst.as_ref().is_none_or(is_worse) {
                    let others = pairs.unions.regions(held)[0].clone();
                    worst = Some(Worst { span, node, others, input, values: [change.from, change.to] });
                }
                worst.iter_mut().for_each(|worst| worst.span = longer);
            }
        }
        if pairs.is_cut_short || pairs.unions.work >= most_work {
            bearing.states.iter().for_each(|state| responsive[*state as usize] = true);
            return (worst, most_work.max(pairs.unions.work));
        }
        (worst, pairs.unions.work)
    }

    /// Each pair that leads to an answer, with what must be held on the way; and the longest that that takes.
    fn work_back(
        &self,
        pairs: &mut Pairs,
        (links, change): (&[Link], &Change),
        states: &[u32],
        most_work: u64,
    ) -> (Vec<(Pair, Known)>, Vec<Span>) {
        let mut before = HashMap::<Option<Pair>, Vec<&Link>>::new();
        links.iter().for_each(|link| before.entry(link.to).or_default().push(link));
        let (mut labels, mut waits) = (Vec::<(Pair, Known)>::new(), Vec::<Span>::new());
        let (mut ids, mut steps) = (HashMap::new(), Vec::new());
        let mut waiting = vec![None::<usize>];
        while let Some(later) = waiting.pop().filter(|later| later.is_none() || pairs.unions.work < most_work) {
            let (pair, held) = later.map_or((None, Known::NOTHING), |it| (Some(labels[it].0), labels[it].1));
            let mut earlier: Vec<_> =
                before.get(&pair).into_iter().flatten().map(|it| (it.from, it.held, it.span)).collect();
            // Where nothing hangs on the input, both plays take the same edge.
            for edge in
                pair.filter(|pair: &Pair| pair.is_together()).iter().flat_map(|pair| &self.into[pair.0 as usize])
            {
                let edge = &self.graph.edges[*edge as usize];
                let needed =
                    states.binary_search(&edge.from).is_err().then(|| pairs.held_for(edge, change.to)).flatten();
                earlier.extend(needed.map(|needed| (Pair::together(edge.from), needed, Span::of(edge, edge.frames))));
            }
            for (pair, needed, span) in earlier {
                pairs.unions.work += 1;
                let Some(held) = pairs.unions.overlap(held, needed) else { continue };
                let id = *ids.entry((pair, held)).or_insert_with(|| {
                    labels.push((pair, held));
                    waits.push(Span::default());
                    waiting.push(Some(labels.len() - 1));
                    labels.len() - 1
                });
                match later {
                    Some(later) => steps.push((later as u32, id as u32, span)),
                    None => waits[id] = waits[id].longer(span),
                }
            }
        }
        carry_back(&mut waits, steps);
        (labels, waits)
    }
}

/// Carries the waits back along `steps`, each of which is a later label, an earlier one and the time between.
fn carry_back(waits: &mut [Span], mut steps: Vec<(u32, u32, Span)>) {
    steps.sort_unstable_by_key(|step| step.0);
    let mut unsettled = vec![0_u32; waits.len()];
    steps.iter().for_each(|step| unsettled[step.1 as usize] += 1);
    let mut settled: Vec<_> = (0..waits.len() as u32).filter(|label| unsettled[*label as usize] == 0).collect();
    while let Some(later) = settled.pop() {
        let from = steps[steps.partition_point(|step| step.0 < later)..].iter().take_while(|step| step.0 == later);
        for &(_, earlier, span) in from {
            waits[earlier as usize] = waits[earlier as usize].longer(waits[later as usize].plus(span));
            unsettled[earlier as usize] -= 1;
            settled.extend((unsettled[earlier as usize] == 0).then_some(earlier));
        }
    }
    // Only chance leads out of a circle while the inputs are held.
    waits.iter_mut().zip(unsettled).filter(|(_, unsettled)| *unsettled > 0).for_each(|(wait, _)| *wait = Span::ENDLESS);
}

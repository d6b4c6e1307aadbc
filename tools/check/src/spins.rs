//! Looks, without playing, for the statements that may come round again with no time passing.
//!
//! It follows every thread through jumps, switches, calls and starts until something is sure to take time. Whatever
//! lies on no circle cannot spin. A circle is let off too if no values of the registers could take it.

use std::collections::{BTreeSet, HashMap};

use dalsegno_format::bank::{Entry, Grid, Index, Kind, Op, TimeUnit};
use dalsegno_format::time::{QUARTER, Tick};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::code::{self, Piece};
use super::formula::Input;
use super::lasting::{loop_start, passes};
use super::program::{Act, Program, Routine, Site, Store};
use super::ranges::Ranges;
use super::regions::{Region, overlap};
use super::relations::{self, Arrival};
use super::roots::Roots;

/// Music that is shorter than this may pass within a quantum.
const INSTANT: Tick = QUARTER / 32;
/// Half of the ops after which the engine calls a script a spin, and what an action counts as.
const MOST_OPS: f64 = 100_000.0;
const ACTION_OPS: f64 = 68.0;
/// Sequences entered on one frame that may be more than the engine holds.
const MOST_ENTRIES: usize = 100;
/// Steps of all the searches for values that take a circle.
const MOST_TRIES: usize = 300_000;
/// Stands for a place that is not known.
const ANYWHERE: Tick = Tick::MAX / 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Point {
    /// A routine's act by its number, with the tick that the music stands at.
    Act(u32, usize, Tick),
    /// A sequence is entered at a tick, or a player or a sound begins.
    Opening(Piece, Tick),
    /// A sequence's main thread is sent to a tick.
    Landing(Index, Tick),
}

struct Search<'s> {
    program: &'s Program<'s>,
    ranges: &'s Ranges<'s>,
    roots: &'s Roots,
    /// Each edge has the values that it needs of the registers that no script writes.
    graph: DiGraph<Point, Region>,
    ids: HashMap<Point, NodeIndex>,
    guards: HashMap<u32, [Option<Region>; 2]>,
    /// The jumps that close counted loops which are too short to be taken for a spin.
    short_loops: BTreeSet<(u32, u32)>,
}

/// The routines and ops that may spin.
pub fn suspects(program: &Program, ranges: &Ranges, roots: &Roots) -> BTreeSet<(u32, u32)> {
    let short_loops = program.routines.iter().flat_map(|routine| short_loops(program, ranges, routine)).collect();
    let (graph, ids, guards) = Default::default();
    let mut search = Search { program, ranges, roots, graph, ids, guards, short_loops };
    for routine in &program.routines {
        for (number, act) in routine.acts.iter().enumerate() {
            if loop_start(act).is_some() || !act.names.is_empty() {
                let placed = program.bank.scripts[routine.script as usize].source_at(act.pc).and_then(|it| it.tick);
                search.id(Point::Act(routine.id, number, placed.filter(|_| routine.trigger.is_none()).unwrap_or(0)));
            }
        }
    }
    let mut next = 0;
    while next < search.graph.node_count() {
        let from = NodeIndex::new(next);
        for (point, guard) in search.onward(search.graph[from]) {
            let to = search.id(point);
            search.graph.add_edge(from, to, guard);
        }
        next += 1;
    }
    search
        .circles()
        .into_iter()
        .chain(bound_in_a_ring(program.sites.iter()).into_iter().map(|it| (it.routine, it.ops.start)))
        .collect()
}

fn short_loops(program: &Program, ranges: &Ranges, routine: &Routine) -> Vec<(u32, u32)> {
    let (mut loops, mut costs) = (Vec::new(), Vec::<(u32, f64)>::new());
    for act in &routine.acts {
        let computes: usize = program.sites_in(&act.sites).iter().map(|site| site.code.len()).sum();
        let is_cheap = matches!(act.op, Op::Jump(_) | Op::JumpUnless(_) | Op::Count(_))
            || matches!(Store::written_by(act.op, 0), Some(Store::Variable(..)));
        let asks = program.sites_in(&act.sites).iter().flat_map(|site| &site.code).filter(|op| match op {
            Op::Get(target) => !matches!(Store::of(*target, 0), Store::Variable(..) | Store::Register(_)),
            op => matches!(op, Op::Pick(_) | Op::Playing),
        });
        let mut cost =
            2.0 * computes as f64 + ACTION_OPS * asks.count() as f64 + if is_cheap { 5.0 } else { ACTION_OPS };
        if let (Op::Jump(_), Some(start), Some(passes)) =
            (act.op, loop_start(act), passes(program, ranges, routine, act.pc))
        {
            let inside = start + 1..=act.pc;
            let enters = |it: &Act| matches!(it.op, Op::Jump(to) | Op::JumpUnless(to) if inside.contains(&to));
            let markers =
                program.bank.sequences.iter().filter(|it| it.script == Some(routine.script)).flat_map(|it| &it.markers);
            let has_side_door = routine.acts.iter().any(|it| !(start..=act.pc).contains(&it.pc) && enters(it))
                || markers.into_iter().any(|marker| (start..=act.pc).contains(&marker.pc));
            cost +=
                costs.iter().filter(|(pc, _)| *pc >= start).map(|(_, cost)| cost + 1.0).sum::<f64>() * passes as f64;
            loops.extend((!has_side_door).then_some((routine.id, act.pc)));
        }
        costs.push((act.pc, cost));
    }
    if costs.iter().map(|(_, cost)| cost).sum::<f64>() < MOST_OPS { loops } else { Vec::new() }
}

/// The binds that can chase one another round and round.
pub fn bound_in_a_ring<'p>(sites: impl Iterator<Item = &'p Site>) -> Vec<&'p Site> {
    let mut binds: Vec<_> = sites.filter(|site| matches!(site.op, Op::Bind(..))).collect();
    loop {
        let bound: Vec<_> = binds.iter().filter_map(|site| Store::written_by(site.op, site.script)).collect();
        let (bound, before) = (std::collections::HashSet::<_>::from_iter(bound), binds.len());
        binds.retain(|site| site.stores_read().any(|read| bound.contains(&read)));
        if binds.len() == before {
            return binds;
        }
    }
}

impl Search<'_> {
    fn id(&mut self, point: Point) -> NodeIndex {
        *self.ids.entry(point).or_insert_with(|| self.graph.add_node(point))
    }

    /// What a condition needs to come out one way, if it can.
    fn guard(&mut self, site: &Site, truth: bool) -> Option<Region> {
        let (ranges, writers) = (self.ranges, &self.roots.writers);
        let guards = self.guards.entry(site.id).or_insert_with(|| {
            let held = code::registers_read(&site.code).filter(|it| !writers.contains_key(&Store::Register(*it)));
            let sides: Vec<_> = BTreeSet::from_iter(held).into_iter().map(|it| (it, ranges.sides(site, it))).collect();
            let region = |side: usize| sides.iter().map(|(it, sides)| (Input::Register(*it), sides[side])).collect();
            let truths = ranges.truths(site);
            [0, 1].map(|side| truths[side].then(|| region(side)))
        });
        guards[usize::from(truth)].clone()
    }

    fn onward(&mut self, point: Point) -> Vec<(Point, Region)> {
        let (program, bank, mut points) = (self.program, self.program.bank, Vec::new());
        match point {
            Point::Act(routine, number, tick) => return self.after(&program.routines[routine as usize], number, tick),
            Point::Opening(piece, tick) => {
                let mut onward = Vec::new();
                for routine in program.routines_of(piece) {
                    let guard = program.condition_of(routine).map_or(Some(Region::new()), |it| self.guard(it, true));
                    onward.extend(guard.map(|guard| (Point::Act(routine.id, 0, tick), guard)));
                }
                points.extend(match piece {
                    Piece::Player(index) => {
                        bank.players[index as usize].sequence.map(|it| Point::Opening(Piece::Sequence(it), 0))
                    }
                    Piece::Sequence(index) => Some(Point::Landing(index, tick)),
                    Piece::Sound(_) => None,
                });
                onward.extend(points.into_iter().map(|point| (point, Region::new())));
                return onward;
            }
            Point::Landing(index, tick) => {
                points.extend(self.wrap(index, tick));
                for main in program.routines_of(Piece::Sequence(index)).iter().take(1) {
                    let is_here = |at: Tick| tick == ANYWHERE || (tick..tick + INSTANT).contains(&at);
                    let placed = main.acts.iter().enumerate().filter_map(|(number, act)| match act.op {
                        Op::At(at) if is_here(at) => Some(Point::Act(main.id, number, at)),
                        _ => None,
                    });
                    points.extend(placed);
                }
            }
        }
        points.into_iter().map(|point| (point, Region::new())).collect()
    }

    /// Where a thread can be after an act, with no time passed.
    fn after(&mut self, routine: &Routine, number: usize, tick: Tick) -> Vec<(Point, Region)> {
        let (program, bank) = (self.program, self.program.bank);
        let Some(act) = routine.acts.get(number) else { return Vec::new() };
        let sites = program.sites_in(&act.sites);
        let own = routine.owner.as_sequence();
        let in_score = own.is_some() && routine.trigger.is_none();
        let go_to = |routine: &Routine, pc: u32, tick| {
            Point::Act(routine.id, routine.acts.iter().position(|act| act.pc >= pc).unwrap_or(usize::MAX), tick)
        };
        let (next, mut points) = (Point::Act(routine.id, number + 1, tick), Vec::new());
        let goes_on = match act.op {
            Op::Halt | Op::Enter | Op::End => false,
            Op::At(at) => at < tick + INSTANT,
            Op::Jump(to) => {
                points.extend((!self.short_loops.contains(&(routine.id, act.pc))).then(|| go_to(routine, to, tick)));
                false
            }
            Op::JumpUnless(to) => {
                let ways = [(go_to(routine, to, tick), false), (next, true)].into_iter();
                let mut guard = |truth| sites.first().map_or(Some(Region::new()), |site| self.guard(site, truth));
                return ways.filter_map(|(point, truth)| Some((point, guard(truth)?))).collect();
            }
            Op::Seek { tick, pc } => {
                points.push(go_to(routine, pc, tick));
                points.extend(own.and_then(|own| self.wrap(own, tick)));
                false
            }
            Op::Goto => {
                for (own, label) in own.into_iter().flat_map(|own| act.names.iter().map(move |label| (own, label))) {
                    let Some(marker) = bank.label(own, *label) else { continue };
                    points.push(go_to(&program.routines_of(routine.owner)[0], marker.pc, marker.tick));
                    points.extend(self.wrap(own, marker.tick));
                }
                // In the set-up it only chooses where the thread will go on.
                !in_score || routine.acts.iter().any(|it| it.op == Op::Enter && it.pc > act.pc)
            }
            Op::Wait(unit) => !self.takes_time(unit, sites),
            Op::Play { wait } => {
                let sounds = || relations::played(bank, act);
                points.extend(sounds().map(|sound| Point::Opening(Piece::Sound(sound), 0)));
                let is_brief =
                    |sound: Index| bank.sounds[sound as usize].script.is_some() || bank.longest_sample(sound) < 0.005;
                !wait || sounds().any(is_brief)
            }
            Op::Start(_) => {
                points.extend(relations::started(bank, act).map(|piece| Point::Opening(piece, 0)));
                true
            }
            Op::Call => {
                let callees = || act.names.iter().filter_map(|name| bank.find(Kind::Sequence, *name));
                points.extend(callees().map(|callee| Point::Opening(Piece::Sequence(callee), 0)));
                let is_brief = |callee: Index| {
                    bank.sequences[callee as usize].end < INSTANT || self.may_end_early(Piece::Sequence(callee))
                };
                own.is_none() || callees().any(is_brief)
            }
            op => {
                if relations::switch_grid(op).is_some_and(|grid| grid != Some(Grid::End) || self.may_end(routine, tick))
                {
                    points.extend(relations::arrivals(program, act).into_iter().map(|it| self.opening(it)));
                }
                true
            }
        };
        points.extend(goes_on.then_some(next));
        points.into_iter().map(|point| (point, Region::new())).collect()
    }

    fn wrap(&self, index: Index, tick: Tick) -> Option<Point> {
        let sequence = &self.program.bank.sequences[index as usize];
        (sequence.looped && tick + INSTANT >= sequence.end).then(|| Point::Landing(index, sequence.restart()))
    }

    fn opening(&self, Arrival { sequence, entry, .. }: Arrival) -> Point {
        let tick = match entry {
            Entry::Start => 0,
            Entry::Label(label) => self.program.bank.label(sequence, label).map_or(0, |marker| marker.tick),
            Entry::Same | Entry::Last => ANYWHERE,
        };
        Point::Opening(Piece::Sequence(sequence), tick)
    }

    /// Whether the music of a routine may be at an end on the frame on which it stands at `tick`.
    fn may_end(&self, routine: &Routine, tick: Tick) -> bool {
        let Piece::Sequence(index) = routine.owner else { return true };
        tick + INSTANT >= self.program.bank.sequences[index as usize].end || self.may_end_early(routine.owner)
    }

    fn may_end_early(&self, piece: Piece) -> bool {
        self.program.acts_of(piece).any(|act| matches!(act.op, Op::End | Op::Stop(_) | Op::Goto | Op::Seek { .. }))
    }

    fn takes_time(&self, unit: TimeUnit, sites: &[Site]) -> bool {
        let [over, under] = sites else { return false };
        let (over, under) = (self.ranges.of_site(over), self.ranges.of_site(under));
        under.low > 0 && over.low * if unit == TimeUnit::Seconds { 1000 } else { 32 } >= under.high
    }

    /// A statement of each circle that may be taken, and of each chain that may be too long.
    fn circles(&self) -> Vec<(u32, u32)> {
        let (graph, mut found, mut tries) = (&self.graph, Vec::new(), 0);
        let (mut component_of, mut chains) = (vec![usize::MAX; graph.node_count()], Vec::<usize>::new());
        // Later components come first.
        for (index, members) in kosaraju_scc(graph).iter().enumerate() {
            members.iter().for_each(|member| component_of[member.index()] = index);
            let onward = members.iter().flat_map(|it| graph.neighbors(*it)).map(|it| component_of[it.index()]);
            let later = onward.filter(|other| *other != index).map(|other| chains[other]).max().unwrap_or(0);
            chains.push(later + members.iter().filter(|it| matches!(graph[**it], Point::Opening(..))).count());
            let is_inside = |node: NodeIndex| component_of[node.index()] == index;
            let is_too_long = later <= MOST_ENTRIES && chains[index] > MOST_ENTRIES;
            if is_too_long || members.iter().any(|start| self.may_return(*start, is_inside, &mut tries)) {
                let neighbours = members.iter().flat_map(|it| graph.neighbors_undirected(*it)).filter(|_| is_too_long);
                let acts = members.iter().copied().chain(neighbours).filter_map(|it| self.act_at(graph[it]));
                found.extend(
                    acts.filter(|(_, act)| loop_start(act).is_some() || !act.names.is_empty())
                        .map(|(it, act)| (it, act.pc)),
                );
            }
        }
        found
    }

    fn act_at(&self, point: Point) -> Option<(u32, &Act)> {
        let Point::Act(routine, number, _) = point else { return None };
        Some((routine, self.program.routines[routine as usize].acts.get(number)?))
    }

    /// Whether some values may lead from a point back to it, by way of later points.
    fn may_return(&self, start: NodeIndex, is_inside: impl Fn(NodeIndex) -> bool, tries: &mut usize) -> bool {
        let (mut waiting, mut seen) = (vec![(start, Region::new())], std::collections::HashSet::new());
        while let Some((node, region)) = waiting.pop() {
            for edge in self.graph.edges(node).filter(|edge| is_inside(edge.target()) && edge.target() >= start) {
                let Some(region) = overlap(&region, edge.weight()) else { continue };
                *tries += 1 + region.len() / 4;
                if edge.target() == start || *tries > MOST_TRIES {
                    return true;
                } else if seen.insert((edge.target(), region.clone())) {
                    waiting.push((edge.target(), region));
                }
            }
        }
        false
    }
}

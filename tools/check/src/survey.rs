//! Explores each slice of a root, and gathers what they show.

use std::collections::{BTreeSet, HashMap};

use dalsegno_format::bank::{Index, Op};
use dalsegno_lang::Checks;

use super::code::Piece;
use super::coverage::{Certainty, Coverage};
use super::demands::Demands;
use super::doubts::{self, Doubt};
use super::graph::Graph;
use super::longest_waits::LongestWaits;
use super::program::{Act, Routine};
use super::prover::{Prover, Settled};
use super::roots::Root;
use super::score::Score;
use super::slice::Slice;
use super::unsettled::Unsettled;
use super::{dead_ends, notes, pile_ups};

pub struct Survey<'b> {
    pub prover: Prover<'b>,
    pub coverage: Coverage,
    pub longest: LongestWaits,
    /// By routine.
    doubts: HashMap<u32, Vec<Doubt>>,
    demands: Demands,
}

/// What one slice is explored for.
struct Task<'t> {
    slice: &'t Slice,
    /// It holds all that may go deaf, so a dead end in it is one of the score's.
    is_core: bool,
    doubts: Vec<Doubt>,
    /// Those whose waits are measured in it.
    registers: BTreeSet<Index>,
}

impl<'b> Survey<'b> {
    pub fn new(prover: Prover<'b>, checks: &Checks) -> Result<Self, String> {
        let score = prover.study.score;
        let (longest, demands) = (LongestWaits::new(score, &checks.max_wait, prover.budget.waits), Demands::of(score)?);
        Ok(Self { prover, coverage: Coverage::default(), longest, doubts: doubts::of_routines(score), demands })
    }

    fn doubts_of<'r>(&self, routines: impl IntoIterator<Item = &'r u32>) -> Vec<Doubt> {
        routines.into_iter().filter_map(|id| self.doubts.get(id)).flatten().copied().collect()
    }

    /// Says whether every statement that can run has been seen to.
    pub fn survey(&mut self, root: &Root, core: &Slice) -> bool {
        let (score, unsettled) = (self.prover.study.score, &mut Unsettled::default());
        let read = score.routines_of(&core.real).flat_map(|routine| score.program.registers_of(routine));
        let read: BTreeSet<_> = read.filter(|it| !score.bank.registers[*it as usize].out).collect();
        let (others, states) = (core.others(score), self.prover.states);
        let registers = &read - &others.iter().flat_map(|(_, registers)| registers).copied().collect();
        let doubts = [self.doubts_of(&core.routines), doubts::of_root(score, root, &core.real)].concat();
        let (graph, certainty) = self.examine(root, Task { slice: core, is_core: true, doubts, registers }, unsettled);
        self.coverage.lower_pieces(&root.family, &certainty);
        let mut least = certainty;
        for (slice, registers) in &others {
            let added: Vec<_> = slice.routines.difference(&core.routines).copied().collect();
            let (doubts, registers) = (self.doubts_of(&added), &read & &registers.iter().copied().collect());
            let task = Task { slice, is_core: false, doubts, registers };
            // Each holds the core, so if that was too much, so are they.
            let certainty = match graph.obstacle.is_some() || graph.is_broken() {
                true => self.give_up(&task, &graph, unsettled),
                false => self.examine(root, task, unsettled).1,
            };
            self.coverage.lower_routines(score, &added, &certainty);
            least = least.max(certainty);
        }
        let (is_exact, has_gaps) = (least == Certainty::Exact, least == Certainty::Unknown);
        if let Some(slice) = core.with_latches(score).filter(|_| graph.obstacle.is_none() && !graph.is_broken()) {
            let task = Task { slice: &slice, is_core: true, doubts: Vec::new(), registers: BTreeSet::new() };
            self.examine(root, task, unsettled);
        }
        if !graph.is_broken() {
            notes::examine(&mut self.prover, &self.demands, (root, core, &graph), unsettled);
        }

        let timed: BTreeSet<_> = read.into_iter().filter(|register| !self.longest.is_proven(register)).collect();
        if !(self.prover.verdicts.has_failed || is_exact && unsettled.is_empty() && timed.is_empty()) {
            // Where every state was visited, little is left for trials to find.
            let most_steps = if has_gaps { u64::MAX } else { 3000 + 2 * (self.prover.states - states) as u64 };
            let piles = unsettled.piles(score, &self.prover.verdicts);
            for (index, (worst, route)) in self.prover.trials(root, None, timed, &piles, most_steps).waits {
                self.longest.note(index, worst, || route, None);
            }
        }
        std::mem::take(unsettled).report(score, &mut self.prover.verdicts, root);
        is_exact || self.prover.verdicts.has_failed
    }

    fn give_up(&mut self, task: &Task, graph: &Graph, unsettled: &mut Unsettled) -> Certainty {
        self.longest.give_up_on(&task.registers);
        unsettled.add(&self.prover.study, task.slice, graph, &task.doubts);
        Certainty::Unknown
    }

    fn examine(&mut self, root: &Root, task: Task, unsettled: &mut Unsettled) -> (Graph, Certainty) {
        let is_in_doubt = !task.doubts.is_empty() || task.registers.iter().any(|it| self.longest.is_limited(it));
        let Settled { graph, assumed, .. } = self.prover.settle(root, task.slice, None, is_in_doubt);
        let Prover { study, verdicts, .. } = &mut self.prover;
        if !graph.is_broken() {
            pile_ups::find(&graph, study).into_iter().for_each(|pile_up| verdicts.report_pile_up(study, root, pile_up));
        }
        if graph.obstacle.is_some() || graph.is_broken() {
            let certainty = self.give_up(&task, &graph, unsettled);
            return (graph, certainty);
        }
        let explored = (root, task.slice, &graph);
        let responsive = self.longest.measure(study, explored, (&task.registers, task.is_core), &assumed);
        // What a script can stop is not stuck.
        if task.is_core && !(root.is_aloof && is_stopped_by_script(study.score, root)) {
            for dead_end in dead_ends::find(&graph, &responsive) {
                verdicts.report_dead_end(study, explored, dead_end, responsive.contains(&true));
            }
        }
        unsettled.add(study, task.slice, &graph, &task.doubts);
        if !task.doubts.is_empty() {
            verdicts.assumed.merge(&assumed);
        }
        // Too much can lie beyond a cap for a claim that something never happens to be of use.
        let certainty = if graph.capped.is_some() { Certainty::Unknown } else { Certainty::under(&assumed) };
        (graph, certainty)
    }
}

/// Whether a script stops a player, or else starts it in a sequence, whose end stops it.
fn is_stopped_by_script(score: &Score, root: &Root) -> bool {
    let name = root.piece.name(score.bank).id();
    let ends_it = |routine: &Routine, act: &Act| {
        act.names.contains(&name)
            && (matches!(act.op, Op::Stop(_)) || matches!((act.op, routine.owner), (Op::Start(_), Piece::Sequence(_))))
    };
    score.program.routines.iter().any(|routine| routine.acts.iter().any(|act| ends_it(routine, act)))
}

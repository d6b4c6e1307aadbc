//! Runs explorations and trials within the budget, and reports the faults that they come upon.

use std::collections::BTreeSet;
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Grid, Index, Op, Target, Trigger};

use super::assumptions::Assumptions;
use super::breaches::{self, Breach, TooLong};
use super::budget::Budget;
use super::code::Piece;
use super::explore::{Search, explore};
use super::graph::{Graph, Obstacle};
use super::plan::Plan;
use super::promise::Promise;
use super::pump;
use super::roots::Root;
use super::score::Score;
use super::slice::{Detail, Slice};
use super::stage::{self, Stage};
use super::trace::{Study, Violation};
use super::trials::{Found, Trials};
use super::verdicts::Verdicts;
use super::witness::Witnesses;

/// How hard each exploration of a slice tries: the runs of one handler that may wait, and whether half beats count.
const EFFORTS: [(usize, bool); 4] = [(1, false), (2, true), (3, false), (6, false)];
/// Statements of one root that trials try to pile up.
const MOST_PUMPS: usize = 4;

/// The closest look that a slice was given.
pub struct Settled {
    pub graph: Graph,
    pub assumed: Assumptions,
    /// The play in the graph that breaks the promise, if there is both.
    pub breach: Result<Option<Breach>, TooLong>,
}

pub struct Prover<'b> {
    pub study: Study<'b>,
    pub verdicts: Verdicts<'b>,
    pub states: usize,
    pub budget: Budget,
    stage: Stage,
    /// For trials.
    silent: Arc<Bank>,
}

impl<'b> Prover<'b> {
    pub fn new(whole: &Arc<Bank>, score: &'b Score<'b>, project: String, steps: u64) -> Result<Self, String> {
        let study = Study::new(score);
        Ok(Self {
            verdicts: Verdicts::new(score.bank, project, Witnesses::new(whole, &study)?, Assumptions::of_score(score)),
            study,
            states: 0,
            budget: Budget::new(score.bank, steps),
            stage: Stage::new(score, Detail::Flow)?,
            silent: stage::variant(score.bank, stage::without_notes(score.bank))?,
        })
    }

    /// Explores a slice, and again more closely while that leaves something to assume and a verdict hangs on it.
    pub fn settle(&mut self, root: &Root, slice: &Slice, promise: Option<&Promise>, is_in_doubt: bool) -> Settled {
        let (score, mut best) = (self.study.score, None::<Settled>);
        let own_stage = (slice.detail != Detail::Flow).then(|| Stage::new(score, slice.detail).ok()).flatten();
        let (plan, stage) = (&Plan::new(score, root, slice), own_stage.as_ref().unwrap_or(&self.stage));
        for effort @ (runs, half_beats) in EFFORTS {
            let is_needed = is_in_doubt && best.is_none() && !self.verdicts.has_failed;
            let purse = if is_needed { &mut self.budget.proof } else { &mut self.budget.survey };
            let (steps, folds) = (purse.allowance(), slice.detail == Detail::Flow);
            let (mut graph, steps) =
                explore(&mut self.study, Search { root, plan, stage, promise, steps, runs, half_beats, folds });
            purse.spend(steps);
            self.states += graph.nodes.len();
            self.verdicts.report_violations(&self.study, root, &graph);
            graph.obstacle = graph.obstacle.or(follows_other_music(score, root, slice).then_some(Obstacle::NoMusic));
            let assumed = Assumptions::of_graph(score, root, slice, &graph, effort);
            let breach = promise.map_or(Ok(None), |it| breaches::find(score.bank, &graph, it));
            let is_breached = matches!(breach, Ok(Some(_)));
            let can_be_closer = graph.capped.is_some() || runs == 1 && assumed.has_timing();
            if graph.is_broken() || is_breached || graph.obstacle.is_none() && !(is_in_doubt && can_be_closer) {
                return Settled { graph, assumed, breach };
            } else if graph.obstacle.is_some() {
                return best.unwrap_or(Settled { graph, assumed, breach });
            }
            best = Some(Settled { graph, assumed, breach });
        }
        best.unwrap_or_else(|| Settled { graph: Graph::default(), assumed: Assumptions::default(), breach: Ok(None) })
    }

    /// `timed` are the registers whose waits are measured, and `pumps` the statements that may pile something up.
    pub fn trials(
        &mut self,
        root: &Root,
        promise: Option<&Promise>,
        timed: BTreeSet<Index>,
        pumps: &[(Index, u32)],
        most_steps: u64,
    ) -> Found {
        let (study, bank, steps) = (&mut self.study, &self.silent, self.budget.trials.allowance().min(most_steps));
        let mut trials =
            Trials { study, root, bank, promise, timed, notes_turns: false, steps, found: Found::default() };
        trials.roam();
        self.budget.trials.spend(steps);
        for &(script, pc) in pumps.iter().take(MOST_PUMPS) {
            if !trials
                .found
                .violations
                .iter()
                .any(|(violation, _)| matches!(violation, Violation::Fault(..)) && violation.breaks())
            {
                let steps = self.budget.proof.allowance();
                (trials.steps, trials.timed) = (steps, BTreeSet::new());
                pump::pump(&mut trials, script, pc);
                self.budget.proof.spend(steps - trials.steps);
            }
        }
        let found = trials.found;
        for (violation, route) in &found.violations {
            self.verdicts.report_from_trial(&self.study, *violation, route);
        }
        found
    }
}

/// Whether a sound's script waits for, or reads, the beats of the music that it is played over.
fn follows_other_music(score: &Score, root: &Root, slice: &Slice) -> bool {
    let has_grid = |id: &u32| match score.program.routines[*id as usize].trigger {
        Some(Trigger::When { grid, .. } | Trigger::Every(grid)) => grid != Grid::Now,
        _ => false,
    };
    let reads_music = |op: &Op| matches!(op, Op::Position(_) | Op::Get(Target::Tempo));
    matches!(root.piece, Piece::Sound(_))
        && (slice.routines.iter().any(has_grid)
            || slice.sites(score).any(|it| slice.is_read(score, it) && it.code.iter().any(reads_music)))
}

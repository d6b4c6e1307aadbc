//! Runs the explorations that a bank needs, and gathers what they show.

use std::collections::BTreeSet;
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Contents, Trigger};

use super::demands::Demands;
use super::explore::{self, Graph, Search};
use super::knowledge::Knowledge;
use super::longest_waits::LongestWaits;
use super::oracle::{Seen, Study};
use super::pass::{Pass, adds_to};
use super::passages::Passages;
use super::plan::{Detail, Plan};
use super::roots::{Root, Roots};
use super::verdicts::Verdicts;
use super::{Options, dead_ends, pile_ups, stage, unheard};

pub struct Survey<'b> {
    bank: &'b Arc<Bank>,
    steps: u64,
    states: usize,
    pub verdicts: Verdicts<'b>,
}

impl<'b> Survey<'b> {
    pub fn new(bank: &'b Arc<Bank>, project: String, options: &Options) -> Self {
        Self { bank, steps: options.steps, states: 0, verdicts: Verdicts::new(bank, project) }
    }

    /// Gives the stretches of music that are never heard, and the waits.
    pub fn run(&mut self, roots: &Roots, checks: &dalsegno_lang::Checks) -> Result<super::Report, String> {
        let (bank, plan) = (&**self.bank, Plan::new(self.bank, Detail::Flow));
        let study =
            &mut Study { bank, roots, plan: &plan, knowledge: Knowledge::new(bank), seen: Seen::new(bank, &plan) };
        let (demands, reduced) = (Demands::of(bank)?, stage::reduced(bank, Detail::Flow));
        let read = plan.apart.iter().flatten().flatten().flatten().map(|register| Pass::Reading(*register));
        let (mut longest, mut to_play_in_full) = (LongestWaits::default(), Vec::new());
        for pass in read.chain([Pass::Steering, Pass::Unconditional]).collect::<BTreeSet<_>>() {
            let is_needed = |root: &&Root| pass == Pass::Steering || adds_to(pass, root, study.plan, bank);
            let needed: Vec<_> = roots.all.iter().filter(is_needed).collect();
            self.explore(study, &reduced, pass, &needed, |verdicts, study, root, graph| {
                if graph.is_unfinished || graph.is_broken() {
                    return;
                }
                let responsive = longest.measure(study, root, graph, pass);
                for pile_up in pile_ups::find(graph, study) {
                    verdicts.report_pile_up(study, root, graph, pile_up);
                }
                if pass == Pass::Steering {
                    to_play_in_full.extend(demands.may_be_unmet(graph, study).then_some(root));
                    for (entry, dead_end) in dead_ends::find(graph, &responsive) {
                        verdicts.report_dead_end(study, root, graph, entry, dead_end, responsive.contains(&true));
                    }
                }
            })?;
        }
        self.verdicts.report_too_wide(study);
        let unheard =
            if self.verdicts.has_gaps { Vec::new() } else { unheard::report(study, &mut self.verdicts.findings) };
        let waits = longest.report(&mut self.verdicts, study, &checks.max_wait);

        if !to_play_in_full.is_empty() {
            let plan = Plan::new(bank, Detail::Notes);
            let study =
                &mut Study { bank, roots, plan: &plan, knowledge: Knowledge::new(bank), seen: Seen::new(bank, &plan) };
            self.explore(
                study,
                &stage::reduced(bank, Detail::Notes),
                Pass::Steering,
                &to_play_in_full,
                |_, _, _, _| {},
            )?;
            self.verdicts.report_too_wide(study);
        }
        Ok(super::Report { waits, unheard, states: self.states, ..Default::default() })
    }

    pub fn passages(&mut self, roots: &Roots) -> Result<Passages, String> {
        let (whole, plan) = (self.bank, Plan::new(self.bank, Detail::Flow));
        let study = &mut Study {
            bank: whole,
            roots,
            plan: &plan,
            knowledge: Knowledge::new(whole),
            seen: Seen::new(whole, &plan),
        };
        let (reduced, mut passages) =
            (stage::reduced(whole, Detail::Flow), Passages { all: Vec::new(), is_complete: true });
        self.explore(study, &reduced, Pass::Steering, &Vec::from_iter(&roots.all), |_, study, root, graph| {
            passages.add(study, whole, root.piece, graph);
        })?;
        Ok(Passages { is_complete: passages.is_complete && !self.verdicts.has_gaps, ..passages })
    }

    /// Explores some roots, reports their violations, and hands each graph to `then`.
    fn explore<'r>(
        &mut self,
        study: &mut Study,
        reduced: &Contents,
        pass: Pass,
        roots: &[&'r Root],
        mut then: impl FnMut(&mut Verdicts, &Study, &'r Root, &Graph),
    ) -> Result<(), String> {
        if roots.is_empty() {
            return Ok(());
        }
        let mut contents = reduced.clone();
        for (script, apart) in contents.scripts.iter_mut().zip(&study.plan.apart) {
            let mut apart = apart.iter();
            // A handler that is left out still keeps its owner alive, but on a marker that never comes.
            let never = Trigger::Every(dalsegno_format::bank::Grid::Marker(Some(Default::default())));
            script.handlers.retain_mut(|handler| {
                let is_in = apart.next().is_some_and(|apart| apart.is_none() || pass.adds(apart));
                let stays = is_in || handler.trigger != Trigger::Stop;
                handler.trigger = if is_in { handler.trigger } else { never };
                stays
            });
        }
        let bank = stage::variant(self.bank, contents)?;
        let conductor = stage::load(bank.clone(), 0)?;
        for root in roots {
            let scripts = root.family.iter().filter_map(|piece| piece.script(&bank));
            let may_stop =
                scripts.flat_map(|it| &bank.scripts[it as usize].handlers).any(|it| it.trigger == Trigger::Stop);
            // Once one exploration has run out, the verdict is known and the others need only find what is near.
            let steps = if self.verdicts.has_gaps { self.steps / 8 } else { self.steps };
            let graph = explore::explore(study, &Search { root, conductor: &conductor, may_stop, steps });
            self.states += graph.nodes.len();
            self.verdicts.report_violations(study, root, &graph);
            if graph.is_unfinished && !graph.is_broken() {
                self.verdicts.report_unfinished(study, root, &graph);
            }
            then(&mut self.verdicts, study, root, &graph);
        }
        Ok(())
    }
}

//! Runs the explorations that a bank needs, and gathers what they show.
//!
//! Handlers that cannot steer the music would multiply the states for nothing, so they are left out of the first
//! pass and come back a few at a time: all those that read one register together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Contents, Index, Trigger};

use super::explore::{self, Errand, Graph};
use super::formula::Input;
use super::knowledge::{Knowledge, Known};
use super::oracle::{Mishap, Seen, Study};
use super::orchestra::Demands;
use super::plan::{Detail, Plan};
use super::report::Findings;
use super::roots::{Root, Roots};
use super::stage;
use super::waits::{self, Span, Worst};
use super::{Options, dead_ends, pile_ups, unheard};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pass {
    /// Only the handlers that steer.
    Steering,
    /// Also those that read no register.
    Clockwork,
    Reading(Index),
}

impl Pass {
    fn adds(self, apart: &Option<BTreeSet<Index>>) -> bool {
        apart.as_ref().is_some_and(|read| match self {
            Self::Steering => false,
            Self::Clockwork => read.is_empty(),
            Self::Reading(register) => read.contains(&register),
        })
    }
}

/// The longest wait for one register, and how to show it.
pub struct Slowest {
    pub span: Span,
    pub root: super::code::Piece,
    pub moves: Vec<explore::Move>,
    pub place: Option<(Index, dalsegno_format::time::Tick)>,
    pub worst: Worst,
}

pub struct Survey<'b> {
    pub bank: &'b Arc<Bank>,
    pub steps: u64,
    pub findings: Findings<'b>,
    pub told: Vec<Mishap>,
    pub slowest: BTreeMap<Index, Slowest>,
    pub unmeasured: BTreeSet<Index>,
    pub states: usize,
    /// Some states were not visited, so nothing can be said never to happen.
    pub has_gaps: bool,
}

impl<'b> Survey<'b> {
    pub fn new(bank: &'b Arc<Bank>, project: String, options: &Options) -> Self {
        let (told, slowest, unmeasured, states, has_gaps) = Default::default();
        Self {
            bank,
            steps: options.steps,
            findings: Findings::new(bank, project),
            told,
            slowest,
            unmeasured,
            states,
            has_gaps,
        }
    }

    /// Gives the stretches of music that are never heard, and the waits.
    pub fn run(&mut self, roots: &Roots, checks: &dalsegno_lang::Checks) -> Result<super::Report, String> {
        let (bank, plan) = (&**self.bank, Plan::new(self.bank, Detail::Flow));
        let study =
            &mut Study { bank, roots, plan: &plan, knowledge: Knowledge::new(bank), seen: Seen::new(bank, &plan) };
        let (demands, reduced) = (Demands::of(bank)?, stage::reduced(bank, Detail::Flow));
        let read = plan.apart.iter().flatten().flatten().flatten().map(|register| Pass::Reading(*register));
        let mut doubtful = Vec::new();
        for pass in read.chain([Pass::Steering, Pass::Clockwork]).collect::<BTreeSet<_>>() {
            let is_needed = |root: &&Root| pass == Pass::Steering || adds_to(pass, root, study.plan, bank);
            let needed: Vec<_> = roots.all.iter().filter(is_needed).collect();
            self.explore(study, &reduced, pass, &needed, |survey, study, root, graph| {
                let responsive = survey.measure(study, root, graph, pass);
                for pile_up in pile_ups::find(graph, study) {
                    survey.tell_pile_up(study, root, graph, pile_up);
                }
                if pass == Pass::Steering {
                    doubtful.extend(demands.leave_doubt(graph, study).then_some(root));
                    for (entry, dead_end) in dead_ends::find(graph, &responsive) {
                        survey.tell_dead_end(study, root, graph, entry, dead_end, responsive.contains(&true));
                    }
                }
            })?;
        }
        self.tell_too_wide(study);
        let unheard = if self.has_gaps { Vec::new() } else { unheard::report(study, &mut self.findings) };
        let waits = self.tell_waits(study, &checks.max_wait);

        if !doubtful.is_empty() {
            let plan = Plan::new(bank, Detail::Notes);
            let study =
                &mut Study { bank, roots, plan: &plan, knowledge: Knowledge::new(bank), seen: Seen::new(bank, &plan) };
            self.explore(study, &stage::reduced(bank, Detail::Notes), Pass::Steering, &doubtful, |_, _, _, _| {})?;
            self.tell_too_wide(study);
        }
        Ok(super::Report { waits, unheard, states: self.states, ..Default::default() })
    }

    /// Explores some roots, tells of their mishaps, and hands each finished graph to `then`.
    fn explore<'r>(
        &mut self,
        study: &mut Study,
        reduced: &Contents,
        pass: Pass,
        roots: &[&'r Root],
        mut then: impl FnMut(&mut Self, &Study, &'r Root, &Graph),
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
            let steps = if self.has_gaps { self.steps / 8 } else { self.steps };
            let graph = explore::explore(study, &Errand { root, conductor: &conductor, may_stop, steps });
            self.states += graph.nodes.len();
            self.tell_mishaps(study, root, &graph);
            if graph.mishaps.iter().any(|(mishap, ..)| mishap.breaks()) {
                continue;
            } else if graph.is_unfinished {
                self.tell_unfinished(study, root, &graph);
            } else {
                then(self, study, root, &graph);
            }
        }
        Ok(())
    }

    /// Notes the waits that belong to this pass, and marks the states in which a write can be answered.
    fn measure(&mut self, study: &Study, root: &Root, graph: &Graph, pass: Pass) -> Vec<bool> {
        let (inputs, mut responsive) = (waits::inputs(graph, study), vec![false; graph.nodes.len()]);
        for &input in inputs.keys() {
            let register = if let Input::Register(index) = input { Some(index) } else { None };
            let own_pass = |index| {
                if adds_to(Pass::Reading(index), root, study.plan, study.bank) {
                    Pass::Reading(index)
                } else {
                    Pass::Steering
                }
            };
            let register =
                register.filter(|index| own_pass(*index) == pass && !study.bank.registers[*index as usize].out);
            if register.is_none() && pass != Pass::Steering {
                continue;
            }
            match (waits::longest(graph, study, &inputs, input, &mut responsive), register) {
                (Ok(Some(worst)), Some(index)) => {
                    let earlier = self.slowest.get(&index).map(|slowest| slowest.span);
                    let span = earlier.map_or(worst.span, |earlier| earlier.longer(worst.span));
                    if earlier.is_none_or(|earlier| earlier.frames < span.frames) {
                        let edge = worst.edge.map(|edge| &graph.edges[edge as usize]);
                        let moves = edge.map_or(Vec::new(), |edge| graph.moves_through(edge));
                        let place = graph.nodes[edge.map_or(0, |edge| edge.from as usize)].place;
                        self.slowest.insert(index, Slowest { span, root: root.piece, moves, place, worst });
                    }
                    self.slowest.entry(index).and_modify(|slowest| slowest.span = span);
                }
                (Ok(_), _) => {}
                (Err(waits::TooMany), _) => {
                    self.unmeasured.extend(register);
                    for edge in &graph.edges {
                        let follows = graph.happening(edge).effects.iter().any(|effect| effect.reading.is_some());
                        responsive[edge.from as usize] |= follows || edge.known != Known::NOTHING;
                    }
                }
            }
        }
        responsive
    }
}

fn adds_to(pass: Pass, root: &Root, plan: &Plan, bank: &Bank) -> bool {
    let scripts = root.family.iter().filter_map(|piece| piece.script(bank));
    scripts.flat_map(|script| &plan.apart[script as usize]).any(|apart| pass.adds(apart))
}

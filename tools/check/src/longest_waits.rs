//! The longest wait for each register over all explorations, and whether it keeps to its `max_wait`.

use std::collections::{BTreeMap, BTreeSet};

use dalsegno_format::bank::{Duration, Index, Target, TimeUnit};
use dalsegno_format::time::{Tick, Unit};

use super::code::{self, Piece};
use super::explore::{Graph, Move};
use super::formula::Input;
use super::knowledge::Known;
use super::oracle::Study;
use super::pass::{Pass, adds_to};
use super::report::{Diagnosis, Place, Wait, slug};
use super::roots::Root;
use super::stage::RATE;
use super::verdicts::Verdicts;
use super::waits::{self, Span, Worst};
use super::witness::Goal;

/// The longest wait for one register, and how to show it.
struct Slowest {
    span: Span,
    root: Piece,
    moves: Vec<Move>,
    place: Option<(Index, Tick)>,
    worst: Worst,
}

#[derive(Default)]
pub struct LongestWaits {
    slowest: BTreeMap<Index, Slowest>,
    unmeasured: BTreeSet<Index>,
}

impl LongestWaits {
    /// Notes the waits that belong to this pass, and marks the states in which a write can be answered.
    pub fn measure(&mut self, study: &Study, root: &Root, graph: &Graph, pass: Pass) -> Vec<bool> {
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

    /// Gives each register's wait, and reports those that pass their limit.
    pub fn report(mut self, verdicts: &mut Verdicts, study: &Study, limits: &[(String, Duration)]) -> Vec<Wait> {
        let (bank, followed) = (study.bank, super::unheard::followed_by_sounds(study.bank));
        // Where tempo steers nothing it was left as written, so the slowest that scripts can set is allowed for here.
        let tempos = study.plan.sites.iter().filter(|it| code::assigned(&it.op) == Some(Target::Tempo));
        let slowest_tempo =
            tempos.filter_map(|site| study.seen.listed.get(&site.id)?.first().copied()).fold(100, i32::min).max(1);
        let beats = bank.sequences.iter().flat_map(|sequence| {
            let shortest = sequence.time.meters().map(|meter| f64::from(meter.denominator)).fold(1.0, f64::max);
            sequence.time.tempos().map(move |tempo| tempo.nanos_per_quarter as f64 * 4e-9 / shortest)
        });
        let shortest_beat = beats.min_by(f64::total_cmp).unwrap_or(0.5);
        let mut waits = Vec::new();
        for (register, index) in bank.registers.iter().zip(0..) {
            let name = register.name.text();
            if self.unmeasured.contains(&index) {
                let why = format!("the wait for `{name}` depends on too many other values to measure");
                verdicts.not_proven(
                    format!("wait:{}", slug(name)),
                    Place::Project,
                    why,
                    "fewer registers or thresholds in one score are quicker to try",
                );
                continue;
            }
            let slowest = self.slowest.remove(&index);
            let span = slowest.as_ref().map(|it| it.span).or(followed.contains(&index).then(Span::default));
            let hold = f64::from(register.hold + register.smooth);
            let wait = span.map(|span| Wait {
                register: name.to_owned(),
                beats: ((span.beats + hold / shortest_beat) * 100.0).round() / 100.0,
                seconds: ((span.frames / f64::from(RATE) * 100.0 / f64::from(slowest_tempo) + hold) * 1e3).round()
                    / 1e3,
            });
            if let Some((_, limit)) =
                limits.iter().find(|(limited, _)| dalsegno_format::name::NameId::of(limited) == register.name.id())
            {
                let amount = f64::from(limit.numerator) / f64::from(limit.denominator.max(1));
                let meter = slowest
                    .as_ref()
                    .and_then(|it| it.place)
                    .map(|(it, tick)| bank.sequences[it as usize].time.meter_at(tick));
                let (is_over, unit) = match limit.unit {
                    TimeUnit::Seconds => (wait.as_ref().map(|it| it.seconds > amount + 1e-6), "s"),
                    TimeUnit::Musical(Unit::Beat) => (wait.as_ref().map(|it| it.beats > amount + 0.005), "beats"),
                    TimeUnit::Musical(Unit::Bar) => {
                        let beats = amount * meter.map_or(4.0, |meter| meter.numerator.into());
                        (wait.as_ref().map(|it| it.beats > beats + 0.005), "bars")
                    }
                };
                let diagnosis = |text, help: &str, place| Diagnosis {
                    kind: "slow",
                    subject: slug(name),
                    place,
                    text,
                    help: help.into(),
                };
                match (&wait, &slowest) {
                    (Some(wait), _) if is_over == Some(true) => {
                        let unit = if amount == 1.0 && unit != "s" { unit.trim_end_matches('s') } else { unit };
                        let text =
                            format!("the answer to `{name}` can take {wait}, and its `max_wait` is {amount} {unit}");
                        let place = slowest
                            .as_ref()
                            .and_then(|it| it.place)
                            .map_or(Place::Project, |(it, tick)| Place::Music(it, tick));
                        let help = match hold >= wait.seconds / 2.0 {
                            true => "most of that is its `hold`",
                            false => "that is for a write just after this place; read it on a finer grid",
                        };
                        let diagnosis = diagnosis(text, help, place);
                        match &slowest {
                            Some(it) => verdicts.show(
                                study,
                                it.root,
                                &it.moves,
                                Goal::Wait(it.place, &it.worst),
                                diagnosis,
                                true,
                            ),
                            None => verdicts.findings.add(diagnosis, true, None),
                        }
                    }
                    (None, _) if !verdicts.has_gaps => {
                        let text = format!("`{name}` has a `max_wait`, but no write to it is ever answered");
                        verdicts.findings.add(
                            diagnosis(text, "no value of it changes what is heard", Place::Project),
                            true,
                            None,
                        );
                    }
                    _ => {}
                }
            }
            waits.extend(wait);
        }
        waits
    }
}

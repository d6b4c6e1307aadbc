//! Whether every note finds a zone and a voice.

use dalsegno_format::bank::Op;

use super::demands::Demands;
use super::doubts::{Doubt, Spot, Worry};
use super::graph::Graph;
use super::prover::{Prover, Settled};
use super::roots::Root;
use super::slice::{Detail, Slice};
use super::unsettled::Unsettled;

/// Plays the notes too, if a quick bound says that they may find no zone or no voice.
pub fn examine(
    prover: &mut Prover,
    demands: &Demands,
    (root, core, graph): (&Root, &Slice, &Graph),
    unsettled: &mut Unsettled,
) {
    let (score, voices) = (prover.study.score, prover.study.score.bank.about.voices as usize);
    let started = root.family.iter().filter(|piece| score.ties.contains_key(piece) && **piece != root.piece);
    let beside = started.map(|piece| demands.of_player(score, &score.roots.relations.repertoire([*piece])));
    let mut is_crowded = demands.of_player(score, &root.repertoire) + beside.sum::<usize>() > voices;
    if is_crowded && graph.obstacle.is_none() {
        let starters =
            score.routines_of(&core.real).filter(|it| it.acts.iter().any(|act| matches!(act.op, Op::Start(_))));
        let slice = core.with(score, starters.map(|routine| routine.id));
        let wider = (slice.routines != core.routines).then(|| prover.settle(root, &slice, None, false).graph);
        let graph = wider.as_ref().unwrap_or(graph);
        is_crowded = graph.obstacle.is_some() || demands.of_graph(score, graph) > voices;
    }
    let doubt = |worry, index| Doubt { worry, spot: Spot::Sequence(index) };
    let mut doubts: Vec<_> = demands.may_lose_notes(&core.real).map(|it| doubt(Worry::NoZone, it)).collect();
    let first = root.family.iter().find_map(|it| it.as_sequence());
    doubts.extend(first.filter(|_| is_crowded).map(|index| doubt(Worry::Voices, index)));
    if !doubts.is_empty() {
        let slice = Slice::core(score, root, if is_crowded { Detail::Voices } else { Detail::Keys });
        let Settled { graph, assumed, .. } = prover.settle(root, &slice, None, true);
        unsettled.add(&prover.study, &slice, &graph, &doubts);
        if graph.obstacle.is_none() {
            prover.verdicts.assumed.merge(&assumed);
        }
    }
}

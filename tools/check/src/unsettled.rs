//! The doubts that the explorations of one root have left open, and what is said of them.

use std::collections::BTreeSet;

use dalsegno_format::bank::Index;

use super::assumptions::{Assumption, some_of};
use super::blame::{Blame, blame};
use super::doubts::{self, Doubt, Spot, Worry};
use super::graph::Graph;
use super::report::{Place, slug};
use super::roots::Root;
use super::score::Score;
use super::slice::Slice;
use super::trace::{Study, Violation};
use super::verdicts::Verdicts;

#[derive(Default)]
pub struct Unsettled {
    /// Each with an index into `blames`, unless no exploration could have settled it.
    doubts: Vec<(Doubt, Option<usize>)>,
    blames: Vec<Blame>,
}

impl Unsettled {
    pub fn is_empty(&self) -> bool {
        self.doubts.is_empty()
    }

    /// Adds those of a slice's doubts that its graph has not settled.
    pub fn add(&mut self, study: &Study, slice: &Slice, graph: &Graph, doubts: &[Doubt]) {
        if (graph.obstacle.is_some() || graph.is_broken()) && !doubts.is_empty() {
            self.doubts.extend(doubts.iter().map(|doubt| (*doubt, Some(self.blames.len()))));
            self.blames.push(blame(study, slice, graph));
        } else {
            self.doubts
                .extend(doubts.iter().filter(|it| matches!(it.worry, Worry::Recursion(_))).map(|it| (*it, None)));
        }
    }

    /// The statements that may pile something up, and have not been seen to.
    pub fn piles(&self, score: &Score, verdicts: &Verdicts) -> Vec<(Index, u32)> {
        let open = self.doubts.iter().map(|(doubt, _)| doubt).filter(|doubt| !is_confirmed(score, verdicts, **doubt));
        let piles = open.filter_map(|doubt| match (doubt.worry, doubt.spot) {
            (Worry::Overflow | Worry::PileUp(_) | Worry::Recursion(_), Spot::Statement(script, pc)) => {
                Some((script, pc))
            }
            _ => None,
        });
        piles.collect()
    }

    /// Says "not proven" of those that have not been confirmed, and that no plain assumption covers.
    pub fn report(mut self, score: &Score, verdicts: &mut Verdicts, root: &Root) {
        self.doubts.retain(|(doubt, _)| match doubt.worry {
            _ if verdicts.has_failed || is_confirmed(score, verdicts, *doubt) => false,
            Worry::PileUp(sound) if !doubts::is_tracked(score, sound) => true,
            Worry::PileUp(sound) | Worry::Recursion(sound) => {
                verdicts.assumed.add(Assumption::Ends, format!("`{}`", score.bank.sounds[sound as usize].name));
                false
            }
            _ => true,
        });
        self.doubts.sort();
        let Some(((first, Some(blame)), others)) = self.doubts.split_first() else { return };
        let in_words = |doubt: &Doubt| match doubt.spot {
            Spot::Statement(script, pc) => match score.program.routine_at(script, pc) {
                Some(routine)
                    if doubt.worry == Worry::Overflow && routine.trigger.is_some() && pc == routine.body.start =>
                {
                    format!("{} {}", score.program.quote_heading(routine), doubt.worry.in_words())
                }
                _ => format!("{} {}", score.program.quote(script, pc), doubt.worry.in_words()),
            },
            Spot::Sequence(index) => {
                format!("the sequence `{}` {}", score.bank.sequences[index as usize].name, doubt.worry.in_words())
            }
        };
        let place = match first.spot {
            Spot::Statement(script, pc) => verdicts.findings.statement(script, pc),
            Spot::Sequence(index) => Place::Music(index, 0),
        };
        let (Blame { why, advice }, first) = (&self.blames[*blame], in_words(first));
        let others: BTreeSet<_> = others.iter().map(|(doubt, _)| in_words(doubt)).filter(|it| *it != first).collect();
        let help =
            if others.is_empty() { advice.clone() } else { format!("{advice}\nlikewise, {}", some_of(others, "and")) };
        verdicts.not_proven(slug(root.piece.name(score.bank).text()), place, format!("{first}, and {why}"), &help);
    }
}

/// Whether a finding has already been made of a doubt.
fn is_confirmed(score: &Score, verdicts: &Verdicts, doubt: Doubt) -> bool {
    let source = |script: Index, pc| score.bank.scripts[script as usize].source_at(pc).map(|it| (script, it.pc));
    if let (Worry::PileUp(sound) | Worry::Recursion(sound), Spot::Statement(script, _)) = (doubt.worry, doubt.spot) {
        let name = slug(score.bank.sounds[sound as usize].name.text());
        return verdicts.findings.has("pile-up", &format!("{}:{name}", verdicts.findings.owner(script)));
    }
    verdicts.reported.iter().any(|violation| match (*violation, doubt.worry, doubt.spot) {
        (Violation::Fault(_, Some((script, pc))), Worry::Missing, Spot::Statement(own, at))
        | (Violation::Overrun(script, pc, _), Worry::PastEnd, Spot::Statement(own, at)) => {
            source(script, pc) == source(own, at)
        }
        (Violation::Flooded(script, pc, _), Worry::Overflow, Spot::Statement(own, at)) => {
            let routine = |script, pc| score.program.routine_at(script, pc).map(|routine| routine.id);
            routine(script, pc) == routine(own, at)
        }
        (Violation::NoZone { sequence, .. }, Worry::NoZone, Spot::Sequence(own)) => sequence == own,
        (violation, worry, _) => (violation, worry) == (Violation::Crowded, Worry::Voices),
    })
}

//! Puts what an exploration has found into words, each with a timeline that shows it.

use std::collections::BTreeSet;

use dalsegno_format::bank::{Bank, Index, Op};
use dalsegno_format::time::Tick;

use super::assumptions::{Assumption, Assumptions};
use super::code::Piece;
use super::dead_ends::DeadEnd;
use super::doubts::is_tracked;
use super::graph::{Edge, Graph};
use super::lookout::Goal;
use super::pile_ups::{self, PileUp};
use super::promise::{Promise, in_words};
use super::report::{Diagnosis, Findings, Place, slug};
use super::roots::Root;
use super::slice::Slice;
use super::trace::{Study, Violation};
use super::violations;
use super::witness::{Route, Witness, Witnesses};

pub const NOT_PROVEN: &str = "not-proven";

pub struct Verdicts<'b> {
    pub witnesses: Witnesses,
    pub findings: Findings<'b>,
    pub assumed: Assumptions,
    pub reported: Vec<Violation>,
    /// A script can spin or fill the engine, so nothing can be said of what follows.
    pub has_failed: bool,
}

impl<'b> Verdicts<'b> {
    pub fn new(bank: &'b Bank, project: String, witnesses: Witnesses, assumed: Assumptions) -> Self {
        Self { witnesses, findings: Findings::new(bank, project), assumed, reported: Vec::new(), has_failed: false }
    }

    /// Adds a finding with its timeline. One that no timeline is found to show is no more than a warning.
    pub fn show(&mut self, study: &Study, route: &Route, goal: Goal, diagnosis: Diagnosis, is_error: bool) {
        self.add(self.witnesses.find(study, route, goal), goal, diagnosis, is_error);
    }

    fn add(&mut self, witness: Option<Witness>, goal: Goal, mut diagnosis: Diagnosis, is_error: bool) {
        match &witness {
            Some(witness) if !witness.values.is_empty() && !matches!(goal, Goal::Wait(..)) => {
                diagnosis.help = format!("it happens with {}; {}", witness.values, diagnosis.help);
            }
            Some(_) => {}
            None => diagnosis.help += "\nno timeline was found that shows it: it may need rare luck, or never happen",
        }
        let is_error = is_error && (witness.is_some() || matches!(goal, Goal::Wait(..)));
        self.findings.add(diagnosis, is_error, witness.map(|witness| witness.timeline));
    }

    /// Notes a violation, and describes it unless its like has been reported.
    fn diagnose<'s>(
        &mut self,
        study: &Study<'s>,
        violation: Violation,
        route: &Route,
        near: Option<(Index, Tick)>,
    ) -> Option<Diagnosis<'s>> {
        let is_flood = matches!(violation, Violation::Flooded(..));
        self.has_failed |= violation.breaks() && !is_flood;
        if self.reported.iter().any(|told| told.is_like(&violation)) {
            return None;
        }
        self.reported.push(violation);
        let diagnosis = violations::describe(&self.findings, study, route.piece, violation, near);
        (!(is_flood && self.findings.has(diagnosis.kind, &diagnosis.subject))).then_some(diagnosis)
    }

    pub fn report_violations(&mut self, study: &Study, root: &Root, graph: &Graph) {
        for &(violation, node, last) in &graph.violations {
            let route = Route::new(root.piece, [graph.moves_to(node), vec![last]].concat());
            if let Some(diagnosis) = self.diagnose(study, violation, &route, graph.nodes[node as usize].place) {
                self.show(
                    study,
                    &route,
                    Goal::Violation(violation),
                    diagnosis,
                    matches!(violation, Violation::Fault(..)),
                );
            }
        }
    }

    /// A trial's bank has no notes, and may differ in other ways, so only what a witness shows counts.
    pub fn report_from_trial(&mut self, study: &Study, violation: Violation, route: &Route) {
        let goal = Goal::Violation(violation);
        if let Some(witness) = self.witnesses.find(study, route, goal)
            && let Some(diagnosis) = self.diagnose(study, violation, route, None)
        {
            self.add(Some(witness), goal, diagnosis, matches!(violation, Violation::Fault(..)));
        }
    }

    /// `reacts` if some write is answered elsewhere in the graph.
    pub fn report_dead_end(
        &mut self,
        study: &Study,
        (root, core, graph): (&Root, &Slice, &Graph),
        (entry, end): (&Edge, DeadEnd),
        reacts: bool,
    ) {
        let (bank, program) = (study.score.bank, study.score.program);
        // What the core leaves out may still answer a write.
        let listens = |piece: &Piece| {
            let mut left_out = program.routines_of(*piece).iter().filter(|it| !core.routines.contains(&it.id));
            left_out.any(|routine| !study.score.registers_behind(routine).is_empty())
        };
        let has_company =
            root.family.difference(&core.real).any(|piece| listens(piece) || matches!(end, DeadEnd::Empty));
        let place = graph.nodes[entry.to as usize].place;
        let named = match end {
            DeadEnd::RanOff(index) => Some((index, 0)),
            DeadEnd::Frozen => graph.nodes[entry.from as usize].place,
            DeadEnd::Deaf(_) | DeadEnd::Empty => place.filter(|_| !has_company),
        };
        let Some((index, tick)) = named else { return };
        let (sequence, is_in_one_section) = (&bank.sequences[index as usize], matches!(end, DeadEnd::Deaf(_)));
        let (kind, tick, text, help) = match end {
            DeadEnd::Deaf(playing) => {
                let players = core.real.iter().filter(|piece| matches!(piece, Piece::Player(_))).copied();
                let still: BTreeSet<_> = playing.into_iter().map(Piece::Sequence).chain(players).collect();
                if !(reacts || root.family.iter().any(listens)) || still.iter().any(listens) {
                    return;
                }
                (
                    "trap",
                    tick,
                    "from here on the music goes round for ever, and no register can change it",
                    "give it a way out",
                )
            }
            DeadEnd::Frozen => (
                "trap",
                tick,
                "the music can be paused here, and then no register can resume it",
                "a sequence's own handlers rest while it is paused, so put the `resume` in a player's script",
            ),
            DeadEnd::Empty if !sequence.notes.is_empty() => (
                "silence",
                tick,
                "from here on the music goes round for ever with no notes",
                "give it a way out, or say `end`",
            ),
            DeadEnd::Empty => return,
            DeadEnd::RanOff(_) => (
                "silence",
                sequence.end,
                "the music can run off the end here, and fall silent without being told to",
                "loop it or switch to something; if it is meant to end, say `end` there",
            ),
        };
        let section = sequence.markers.iter().rfind(|marker| marker.tick <= tick && is_in_one_section);
        let subject = std::iter::once(&sequence.name).chain(section.map(|it| &it.name)).map(|it| slug(it.text()));
        let subject = subject.collect::<Vec<_>>().join(":");
        if !self.findings.has(kind, &subject) {
            let diagnosis =
                Diagnosis { kind, subject, place: Place::Music(index, tick), text: text.into(), help: help.into() };
            self.show(study, &Route::new(root.piece, graph.moves_through(entry)), Goal::Place(place), diagnosis, false);
        }
    }

    pub fn report_pile_up(&mut self, study: &Study, root: &Root, PileUp { site, sound, moves }: PileUp) {
        let (score, route) = (study.score, Route::new(root.piece, moves));
        let (name, goal) = (&score.bank.sounds[sound as usize].name, Goal::Copies(sound, pile_ups::ROUNDS));
        let violation = Violation::Flooded(site.script, site.ops.end, name.id());
        let diagnosis = violations::describe(&self.findings, study, root.piece, violation, None);
        // A stop that the graph does not show, or a choice from a list, may keep it from happening.
        let is_sure = !is_tracked(score, sound) && matches!(site.code[..], [Op::Push(_)]);
        if self.findings.has(diagnosis.kind, &diagnosis.subject) {
            return;
        }
        let is_endless = pile_ups::is_endless(score, &self.witnesses.unhindered, sound);
        let witness = is_endless.then(|| self.witnesses.find(study, &route, goal)).flatten();
        if is_endless && (is_sure || witness.is_some()) {
            self.add(witness, goal, diagnosis, false);
        } else {
            self.assumed.add(Assumption::Ends, format!("`{name}`"));
        }
    }

    /// The condition has held from the move `since` on.
    pub fn report_breach(&mut self, study: &Study, promise: &Promise, route: &Route, since: usize) {
        let written = promise.written;
        let (text, help) = match &written.then {
            Some((sequence, within)) => (
                format!(
                    "`{}` can hold for more than {} and `{sequence}` not be playing",
                    written.text,
                    in_words(*within)
                ),
                "the timeline shows what keeps it waiting: a coarser grid, a transition, a call or a later switch",
            ),
            None => (format!("`{}` can come to hold", written.text), "the timeline ends soon after it does"),
        };
        let (subject, place) = (slug(&written.name), Place::Key(&written.place));
        self.show(
            study,
            route,
            Goal::Breach(promise, since),
            Diagnosis { kind: "expect", subject, place, text, help: help.into() },
            true,
        );
    }

    pub fn not_proven(&mut self, subject: String, place: Place, why: String, help: &str) {
        if !self.findings.has(NOT_PROVEN, &subject) {
            let text = format!("not proven: {why}");
            self.findings.warn(Diagnosis { kind: NOT_PROVEN, subject, place, text, help: help.into() });
        }
    }
}

//! Puts what an exploration has found into words, each with a timeline that shows it.

use std::collections::BTreeSet;
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Target};

use super::code::{self, Piece};
use super::dead_ends::DeadEnd;
use super::explore::{Edge, Graph, Move};
use super::oracle::{Study, Violation};
use super::pile_ups::PileUp;
use super::report::{Diagnosis, Findings, Place, slug};
use super::roots::Root;
use super::violations;
use super::witness::{self, Goal};

pub const NOT_PROVEN: &str = "not-proven";

pub struct Verdicts<'b> {
    bank: &'b Arc<Bank>,
    pub findings: Findings<'b>,
    reported: Vec<Violation>,
    /// Some states were not visited, so nothing can be said never to happen.
    pub has_gaps: bool,
}

impl<'b> Verdicts<'b> {
    pub fn new(bank: &'b Arc<Bank>, project: String) -> Self {
        Self { bank, findings: Findings::new(bank, project), reported: Vec::new(), has_gaps: false }
    }

    /// Adds a finding with its timeline. One that no timeline is found to show is no more than a warning.
    pub fn show(
        &mut self,
        study: &Study,
        piece: Piece,
        moves: &[Move],
        goal: Goal,
        mut diagnosis: Diagnosis,
        is_error: bool,
    ) {
        let witness = witness::find(study, self.bank, piece, moves, goal);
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

    pub fn report_violations(&mut self, study: &Study, root: &Root, graph: &Graph) {
        for &(violation, node, last) in &graph.violations {
            self.has_gaps |= violation.breaks();
            if !self.reported.iter().any(|told| told.is_like(&violation)) {
                self.reported.push(violation);
                let moves = [graph.moves_to(node), vec![last]].concat();
                let diagnosis =
                    violations::describe(&self.findings, study, root, violation, graph.nodes[node as usize].place);
                self.show(
                    study,
                    root.piece,
                    &moves,
                    Goal::Violation(violation),
                    diagnosis,
                    matches!(violation, Violation::Fault(..)),
                );
            }
        }
    }

    /// `reacts` if some write is answered elsewhere in the graph.
    pub fn report_dead_end(
        &mut self,
        study: &Study,
        root: &Root,
        graph: &Graph,
        entry: &Edge,
        end: DeadEnd,
        reacts: bool,
    ) {
        let bank = study.bank;
        let listens = |piece: &Piece| {
            piece
                .script(bank)
                .is_some_and(|script| study.plan.apart[script as usize].iter().flatten().any(|it| !it.is_empty()))
        };
        let place = graph.nodes[entry.to as usize].place;
        let named = match end {
            DeadEnd::RanOff(index) => Some((index, 0)),
            DeadEnd::Frozen => graph.nodes[entry.from as usize].place,
            DeadEnd::Deaf(_) | DeadEnd::Empty => place,
        };
        let Some((index, tick)) = named else { return };
        let (sequence, is_player) =
            (&bank.sequences[index as usize], |piece: &&Piece| matches!(piece, Piece::Player(_)));
        let is_in_one_section = matches!(end, DeadEnd::Deaf(_));
        let (kind, tick, text, help) = match end {
            DeadEnd::Deaf(playing) => {
                let still =
                    playing.into_iter().map(Piece::Sequence).chain(root.family.iter().filter(is_player).copied());
                if !(reacts || root.family.iter().any(listens)) || still.into_iter().any(|piece| listens(&piece)) {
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
            DeadEnd::RanOff(_) => {
                let text = "the music can run off the end here, and fall silent without being told to";
                (
                    "silence",
                    sequence.end,
                    text,
                    "loop it or switch to something; if it is meant to end, say `end` there",
                )
            }
        };
        let section = sequence.markers.iter().rfind(|marker| marker.tick <= tick && is_in_one_section);
        let subject = std::iter::once(&sequence.name).chain(section.map(|it| &it.name)).map(|it| slug(it.text()));
        let subject = subject.collect::<Vec<_>>().join(":");
        if self.findings.all.iter().all(|told| told.name != format!("{kind}:{subject}")) {
            let diagnosis =
                Diagnosis { kind, subject, place: Place::Music(index, tick), text: text.into(), help: help.into() };
            self.show(study, root.piece, &graph.moves_through(entry), Goal::Place(place), diagnosis, false);
        }
    }

    pub fn report_pile_up(&mut self, study: &Study, root: &Root, graph: &Graph, pile: PileUp) {
        let (site, sound) = (&study.plan.sites[pile.site as usize], &study.bank.sounds[pile.sound as usize].name);
        let subject = format!("{}:{}", self.findings.owner(site.script), slug(sound.text()));
        if self.findings.all.iter().all(|told| told.name != format!("pile-up:{subject}")) {
            let diagnosis = Diagnosis {
                kind: "pile-up",
                subject,
                place: self.findings.statement(site.script, site.ops.start),
                text: format!("this can play `{sound}` again and again, and it never ends or is stopped"),
                help: "the copies use up the voices; give it a `polyphony`, or `stop` it".into(),
            };
            self.show(
                study,
                root.piece,
                &pile.moves,
                Goal::Place(graph.nodes[pile.node as usize].place),
                diagnosis,
                false,
            );
        }
    }

    pub fn not_proven(&mut self, subject: String, place: Place, why: String, help: &str) {
        if self.findings.all.iter().all(|told| told.name != format!("{NOT_PROVEN}:{subject}")) {
            let text = format!("not proven: {why}");
            self.findings.warn(Diagnosis { kind: NOT_PROVEN, subject, place, text, help: help.into() });
        }
    }

    pub fn report_unfinished(&mut self, study: &Study, root: &Root, graph: &Graph) {
        self.has_gaps = true;
        let (bank, name) = (study.bank, root.piece.name(study.bank));
        let scripts: BTreeSet<_> = root.family.iter().filter_map(|piece| piece.script(bank)).collect();
        let spreads = study.seen.variables.iter().filter(|((script, _), _)| scripts.contains(script));
        let widest = spreads
            .max_by_key(|(_, (low, high))| low.abs_diff(*high))
            .filter(|(_, (low, high))| low.abs_diff(*high) > 255);
        let start = format!("`{name}` has more than the {} states that were visited", graph.nodes.len());
        match widest {
            Some((&(script, slot), (low, high))) => {
                let code = &bank.scripts[script as usize];
                let pc =
                    code.code.iter().rposition(|op| code::assigned(op) == Some(Target::Variable(slot))).unwrap_or(0);
                let why = format!("{start}; `{}` had run from {low} to {high}", code.variables[usize::from(slot)]);
                let place = self.findings.statement(script, pc as u32);
                self.not_proven(
                    slug(name.text()),
                    place,
                    why,
                    "keep the variable small with `%` or `min`, or raise --steps",
                );
            }
            None => {
                let why =
                    format!("{start}, since its players, waits, variables and conditions combine in too many ways");
                self.not_proven(
                    slug(name.text()),
                    Place::Project,
                    why,
                    "count waits in beats rather than seconds, or raise --steps",
                );
            }
        }
    }

    pub fn report_too_wide(&mut self, study: &Study) {
        for site in study.seen.too_wide.iter().map(|id| &study.plan.sites[*id as usize]) {
            self.has_gaps = true;
            let (subject, place) = (
                self.findings.subject(site.script, site.ops.start),
                self.findings.statement(site.script, site.ops.start),
            );
            let why = "this can come out in too many ways to try them all".into();
            self.not_proven(subject, place, why, "compute with fewer registers at once, or draw from a smaller range");
        }
    }
}

//! The score checker: finds what a game can make a score do wrong, or proves that it cannot.
//!
//! First the ranges of values rule out what they can, for any order of events, and leave some `doubts`. Then the
//! engine's own conductor is played silently on one `slice` of the score at a time. At each step the registers are
//! forgotten, and each decision that depends on them is taken every way that it can be. Where that has to assume
//! something or give up, `trials` play with real values. docs/checking.md says what all this proves.

mod agenda;
mod assumptions;
mod blame;
mod breaches;
mod budget;
mod calls;
mod code;
mod counters;
mod coverage;
mod dead_ends;
mod demands;
mod doubts;
mod explore;
mod formula;
mod graph;
mod judge;
mod knowledge;
mod lasting;
mod longest_waits;
mod lookout;
mod notes;
mod odometer;
mod oracle;
mod pairs;
mod passages;
mod periods;
mod picture;
mod pile_ups;
mod plan;
mod program;
mod promise;
mod prover;
mod pump;
mod ranges;
mod regions;
mod relations;
mod report;
mod role;
mod roots;
mod score;
mod slice;
mod spins;
mod stage;
mod survey;
mod timeline;
mod trace;
mod trials;
mod turn;
mod unheard;
mod unsettled;
mod verdicts;
mod violations;
mod waits;
mod witness;

use std::sync::Arc;

use dalsegno_format::bank::Bank;
pub use dalsegno_lang::Checks;

use self::agenda::Agenda;
use self::code::Piece;
use self::program::Program;
use self::promise::Promise;
use self::prover::Prover;
use self::report::{Diagnosis, Findings, Place, slug};
use self::score::Score;
use self::survey::Survey;
use self::verdicts::NOT_PROVEN;

pub use passages::{Passage, Passages};
pub use picture::{Arrow, Card, Row, RowKind, ScoreGraph};
pub use report::{Finding, Report, Wait};

/// How far to go.
#[derive(Clone, Debug)]
pub struct Options {
    /// The steps that one exploration of a small project may take before the check says "not proven". All its other
    /// bounds follow from this, and grow with the number of sequences.
    pub steps: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { steps: 250_000 }
    }
}

/// Finds a play that comes to each transition, jump and loop seam, or says why no engine can load the bank.
pub fn passages(bank: &Arc<Bank>, checks: &Checks, options: &Options) -> Result<Passages, String> {
    let bank = &stage::prepared(bank, checks);
    passages::find(bank, &Score::of(&Program::of(bank), checks), options.steps)
}

/// Checks a bank. Findings about the project as a whole name the file `name`.
pub fn check(name: &str, bank: &Arc<Bank>, checks: &Checks, options: &Options) -> Report {
    let (refusal, bank) = (stage::refusal(bank), &stage::prepared(bank, checks));
    let program = Program::of(bank);
    let score = Score::of(&program, checks);
    let unloadable = |text, help: &str| Diagnosis {
        kind: "unloadable",
        subject: "bank".into(),
        place: Place::Project,
        text,
        help: help.into(),
    };
    let survey = Prover::new(bank, &score, name.to_owned(), options.steps).and_then(|it| Survey::new(it, checks));
    let (mut report, mut findings) = match survey {
        Ok(survey) => {
            let (report, mut findings) = run(survey, checks);
            let help = "make do with fewer, or have the game ask for a larger engine and allow this";
            let text = refusal.map(|why| format!("an engine of the usual size refuses this bank: {why}"));
            text.into_iter().for_each(|text| findings.warn(unloadable(text, help)));
            (report, findings)
        }
        Err(why) => {
            let mut findings = Findings::new(bank, name.to_owned());
            findings.add(
                unloadable(format!("no engine can load this bank: {why}"), "nothing else was checked"),
                true,
                None,
            );
            (Report::default(), findings)
        }
    };
    unheard::report_unread_registers(bank, &mut findings);
    let music = score.roots.all.iter().filter(|root| !matches!(root.piece, Piece::Sound(_)));
    report.started = music.map(|root| root.piece.name(bank).to_string()).collect();

    let all = std::mem::take(&mut findings.all);
    let is_stale =
        |pattern: &&String| report.proven && report.is_exhaustive && !all.iter().any(|it| allows(pattern, it));
    for pattern in checks.allow.iter().filter(is_stale) {
        let (text, help) =
            (format!("`{pattern}` is allowed, but there is no such finding"), "remove it from `allow`".into());
        findings.warn(Diagnosis { kind: "unused-allow", subject: slug(pattern), place: Place::Project, text, help });
    }
    let is_allowed = |finding: &Finding| checks.allow.iter().any(|pattern| allows(pattern, finding));
    (report.allowed, report.findings) = all.into_iter().chain(findings.all).partition(is_allowed);
    report
}

fn run<'b>(mut survey: Survey<'b>, checks: &Checks) -> (Report, Findings<'b>) {
    let (score, mut agenda) = (survey.prover.study.score, Agenda::new(survey.prover.study.score));
    while let Some((root, core)) = agenda.take() {
        let is_complete = survey.survey(&root, &core);
        agenda.add_stubs_of(&core, |piece| !is_complete || survey.prover.study.seen.started.contains(piece));
    }
    for (written, id) in checks.expect.iter().zip(score.program.sites.len() as u32..) {
        judge::judge(&mut survey.prover, &Promise::new(written, id));
    }
    let Survey { prover: Prover { study, mut verdicts, states, .. }, coverage, longest, .. } = survey;
    let unheard =
        if verdicts.has_failed { Vec::new() } else { unheard::report(&study, &coverage, &mut verdicts.findings) };
    let waits = longest.report(&mut verdicts, &study);
    let report = Report {
        waits,
        unheard,
        states,
        proven: !verdicts.has_failed && verdicts.findings.all.iter().all(|finding| finding.kind() != NOT_PROVEN),
        assumes: std::iter::once(assumptions::contract(score)).chain(verdicts.assumed.sentences()).collect(),
        is_exhaustive: !verdicts.has_failed && !coverage.has_gaps(),
        ..Report::default()
    };
    (report, verdicts.findings)
}

/// A pattern is a name, a glob of names, or their first parts such as `trap` or `trap:main`.
fn allows(pattern: &str, finding: &Finding) -> bool {
    let pattern = pattern.to_lowercase();
    let matches = |pattern: &str| glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(&finding.name));
    matches(&pattern) || matches(&format!("{pattern}:*"))
}

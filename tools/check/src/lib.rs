//! The score checker: visits every state that a game can bring the score into.
//!
//! It plays the engine's own conductor silently, a beat at a time. At each step the registers are forgotten, and each
//! decision that depends on them is taken every way that it can be. docs/checking.md says what that proves.

mod code;
mod dead_ends;
mod demands;
mod explore;
mod formula;
mod knowledge;
mod longest_waits;
mod odometer;
mod oracle;
mod pass;
mod passages;
mod picture;
mod pile_ups;
mod plan;
mod report;
mod roots;
mod stage;
mod survey;
mod turn;
mod unheard;
mod verdicts;
mod violations;
mod waits;
mod witness;

use std::sync::Arc;

use dalsegno_format::bank::Bank;
use dalsegno_format::name::NameId;
use dalsegno_lang::Checks;

use self::code::Piece;
use self::report::{Diagnosis, Place, slug};
use self::verdicts::NOT_PROVEN;

pub use passages::{Passage, Passages};
pub use picture::{Arrow, Card, Row, RowKind, ScoreGraph};
pub use report::{Finding, Report, Wait};

/// How far to go.
#[derive(Clone, Debug)]
pub struct Options {
    /// The steps that one exploration may take before the check says "not proven".
    pub steps: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { steps: 250_000 }
    }
}

fn roots_of(bank: &Bank, checks: &Checks) -> roots::Roots {
    let stated: Vec<_> = checks.start.iter().filter_map(|name| Piece::started(bank, NameId::of(name))).collect();
    roots::Roots::of(bank, &stated)
}

/// Finds a play that comes to each transition, jump and loop seam, or says why no engine can load the bank.
pub fn passages(bank: &Arc<Bank>, checks: &Checks, options: &Options) -> Result<Passages, String> {
    let bank = &stage::without_speech(bank);
    survey::Survey::new(bank, String::new(), options).passages(&roots_of(bank, checks))
}

/// Explores a bank. Findings about the project as a whole name the file `name`.
pub fn check(name: &str, bank: &Arc<Bank>, checks: &Checks, options: &Options) -> Report {
    let bank = &stage::without_speech(bank);
    let roots = roots_of(bank, checks);
    let mut survey = survey::Survey::new(bank, name.to_owned(), options);
    let mut report = survey.run(&roots, checks).unwrap_or_else(|why| {
        let (text, help) = (format!("not proven: {why}"), "the engine cannot load this bank".into());
        survey.verdicts.findings.warn(Diagnosis {
            kind: NOT_PROVEN,
            subject: "bank".into(),
            place: Place::Project,
            text,
            help,
        });
        Report::default()
    });
    unheard::report_unread_registers(bank, &mut survey.verdicts.findings);
    report.proven =
        !survey.verdicts.has_gaps && survey.verdicts.findings.all.iter().all(|finding| finding.kind() != NOT_PROVEN);
    let music = roots.all.iter().filter(|root| !matches!(root.piece, Piece::Sound(_)));
    report.started = music.map(|root| root.piece.name(bank).to_string()).collect();

    let all = std::mem::take(&mut survey.verdicts.findings.all);
    for pattern in checks.allow.iter().filter(|pattern| report.proven && !all.iter().any(|it| allows(pattern, it))) {
        let (text, help) =
            (format!("`{pattern}` is allowed, but there is no such finding"), "remove it from `allow`".into());
        survey.verdicts.findings.warn(Diagnosis {
            kind: "unused-allow",
            subject: slug(pattern),
            place: Place::Project,
            text,
            help,
        });
    }
    let is_allowed = |finding: &Finding| checks.allow.iter().any(|pattern| allows(pattern, finding));
    (report.allowed, report.findings) = all.into_iter().chain(survey.verdicts.findings.all).partition(is_allowed);
    report
}

/// A pattern is a name, a glob of names, or their first parts such as `trap` or `trap:main`.
fn allows(pattern: &str, finding: &Finding) -> bool {
    let pattern = pattern.to_lowercase();
    let matches = |pattern: &str| glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(&finding.name));
    matches(&pattern) || matches(&format!("{pattern}:*"))
}

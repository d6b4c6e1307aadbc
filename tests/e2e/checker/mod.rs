//! The score checker, on real projects and against the real renderer.

mod any_frame;
mod brute_force;
mod differential;
mod expectations;
mod planted;
mod reports;
mod sizes;
mod waits;

use dalsegno_author::build::Built;
use dalsegno_check::Report;
use dalsegno_tests::scores::score;
use dalsegno_tests::*;

/// With fewer steps than usual, which these small scores do not need.
fn checked(project: &Project) -> Report {
    check(&project.build(), &dalsegno_check::Options { steps: 40_000 })
}

fn check(built: &Built, options: &dalsegno_check::Options) -> Report {
    dalsegno_check::check(&built.name, &built.bank, &built.checks, options)
}

fn names(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.name.as_str()).collect()
}

fn replay(project: &Project, timeline: &str) -> Rendering {
    project.render_with(timeline, Options { quality: Some(dalsegno::Quality::Linear), dry: true, ..Options::default() })
}

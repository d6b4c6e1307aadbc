//! Random scores, each checked and then played under hostile random timelines. No play may contradict a verdict.
//!
//! `SCORES=0..20000 cargo test --release --test e2e differential -- --nocapture` tries more, and counts the outcomes.

mod plays;
mod scores;

use std::collections::BTreeMap;

use dalsegno_author::build::{self, Builder};
use dalsegno_check::Finding;
use dalsegno_format::name::NameId;

use self::plays::Observed;
use super::*;

const PLAYS: u64 = 6;

/// Whether a finding that something never happens is belied by a play.
fn is_belied(finding: &Finding, observed: &Observed) -> bool {
    let (message, parts) = (&finding.message, Vec::from_iter(finding.name.split(':')));
    let spot = message.line_column.map(|(line, column)| (message.file.clone(), line, column)).unwrap_or_default();
    let place = |word: &str| {
        let (bar, beat) = message.text.split(word).nth(1)?.split(' ').next()?.split_once(':')?;
        Some((bar.parse::<i32>().ok()?, beat.parse::<i32>().ok()?))
    };
    match finding.kind() {
        "always-true" => observed.truths.contains(&(spot, false)),
        "always-false" => observed.truths.contains(&(spot, true)),
        "unreached" => observed.run.contains(&spot),
        "unheard" => observed.heard.iter().any(|&(sequence, bar, beat)| {
            let stretch = place(" from ").zip(place(" to "));
            sequence == NameId::of(parts[1]) && stretch.is_none_or(|(from, to)| from < (bar, beat) && (bar, beat) < to)
        }),
        _ => false,
    }
}

/// What a play shows to be wrong with a report, each with whether the report has named an assumption that allows for it.
fn contradictions(report: &Report, observed: &Observed) -> Vec<(String, bool)> {
    let has = |name: &str| report.findings.iter().any(|it| it.name == name || it.kind() == name);
    let assumes = |words: &[&str]| report.assumes.iter().any(|it| words.iter().any(|word| it.contains(word)));
    let is_qualified =
        assumes(&["several clocks", "set off again", "runs of", "second time", "act on the music", "fraction"]);
    let missed = observed.faults.iter().filter(|fault| report.proven && !has(fault)).map(|fault| {
        let is_allowed_for = match *fault {
            "overflow" => assumes(&["dozens of times"]),
            "pile-up" => assumes(&["the copies of", "dozens of times"]),
            "expect:late" => assumes(&["has started"]),
            _ => false,
        };
        (format!("{fault} was not found"), is_qualified || is_allowed_for)
    });
    let has_failed = observed.faults.contains("spin") || observed.faults.contains("overflow");
    let belied = report.findings.iter().filter(|finding| !has_failed && is_belied(finding, observed));
    let belied = belied.map(|finding| (finding.message.to_string(), finding.message.text.contains("provided that")));
    let beaten = report.waits.iter().filter_map(|wait| {
        let taken = observed.waits.get(&*wait.register).filter(|taken| **taken > wait.seconds + 0.002)?;
        wait.is_proven.then(|| (format!("`{}` took {taken} s, not {wait}", wait.register), false))
    });
    missed.chain(belied).chain(beaten).collect()
}

#[test]
fn no_play_contradicts_a_verdict() {
    let range = std::env::var("SCORES").unwrap_or("0..40".into());
    let [first, last] = <[&str; 2]>::from(range.split_once("..").unwrap()).map(|it| it.parse::<u64>().unwrap());
    let (mut counts, mut wrong) = (BTreeMap::<String, usize>::new(), String::new());
    for seed in first..last {
        let mut count = |what: &str| *counts.entry(what.to_owned()).or_default() += 1;
        let (text, stated) = scores::random_score(seed);
        let project = score(&text).wav("blip.wav", &tone(440.0, 0.2));
        let Ok(built) = Builder::default().build(project.folder(), &build::Options::default()) else {
            count("refused by the compiler");
            continue;
        };
        let report = check(&built, &dalsegno_check::Options { steps: 6000 });
        count("checked");
        count(if report.proven { "proven" } else { "failed or not proven" });
        report.findings.iter().for_each(|finding| count(&format!("findings of {}", finding.kind())));
        for play in 0..PLAYS {
            let times_writes = report.waits.iter().any(|wait| wait.is_proven) && play < 2;
            let observed = plays::play(&built.bank, &report.started, &stated, seed * PLAYS + play, times_writes);
            let (allowed_for, others): (Vec<_>, Vec<_>) =
                contradictions(&report, &observed).into_iter().partition(|it| it.1);
            allowed_for.iter().take(1).for_each(|_| count("plays that differ outside a named assumption"));
            if let Some((what, _)) = others.first() {
                let log = if first + 1 == last { observed.log.join("\n") } else { String::new() };
                let scripts = text[text.find("sequences.fill").unwrap()..].replace("var v\nvar n\nvar cells[3]\n", "");
                wrong += &format!(
                    "\n=== score {seed}, play {play}: {what}\n{scripts}{:?}\n{:?}\n{log}\n",
                    names(&report),
                    &report.assumes[1..]
                );
                count("contradicted");
                break;
            }
        }
    }
    println!("{counts:#?}");
    assert!(wrong.is_empty(), "{wrong}");
    assert!(
        counts["proven"] * 2 > counts["checked"]
            && counts["checked"] > 4 * counts.get("refused by the compiler").unwrap_or(&0)
    );
}

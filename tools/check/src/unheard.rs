//! What no play of the score reaches.

use std::collections::{BTreeMap, HashMap, HashSet};

use dalsegno_format::bank::{Bank, Index, Location, Op, Transition};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{Tick, Unit};

use super::code::{self, Piece};
use super::coverage::{Certainty, Coverage};
use super::explore::{SLACK, has_music};
use super::picture::some_of;
use super::report::{Diagnosis, Findings, Place, slug};
use super::trace::Study;

/// A statement, whichever scripts share its file.
type Written<'b> = (&'b str, Option<u32>, u32, u32, Option<Tick>);

fn written<'b>(bank: &'b Bank, script: Index, source: &Location) -> Written<'b> {
    let file = &bank.scripts[script as usize].files[source.file as usize];
    (file, source.track, source.line, source.column, source.tick.filter(|_| source.track.is_some()))
}

/// Reports all that the exploration never came to, and gives the stretches of music among it.
pub fn report(study: &Study, coverage: &Coverage, findings: &mut Findings) -> Vec<(Index, Tick, Tick)> {
    let mut explained = conditions(study, coverage, findings);
    let unheard = music(study, coverage, findings);
    explained.extend(unheard.iter().filter_map(|(sequence, ..)| study.score.bank.sequences[*sequence as usize].script));
    statements(study, coverage, &explained, findings);
    transitions(study, coverage, findings);
    unheard
}

/// Gives the scripts in which there are any.
fn conditions(study: &Study, coverage: &Coverage, findings: &mut Findings) -> HashSet<Index> {
    let (score, mut conditions) = (study.score, BTreeMap::<Written, (Index, u32, [bool; 2], Certainty)>::new());
    for site in score.program.sites.iter().filter(|site| site.is_condition()) {
        let (script, seen) = (&score.bank.scripts[site.script as usize], study.seen.truths[site.id as usize]);
        let (truths, certainty) = match coverage.of_routine(&score.program.routines[site.routine as usize]) {
            _ if seen == [true; 2] => (seen, Certainty::Exact),
            Certainty::Unknown => (score.ranges.truths(site), Certainty::Exact),
            _ if seen == score.ranges.truths(site) => (seen, Certainty::Exact),
            certainty => (seen, certainty),
        };
        let Some(source) = script.source_at(site.ops.start) else { continue };
        let starts_with = |word: &&str| source.text.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
        // `when true do` is the way to start a thread that can wait.
        let is_idiom = site.op == Op::Yield && site.ops.len() == 1 && site.formula.leaves == 0 && truths[1];
        if ["if", "el", "when"].iter().any(starts_with) && !is_idiom {
            let entry = conditions.entry(written(score.bank, site.script, source));
            let (.., so_far, least) = entry.or_insert((site.script, source.pc, truths, Certainty::Exact));
            (*so_far, *least) = ([so_far[0] || truths[0], so_far[1] || truths[1]], certainty.max(least.clone()));
        }
    }
    let mut scripts = HashSet::new();
    for (script, pc, [_, is_true], certainty) in
        conditions.into_values().filter(|(.., truths, _)| truths[0] != truths[1])
    {
        scripts.insert(script);
        findings.warn(Diagnosis {
            kind: if is_true { "always-true" } else { "always-false" },
            subject: findings.subject(script, pc),
            place: findings.statement(script, pc),
            text: match certainty {
                Certainty::Exact => {
                    format!("this condition is always {is_true}, whatever the game writes and whenever")
                }
                _ => format!("this condition is always {is_true}{}", certainty.proviso()),
            },
            help: "a register holds 0 to 127, and an earlier condition on the same frame may have decided this one"
                .into(),
        });
    }
    scripts
}

fn music(study: &Study, coverage: &Coverage, findings: &mut Findings) -> Vec<(Index, Tick, Tick)> {
    let mut heard = HashMap::<Index, Vec<_>>::new();
    study.seen.heard.iter().for_each(|&(sequence, start, end)| heard.entry(sequence).or_default().push((start, end)));
    let mut unheard = Vec::new();
    for (sequence, index) in study.score.bank.sequences.iter().zip(0..) {
        let (name, certainty) = (&sequence.name, coverage.of_piece(Piece::Sequence(index)));
        if certainty == Certainty::Unknown {
            continue;
        }
        let Some(mut stretches) = heard.remove(&index) else {
            unheard.push((index, 0, sequence.end));
            findings.warn(Diagnosis {
                kind: "unheard",
                subject: slug(name.text()),
                place: Place::Project,
                text: format!("the sequence `{name}` can never be heard{}", certainty.proviso()),
                help: "if the game starts it, list it under `start`, `switch` or `call` in `[check]`".into(),
            });
            continue;
        };
        stretches.push((sequence.end, sequence.end));
        stretches.sort_unstable();
        let mut reached = 0;
        for (start, end) in stretches {
            // What ends a hair before a beat ends on it.
            let beat = sequence.time.line_after(Unit::Beat, 1, reached - 1);
            reached = if beat - reached <= SLACK { beat } else { reached };
            if reached + SLACK < start && has_music(study.score.bank, (index, reached, start)) {
                unheard.push((index, reached, start));
                let label = sequence.markers.iter().find(|marker| (reached..start).contains(&marker.tick));
                let [from, to] = [reached, start].map(|tick| code::bar_beat(sequence, tick));
                let called = label.map_or(String::new(), |label| format!(" (`{}`)", label.name));
                findings.warn(Diagnosis {
                    kind: "unheard",
                    subject: format!("{}:{}", slug(name.text()), slug(label.map_or(&from, |label| label.name.text()))),
                    place: Place::Music(index, reached),
                    text: format!("the music from {from} to {to}{called} can never be heard{}", certainty.proviso()),
                    help: "nothing jumps there, and the music before it never plays on into it".into(),
                });
            }
            reached = reached.max(end);
        }
    }
    unheard
}

/// Reports the first of each run of statements that never run, in scripts where nothing else has said why.
fn statements(study: &Study, coverage: &Coverage, explained: &HashSet<Index>, findings: &mut Findings) {
    let certainty = |script: Index, source: &Location| {
        study.score.program.routine_at(script, source.pc).map_or(Certainty::Exact, |it| coverage.of_routine(it))
    };
    let has_run = |script: Index, source: &Location| {
        let ops = study.score.bank.scripts[script as usize].code.get(source.pc as usize..).unwrap_or_default();
        let pc = source.pc as usize + usize::from(matches!(ops.first(), Some(Op::At(_))));
        // The jump that ends a branch, and the expression of a `bind`, are no statements of their own.
        let is_apart = matches!(ops.first(), Some(Op::Jump(_))) && source.text.to_lowercase().starts_with("el")
            || ops.iter().find(|op| !op.is_expression()) == Some(&Op::Yield);
        let may_run = || certainty(script, source) == Certainty::Unknown;
        (!is_apart).then(|| study.seen.visits[script as usize].get(pc).is_some_and(|visits| *visits > 0) || may_run())
    };
    let scripts = || study.score.bank.scripts.iter().zip(0..);
    let sources = scripts().flat_map(|(script, index)| script.sources.iter().map(move |source| (index, source)));
    let run = sources.filter(|(script, source)| has_run(*script, source) == Some(true));
    let mut settled: HashSet<_> = run.map(|(script, source)| written(study.score.bank, script, source)).collect();
    for (script, index) in scripts().filter(|(_, index)| !explained.contains(index)) {
        let mut after_one_that_runs = true;
        for source in script.sources.iter().filter(|source| has_run(index, source).is_some()) {
            let runs = !settled.insert(written(study.score.bank, index, source));
            if std::mem::replace(&mut after_one_that_runs, runs) && !runs {
                findings.warn(Diagnosis {
                    kind: "unreached",
                    subject: format!("{}:{}", findings.owner(index), slug(source.text.trim_end_matches(" do"))),
                    place: Place::Statement(index, source),
                    text: format!("this never runs{}", certainty(index, source).proviso()),
                    help: "no play of the score comes here".into(),
                });
            }
        }
    }
}

fn transitions(study: &Study, coverage: &Coverage, findings: &mut Findings) {
    let covers = |wide: &[NameId], narrow: &[NameId]| {
        wide.is_empty() || !narrow.is_empty() && narrow.iter().all(|it| wide.contains(it))
    };
    let (bank, is_for_game) = (study.score.bank, &study.score.roots.games_transitions);
    for (index, transition) in bank.transitions.iter().enumerate() {
        let hides =
            |earlier: &Transition| covers(&earlier.from, &transition.from) && covers(&earlier.to, &transition.to);
        let is_hidden = bank.transitions[..index].iter().any(hides);
        let certainty = if is_hidden { Certainty::Exact } else { coverage.of_all_pieces() };
        let may_serve = study.seen.transitions.contains(&(index as Index)) || certainty == Certainty::Unknown;
        if !may_serve && (is_hidden || !is_for_game[index]) {
            let [from, to] = [&transition.from, &transition.to].map(|names| some_of(bank, names));
            let why = if is_hidden {
                "another transition always comes before it"
            } else {
                "no script ever makes that switch"
            };
            findings.warn(Diagnosis {
                kind: "unused-transition",
                subject: format!("{}:{}", slug(&from), slug(&to)),
                place: Place::Project,
                text: format!("the transition from {from} to {to} is never used{}", certainty.proviso()),
                help: why.into(),
            });
        }
    }
}

/// By register: whether a sound's layers or scattering follow it.
pub fn followed_by_sounds(bank: &Bank) -> HashSet<Index> {
    let layers = bank.sounds.iter().flat_map(|sound| &sound.layers).map(|layer| layer.register);
    layers.chain(bank.sounds.iter().flat_map(|sound| &sound.scatter).filter_map(|scatter| scatter.register)).collect()
}

pub fn report_unread_registers(bank: &Bank, findings: &mut Findings) {
    let mut read = followed_by_sounds(bank);
    let scripts = Piece::all(bank).filter_map(|piece| piece.script(bank));
    read.extend(scripts.flat_map(|script| code::registers_read(&bank.scripts[script as usize].code)));
    for (register, _) in
        bank.registers.iter().zip(0..).filter(|(register, index)| !register.out && !read.contains(index))
    {
        findings.warn(Diagnosis {
            kind: "unread",
            subject: slug(register.name.text()),
            place: Place::Project,
            text: format!("nothing reads the register `{}`", register.name),
            help: "if it is for the game to read, declare it with `out = true`".into(),
        });
    }
}

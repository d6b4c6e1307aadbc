//! Says why an exploration did not come to an end, and what would help.

use dalsegno_format::bank::{Op, Target};

use super::assumptions::some_of;
use super::graph::{Graph, Obstacle};
use super::program::{Act, Routine, Site, Store};
use super::relations;
use super::slice::Slice;
use super::trace::Study;

/// A variable that has taken more values than this is what there was too much of.
const WIDE: u32 = 100;

pub struct Blame {
    /// Goes on from "and".
    pub why: String,
    pub advice: String,
}

pub fn blame(study: &Study, slice: &Slice, graph: &Graph) -> Blame {
    let (score, program) = (study.score, study.score.program);
    let line = |script: u32, pc: u32, quoted: String| match score.bank.scripts[script as usize].source_at(pc) {
        Some(it) => format!("{quoted} ({}:{})", score.bank.scripts[script as usize].files[it.file as usize], it.line),
        None => quoted,
    };
    let statement = |script, pc| line(script, pc, program.quote(script, pc));
    let heading = |routine: &Routine| program.quote_heading(routine);
    let blame = |why: String, advice: &str| Blame { why, advice: advice.into() };
    match graph.obstacle {
        Some(Obstacle::TooWide(site)) => {
            let site = &program.sites[site as usize];
            let why =
                format!("{} can come out in too many ways to try them all", statement(site.script, site.ops.start));
            return blame(why, "compute with fewer registers at once, or draw from a smaller range");
        }
        Some(Obstacle::Piling(routine)) => {
            let why = format!(
                "{} can run again before its earlier runs have ended",
                heading(&program.routines[routine as usize])
            );
            return blame(why, "let it set a variable while it runs, and test that in its condition");
        }
        Some(Obstacle::NoMusic) => {
            let why = "the sound follows the beat of whatever music is playing, which is not explored with it".into();
            return blame(why, "count its time in seconds, or move the statement to the music's script");
        }
        Some(Obstacle::Steps) | None => {}
    }
    let states = format!("there are more states than the {} that were visited", graph.nodes.len());
    let spreads = study
        .seen
        .variables
        .iter()
        .filter(|((script, slot), _)| slice.steering.contains(&Store::Variable(*script, *slot)));
    if let Some((&(script, slot), (low, high))) = spreads.max_by_key(|(_, (low, high))| low.abs_diff(*high))
        && low.abs_diff(*high) > WIDE
    {
        let writes = slice
            .acts(score)
            .filter(|(it, act)| it.script == script && super::code::assigned(&act.op) == Some(Target::Variable(slot)));
        let (name, writes) = (
            &score.bank.scripts[script as usize].variables[usize::from(slot)],
            writes.map(|(_, act)| statement(script, act.pc)),
        );
        let why = format!("{states}: `{name}` had run from {low} to {high}, by {}", some_of(writes, "and"));
        return blame(why, "keep the variable small with `%`, `min` or a division, or raise --steps");
    }
    let is_clock = |act: &Act| match act.op {
        Op::Start(_) => relations::started(score.bank, act).any(|piece| slice.real.contains(&piece)),
        op => program.sites_in(&act.sites).iter().any(|site| {
            (matches!(op, Op::Wait(_) | Op::Play { wait: true }) || program.is_gradual(site))
                && !slice.role(score, site).is_inert()
        }),
    };
    let clocks: Vec<_> =
        slice.acts(score).filter(|(_, act)| is_clock(act)).map(|(it, act)| statement(it.script, act.pc)).collect();
    let is_choice =
        |site: &&Site| !slice.role(score, site).is_inert() && (site.formula.leaves > 0 || site.formula.draws);
    let mut choices: Vec<_> =
        slice.sites(score).filter(is_choice).map(|site| statement(site.script, site.ops.start)).collect();
    choices.dedup();
    if graph.has_rival_clocks && !clocks.is_empty() && choices.len() <= 4 * clocks.len() {
        let why = format!("{states}: time is counted against the beat by {}", some_of(clocks, "and"));
        return blame(
            why,
            "set these going on a grid, as with `when ... on bar`, and for whole beats; or raise --steps",
        );
    }
    let why = format!("{states}: the outcomes of {} combine in too many ways", some_of(choices, "and"));
    blame(
        why,
        "let one register choose where several now do, or move conditions into the sequences that need them; or raise --steps",
    )
}

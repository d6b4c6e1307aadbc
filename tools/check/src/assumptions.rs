//! What a verdict takes for granted, in words.

use std::collections::{BTreeMap, BTreeSet};

use dalsegno_format::bank::{Entry, Grid, Op, Target, Trigger};

use super::calls::Call;
use super::code::{self, Piece};
use super::graph::Graph;
use super::program::Store;
use super::relations;
use super::roots::Root;
use super::score::Score;
use super::slice::Slice;

/// Names that one sentence spells out.
const MOST_NAMED: usize = 4;
/// Players, calls or snapshots at once that an engine of the usual size has room for.
const ROOM: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    Timing { half_beats: bool },
    Runs(usize),
    Haste,
    StartedOnce,
    Alone,
    Running,
    NoFade,
    LeftAlone,
    WholeNumbers,
    Steady,
    Listening,
    Stopped,
    NoWrap,
    Ends,
    Room,
}

/// What some things are called, and how to tell one.
type Kind<T> = (&'static str, fn(T) -> bool);

/// Each with what it is about.
#[derive(Clone, Default, PartialEq)]
pub struct Assumptions(BTreeMap<Assumption, BTreeSet<String>>);

/// Such as `a, b and 3 more`.
pub fn some_of<T: AsRef<str>>(all: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let all: Vec<_> = all.into_iter().collect();
    let mut names: Vec<_> = all.iter().take(MOST_NAMED).map(|it| it.as_ref().to_owned()).collect();
    names.extend((all.len() > MOST_NAMED).then(|| format!("{} more", all.len() - MOST_NAMED)));
    match names.split_last() {
        Some((last, earlier)) if !earlier.is_empty() => format!("{} {conjunction} {last}", earlier.join(", ")),
        _ => names.concat(),
    }
}

impl Assumptions {
    pub fn add(&mut self, assumption: Assumption, about: String) {
        self.0.entry(assumption).or_default().insert(about);
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(it, about)| self.0.entry(*it).or_default().extend(about.iter().cloned()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_timing(&self) -> bool {
        self.0.keys().any(|it| matches!(it, Assumption::Timing { .. }))
    }

    /// Each goes on from "provided that".
    pub fn sentences(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(assumption, about)| {
            let (all, any) = (some_of(about, "and"), some_of(about, "or"));
            match assumption {
                Assumption::Timing { half_beats } => format!(
                    "in {all}, where several clocks run, the game writes on or just after a {} or the end of a wait, \
                     and times within 20 ms of each other come to the same",
                    if *half_beats { "half beat" } else { "beat" }
                ),
                Assumption::Runs(1) => format!("{any} is not set off again while it waits"),
                Assumption::Runs(runs) => format!("no more than {runs} runs of {any} are waiting at once"),
                Assumption::Haste => {
                    format!("{any} is not set off dozens of times before its first wait or fade is over")
                }
                Assumption::StartedOnce => format!("the game does not start {any} a second time"),
                Assumption::Alone => format!("{any} is not playing twice when a script stops, pauses or resumes it"),
                Assumption::Running => format!("the game has started {any} before it expects anything of it"),
                Assumption::NoFade => format!("the game stops {all} with no fade"),
                Assumption::LeftAlone => format!("{any} does not act on the music while that is playing"),
                Assumption::WholeNumbers => format!("{any} is not cut off by a write, nor given a fraction"),
                Assumption::Steady => format!("{any} stays as it is while a write waits for its answer"),
                Assumption::Listening => format!("{any} is already playing when the game writes what it reads"),
                Assumption::Stopped => format!("{any} is not still playing when a write is to start it"),
                Assumption::NoWrap => format!("{any} does not count past 2,147,483,647"),
                Assumption::Ends => format!("the copies of {all} end, or are stopped, before hundreds are playing"),
                Assumption::Room => format!("no more than {ROOM} {any} are in force at once"),
            }
        })
    }

    /// What every verdict on a score takes for granted, beyond [`contract`].
    pub fn of_score(score: &Score) -> Self {
        let (bank, program, mut all) = (score.bank, score.program, Self::default());
        for routine in &program.routines {
            let lingers = routine.acts.iter().any(|act| match act.op {
                Op::Wait(_) | Op::Play { wait: true } | Op::Stop(Some(_)) => true,
                op => relations::switch_grid(op).is_some_and(|grid| may_fade_at_once(score, op, grid)),
            });
            let is_quick = match routine.trigger {
                Some(Trigger::When { .. }) => {
                    program.condition_of(routine).is_some_and(|it| it.watches && score.ranges.truths(it) == [true; 2])
                }
                trigger => trigger == Some(Trigger::Stop) && score.ties.contains_key(&routine.owner),
            };
            if lingers && is_quick {
                all.add(Assumption::Haste, program.quote_heading(routine));
            }
        }
        let conditions = program.sites.iter().filter(|site| site.is_condition() || site.formula.indexes);
        for store in conditions.flat_map(|site| site.stores_read()).filter(|it| score.ranges.is_open_ended(*it)) {
            let Store::Variable(script, slot) = store else { continue };
            all.add(Assumption::NoWrap, format!("`{}`", bank.scripts[script as usize].variables[usize::from(slot)]));
        }
        let kinds: [Kind<Op>; 3] = [
            ("started players", |op| matches!(op, Op::Start(_))),
            ("calls", |op| op == Op::Call),
            ("snapshots", |op| matches!(op, Op::Snapshot(_))),
        ];
        for (noun, is_one) in kinds {
            let acts = program.routines.iter().flat_map(|routine| &routine.acts).filter(|act| is_one(act.op));
            if acts.flat_map(|act| &act.names).collect::<BTreeSet<_>>().len() > ROOM {
                all.add(Assumption::Room, noun.into());
            }
        }
        all
    }

    /// What an exploration has taken for granted. With none, it holds for a game that writes on any frame.
    pub fn of_graph(
        score: &Score,
        root: &Root,
        slice: &Slice,
        graph: &Graph,
        (runs, half_beats): (usize, bool),
    ) -> Self {
        let (bank, program, mut all) = (score.bank, score.program, Self::default());
        let name = format!("`{}`", root.piece.name(bank));
        let by_scripts = slice.acts(score).flat_map(|(_, act)| relations::arrivals(program, act));
        let arrivals: Vec<_> = by_scripts.chain(root.calls.iter().flat_map(|call| call.arrivals(bank))).collect();
        // These keep, or wait for, a place between two beats.
        let is_off_beat =
            arrivals.iter().any(|it| it.entry == Entry::Same || bank.sequences[it.sequence as usize].time.origin() > 0);
        let goes_back = arrivals.iter().any(|it| it.entry == Entry::Last);
        let steering_binds =
            || slice.sites(score).filter(|it| matches!(it.op, Op::Bind(..)) && !slice.role(score, it).is_inert());
        if graph.has_rival_clocks
            || goes_back
            || is_off_beat && graph.is_restless
            || steering_binds().any(|it| it.formula.draws)
        {
            all.add(Assumption::Timing { half_beats }, name.clone());
        }
        if let Some(routine) = graph.capped {
            all.add(Assumption::Runs(runs), program.quote_heading(&program.routines[routine as usize]));
        }
        let kept = || slice.steering.iter().filter(|store| store.is_shared() && !score.is_games(**store));
        let writes = |store: &Store| score.roots.writers.get(store).is_some_and(|it| !it.is_disjoint(&slice.real));
        if goes_back || !matches!(root.piece, Piece::Sound(_)) && kept().any(writes) {
            all.add(Assumption::StartedOnce, name.clone());
        }
        // Such a name goes to a player first, and only otherwise to a sequence.
        let handling = slice.acts(score).filter(|(_, act)| matches!(act.op, Op::Stop(_) | Op::Pause | Op::Resume));
        for piece in handling.flat_map(|(_, act)| &act.names).filter_map(|name| Piece::sequence(bank, *name)) {
            let own = piece.name(bank);
            if piece != root.piece && slice.real.contains(&piece) && score.roots.plays_beside(bank, root, own.id()) {
                all.add(Assumption::Alone, format!("`{own}`"));
            }
        }
        if graph.calls.contains(&Call::Stop) {
            all.add(Assumption::NoFade, name);
        }
        for site in steering_binds() {
            let target = code::assigned(&site.op);
            let takes_fractions = !matches!(target, Some(Target::Variable(_))) && site.code.len() > 1;
            let is_cut_off = Store::written_by(site.op, site.script).is_some_and(|store| score.is_games(store));
            if is_cut_off || takes_fractions && code::registers_read(&site.code).next().is_some() {
                all.add(Assumption::WholeNumbers, program.quote(site.script, site.ops.start));
            }
        }
        for (routine, act) in score.meddlers.iter().map(|(routine, act)| (&program.routines[*routine as usize], *act)) {
            let (act, is_sound) = (&routine.acts[act], matches!(routine.owner, Piece::Sound(_)));
            let is_felt = match act.op {
                Op::Stop(_) => {
                    act.names.iter().any(|it| slice.exposed.contains(it) && *it != root.piece.name(bank).id())
                }
                Op::Pause | Op::Resume => act.names.iter().any(|it| slice.exposed.contains(it)),
                op => match Store::written_by(op, routine.script) {
                    Some(store) if store.is_shared() => slice.steering.contains(&store),
                    store => {
                        !matches!(root.piece, Piece::Sound(_)) && store.is_none_or(|it| slice.steering.contains(&it))
                    }
                },
            };
            if is_felt && (!slice.real.contains(&routine.owner) || is_sound && routine.owner != root.piece) {
                all.add(
                    Assumption::LeftAlone,
                    format!("{} in `{}`", program.quote(routine.script, act.pc), routine.owner.name(bank)),
                );
            }
        }
        all
    }
}

fn may_fade_at_once(score: &Score, op: Op, grid: Option<Grid>) -> bool {
    let transitions = || score.bank.transitions.iter();
    let fades = matches!(op, Op::Switch { fade: Some(_), .. } | Op::SwitchFading { .. })
        || transitions().any(|it| it.fade.or(it.fades[0]).is_some());
    fades && grid.map_or_else(|| transitions().any(|it| it.on == Some(Grid::Now)), |grid| grid == Grid::Now)
}

/// What the game is taken to do, as a sentence that goes on from "provided that".
pub fn contract(score: &Score) -> String {
    let calls = || score.roots.all.iter().flat_map(|root| &root.calls).chain(&score.pauses);
    let kinds: [Kind<Call>; 4] = [
        ("`switch`", |call| matches!(call, Call::Switch(_))),
        ("`call`", |call| matches!(call, Call::Interject(_))),
        ("`goto`", |call| matches!(call, Call::Goto(_))),
        ("`pause`", |call| matches!(call, Call::Pause(_))),
    ];
    let stated: Vec<_> =
        kinds.iter().filter(|(_, is_one)| calls().copied().any(is_one)).map(|(word, _)| *word).collect();
    let usual = "the game writes its registers, on any frame, and starts and stops what it plays";
    match stated.is_empty() {
        true => format!("{usual}, but makes no `switch`, `call`, `goto` or `pause` of its own"),
        false => format!(
            "{usual}, and otherwise makes only each {} listed under `[check]`, one on a frame",
            some_of(stated, "and")
        ),
    }
}

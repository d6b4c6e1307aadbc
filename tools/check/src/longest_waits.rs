//! Keeps each register's longest wait over all explorations, and holds it against its `max_wait`.

use std::collections::{BTreeMap, BTreeSet};

use dalsegno_format::bank::{Duration, Grid, Index, Op, Sound, Trigger};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

use super::assumptions::{Assumption, Assumptions};
use super::code::Piece;
use super::formula::Input;
use super::graph::Graph;
use super::lookout::Goal;
use super::pairs::Span;
use super::program::{Routine, Site, Store};
use super::promise::{amount, hold_of, in_words, measure};
use super::relations;
use super::report::{Diagnosis, Place, Wait, slug};
use super::roots::Root;
use super::score::Score;
use super::slice::Slice;
use super::stage::RATE;
use super::trace::Study;
use super::verdicts::Verdicts;
use super::waits::{Waits, Worst};
use super::witness::Route;

/// The longest wait for one register, and how to show it.
struct Slowest {
    span: Span,
    route: Route,
    place: Option<(Index, Tick)>,
    worst: Worst,
}

pub struct LongestWaits {
    limits: BTreeMap<Index, Duration>,
    slowest: BTreeMap<Index, Slowest>,
    /// Those that may wait longer in a state that was not measured.
    unmeasured: BTreeSet<Index>,
    /// What was assumed in measuring each.
    assumed: BTreeMap<Index, Assumptions>,
    /// The work that is left, for those that have no limit.
    work: u64,
}

impl LongestWaits {
    pub fn new(score: &Score, limits: &[(String, Duration)], work: u64) -> Self {
        let index = |name: &str| score.bank.registers.iter().position(|it| it.name.id() == NameId::of(name));
        let limits = limits.iter().filter_map(|(name, limit)| Some((index(name)? as Index, *limit))).collect();
        let (slowest, unmeasured, assumed) = Default::default();
        Self { limits, slowest, unmeasured, assumed, work }
    }

    pub fn is_limited(&self, register: &Index) -> bool {
        self.limits.contains_key(register)
    }

    pub fn is_proven(&self, register: &Index) -> bool {
        !self.unmeasured.contains(register) && self.assumed.get(register).is_none_or(Assumptions::is_empty)
    }

    pub fn give_up_on(&mut self, registers: &BTreeSet<Index>) {
        self.unmeasured.extend(registers);
    }

    pub fn note(&mut self, index: Index, worst: Worst, route: impl FnOnce() -> Route, place: Option<(Index, Tick)>) {
        let earlier = self.slowest.get(&index).map(|slowest| slowest.span);
        let span = earlier.map_or(worst.span, |earlier| earlier.longer(worst.span));
        if earlier.is_none_or(|earlier| earlier.frames < span.frames) {
            self.slowest.insert(index, Slowest { span, route: route(), place, worst });
        }
        self.slowest.entry(index).and_modify(|slowest| slowest.span = span);
    }

    /// Notes the waits of some registers. With `of_all`, marks every state in which some write can be answered.
    pub fn measure(
        &mut self,
        study: &Study,
        (root, slice, graph): (&Root, &Slice, &Graph),
        (registers, of_all): (&BTreeSet<Index>, bool),
        assumed: &Assumptions,
    ) -> Vec<bool> {
        let (score, waits, mut responsive) = (study.score, Waits::new(graph, study), vec![false; graph.nodes.len()]);
        // Where tempo steers nothing it was left as written, so the slowest that scripts can set is allowed for here.
        let sites = score.routines_of(&root.family).flat_map(|routine| score.program.sites_in(&routine.sites));
        let tempos = sites.filter(|it| it.operand == 0 && Store::written_by(it.op, it.script) == Some(Store::Tempo));
        let tempos = tempos.filter(|_| !slice.steering.contains(&Store::Tempo)).map(|it| score.ranges.of_site(it).low);
        let (slowness, count) = (100.0 / tempos.fold(100, i64::min).max(1) as f64, score.bank.registers.len() as u64);
        // The game holds its registers while it waits, but scripts go on writing them, and sounds end.
        let (mut assumed, mut cut_short) = (assumed.clone(), 0);
        if may_begin_later(score, root) {
            assumed.add(Assumption::Listening, format!("`{}`", root.piece.name(score.bank)));
        }
        for input in waits.inputs() {
            match input {
                Input::Register(index) if !score.roots.writers.contains_key(&Store::Register(index)) => {}
                Input::Register(index) => {
                    assumed.add(Assumption::Steady, format!("`{}`", score.bank.registers[index as usize].name))
                }
                Input::Playing(symbol) => {
                    assumed.add(Assumption::Steady, format!("`playing({})`", score.bank.symbols[symbol as usize]))
                }
            }
        }
        for input in waits.inputs() {
            let register =
                if let Input::Register(index) = input { Some(index).filter(|it| registers.contains(it)) } else { None };
            // Once the ways to an answer have been too many for some inputs, they will be for the others.
            let ample = (50_000 + 40 * graph.edges.len()).max(4_000_000 / waits.inputs().count());
            let enough = if cut_short < 2 { ample } else { 10_000 + graph.edges.len() };
            let share = (self.work / count.max(8)).min(enough as u64).max(10_000);
            let most_work = match register {
                Some(index) if self.is_limited(&index) => share.max(4_000_000),
                None if !of_all => continue,
                _ => share,
            };
            let (worst, work) = waits.longest(input, most_work, &mut responsive);
            self.work = self.work.saturating_sub(work / 4);
            cut_short = if work >= most_work { cut_short + 1 } else { 0 };
            let Some(index) = register else { continue };
            self.unmeasured.extend((work >= most_work).then_some(index));
            let own = self.assumed.entry(index).or_default();
            own.merge(&assumed);
            for piece in unsure_starts(score, slice, index) {
                own.add(Assumption::Stopped, format!("`{}`", piece.name(score.bank)));
            }
            if let Some(mut worst) = worst {
                worst.span = worst.span.plus(delay_of_plays(score, slice, index));
                worst.span.frames *= slowness;
                let node = worst.node;
                self.note(
                    index,
                    worst,
                    || Route::new(root.piece, graph.moves_to(node)),
                    graph.nodes[node as usize].place,
                );
            }
        }
        responsive
    }

    /// Gives each register's wait, and reports those that pass their limit.
    pub fn report(mut self, verdicts: &mut Verdicts, study: &Study) -> Vec<Wait> {
        let (bank, mut waits) = (study.score.bank, Vec::new());
        let followed = super::unheard::followed_by_sounds(bank);
        for (register, index) in bank.registers.iter().zip(0..) {
            let (name, slowest, hold) = (register.name.text(), self.slowest.remove(&index), hold_of(bank, index));
            let (is_measured, assumed) =
                (!self.unmeasured.contains(&index), self.assumed.remove(&index).unwrap_or_default());
            let span = slowest.as_ref().map(|it| it.span).or(followed.contains(&index).then(Span::default));
            let span = span.map(|span| span.plus(Span { frames: hold.0, beats: hold.1 }));
            let wait = span.map(|span| Wait {
                register: name.to_owned(),
                beats: (span.beats * 100.0).round() / 100.0,
                seconds: (span.frames / f64::from(RATE) * 1e3).round() / 1e3,
                is_proven: is_measured && assumed.is_empty() && !verdicts.has_failed,
            });
            waits.extend(wait.clone());
            let Some(&limit) = self.limits.get(&index) else { continue };
            let music = slowest.as_ref().and_then(|it| it.place);
            let diagnosis = |text, help: &str| {
                let place = music.map_or(Place::Project, |(sequence, tick)| Place::Music(sequence, tick));
                Diagnosis { kind: "slow", subject: slug(name), place, text, help: help.into() }
            };
            let taken = |wait: &Wait| measure(bank, limit.unit, (wait.seconds * f64::from(RATE), wait.beats), music);
            match wait {
                Some(wait) if taken(&wait) > amount(limit) + 1e-4 => {
                    let text = format!("the answer to `{name}` can take {wait}, and its `max_wait` is {}", in_words(limit));
                    let help = match f64::from(register.hold + register.smooth) >= wait.seconds / 2.0 {
                        true => "most of that is its `hold` or `smooth`",
                        false => "that is for a write just after this place; read it on a finer grid",
                    };
                    match &slowest {
                        Some(it) => {
                            let goal = Goal::Wait(it.place.filter(|_| it.route.seed.is_none()), &it.worst);
                            verdicts.show(study, &it.route, goal, diagnosis(text, help), true)
                        }
                        None => verdicts.findings.add(diagnosis(text, help), true, None),
                    }
                }
                _ if verdicts.has_failed => {}
                _ if !is_measured => verdicts.not_proven(
                    format!("wait:{}", slug(name)),
                    Place::Project,
                    format!("`{name}` has a `max_wait`, and its wait could not be measured in every state"),
                    "have one handler answer it, in a player's script, so that less lies between the write and the answer",
                ),
                None => {
                    let text = format!("`{name}` has a `max_wait`, but no write to it is ever answered");
                    verdicts.findings.add(diagnosis(text, "no value of it changes what is heard"), true, None);
                }
                Some(_) => verdicts.assumed.merge(&assumed),
            }
        }
        waits
    }
}

/// Whether the score itself can set a root going, which then answers a write that was made before.
fn may_begin_later(score: &Score, root: &Root) -> bool {
    let Piece::Sound(sound) = root.piece else { return root.is_aloof };
    let played = score.program.routines.iter().flat_map(|it| &it.acts).flat_map(|it| relations::played(score.bank, it));
    played.chain(score.bank.sounds.iter().flat_map(Sound::inner_sounds)).any(|it| it == sound)
}

/// The stubs whose start stands for a register's answer. If the real piece is still playing, the answer comes later.
fn unsure_starts(score: &Score, slice: &Slice, register: Index) -> Vec<Piece> {
    let routines = slice.routines.iter().map(|id| &score.program.routines[*id as usize]);
    let readers: Vec<_> = routines.filter(|it| score.registers_behind(it).contains(&register)).collect();
    let started = readers.iter().flat_map(|it| &it.acts).flat_map(|act| relations::started(score.bank, act));
    let stubs: Vec<_> = started.filter(|piece| !slice.real.contains(piece)).collect();
    let only_toggles = |routine: &&Routine| {
        let is_the_games =
            |site: &Site| site.stores_read().filter(|it| score.is_games(*it)).count() == site.formula.leaves;
        score.program.condition_of(routine).is_some_and(is_the_games)
            && routine.acts.iter().all(|act| matches!(act.op, Op::Start(_) | Op::Stop(_) | Op::Yield | Op::Halt))
    };
    // Then nothing comes later.
    if stubs.len() == 1 && readers.iter().all(only_toggles) { Vec::new() } else { stubs }
}

/// The longest that a `play ... on GRID` which follows from a register waits. An exploration notes the statement.
fn delay_of_plays(score: &Score, slice: &Slice, register: Index) -> Span {
    let grids = slice.acts(score).filter_map(|(routine, act)| {
        let grid = score.bank.scripts[routine.script as usize].play_grid_at(act.pc)?;
        let is_on_it =
            matches!(routine.trigger, Some(Trigger::When { grid: own, .. } | Trigger::Every(own)) if own == grid);
        (!is_on_it && score.registers_behind(routine).contains(&register)).then_some(grid)
    });
    let sequences = slice.real.iter().filter_map(|it| score.bank.sequences.get(it.as_sequence()? as usize));
    let longest = |grid: Grid| {
        sequences.clone().map(move |sequence| {
            let (map, mut longest, mut tick) = (&sequence.time, Span::default(), 0);
            while tick < sequence.end && grid != Grid::Now {
                let next =
                    if let Grid::Every(count, unit) = grid { map.line_after(unit, count, tick) } else { sequence.end };
                let frames = (map.seconds_at(next) - map.seconds_at(tick)) * f64::from(RATE);
                (longest, tick) =
                    (longest.longer(Span { frames, beats: map.beats_at(next) - map.beats_at(tick) }), next);
            }
            longest
        })
    };
    grids.flat_map(longest).fold(Span::default(), Span::longer)
}

//! Plays a root with real values, as a hostile game would.
//!
//! Trials prove nothing. Where an exploration has had to assume something or to give up, they look for what it may
//! have missed: faults on frames that it did not try, things that pile up, long waits, and statements that do run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Index, Op, Reads};
use fastrand::Rng;

use super::calls::Call;
use super::code::{self, Piece};
use super::explore::{is_apt, place_of};
use super::formula::Input;
use super::graph::Move;
use super::oracle::Oracle;
use super::pairs::{Span, difference};
use super::program::{Site, Store};
use super::promise::{Promise, measure};
use super::regions::{Known, Region, each};
use super::roots::Root;
use super::stage::{self, Length, RATE};
use super::timeline::Line;
use super::trace::{Study, Trace, Violation};
use super::turn::Turn;
use super::waits::Worst;
use super::witness::{Game, Route};

const MOST_MOVES: usize = 1200;
/// How long a write's answer is waited for, in stretches of two seconds.
const PATIENCE: usize = 32;
const STRETCH: u32 = 2 * RATE;

/// What trials have found, each with the first route that showed it.
#[derive(Default)]
pub struct Found {
    pub violations: Vec<(Violation, Route)>,
    /// With the move from which the condition held.
    pub breach: Option<(Route, usize)>,
    pub waits: BTreeMap<Index, (Worst, Route)>,
    pub turns: BTreeMap<(Turn, Option<Index>), Route>,
}

pub struct Trials<'t, 'b> {
    pub study: &'t mut Study<'b>,
    pub root: &'t Root,
    /// With every write seen at once, and no notes.
    pub bank: &'t Arc<Bank>,
    pub promise: Option<&'t Promise<'t>>,
    /// The registers whose waits are measured.
    pub timed: BTreeSet<Index>,
    pub notes_turns: bool,
    pub steps: u64,
    pub found: Found,
}

pub struct Play<'b> {
    pub game: Game<'b>,
    pub route: Route,
    random: Rng,
    /// It keeps to the registers' named values.
    is_orderly: bool,
    /// The move since which the condition of an expectation has held, and for how long. None until it has not.
    holding: Option<(usize, f64)>,
    pub has_failed: bool,
}

impl<'b> Trials<'_, 'b> {
    pub fn begin(&self, seed: u64) -> Option<Play<'b>> {
        let lead =
            self.study.score.roots.all.first().map(|root| root.piece).filter(|it| !matches!(it, Piece::Sound(_)));
        let backdrop = lead.filter(|_| matches!(self.root.piece, Piece::Sound(_)) && seed % 4 != 3);
        let route = Route { piece: self.root.piece, backdrop, seed: Some(seed), moves: Vec::new() };
        let game = Game::new(self.study, &route, stage::load(self.bank.clone(), seed).ok()?);
        Some(Play {
            game,
            route,
            random: Rng::with_seed(seed),
            is_orderly: seed % 3 != 2,
            holding: Some((0, 0.0)),
            has_failed: false,
        })
    }

    fn spend(&mut self, trace: &Trace, game: &Game) {
        let cost = (1 + trace.events / 2) * (1 + game.conductor.count_all() as u64 / 32) + trace.ops / 200;
        self.steps = self.steps.saturating_sub(cost);
    }

    pub fn make(&mut self, play: &mut Play<'b>, step: Move) {
        let (bank, frame) = (self.study.score.bank, play.game.conductor.frame());
        let place = place_of(bank, &play.game.conductor);
        play.game.prepare(self.study, &step);
        let mut oracle = Oracle::new(self.study, None, self.promise, frame);
        let beats = play.game.go_on(step.length, &mut oracle);
        let trace = oracle.trace;
        play.route.moves.push(step);
        self.spend(&trace, &play.game);
        self.study.seen.heard.extend(&trace.heard);
        play.has_failed |= trace.is_broken();
        for (violation, _) in
            trace.violations.iter().filter(|(it, _)| play.is_orderly || !matches!(it, Violation::Overrun(..)))
        {
            if !self.found.violations.iter().any(|(other, _)| other.is_like(violation)) {
                self.found.violations.push((*violation, play.route.clone()));
            }
        }
        for turn in trace.happening.turns.iter().filter(|_| self.notes_turns) {
            self.found.turns.entry((*turn, place.map(|it| it.0))).or_insert_with(|| play.route.clone());
        }
        let Some(promise) = self.promise.filter(|_| self.found.breach.is_none()) else { return };
        let (held, moves) = (|sight| promise.held(bank, sight), play.route.moves.len());
        let Some((_, within)) = promise.deadline else {
            self.found.breach = trace.sights.iter().any(held).then(|| (play.route.clone(), moves - 1));
            return;
        };
        let took = measure(bank, within.unit, ((play.game.conductor.frame() - frame) as f64, beats.into()), place);
        let is_owed = step.call.is_none() && trace.sights.iter().all(|sight| held(sight) && !sight.has_arrived);
        let has_lapsed = trace.sights.last().is_some_and(|sight| !held(sight));
        let was_called_off = play.route.moves.iter().any(|it| matches!(it.call, Some(Call::Stop | Call::Pause(_))));
        let lapse = (has_lapsed && !was_called_off).then_some((moves, 0.0));
        play.holding = play.holding.filter(|_| is_owed).map(|(since, time)| (since, time + took)).or(lapse);
        let late = play.holding.filter(|(_, time)| *time > promise.limit(bank, place).max(0.0));
        self.found.breach = late.map(|(since, _)| (play.route.clone(), since));
    }

    /// New values for what one of these sites reads, mostly on or beside the numbers in it.
    pub fn write(&self, play: &mut Play, sites: &[&Site]) -> Region {
        let Some(site) = play.random.choice(sites) else { return Region::new() };
        let score = self.study.score;
        let registers: BTreeSet<_> =
            code::registers_read(&site.code).filter(|it| score.is_games(Store::Register(*it))).collect();
        let numbers: Vec<_> =
            site.code.iter().filter_map(|op| if let Op::Push(it) = op { Some(*it) } else { None }).collect();
        let mut choose = |index: Index| {
            let (random, usual) = (&mut play.random, self.study.knowledge.usual(Input::Register(index)));
            let value = match (random.u8(..8), random.choice(&numbers)) {
                (0..4, Some(number)) => number.saturating_add(random.i32(-1..=1)).clamp(0, 127) as u8,
                (0..6, _) => random.u8(..2),
                _ => random.u8(..128).min(if random.bool() { 127 } else { 15 }),
            };
            let named: Vec<_> = each(usual).filter(|_| play.is_orderly && usual >> value & 1 == 0).collect();
            (Input::Register(index), 1 << random.choice(named).unwrap_or(value))
        };
        registers.into_iter().map(&mut choose).collect()
    }

    /// The sites that read the game's registers in the sequences that are playing, and in all other scripts.
    pub fn nearby<'s>(&self, play: &Play, sites: &BTreeMap<Option<Index>, Vec<&'s Site>>) -> Vec<&'s Site> {
        let playing = play.game.conductor.playheads(false).into_iter().map(|it| Some(it.sequence));
        playing.chain([None]).filter_map(|it| sites.get(&it)).flatten().copied().collect()
    }

    pub fn sites<'s>(&self) -> BTreeMap<Option<Index>, Vec<&'s Site>>
    where
        'b: 's,
    {
        let (score, mut sites) = (self.study.score, BTreeMap::<_, Vec<_>>::new());
        for routine in score.routines_of(&self.root.family) {
            let own = routine.owner.as_sequence();
            let reading = score
                .program
                .sites_in(&routine.sites)
                .iter()
                .filter(|it| it.stores_read().any(|it| score.is_games(it)));
            sites.entry(own).or_default().extend(reading);
        }
        sites
    }

    /// One move, of a game that is `busy` in 16.
    pub fn wander(&mut self, play: &mut Play<'b>, sites: &[&Site], busy: u8) {
        let mut sites = sites.to_vec();
        sites.extend(self.promise.map(|promise| &promise.condition));
        let region = if play.random.u8(..16) < busy { self.write(play, &sites) } else { Region::new() };
        let calls = self.root.calls.iter().filter(|call| is_apt(self.study.score.bank, &play.game.conductor, **call));
        let call = match play.random.u16(..1024) {
            0 => Some(Call::Stop),
            1..64 => play.random.choice(calls.copied().collect::<Vec<_>>()),
            _ => None,
        };
        // The longest wait is mostly that of a write just after a line.
        let is_on_line = matches!(play.route.moves.last(), None | Some(Move { length: Length::Line { .. }, .. }));
        let length = match play.random.u8(..8) {
            _ if is_on_line => Length::Frames(1),
            0 => Length::Frames(1),
            1 => Length::Frames(play.random.u32(1..RATE / 2)),
            _ => Length::Line { half: false },
        };
        if !is_on_line && !self.timed.is_empty() {
            let starts_bar = play.game.conductor.clock().is_some_and(|clock| clock.place.beat == 1);
            for _ in 0..if starts_bar { 6 } else { play.random.u8(..6) / 5 } {
                if let [(Input::Register(index), values)] = self.write(play, &sites)[..]
                    && self.timed.contains(&index)
                    && self.steps > 0
                {
                    self.time(play, index, values.trailing_zeros() as u8);
                }
            }
        }
        let known = if region.is_empty() { Known::NOTHING } else { self.study.knowledge.unions.intern(vec![region]) };
        self.make(play, Move { known, call, length });
    }

    /// Measures how long the answer to one write would take.
    fn time(&mut self, play: &Play<'b>, index: Index, value: u8) {
        let (bank, mut span) = (self.study.score.bank, Span::default());
        let (register, before) = (&bank.registers[index as usize], play.game.value(bank, index));
        if before == value || register.local || play.route.moves.is_empty() {
            return;
        }
        let mut plays = [(); 2].map(|()| play.game.conductor.clone());
        plays[1].command(play.game.timeline.command(Line::Set(index, value)), &mut stage::Events(|_: &_| {}));
        plays[0].forget(&[], Reads::register(register.name.id()));
        for _ in 0..PATIENCE {
            let [(old, _), (new, beats)] = plays.each_mut().map(|conductor| {
                let mut oracle = Oracle::new(self.study, None, None, conductor.frame());
                let (beats, _) = stage::step(conductor, Length::Frames(STRETCH), false, &mut oracle);
                (oracle.trace, f64::from(beats))
            });
            [&old, &new].into_iter().for_each(|trace| self.spend(trace, &play.game));
            let answer = difference(&old.happening.effects, &new.happening.effects, &[]);
            let frames = f64::from(answer.unwrap_or(STRETCH));
            span = span.plus(Span { frames, beats: beats * frames / f64::from(STRETCH) });
            if answer.is_some() {
                if self.found.waits.get(&index).is_none_or(|(worst, _)| worst.span.frames < span.frames) {
                    let worst = Worst {
                        span,
                        node: 0,
                        others: Region::new(),
                        input: Input::Register(index),
                        values: [before, value],
                    };
                    self.found.waits.insert(index, (worst, play.route.clone()));
                }
                return;
            } else if old.is_broken() || new.is_broken() || self.steps == 0 {
                return;
            }
        }
    }

    /// Plays until the steps are spent. The first plays are short, so that what they find has a short witness.
    pub fn roam(&mut self) {
        let sites = self.sites();
        for seed in 0.. {
            let Some(mut play) = self.begin(seed).filter(|_| self.steps > 0 && self.found.breach.is_none()) else {
                return;
            };
            let busy = [8, 2, 14, 1, 4][seed as usize % 5];
            for _ in 0..(16 << (seed / 2).min(10)).min(MOST_MOVES) {
                let nearby = self.nearby(&play, &sites);
                self.wander(&mut play, &nearby, busy);
                if play.has_failed || self.steps == 0 {
                    break;
                }
            }
            self.steps = self.steps.saturating_sub(if play.has_failed { 2000 } else { 10 });
        }
    }
}

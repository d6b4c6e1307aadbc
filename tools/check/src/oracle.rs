//! Stands between the conductor and its scripts' values for one step: it makes each choice, and notes what happens.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use dalsegno_core::conductor::{Conductor, Playhead};
use dalsegno_core::output::{Output, Probe};
use dalsegno_format::bank::{Bank, Index, Kind, Op, Target};
use dalsegno_format::event::{CodePlace, Event, EventKind, Fault, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::run::Run;
use dalsegno_format::time::Tick;

use super::code::{self, Piece};
use super::formula::{Input, Leaf, Overrun, Trail};
use super::knowledge::{Classes, Knowledge, Known};
use super::odometer::Odometer;
use super::plan::{Plan, Role, Site};
use super::roots::{Root, Roots};
use super::stage::Follower;
use super::turn::Turn;

/// Times that one random choice is followed in full within one step.
const MOST_DRAWS: usize = 12;
/// Effects kept of one step. Only a loop that is about to be stopped has more.
const MOST_EFFECTS: usize = 512;

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Something wrong that a play of the score can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Violation {
    /// By script and op, where a statement is to blame.
    Fault(Fault, Option<(Index, u32)>),
    /// At the last op of the operand.
    Overrun(Index, u32, Overrun),
    NoZone {
        sequence: Index,
        part: u8,
    },
    Crowded,
}

/// Something that a listener or the game would notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    /// Frames into the step.
    pub offset: u32,
    pub what: u64,
    /// If its value follows inputs, an index into [`Seen::readings`].
    pub reading: Option<u32>,
}

/// What happened in one step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Happening {
    pub effects: Vec<Effect>,
    /// The inputs that were being watched from frame to frame.
    pub watched: BTreeSet<Input>,
    /// Each playback, and again for each jump that left notes sounding.
    pub playing: Vec<Index>,
    /// The sites that started a sequence to play through beside it.
    pub accompaniment: Vec<u32>,
    /// The sites that played a sound and went on.
    pub plays: BTreeSet<u32>,
    /// The sequences that ended.
    pub ended: BTreeSet<Index>,
    pub turns: BTreeSet<Turn>,
    pub sounds: bool,
    /// The last sequence that reached its end with nothing said.
    pub ran_off: Option<Index>,
}

/// What all the steps so far have shown.
#[derive(Default)]
pub struct Seen {
    /// By script and op.
    pub visited: Vec<Vec<bool>>,
    /// By site: whether it has been false, and whether true.
    pub truths: Vec<[bool; 2]>,
    /// By site, the values of those that are listed.
    pub listed: HashMap<u32, BTreeSet<i32>>,
    pub heard: HashSet<(Index, Tick, Tick)>,
    pub transitions: HashSet<Index>,
    pub readings: Vec<Classes>,
    reading_ids: HashMap<Classes, u32>,
    /// The written and sounding keys that found no zone, by sequence and part.
    pub lost_keys: BTreeMap<(Index, u8), BTreeSet<(u8, u8)>>,
    pub most_voices: usize,
    /// By script and slot, the lowest and highest value read.
    pub variables: BTreeMap<(Index, u16), (i32, i32)>,
    /// Sites whose outcomes could not all be tried.
    pub too_wide: BTreeSet<u32>,
}

impl Seen {
    pub fn new(bank: &Bank, plan: &Plan) -> Self {
        let visited = bank.scripts.iter().map(|script| vec![false; script.code.len()]).collect();
        Self { visited, truths: vec![[false; 2]; plan.sites.len()], ..Self::default() }
    }
}

/// What lasts from step to step.
pub struct Study<'b> {
    pub bank: &'b Bank,
    pub roots: &'b Roots,
    pub plan: &'b Plan,
    pub knowledge: Knowledge<'b>,
    pub seen: Seen,
}

pub struct Oracle<'s, 'b> {
    study: &'s mut Study<'b>,
    root: &'s Root,
    choices: &'s mut Odometer,
    start: u64,
    now: u64,
    leaves: Vec<Leaf>,
    last_value: i32,
    /// A digest of every value since the last random choice.
    since_draw: u64,
    draws: Vec<(u32, u64)>,
    said_end: bool,
    pub known: Known,
    pub happening: Happening,
    pub violations: Vec<(Violation, Option<Known>)>,
    /// Sequences that jumped, each with the tick that it left.
    pub jumps: Vec<(Index, Tick)>,
    /// The stretches of music that played.
    pub heard: Vec<(Index, Tick, Tick)>,
    pub ops: u64,
}

impl<'s, 'b> Oracle<'s, 'b> {
    pub fn new(study: &'s mut Study<'b>, root: &'s Root, choices: &'s mut Odometer, start: u64) -> Self {
        let (leaves, last_value, since_draw, draws, said_end, known, happening, violations, jumps, heard, ops) =
            Default::default();
        #[rustfmt::skip]
        let oracle = Self {
            study, root, choices, start, now: start, leaves, last_value, since_draw, draws, said_end, known, happening,
            violations, jumps, heard, ops,
        };
        oracle
    }

    fn effect(&mut self, what: impl Hash, reading: Option<u32>, only_once: bool) {
        let (effects, what) = (&mut self.happening.effects, hash(what));
        if effects.len() < MOST_EFFECTS && !(only_once && effects.iter().any(|effect| effect.what == what)) {
            effects.push(Effect { offset: (self.now - self.start) as u32, what, reading });
        }
    }

    fn violation(&mut self, violation: Violation, known: Option<Known>) {
        if self.violations.iter().all(|(other, _)| *other != violation) {
            self.violations.push((violation, known));
        }
    }

    fn leaf(&self, op: Op, value: i32) -> Leaf {
        let Study { bank, roots, .. } = &*self.study;
        let plays_beside = |name| roots.plays_beside(bank, self.root, name);
        match op {
            Op::Get(Target::Register(index)) if value == i32::from(Conductor::UNKNOWN) => {
                Leaf::Open(Input::Register(index))
            }
            Op::Playing if value == 0 && code::symbol(bank, self.last_value).is_some_and(plays_beside) => {
                Leaf::Open(Input::Playing(self.last_value as Index))
            }
            _ => Leaf::Known(value),
        }
    }

    /// Whether to follow every outcome of a random choice. A loop that only draws again has nothing new to show.
    fn may_branch(&mut self, site: &Site) -> bool {
        let draw = (site.id, std::mem::take(&mut self.since_draw));
        if self.draws.contains(&draw) {
            return false;
        } else if self.draws.iter().filter(|(other, _)| *other == site.id).count() >= MOST_DRAWS {
            self.study.seen.too_wide.insert(site.id);
            return false;
        }
        self.draws.push(draw);
        true
    }

    /// The value that the engine gets for an operand that it computed as `computed`.
    fn decide(&mut self, site: &Site, leaves: &[Leaf], computed: i32) -> i32 {
        let open = leaves.iter().filter_map(|leaf| if let Leaf::Open(input) = leaf { Some(*input) } else { None });
        let (is_open, last) = (open.clone().next().is_some(), site.ops.end - 1);
        self.happening.watched.extend(open.filter(|_| site.watches));
        if let Role::Inert { value, listed } = site.role {
            let reading = is_open.then(|| self.reading(site, leaves));
            self.effect((site.id, leaves), reading, site.watches);
            self.happening.sounds |= matches!(site.op, Op::Play { .. } | Op::Start(_));
            self.happening.plays.extend(matches!(site.op, Op::Play { .. }).then_some(site.id));
            if listed {
                self.list(site, leaves);
            }
            return value;
        }
        let value = if !is_open && !site.formula.draws {
            let mut trail = Trail::default();
            if site.formula.indexes {
                site.formula.compute(self.study.bank, leaves, |_| None, |_| None, &mut trail);
            }
            trail
                .overrun
                .into_iter()
                .for_each(|overrun| self.violation(Violation::Overrun(site.script, last, overrun), None));
            site.role.settle(computed)
        } else {
            let branches = !site.formula.draws || self.may_branch(site);
            let split = self.split(site, leaves);
            let outcomes = split.as_ref().map_or(&[][..], |split| &split.outcomes);
            let drawn = (site.role.settle(computed), self.known);
            let (value, known) = match outcomes {
                [_, _, ..] if branches => outcomes[self.choices.choose(outcomes.len() as u64) as usize],
                [first, ..] if is_open => *first,
                _ => drawn,
            };
            self.known = known;
            value
        };
        self.study.seen.truths[site.id as usize][usize::from(value != 0)] = true;
        let is_noticed = match code::assigned(&site.op) {
            Some(Target::Register(index)) => self.study.bank.registers[index as usize].out,
            Some(target) => !matches!(target, Target::Variable(_)),
            None => matches!(site.op, Op::Stop(_) | Op::Pause | Op::Resume | Op::Play { .. }),
        };
        if is_noticed {
            self.effect((site.id, value), None, site.watches);
        }
        self.happening.sounds |= matches!(site.op, Op::Play { .. });
        value
    }

    fn split(&mut self, site: &Site, leaves: &[Leaf]) -> Option<std::rc::Rc<super::knowledge::Split>> {
        let split = self.study.knowledge.split(self.known, site, leaves);
        match split.as_ref().map(|split| split.overrun) {
            Some(Some((overrun, known))) => {
                self.violation(Violation::Overrun(site.script, site.ops.end - 1, overrun), Some(known))
            }
            Some(None) => {}
            None => _ = self.study.seen.too_wide.insert(site.id),
        }
        split
    }

    fn reading(&mut self, site: &Site, leaves: &[Leaf]) -> u32 {
        let (classes, seen) = (self.study.knowledge.classes(site, leaves), &mut self.study.seen);
        *seen.reading_ids.entry(classes).or_insert_with_key(|classes| {
            seen.readings.push(classes.clone());
            seen.readings.len() as u32 - 1
        })
    }

    /// Notes the values that an inert operand could have had.
    fn list(&mut self, site: &Site, leaves: &[Leaf]) {
        let Some(split) = self.split(site, leaves) else { return };
        let values = split.outcomes.iter().map(|(value, _)| *value);
        self.study.seen.listed.entry(site.id).or_default().extend(values.clone());
        if matches!(site.op, Op::Start(_)) && !matches!(self.root.piece, Piece::Sound(_)) {
            let bank = self.study.bank;
            self.happening.accompaniment.push(site.id);
            let started = values.filter_map(|value| bank.find(Kind::Sequence, code::symbol(bank, value)?));
            self.study.seen.heard.extend(started.map(|index| (index, 0, bank.sequences[index as usize].end)));
        }
    }

    fn sequence(&self, name: Option<NameId>) -> Option<Index> {
        self.study.bank.find(Kind::Sequence, name?)
    }
}

impl Probe for Oracle<'_, '_> {
    fn visit(&mut self, CodePlace { script, pc, .. }: CodePlace) {
        self.ops += 1;
        if let Some(visited) = self.study.seen.visited[script as usize].get_mut(pc as usize) {
            *visited = true;
            match self.study.bank.scripts[script as usize].code[pc as usize] {
                // A counted loop is in a new state on each pass.
                Op::Repeat { .. } => self.since_draw ^= self.ops,
                Op::End => self.said_end = true,
                _ => {}
            }
        }
    }

    fn steer(&mut self, CodePlace { script, pc, .. }: CodePlace, mut value: i32) -> i32 {
        let (plan, op) = (self.study.plan, self.study.bank.scripts[script as usize].code[pc as usize]);
        if let Op::Get(Target::Variable(slot)) = op {
            let (low, high) = self.study.seen.variables.entry((script, slot)).or_insert((value, value));
            (*low, *high) = (value.min(*low), value.max(*high));
        }
        if code::asks_engine(op) {
            self.leaves.push(self.leaf(op, value));
            self.since_draw =
                (self.since_draw ^ u64::from(value as u32) ^ u64::from(pc) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        if let Some(site) = plan.ending_at[script as usize][pc as usize].map(|id| &plan.sites[id as usize]) {
            let mut leaves = std::mem::take(&mut self.leaves);
            let first = leaves.len().saturating_sub(site.formula.leaves);
            value = self.decide(site, &leaves[first..], value);
            leaves.truncate(first);
            self.leaves = leaves;
        }
        self.last_value = value;
        value
    }

    fn use_transition(&mut self, index: Index) {
        self.study.seen.transitions.insert(index);
    }
}

impl Output for Oracle<'_, '_> {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn probe(&mut self) -> Option<&mut dyn Probe> {
        Some(self)
    }

    fn event(&mut self, event: &Event) {
        self.happening.turns.extend(Turn::of(event));
        match event.kind {
            EventKind::SequenceStart { name } => {
                self.effect((0, name), None, false);
                self.study.seen.heard.extend(self.sequence(Some(name)).map(|index| (index, 0, 0)));
            }
            EventKind::SequenceEnd { name } => {
                self.effect((1, name), None, false);
                self.happening.ended.extend(self.sequence(Some(name)));
                self.happening.ran_off =
                    self.sequence(Some(name)).filter(|_| event.reason == Some(Reason::Finished) && !self.said_end);
            }
            EventKind::Jump { from, to, .. } => {
                self.effect((2, to), None, false);
                if self.jumps.len() < MOST_EFFECTS {
                    self.jumps.extend(self.sequence(event.sequence).map(|index| (index, from)));
                }
            }
            EventKind::NoteOn { part, key, written, voices: 0, .. } => {
                if let Some(sequence) = self.sequence(event.sequence) {
                    self.study.seen.lost_keys.entry((sequence, part)).or_default().insert((written, key));
                    self.violation(Violation::NoZone { sequence, part }, None);
                }
            }
            // That is an inert operand.
            EventKind::Error(Fault::Unknown(_, name)) if name == NameId::default() => {}
            EventKind::Error(fault) => {
                self.violation(Violation::Fault(fault, event.source.map(|it| (it.script, it.pc))), None)
            }
            _ => {}
        }
    }
}

impl Follower for Oracle<'_, '_> {
    fn follow(&mut self, conductor: &Conductor, playheads: &[Playhead]) {
        self.now = conductor.next_event().unwrap_or(self.now);
        for playhead in playheads {
            let stretch = (playhead.sequence, playhead.ticks.start, playhead.ticks.end);
            self.heard.push(stretch);
            if !self.happening.playing.contains(&playhead.sequence) {
                let copies = playheads.iter().filter(|other| other.sequence == playhead.sequence);
                self.happening.playing.extend(copies.map(|copy| copy.sequence));
            }
        }
        let (voices, seen) = (conductor.held_voices(), &mut self.study.seen);
        seen.most_voices = seen.most_voices.max(voices);
        if voices > self.study.bank.about.voices as usize {
            self.violation(Violation::Crowded, None);
        }
    }
}

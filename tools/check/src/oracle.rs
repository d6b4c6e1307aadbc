//! Stands between the conductor and its scripts' values for one step: it makes each choice, and notes what happens.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use dalsegno_core::conductor::{Conductor, Playhead};
use dalsegno_core::output::{Output, Probe};
use dalsegno_format::bank::{Bank, Index, Kind, Op, Target};
use dalsegno_format::event::{CodePlace, Event, EventKind, Fault, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::run::Run;

use super::code::{self, Piece};
use super::formula::{Input, Leaf, Trail};
use super::knowledge::Split;
use super::odometer::Odometer;
use super::plan::Plan;
use super::program::Site;
use super::promise::Promise;
use super::regions::Known;
use super::role::Role;
use super::roots::Root;
use super::stage::{self, Follower};
use super::trace::{Effect, Study, Trace, Violation};
use super::turn::Turn;

/// Times that one random choice is followed in full within one step.
const MOST_DRAWS: usize = 12;
/// Effects kept of one step. Only a loop that is about to be stopped has more.
const MOST_EFFECTS: usize = 512;
/// Sequences started on one frame that are taken to be handing on to each other.
const RELAY: usize = 16;

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What an exploration has the oracle decide by.
pub struct Steering<'s> {
    pub root: &'s Root,
    pub plan: &'s Plan<'s>,
    pub stubs: &'s HashMap<i32, i32>,
    pub choices: &'s mut Odometer,
}

pub struct Oracle<'s, 'b> {
    study: &'s mut Study<'b>,
    /// With none, the scripts keep the values that they compute.
    steering: Option<Steering<'s>>,
    promise: Option<&'s Promise<'s>>,
    start: u64,
    now: u64,
    leaves: Vec<Leaf>,
    last_value: i32,
    /// A digest of every value since the last random choice.
    since_draw: u64,
    draws: Vec<(u32, u64)>,
    said_end: bool,
    /// The last frame on which a sequence started, and how many did.
    starts: (u64, usize),
    /// Whether to keep a copy of how things stand after the first frame, if the game has had a say in that.
    pub looks_back: bool,
    pub after_first_frame: Option<(Conductor, Trace)>,
    pub trace: Trace,
}

impl<'s, 'b> Oracle<'s, 'b> {
    pub fn new(
        study: &'s mut Study<'b>,
        steering: Option<Steering<'s>>,
        promise: Option<&'s Promise>,
        start: u64,
    ) -> Self {
        let (leaves, last_value, since_draw, draws, said_end, starts, looks_back, after_first_frame, trace) =
            Default::default();
        #[rustfmt::skip]
        let oracle = Self {
            study, steering, promise, start, now: start, leaves, last_value, since_draw, draws, said_end, starts, looks_back,
            after_first_frame, trace,
        };
        oracle
    }

    fn offset(&self) -> u32 {
        (self.now - self.start) as u32
    }

    fn effect(&mut self, what: impl Hash, reading: Option<u32>, is_standing: bool) {
        let (offset, what, effects) = (self.offset(), hash(what), &mut self.trace.happening.effects);
        if effects.len() < MOST_EFFECTS && !(is_standing && effects.iter().any(|effect| effect.what == what)) {
            effects.push(Effect { offset, what, reading, is_standing });
        }
    }

    fn violation(&mut self, violation: Violation, known: Option<Known>) {
        if self.trace.violations.iter().all(|(other, _)| *other != violation) {
            self.trace.violations.push((violation, known));
        }
    }

    fn plays_beside(&self, name: NameId) -> bool {
        let score = self.study.score;
        self.steering.as_ref().is_some_and(|steering| score.roots.plays_beside(score.bank, steering.root, name))
    }

    fn leaf(&self, op: Op, value: i32) -> Leaf {
        let asked = || code::symbol(self.study.score.bank, self.last_value);
        match op {
            Op::Get(Target::Register(index)) if value == i32::from(Conductor::UNKNOWN) => {
                Leaf::Open(Input::Register(index))
            }
            Op::Playing if value == 0 && asked().is_some_and(|name| self.plays_beside(name)) => {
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
            self.trace.too_wide = Some(site.id);
            return false;
        }
        self.draws.push(draw);
        true
    }

    /// The value that the engine gets for an operand that it computed as `computed`.
    fn decide(&mut self, site: &Site, leaves: &[Leaf], computed: i32) -> i32 {
        let (score, is_open) = (self.study.score, leaves.iter().any(|leaf| matches!(leaf, Leaf::Open(_))));
        let role = self.steering.as_ref().map_or(Role::ANY, |steering| steering.plan.role(score, site));
        self.trace.happening.sounds |= matches!(site.op, Op::Play { .. } | Op::Start(_));
        self.trace.happening.plays.extend((site.op == Op::Play { wait: false }).then_some(site.id));
        let value = match role {
            Role::Absent => return 0,
            Role::Inert(value) => {
                if !matches!(code::assigned(&site.op), Some(Target::Variable(_))) && !matches!(site.op, Op::Wait(_)) {
                    let reading = is_open.then(|| self.reading((site, role), leaves));
                    self.effect((site.id, leaves), reading, site.watches);
                }
                if site.formula.indexes {
                    self.split((site, role), leaves);
                }
                return value;
            }
            _ if is_open || site.formula.draws && self.steering.is_some() => {
                self.choose((site, role), leaves, computed)
            }
            _ => {
                let mut trail = Trail::default();
                if site.formula.indexes {
                    site.formula.compute(score.bank, leaves, |_| None, |_| None, &mut trail);
                }
                if let Some(overrun) = trail.overrun {
                    self.violation(Violation::Overrun(site.script, site.ops.end - 1, overrun), None);
                }
                role.settle(computed)
            }
        };
        self.study.seen.truths[site.id as usize][usize::from(value != 0)] = true;
        let is_noticed = match code::assigned(&site.op) {
            Some(Target::Register(index)) => score.bank.registers[index as usize].out,
            Some(target) => !matches!(target, Target::Variable(_)),
            None => {
                matches!(site.op, Op::Stop(_) | Op::Pause | Op::Resume | Op::Play { .. } | Op::Emit)
                    || matches!(site.op, Op::Snapshot(_) | Op::Release(_) | Op::Move(_))
            }
        };
        if is_noticed {
            self.effect((site.id, value), None, site.watches);
        }
        match site.op {
            Op::Stop(_) if site.operand == 0 => self.trace.happening.stopped.extend(code::symbol(score.bank, value)),
            Op::Start(_) => return self.start(value),
            _ => {}
        }
        value
    }

    fn choose(&mut self, (site, role): (&Site, Role), leaves: &[Leaf], computed: i32) -> i32 {
        let is_open = leaves.iter().any(|leaf| matches!(leaf, Leaf::Open(_)));
        self.trace.is_stirred |= is_open;
        self.trace.is_stirred_late |= is_open && self.offset() > 1;
        let branches = !site.formula.draws || self.may_branch(site);
        let split = self.split((site, role), leaves);
        let (value, known) = match (split.as_ref().map_or(&[][..], |split| &split.outcomes), &mut self.steering) {
            (outcomes @ [_, _, ..], Some(steering)) if branches => {
                outcomes[steering.choices.choose(outcomes.len() as u64) as usize]
            }
            ([first, ..], _) if is_open => *first,
            _ => (role.settle(computed), self.trace.known),
        };
        self.trace.known = known;
        value
    }

    /// The symbol of what the engine is to start for this one.
    fn start(&mut self, symbol: i32) -> i32 {
        let bank = self.study.score.bank;
        let Some(piece) = code::symbol(bank, symbol).and_then(|name| Piece::started(bank, name)) else { return symbol };
        self.study.seen.started.insert(piece);
        let Some(steering) = self.steering.as_ref().filter(|it| !it.plan.slice.real.contains(&piece)) else {
            return symbol;
        };
        if self.trace.happening.started.len() < MOST_EFFECTS {
            self.trace.happening.started.push(piece);
        }
        steering.stubs.get(&symbol).copied().unwrap_or(symbol)
    }

    fn split(&mut self, (site, role): (&Site, Role), leaves: &[Leaf]) -> Option<Rc<Split>> {
        let split = self.study.knowledge.split(self.trace.known, (site, role), leaves);
        match split.as_ref().map(|split| split.overrun) {
            Some(Some((overrun, known))) => {
                self.violation(Violation::Overrun(site.script, site.ops.end - 1, overrun), Some(known))
            }
            Some(None) => {}
            None => self.trace.too_wide = Some(site.id),
        }
        split
    }

    fn reading(&mut self, site: (&Site, Role), leaves: &[Leaf]) -> u32 {
        let seen = &mut self.study.seen;
        self.study.knowledge.reading(site, leaves, |classes| {
            *seen.reading_ids.entry(classes).or_insert_with_key(|classes| {
                seen.readings.push(classes.clone());
                seen.readings.len() as u32 - 1
            })
        })
    }

    fn is_relay(&self, frame: u64, (script, pc): (Index, u32)) -> bool {
        let op = self.study.score.bank.scripts[script as usize].code.get(pc as usize);
        self.starts.0 == frame && self.starts.1 >= RELAY && op.is_some_and(|op| code::is_switch(*op))
    }

    fn sequence(&self, name: Option<NameId>) -> Option<Index> {
        self.study.score.bank.find(Kind::Sequence, name?)
    }
}

impl Probe for Oracle<'_, '_> {
    fn visit(&mut self, CodePlace { script, pc, .. }: CodePlace) {
        self.trace.ops += 1;
        if let Some(visits) = self.study.seen.visits[script as usize].get_mut(pc as usize) {
            *visits = visits.saturating_add(1);
            match self.study.score.bank.scripts[script as usize].code[pc as usize] {
                // A counted loop is in a new state on each pass.
                Op::Repeat { .. } => self.since_draw ^= self.trace.ops,
                Op::End => self.said_end = true,
                _ => {}
            }
        }
    }

    fn steer(&mut self, CodePlace { script, pc, .. }: CodePlace, mut value: i32) -> i32 {
        let (bank, program) = (self.study.score.bank, self.study.score.program);
        if let Some(handler) = stage::guarded(bank, script, pc) {
            let runs = |it: &Steering| it.plan.slice.routines.contains(&program.routines_in(script)[1 + handler].id);
            return (!self.steering.as_ref().is_none_or(runs)).into();
        }
        let op = bank.scripts[script as usize].code[pc as usize];
        if let (Op::Get(Target::Variable(slot)), Some(_)) = (op, &self.steering) {
            let (low, high) = self.study.seen.variables.entry((script, slot)).or_insert((value, value));
            (*low, *high) = (value.min(*low), value.max(*high));
        }
        if code::asks_engine(op) {
            self.leaves.push(self.leaf(op, value));
            self.since_draw =
                (self.since_draw ^ u64::from(value as u32) ^ u64::from(pc) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        if let Some(site) = program.ending_at[script as usize][pc as usize].map(|id| &program.sites[id as usize]) {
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
        self.trace.happening.turns.extend(Turn::of(event).filter(|_| self.sequence(event.sequence).is_some()));
        let source = event.source.map(|it| (it.script, it.pc));
        match (event.kind, source) {
            (EventKind::SequenceStart { name }, _) => {
                self.effect((0, name), None, false);
                self.starts = (event.frame, if self.starts.0 == event.frame { self.starts.1 + 1 } else { 1 });
                self.study.seen.heard.extend(self.sequence(Some(name)).map(|index| (index, 0, 0)));
            }
            (EventKind::SequenceEnd { name }, _) => {
                let Some(index) = self.sequence(Some(name)) else { return };
                self.effect((1, name), None, false);
                self.trace.happening.stopped.insert(name);
                self.trace.happening.ran_off =
                    (event.reason == Some(Reason::Finished) && !self.said_end).then_some(index);
            }
            (EventKind::Jump { from, to, .. }, _) => {
                self.effect((2, to), None, false);
                if self.trace.jumps.len() < MOST_EFFECTS {
                    self.trace.jumps.extend(self.sequence(event.sequence).map(|index| (index, from)));
                }
            }
            (EventKind::NoteOn { part, key, written, voices: 0, .. }, _) => {
                if let Some(sequence) = self.sequence(event.sequence) {
                    self.study.seen.lost_keys.entry((sequence, part)).or_default().insert((written, key));
                    self.violation(Violation::NoZone { sequence, part }, None);
                }
            }
            (EventKind::SoundBlocked { sound, .. }, Some((script, pc))) if event.reason == Some(Reason::Full) => {
                self.violation(Violation::Flooded(script, pc, sound), None);
            }
            // That is an inert operand.
            (EventKind::Error(Fault::Unknown(_, name)), _) if name == NameId::default() => {}
            // The game has named a label that what is playing lacks, which is no fault of the score's.
            (EventKind::Error(Fault::Unknown(..)), None) => {}
            // Switches that follow one another in no time fill the engine before it calls them a spin.
            (EventKind::Error(Fault::Full(_)), Some(at)) if self.is_relay(event.frame, at) => {
                self.violation(Violation::Fault(Fault::Spin, source), None);
            }
            (EventKind::Error(fault), _) => self.violation(Violation::Fault(fault, source), None),
            _ => {}
        }
    }
}

impl Follower for Oracle<'_, '_> {
    fn follow(&mut self, conductor: &mut Conductor, playheads: &[Playhead]) {
        let bank = self.study.score.bank;
        for playhead in playheads.iter().filter(|it| (it.sequence as usize) < bank.sequences.len()) {
            self.trace.heard.push((playhead.sequence, playhead.ticks.start, playhead.ticks.end));
            if !self.trace.happening.playing.contains(&playhead.sequence) {
                let copies = playheads.iter().filter(|other| other.sequence == playhead.sequence);
                self.trace.happening.playing.extend(copies.map(|copy| copy.sequence));
            }
        }
        let (voices, seen) = (conductor.held_voices(), &mut self.study.seen);
        seen.most_voices = seen.most_voices.max(voices);
        if voices > bank.about.voices as usize {
            self.violation(Violation::Crowded, None);
        }
        if let Some(promise) = self.promise {
            self.trace.sights.push(promise.sight(bank, conductor, self.offset(), |name| self.plays_beside(name)));
        }
        self.trace.events += 1;
        if std::mem::take(&mut self.looks_back) && (self.trace.is_stirred || self.promise.is_some()) {
            self.after_first_frame = Some((conductor.clone(), self.trace.clone()));
        }
        self.now = conductor.next_event().unwrap_or(self.now).max(conductor.frame());
    }
}

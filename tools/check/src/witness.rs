//! Turns a path through the states into a timeline, and plays it on the whole bank to see that it shows the fault.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use dalsegno_core::conductor::{Conductor, Playhead};
use dalsegno_core::output::{Output, Probe};
use dalsegno_format::bank::{Bank, Index, Kind, Op, Register};
use dalsegno_format::command::{Command, Handle, Subject};
use dalsegno_format::event::{CodePlace, Event, EventKind};
use dalsegno_format::name::{Name, NameId};
use dalsegno_format::run::Run;
use dalsegno_format::time::{QUARTER, Tick};

use super::code::Piece;
use super::explore::{Move, place_of};
use super::formula::{Input, Overrun};
use super::knowledge::{Region, lowest};
use super::oracle::{Study, Violation};
use super::stage::{self, Follower, RATE};
use super::turn::Turn;
use super::waits::Worst;

/// Seeds that are tried where the path depends on chance, and steps for all of them together.
const MOST_SEEDS: usize = 2000;
const MOST_STEPS: usize = 100_000;
/// Seconds that a timeline runs on after its last step.
const AFTERMATH: u64 = 8;

/// What a timeline has to lead to.
#[derive(Clone, Copy)]
pub enum Goal<'g> {
    Violation(Violation),
    /// The leading music is here, or there is none.
    Place(Option<(Index, Tick)>),
    /// The same, and then comes the write that waits longest.
    Wait(Option<(Index, Tick)>, &'g Worst),
    /// It comes in the last step.
    Turn(Turn),
}

pub struct Witness {
    pub timeline: String,
    /// The values that the game has written by the end, such as `kills = 1 and location = cave`.
    pub values: String,
    /// The frame of the turn, if that was the goal.
    pub frame: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Call {
    Set(Index, u8),
    Start,
    SetLocal(Index, u8),
    Stop,
}

/// Looks out for one violation.
struct Lookout<'b> {
    bank: &'b Bank,
    goal: Goal<'b>,
    last_value: i32,
    seen: bool,
    /// The frame on which the goal was last seen, if it is a turn.
    turned: u64,
}

impl Lookout<'_> {
    fn notice(&mut self, violation: Violation) {
        self.seen |= matches!(self.goal, Goal::Violation(goal) if goal.is_like(&violation));
    }

    fn has_seen(&self, conductor: &mut Conductor) -> bool {
        let (Goal::Place(goal) | Goal::Wait(goal, _)) = self.goal else { return self.seen };
        conductor.forget(&[]);
        match (goal, place_of(conductor)) {
            (Some(goal), Some(place)) => goal.0 == place.0 && (goal.1 - place.1).abs() < QUARTER / 8,
            (goal, place) => goal == place,
        }
    }
}

impl Probe for Lookout<'_> {
    fn steer(&mut self, CodePlace { script, pc, .. }: CodePlace, value: i32) -> i32 {
        let index = std::mem::replace(&mut self.last_value, value);
        if let (Op::Element(list), Goal::Violation(Violation::Overrun(in_script, last, Overrun { list: goal, .. }))) =
            (self.bank.scripts[script as usize].code[pc as usize], self.goal)
        {
            let statement = |pc| self.bank.scripts[script as usize].source_at(pc).map(|source| source.pc);
            let is_outside = !(0..self.bank.lists[list as usize].elements.len() as i32).contains(&index);
            self.seen |= is_outside && (script, list, statement(pc)) == (in_script, goal, statement(last));
        }
        value
    }
}

impl Output for Lookout<'_> {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn probe(&mut self) -> Option<&mut dyn Probe> {
        Some(self)
    }

    fn event(&mut self, event: &Event) {
        if matches!(self.goal, Goal::Turn(goal) if Turn::of(event) == Some(goal)) {
            (self.seen, self.turned) = (true, event.frame);
        }
        let sequence = event.sequence.and_then(|name| self.bank.find(Kind::Sequence, name));
        match (event.kind, sequence) {
            (EventKind::Error(fault), _) => {
                self.notice(Violation::Fault(fault, event.source.map(|it| (it.script, it.pc))))
            }
            (EventKind::NoteOn { part, voices: 0, .. }, Some(sequence)) => {
                self.notice(Violation::NoZone { sequence, part })
            }
            (EventKind::VoiceStolen, _) => self.notice(Violation::Crowded),
            _ => {}
        }
    }
}

impl Follower for Lookout<'_> {
    fn follow(&mut self, conductor: &Conductor, _: &[Playhead]) {
        if conductor.held_voices() > self.bank.about.voices as usize {
            self.notice(Violation::Crowded);
        }
    }
}

struct Attempt<'a, 'b> {
    study: &'a Study<'b>,
    piece: Piece,
    /// By register: scripts write it too, so its value cannot be assumed.
    shared: &'a [bool],
    /// What the global registers hold.
    globals: HashMap<NameId, u8>,
    values: HashMap<Index, u8>,
    calls: Vec<(u64, Call)>,
}

/// A timeline that reaches `goal` by these moves, if one is found.
pub fn find(study: &Study, whole: &Arc<Bank>, piece: Piece, moves: &[Move], goal: Goal) -> Option<Witness> {
    let bank = study.bank;
    let unhindered = stage::variant(bank, stage::unhindered(bank)).ok()?;
    let shared: Vec<_> = super::roots::writers(bank).iter().map(|writers| !writers.is_empty()).collect();
    let by_chance =
        study.plan.sites.iter().any(|site| site.formula.draws) || bank.sounds.iter().any(|it| it.samples.len() > 1);
    let seeds = if by_chance { (MOST_STEPS / (moves.len() + 1)).clamp(1, MOST_SEEDS) } else { 1 };
    (0..seeds as u64).find_map(|seed| {
        let mut attempt = Attempt {
            study,
            piece,
            shared: &shared,
            globals: HashMap::new(),
            values: HashMap::new(),
            calls: Vec::new(),
        };
        let mut lookout = Lookout { bank, goal, last_value: 0, seen: false, turned: 0 };
        let mut conductor = stage::load(unhindered.clone(), seed).ok()?;
        attempt.play(&mut conductor, moves, &mut lookout);
        lookout.has_seen(&mut conductor).then_some(())?;
        let mut end = conductor.frame();
        if let Goal::Wait(_, worst) = goal {
            attempt.write_late(worst, end);
        }
        let delay = attempt.allow_for_holds();
        end += delay;
        if attempt
            .values
            .keys()
            .map(|it| &bank.registers[*it as usize])
            .any(|it| it.hold + it.smooth > 0.0 || it.hysteresis > 0)
        {
            let (mut conductor, mut lookout) =
                (stage::load(whole.clone(), seed).ok()?, Lookout { seen: false, ..lookout });
            for &(frame, call) in attempt.calls.iter().filter(|(frame, _)| *frame < end) {
                conductor.skip(frame - conductor.frame(), &mut lookout);
                conductor.command(attempt.command(call), &mut lookout);
            }
            conductor.skip(end - conductor.frame(), &mut lookout);
            (end == delay || lookout.has_seen(&mut conductor)).then_some(())?;
        }
        let wait = if let Goal::Wait(_, worst) = goal { worst.span.frames.min(1e7) as u64 } else { 0 };
        Some(Witness {
            frame: lookout.turned + delay,
            ..attempt.witness(seed, end + wait + AFTERMATH * u64::from(RATE))
        })
    })
}

impl Attempt<'_, '_> {
    fn register(&self, index: Index) -> &Register {
        &self.study.bank.registers[index as usize]
    }

    fn value(&self, index: Index) -> u8 {
        let register = self.register(index);
        self.globals.get(&register.name.id()).or(self.values.get(&index)).copied().unwrap_or(register.default)
    }

    fn set(&mut self, frame: u64, index: Index, value: u8) {
        // What only scripts write cannot be written for them.
        if !self.register(index).out
            && (self.value(index) != value || self.register(index).local && self.shared[index as usize])
        {
            self.calls.push((
                frame,
                if self.register(index).local { Call::SetLocal(index, value) } else { Call::Set(index, value) },
            ));
        }
        self.values.insert(index, value);
        self.globals.entry(self.register(index).name.id()).and_modify(|held| *held = value);
    }

    /// Writes as little as will bring the registers into one of these regions.
    fn enter(&mut self, frame: u64, regions: &[Region]) {
        let registers = |region: &Region| -> Vec<_> {
            region
                .iter()
                .filter_map(
                    |(input, values)| if let Input::Register(index) = input { Some((*index, *values)) } else { None },
                )
                .collect()
        };
        let usual = |index, values| values & self.study.knowledge.usual(Input::Register(index));
        let cost = |&(index, values): &(Index, u128)| match values >> self.value(index) & 1 {
            1 => 0,
            _ => 1 + 100 * usize::from(usual(index, values) == 0),
        };
        let nearest = regions.iter().map(registers).min_by_key(|region| region.iter().map(cost).sum::<usize>());
        let choose = |(index, values): (Index, u128)| match (values >> self.value(index) & 1, usual(index, values)) {
            (1, _) => (index, self.value(index)),
            (_, 0) => (index, lowest(values)),
            (_, usual) => (index, lowest(usual)),
        };
        for (index, value) in nearest.unwrap_or_default().into_iter().map(choose).collect::<Vec<_>>() {
            self.set(frame, index, value);
        }
    }

    fn play(&mut self, conductor: &mut Conductor, moves: &[Move], lookout: &mut Lookout) {
        self.calls.push((0, Call::Start));
        let mut sent = 0;
        for (step, left) in moves.iter().map(Some).chain([None]).zip((0..=moves.len()).rev()) {
            let frame = conductor.frame();
            self.globals = conductor.registers().collect();
            if let Some(step) = step {
                self.enter(frame, self.study.knowledge.regions(step.known));
                self.calls.extend(step.stops.then_some((frame, Call::Stop)));
            }
            conductor.forget(&[]);
            self.calls[sent..].sort_unstable();
            for &(_, call) in &self.calls[std::mem::replace(&mut sent, self.calls.len())..] {
                conductor.command(self.command(call), lookout);
            }
            // The write that waits longest comes as the last step begins.
            if left <= usize::from(matches!(lookout.goal, Goal::Wait(..))) {
                return;
            }
            lookout.seen &= !matches!(lookout.goal, Goal::Turn(_));
            stage::step(conductor, self.study.plan.watches, lookout);
        }
    }

    fn write_late(&mut self, worst: &Worst, frame: u64) {
        let changed = worst.before.last().map(|(input, _)| (frame + 2, *input, worst.written));
        for (frame, input, value) in worst.before.iter().map(|&(input, value)| (frame + 1, input, value)).chain(changed)
        {
            if let Input::Register(index) = input {
                self.set(frame, index, value);
            }
        }
    }

    /// Makes each write early by its hold time and wide of its hysteresis, and says how much later the start is.
    fn allow_for_holds(&mut self) -> u64 {
        self.calls.sort_unstable();
        let hold = |index| {
            (f64::from(self.register(index).hold + self.register(index).smooth) * f64::from(RATE)).round() as u64
        };
        // A small change gets past a hysteresis only by way of a large one, which has its own time to last.
        let detour =
            |index| if self.register(index).hysteresis > 0 { hold(index) + u64::from(hold(index) > 0) } else { 0 };
        let delay = self.values.keys().map(|index| hold(*index) + detour(*index)).max().unwrap_or(0);
        let (mut calls, mut last) = (Vec::new(), HashMap::new());
        for &(frame, call) in &self.calls {
            let Call::Set(index, value) = call else {
                calls.push((frame + delay, call));
                continue;
            };
            let (frame, register) = (frame + delay - hold(index), self.register(index));
            if (1..=register.hysteresis)
                .contains(&last.insert(index, value).unwrap_or(register.default).abs_diff(value))
            {
                calls.push((frame - detour(index), Call::Set(index, if value < 64 { 127 } else { 0 })));
            }
            calls.push((frame, call));
        }
        calls.sort_by_key(|(frame, _)| *frame);
        self.calls = calls;
        delay
    }

    fn command(&self, call: Call) -> Command {
        let (bank, id) = (self.study.bank, |index| self.register(index).name.id());
        let of = if let Piece::Sound(_) = self.piece {
            Subject::Handle(Handle(1))
        } else {
            Subject::Name(self.piece.name(bank).id())
        };
        match call {
            Call::Set(index, value) => Command::Set { register: id(index), value: value.into() },
            Call::SetLocal(index, value) => Command::SetLocal { of, register: id(index), value: value.into() },
            Call::Start => stage::start(bank, self.piece),
            Call::Stop => stage::stop(bank, self.piece),
        }
    }

    fn witness(&self, seed: u64, end: u64) -> Witness {
        let word = |name: &Name| match name.text().chars().all(|it| it.is_alphanumeric() || it == '_') {
            true => name.to_string(),
            false if !name.text().contains(|it: char| it == '"' || it == '.' || it.is_control()) => {
                format!("\"{name}\"")
            }
            false => format!("#{:016x}", name.id().0),
        };
        let assignment = |index, value: u8, between: &str| {
            let named = self.register(index).values.iter().find(|(_, other)| *other == value);
            format!(
                "{}{between}{}",
                word(&self.register(index).name),
                named.map_or(value.to_string(), |(name, _)| word(name))
            )
        };
        let (name, is_sound) = (word(self.piece.name(self.study.bank)), matches!(self.piece, Piece::Sound(_)));
        let mut timeline = format!("engine rate {RATE}\nengine seed {seed}\n");
        for &(frame, call) in &self.calls {
            let line = match call {
                Call::Set(index, value) => format!("set {}", assignment(index, value, " ")),
                Call::SetLocal(index, value) => {
                    format!("set {}.{}", if is_sound { "it" } else { &name }, assignment(index, value, " "))
                }
                Call::Start if is_sound => format!("play {name} as it"),
                Call::Start => format!("start {name}"),
                Call::Stop => format!("stop {name}"),
            };
            _ = writeln!(timeline, "{:<10} {line}", format!("{frame}f"));
        }
        _ = writeln!(timeline, "{:<10} end", format!("{end}f"));
        let mut values: Vec<_> =
            self.values.iter().map(|(index, value)| (*index, assignment(*index, *value, " = "))).collect();
        values.sort_unstable();
        Witness {
            timeline,
            values: values.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(" and "),
            frame: 0,
        }
    }
}

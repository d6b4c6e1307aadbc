//! Plays a score as a hostile game would, and notes what happens. It shares no code with the checker.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dalsegno_core::conductor::{Capacities, Conductor};
use dalsegno_core::link::Directory;
use dalsegno_core::output::{Output, Probe};
use dalsegno_format::bank::{Bank, Grid, Index, Op, Target, Trigger};
use dalsegno_format::command::{Command, Subject, Switch};
use dalsegno_format::event::{CodePlace, Event, EventKind, Fault};
use dalsegno_format::name::NameId;
use dalsegno_format::run::Run;
use fastrand::Rng;

use super::scores::Stated;

const RATE: u64 = 48_000;
const BEAT: u64 = RATE / 2;

/// A file, a line and a column.
pub type Spot = (String, usize, usize);

#[derive(Default)]
pub struct Observed {
    /// The kinds of finding that were seen to be true.
    pub faults: BTreeSet<&'static str>,
    pub run: BTreeSet<Spot>,
    pub truths: BTreeSet<(Spot, bool)>,
    /// Sequences, and the bars and beats that have begun in them.
    pub heard: BTreeSet<(NameId, i32, i32)>,
    /// In seconds.
    pub waits: BTreeMap<&'static str, f64>,
    /// What the game did.
    pub log: Vec<String>,
}

#[derive(Clone)]
struct Ear {
    bank: Arc<Bank>,
    last_value: i32,
    /// By script and op, and for a condition with its outcome.
    visited: BTreeSet<(Index, u32, Option<bool>)>,
    faults: BTreeSet<&'static str>,
    heard: BTreeSet<(NameId, i32, i32)>,
    /// What could be noticed since this was last emptied.
    effects: Vec<(u64, u64)>,
    is_orderly: bool,
}

impl Probe for Ear {
    fn visit(&mut self, CodePlace { script, pc, .. }: CodePlace) {
        self.visited.insert((script, pc, None));
    }

    fn steer(&mut self, CodePlace { script, pc, .. }: CodePlace, value: i32) -> i32 {
        let (code, before) = (&self.bank.scripts[script as usize], std::mem::replace(&mut self.last_value, value));
        let start = code.code[..pc as usize].iter().rposition(|op| !op.is_expression()).map_or(0, |at| at as u32 + 1);
        let is_when =
            code.handlers.iter().any(|it| matches!(it.trigger, Trigger::When { condition, .. } if condition == start));
        if let Op::Element(list) = code.code[pc as usize] {
            let is_outside = before < 0 || before as usize >= self.bank.lists[list as usize].elements.len();
            self.faults.extend((is_outside && self.is_orderly).then_some("past-end"));
        }
        let taker = code.code[pc as usize..].iter().find(|op| !op.is_expression());
        match (code.code[pc as usize + 1], taker) {
            (Op::JumpUnless(_), _) => _ = self.visited.insert((script, pc, Some(value != 0))),
            (Op::Yield, _) if is_when => _ = self.visited.insert((script, pc, Some(value != 0))),
            (_, Some(Op::Yield)) if is_when => {}
            (_, Some(Op::JumpUnless(_) | Op::Set(Target::Variable(_)) | Op::Count(_) | Op::Wait(_) | Op::Goto)) => {}
            (_, Some(Op::Switch { .. } | Op::SwitchFading { .. } | Op::Call | Op::Start(_))) => {}
            _ => self.effects.push((u64::from(script) << 32 | u64::from(pc), value as u64)),
        }
        value
    }
}

impl Output for Ear {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn probe(&mut self) -> Option<&mut dyn Probe> {
        Some(self)
    }

    fn event(&mut self, event: &Event) {
        match event.kind {
            EventKind::Error(Fault::Spin) => _ = self.faults.insert("spin"),
            EventKind::Error(Fault::Full(_)) => _ = self.faults.insert("overflow"),
            EventKind::Error(Fault::Unknown(..)) if event.source.is_some() => _ = self.faults.insert("missing"),
            EventKind::Beat { bar, beat, .. } => self.heard.extend(event.sequence.map(|it| (it, bar, beat))),
            EventKind::SequenceStart { name } | EventKind::SequenceEnd { name } => {
                self.effects.push((u64::MAX, name.0))
            }
            EventKind::Jump { to, .. } => self.effects.push((u64::MAX, to as u64)),
            _ => {}
        }
    }
}

/// Plays one frame on which something is due, or none, and goes on to the next such frame or to `until`.
fn step(conductor: &mut Conductor, ear: &mut Ear, until: u64, mut look: impl FnMut(&mut Conductor)) {
    conductor.skip(1, ear);
    conductor.update_mix();
    look(conductor);
    let next = conductor.next_event().map_or(until, |next| next.min(until));
    conductor.skip(next.saturating_sub(conductor.frame()), ear);
}

/// The seconds until a write first makes a difference, if it does within a while.
fn answer(conductor: &Conductor, ear: &Ear, write: Command) -> Option<f64> {
    let left_alone = |write: Option<Command>| {
        let (mut conductor, mut ear, mut effects) = (conductor.clone(), ear.clone(), Vec::new());
        let end = conductor.frame() + 18 * RATE;
        write.inspect(|write| conductor.command(*write, &mut ear));
        ear.effects.clear();
        for _ in 0..400 {
            let frame = conductor.frame();
            step(&mut conductor, &mut ear, end, |_| {});
            effects.extend(ear.effects.drain(..).map(|effect| (frame, effect)));
            if conductor.frame() >= end {
                return Some(effects);
            }
        }
        None
    };
    let (with, without) = (left_alone(Some(write))?, left_alone(None)?);
    let same = with.iter().zip(&without).take_while(|(a, b)| a == b).count();
    let frame = [with, without].iter().filter_map(|effects| Some(effects.get(same)?.0)).min()?;
    Some((frame - conductor.frame()) as f64 / RATE as f64)
}

pub fn play(bank: &Arc<Bank>, started: &[String], stated: &Stated, seed: u64, times_writes: bool) -> Observed {
    let (capacities, mut random, mut observed) = (Capacities::default(), Rng::with_seed(seed), Observed::default());
    let (mut conductor, id) = (Conductor::new(RATE as u32, seed, &capacities), NameId::of);
    let (visited, faults, heard, effects) = Default::default();
    let ear = &mut Ear { bank: bank.clone(), last_value: 0, visited, faults, heard, effects, is_orderly: true };
    conductor.install(Directory::new(&capacities).link(bank.clone()).unwrap(), ear);
    let (main, mut unstarted) = (Some(id("main")), Vec::from_iter(started.iter().filter(|it| *it != "main")));
    let (mut commands, mut owed_since) = (vec![Command::Start { player: id("main"), on: Grid::Now }], None);
    let (mut is_alone, mut may_be_owed, haste) = (true, true, random.u32(1..8));
    for _ in 0..60 {
        let (register, values) = *random.choice(&[("x", 5), ("x", 3), ("x", 2), ("y", 5), ("z", 3), ("w", 2)]).unwrap();
        let value = if register != "z" && random.u32(..12) == 0 {
            *random.choice(&[64.0, 127.0, 1.4]).unwrap()
        } else {
            random.u8(..values).into()
        };
        let write = match register {
            "w" => Command::SetLocal { of: Subject::Name(id("main")), register: id("w"), value },
            _ => Command::Set { register: id(register), value },
        };
        if times_writes && is_alone && commands.is_empty() && random.u32(..8) == 0 && ear.faults.is_empty() {
            let wait = observed.waits.entry(register).or_default();
            *wait = wait.max(answer(&conductor, ear, write).unwrap_or(0.0));
        }
        commands.push(write);
        commands.extend(match random.u32(..200) {
            0 => Some(Command::Stop { subject: Subject::Name(id("main")), fade: None }),
            1 | 2 => unstarted.pop().map(|name| Command::Start { player: id(name), on: Grid::Now }),
            3 | 4 => {
                Some(Command::Play { sound: id("brain"), handle: None, emitter: None, options: Default::default() })
            }
            _ if !stated.calls || !may_be_owed && !is_alone && conductor.count_playing(id("main")) == 0 => None,
            5..15 => Some(Command::Switch {
                player: main,
                switch: Switch { to: id(random.choice(["main", "other"]).unwrap()), ..Switch::default() },
            }),
            15..20 => Some(Command::Call { player: main, sequence: id("fill") }),
            20..25 => Some(Command::Goto { player: main, label: id("two") }),
            25..28 => Some(Command::Pause(Subject::Name(id("main")))),
            28..40 => Some(Command::Resume(Subject::Name(id("main")))),
            _ => None,
        });
        for command in commands.drain(..) {
            observed.log.push(format!("{}f {command:?}", conductor.frame()));
            is_alone &= !matches!(command, Command::Play { .. } | Command::Start { .. })
                || conductor.frame() == 0 && matches!(command, Command::Start { player, .. } if player == id("main"));
            may_be_owed &= matches!(
                command,
                Command::Set { .. } | Command::SetLocal { .. } | Command::Start { .. } | Command::Play { .. }
            );
            conductor.command(command, ear);
        }
        let to_beat = conductor.clock().map_or(BEAT, |clock| clock.frames_to_beat);
        let until = conductor.frame()
            + match random.u32(..8 + haste) {
                0 => random.u64(1..8 * RATE),
                1..3 => random.u64(1..BEAT),
                3..8 => (to_beat + BEAT * random.u64(..4) + random.u64(..3)).max(2) - 1,
                _ => random.u64(1..4),
            };
        let mut late = Vec::new();
        for _ in 0..2000 {
            step(&mut conductor, ear, until, |conductor| {
                let [other, layer, winds] = ["other", "layer", "wind"].map(|name| conductor.count_playing(id(name)));
                let is_owed = may_be_owed && other == 0 && conductor.register(id("x")) == Some(1);
                // It is owed only from when the condition comes to hold.
                owed_since = match owed_since {
                    _ if conductor.register(id("x")) != Some(1) => None,
                    None => Some(Some(conductor.frame()).filter(|_| is_owed)),
                    Some(since) => Some(since.filter(|_| is_owed)),
                };
                late.extend(
                    owed_since
                        .flatten()
                        .is_some_and(|since: u64| conductor.frame() - since > 46 * RATE / 10)
                        .then_some("expect:late"),
                );
                late.extend(
                    (other > 0 && layer > 0 || conductor.register(id("o")) == Some(2)).then_some("expect:both"),
                );
                late.extend((winds > 24 && conductor.counts().sounds < 2 * winds as usize).then_some("pile-up"));
            });
            if conductor.frame() >= until || ear.faults.contains("spin") || conductor.count_all() > 200 {
                break;
            }
        }
        ear.faults.extend(late.into_iter().filter(|it| stated.expects || *it == "pile-up"));
        ear.effects.clear();
        if ear.faults.contains("spin") || ear.faults.contains("overflow") || conductor.count_all() > 200 {
            break;
        }
    }
    for &(script, pc, truth) in &ear.visited {
        let script = &bank.scripts[script as usize];
        let Some(source) = script.source_at(pc) else { continue };
        let spot = (script.files[source.file as usize].clone(), source.line as usize, source.column as usize);
        match truth {
            Some(truth) => _ = observed.truths.insert((spot, truth)),
            None if pc == source.pc + u32::from(matches!(script.code[source.pc as usize], Op::At(_)))
                && !matches!(script.code[pc as usize], Op::Jump(_) | Op::Halt | Op::Enter) =>
            {
                _ = observed.run.insert(spot)
            }
            None => {}
        }
    }
    Observed { faults: ear.faults.clone(), heard: ear.heard.clone(), ..observed }
}

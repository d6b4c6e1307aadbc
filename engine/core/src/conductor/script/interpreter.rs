//! Runs a script's ops until one of them acts on the world.

use arrayvec::ArrayVec;

use super::fuel::{OutOfFuel, Tank, cost_of};
use super::running::Running;
use super::thread::Thread;
use super::world::{Action, World};
use crate::conductor::banks::Banks;
use crate::conductor::random::Random;
use crate::link::Linked;
use crate::output::Probe;
use dalsegno_format::bank::{Duration, Entry, EntryKind, Kind, MAX_STACK, Op, Pick, Target, TimeUnit};
use dalsegno_format::command::{Command, Subject, Switch};
use dalsegno_format::event::CodePlace;
use dalsegno_format::name::NameId;
use dalsegno_format::save::Purpose;

/// What a script is lent while it runs.
pub struct Host<'a, W> {
    pub world: W,
    pub banks: &'a Banks,
    pub random: &'a mut Random,
    pub probe: Option<&'a mut dyn Probe>,
    pub quantum: u64,
}

/// A stack that no code can break: an empty one gives 0, and a full one drops what is pushed.
#[derive(Default)]
struct Stack(ArrayVec<i32, MAX_STACK>);

impl Stack {
    fn push(&mut self, value: i32) {
        _ = self.0.try_push(value);
    }

    fn pop(&mut self) -> i32 {
        self.0.pop().unwrap_or(0)
    }

    fn pop_time(&mut self, unit: TimeUnit) -> Duration {
        let denominator = self.pop();
        Duration { numerator: self.pop(), denominator, unit }
    }
}

/// Playback that joins in the middle of an `if` goes back to decide it, and does nothing else that lies behind. This
/// gives the number of ops in the statement at `pc`, unless it is one that finds the way.
fn length_to_pass_over(code: &[Op], pc: u32) -> Option<u32> {
    let (op, length) = code.get(pc as usize..)?.iter().zip(1..).find(|(op, _)| !op.is_expression())?;
    let finds_way = match *op {
        Op::Jump(to) | Op::JumpUnless(to) => to >= pc + length,
        Op::At(_) | Op::Halt => true,
        _ => false,
    };
    (!finds_way).then_some(length)
}

pub struct Interpreter<'a, W> {
    host: Host<'a, W>,
    pub(super) script: &'a mut Running,
    shared_fuel: &'a mut Tank,
    bank: &'a Linked,
    code: &'a [Op],
    stack: Stack,
}

impl<'a, W: World> Interpreter<'a, W> {
    pub(super) fn new(host: Host<'a, W>, script: &'a mut Running, shared_fuel: &'a mut Tank) -> Self {
        let (bank, code) = (host.banks.get(script.code.bank), &host.banks.script(script.code).code);
        Self { host, script, shared_fuel, bank, code, stack: Stack::default() }
    }

    pub fn spend(&mut self, cost: u32) -> Result<(), OutOfFuel> {
        self.script.fuel.draw(cost)?;
        self.shared_fuel.draw(cost)
    }

    /// Tells a probe that the op at `pc` is about to run.
    pub(super) fn visit(&mut self, pc: u32) {
        if let Some(probe) = &mut self.host.probe {
            probe.visit(CodePlace { bank: self.bank.serial, script: self.script.code.index, pc });
        }
    }

    /// Computes the expression at the thread's `pc`.
    pub fn evaluate(&mut self, thread: &mut Thread) -> Result<i32, OutOfFuel> {
        let (code, load) = (self.code, self.host.world.load());
        self.stack.0.clear();
        for (&op, pc) in code[thread.pc as usize..].iter().take_while(|op| op.is_expression()).zip(thread.pc..) {
            self.spend(cost_of(op, self.bank, load))?;
            self.compute(op, pc, thread);
        }
        Ok(self.stack.pop())
    }

    /// Runs to the next action, and gives it with its op's place; or none, if the thread ends first. A thread that
    /// `is_catching_up` passes over the statements that lie behind where its playback came in.
    pub fn next_action(
        &mut self,
        thread: &mut Thread,
        is_catching_up: bool,
    ) -> Result<Option<(u32, Action)>, OutOfFuel> {
        let load = self.host.world.load();
        loop {
            if is_catching_up && let Some(length) = length_to_pass_over(self.code, thread.pc) {
                thread.pc += length;
                continue;
            }
            let (pc, op) = (thread.pc, self.code.get(thread.pc as usize).copied().unwrap_or(Op::Halt));
            self.spend(cost_of(op, self.bank, load))?;
            self.visit(pc);
            thread.pc = pc.saturating_add(1);
            match op {
                _ if op.is_expression() => self.compute(op, pc, thread),
                Op::Jump(to) => thread.pc = to,
                Op::JumpUnless(to) => {
                    let taken = self.stack.pop() != 0;
                    thread.pc = if taken { thread.pc } else { to };
                    return Ok(Some((pc, Action::Branch { taken })));
                }
                Op::Count(counter) => thread.counters[usize::from(counter)] = self.stack.pop(),
                Op::Repeat { counter, passes } => {
                    let left = &mut thread.counters[usize::from(counter)];
                    *left = if *left > 0 { *left } else { passes.into() } - 1;
                    self.stack.push((*left > 0).into());
                }
                // The music stays where it is while a changed script runs its opening lines again.
                Op::Goto | Op::Call | Op::Switch { .. } if self.script.rerunning => self.stack.0.clear(),
                _ => return Ok(self.action_of(op).map(|action| (pc, action))),
            }
        }
    }

    fn pop_name(&mut self) -> NameId {
        self.bank.symbols.get(self.stack.pop() as usize).map(|name| name.id()).unwrap_or_default()
    }

    fn compute(&mut self, op: Op, pc: u32, thread: &mut Thread) {
        let Running { scope, code, .. } = *self.script;
        let value = match op {
            Op::Get(Target::Variable(slot)) => self.script.variables[usize::from(slot)],
            Op::Get(target) => {
                let (value, register) = self.host.world.read(scope, code, target);
                register.inspect(|name| thread.readings.note(*name, value as u8));
                value
            }
            Op::Position(unit) => self.host.world.position(scope, unit),
            Op::Playing => {
                let name = self.pop_name();
                self.host.world.count_playing(name)
            }
            Op::Pick(list) => {
                let list = &self.bank.lists[list as usize];
                let deck = self.host.random.deck(Purpose::List, list.name.id());
                list.elements[deck.pick(Pick::NoRepeat, list.elements.len(), |_| 1.0)]
            }
            Op::Random => {
                let deck = self.host.random.deck(Purpose::Script, self.host.world.name_of(scope));
                deck.integer(self.stack.pop(), self.stack.pop())
            }
            Op::CountSamples => {
                let sound = self.bank.find(Kind::Sound, self.pop_name());
                sound.map_or(0, |sound| self.bank.sounds[sound as usize].samples.len() as i32)
            }
            _ => op.compute(&self.bank.curves, &self.bank.lists, || self.stack.pop()).unwrap_or(0),
        };
        let place = CodePlace { bank: self.bank.serial, script: code.index, pc };
        self.stack.push(self.host.probe.as_mut().map_or(value, |probe| probe.steer(place, value)));
    }

    /// Takes an op's operands off the stack. One that ends the thread has no action.
    fn action_of(&mut self, op: Op) -> Option<Action> {
        let command = match op {
            Op::Goto => Command::Goto { player: None, label: self.pop_name() },
            Op::Call => Command::Call { player: None, sequence: self.pop_name() },
            Op::Switch { grid, via, fade, at } => {
                let at = at.map(|at| if at == EntryKind::Same { Entry::Same } else { Entry::Label(self.pop_name()) });
                let fade = fade.map(|unit| self.stack.pop_time(unit));
                let via = via.then(|| self.pop_name());
                Command::Switch { player: None, switch: Switch { to: self.pop_name(), on: grid, via, fade, at } }
            }
            Op::Start(on) => Command::Start { player: self.pop_name(), on },
            Op::Pause => Command::Pause(Subject::Name(self.pop_name())),
            Op::Resume => Command::Resume(Subject::Name(self.pop_name())),
            Op::Stop(unit) | Op::Snapshot(unit) | Op::Release(unit) => {
                let (over, name) = (unit.map(|unit| self.stack.pop_time(unit)), self.pop_name());
                match op {
                    Op::Stop(_) => Command::Stop { subject: Subject::Name(name), fade: over },
                    Op::Snapshot(_) => Command::Snapshot { name, over },
                    _ => Command::Release { name, over },
                }
            }
            _ => return self.own_action_of(op),
        };
        Some(Action::Command(command))
    }

    /// The same for what only scripts can do.
    fn own_action_of(&mut self, op: Op) -> Option<Action> {
        Some(match op {
            Op::Play { wait } => Action::Play { sound: self.pop_name(), wait },
            Op::Set(target) => Action::Set(target, self.stack.pop()),
            Op::Sweep(target, unit) => {
                let over = self.stack.pop_time(unit);
                Action::Sweep(target, self.stack.pop(), over)
            }
            Op::Bind(target, pc) => Action::Bind(target, pc),
            Op::Wait(unit) => Action::Wait(self.stack.pop_time(unit)),
            Op::Emit => Action::Emit(self.pop_name()),
            Op::End => Action::End,
            Op::Enter => Action::Enter,
            Op::At(tick) => Action::At(tick),
            Op::EndPass => Action::EndPass,
            Op::Seek { tick, pc } => Action::Seek { tick, pc },
            _ => return None,
        })
    }
}

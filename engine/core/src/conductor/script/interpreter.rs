//! Runs a script's ops until one of them acts on the world.

use super::action::{Action, action_of, pop_name};
use super::fuel::{ACTION_OPS, Budget, Fuel, Halt};
use super::running::Running;
use super::stack::Stack;
use super::thread::Thread;
use super::world::World;
use crate::conductor::banks::Banks;
use crate::conductor::cause::Cause;
use crate::conductor::random::Random;
use crate::conductor::work;
use crate::link::Linked;
use crate::output::Output;
use dalsegno_format::bank::{Kind, Op, Pick, Reads, Target};
use dalsegno_format::event::{CodePlace, EventKind, Reason};
use dalsegno_format::save::Purpose;

/// The ops that a test counts as.
const BRANCH: i32 = 4;

/// What a script is lent while it runs.
pub struct Host<'a, W> {
    pub world: W,
    pub banks: &'a Banks,
    pub random: &'a mut Random,
    /// What binds and handlers have not yet been told of.
    pub changed: &'a mut Reads,
    /// Whoever wants to see each branch, or each op.
    pub watcher: Option<&'a mut dyn Output>,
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
    budget: &'a mut Budget,
    may_defer: bool,
    bank: &'a Linked,
    code: &'a [Op],
}

impl<'a, W: World> Interpreter<'a, W> {
    pub(super) fn new(mut host: Host<'a, W>, script: &'a mut Running, budget: &'a mut Budget, may_defer: bool) -> Self {
        let (bank, code) = (host.banks.get(script.code.bank), &host.banks.script(script.code).code);
        // The checker explores a score, not the load that a game puts on it.
        let may_defer = may_defer && host.watcher.as_mut().is_none_or(|watcher| watcher.probe().is_none());
        Self { host, script, budget, may_defer, bank, code }
    }

    pub fn fuel(&mut self) -> Fuel<'_> {
        Fuel::open(&mut self.script.account, self.budget, self.may_defer)
    }

    fn place(&self, pc: u32) -> CodePlace {
        CodePlace { bank: self.bank.serial, script: self.script.code.index, pc }
    }

    /// Tells a probe that the op at `pc` is about to run.
    pub(super) fn visit(&mut self, pc: u32) {
        let place = self.place(pc);
        if let Some(probe) = self.host.watcher.as_mut().and_then(|watcher| watcher.probe()) {
            probe.visit(place);
        }
    }

    /// Computes the expression at the thread's `pc`.
    pub fn evaluate(&mut self, thread: &mut Thread) -> Result<i32, Halt> {
        self.fuel().grant(true)?;
        let (code, mut stack, mut ops) = (self.code, Stack::EMPTY, 0);
        for (&op, pc) in code[thread.pc as usize..].iter().take_while(|op| op.is_expression()).zip(thread.pc..) {
            ops += self.compute(op, pc, &mut stack, thread);
        }
        self.fuel().spend_ops(ops);
        self.fuel().spend_work(work::ACTION);
        Ok(stack.pop())
    }

    /// Runs to the next action, and gives it with its op's place; or none, if the thread ends first. A thread that is
    /// catching up passes over the statements that lie behind where its playback came in.
    pub fn next_action(&mut self, thread: &mut Thread) -> Result<Option<(u32, Action)>, Halt> {
        let mut stack = Stack::EMPTY;
        loop {
            let mut ops = self.fuel().grant(stack.is_empty())?;
            let granted = ops;
            let stop = match self.host.watcher.is_some() || thread.is_catching_up {
                true => self.run::<true>(thread, &mut stack, &mut ops),
                false => self.run::<false>(thread, &mut stack, &mut ops),
            };
            self.fuel().spend_ops(granted - ops);
            match stop {
                // The music stays where it is while a changed script runs its opening lines again.
                Some((_, Op::Goto | Op::Call | Op::Switch { .. } | Op::SwitchFading { .. }))
                    if self.script.rerunning =>
                {
                    stack.clear()
                }
                Some((pc, op)) => return Ok(action_of(op, &mut stack, self.bank).map(|action| (pc, action))),
                None => {}
            }
        }
    }

    /// Runs until the `ops` are spent, or to an op that the script cannot do by itself, which it gives with its place.
    /// Without `CAREFUL` this is the loop that counts, and it leaves out all that is seldom needed.
    fn run<const CAREFUL: bool>(&mut self, thread: &mut Thread, stack: &mut Stack, ops: &mut i32) -> Option<(u32, Op)> {
        let (code, mut next, mut left) = (self.code, thread.pc, *ops);
        let stop = loop {
            if left <= 0 {
                break None;
            }
            if CAREFUL
                && thread.is_catching_up
                && let Some(length) = length_to_pass_over(code, next)
            {
                (next, left) = (next + length, left.saturating_sub_unsigned(length));
                continue;
            }
            let pc = next;
            let Some(op) = code.get(pc as usize) else { break Some((pc, Op::Halt)) };
            if CAREFUL {
                self.visit(pc);
            }
            next += 1;
            if !CAREFUL && let Some((mut value, ops)) = self.script.operand(op) {
                // Most statements work from left to right and then set or test, which needs no stack.
                left -= ops;
                while let Some([right, Op::Binary(operator), ..]) = code.get(next as usize..)
                    && let Some((right, ops)) = self.script.operand(right)
                {
                    (value, next, left) = (operator.apply(value, right), next + 2, left - ops - 1);
                }
                match code.get(next as usize) {
                    Some(&Op::Set(Target::Variable(slot))) if !self.script.may_move(slot) => {
                        (next, left) = (next + 1, left - self.assign(slot, value));
                    }
                    Some(&Op::JumpUnless(to)) => (next, left) = (if value != 0 { next + 1 } else { to }, left - BRANCH),
                    _ => stack.push(value),
                }
                continue;
            }
            left -= match *op {
                Op::Binary(operator) if !CAREFUL => {
                    let (right, left) = (stack.pop(), stack.pop());
                    stack.push(operator.apply(left, right));
                    1
                }
                Op::Set(Target::Variable(slot)) if !self.script.may_move(slot) => self.assign(slot, stack.pop()),
                Op::Jump(to) => {
                    next = to;
                    1
                }
                Op::JumpUnless(to) => {
                    let taken = stack.pop() != 0;
                    next = if taken { next } else { to };
                    if CAREFUL {
                        self.report_branch(thread, pc, taken);
                    }
                    BRANCH
                }
                Op::Count(counter) => {
                    thread.counters[usize::from(counter)] = stack.pop();
                    1
                }
                Op::Repeat { counter, passes } => {
                    let left = &mut thread.counters[usize::from(counter)];
                    *left = if *left > 0 { *left } else { passes.into() } - 1;
                    match code.get(next as usize..) {
                        Some(&[Op::JumpUnless(_), Op::Jump(back), ..]) if !CAREFUL && *left > 0 => {
                            next = back;
                            2 + BRANCH
                        }
                        _ => {
                            stack.push((*left > 0).into());
                            1
                        }
                    }
                }
                op if op.is_expression() => self.compute(op, pc, stack, thread),
                op => {
                    left -= match op {
                        Op::Set(Target::Register(_) | Target::Variable(_)) => 4,
                        Op::At(_) | Op::Halt => 1,
                        _ => ACTION_OPS,
                    };
                    break Some((pc, op));
                }
            };
        };
        (thread.pc, *ops) = (next, left);
        stop
    }

    /// Says how many ops it counts as.
    #[inline(always)]
    fn assign(&mut self, variable: u16, value: i32) -> i32 {
        if std::mem::replace(&mut self.script.variables[usize::from(variable)], value) != value {
            *self.host.changed |= Reads::VARIABLES;
        }
        4
    }

    fn report_branch(&mut self, thread: &Thread, pc: u32, taken: bool) {
        let cause = Cause { statement: Some(self.place(pc)), reason: Some(Reason::Script(thread.readings)) };
        if let Some(watcher) = &mut self.host.watcher {
            watcher.event(&self.host.world.event(EventKind::Branch { taken }, thread.scope, cause));
        }
    }

    /// Carries out an op of an expression, and says how many ops it counts as.
    #[inline(never)]
    fn compute(&mut self, op: Op, pc: u32, stack: &mut Stack, thread: &mut Thread) -> i32 {
        let Running { scope, code, .. } = *self.script;
        // Beyond its count of ops, each is charged for what it looks through.
        let (value, ops, looked_at) = match op {
            Op::Get(Target::Variable(slot)) => (self.script.variables[usize::from(slot)], 2, 0),
            Op::Get(Target::Register(index)) => {
                let (name, value) = self.host.world.register(scope, code, index);
                thread.readings.note(name, value);
                (value.into(), 2, 6)
            }
            Op::Get(target) => {
                let (value, looked_at) = self.host.world.read(scope, code, target);
                (value, ACTION_OPS, looked_at)
            }
            Op::Position(unit) => (self.host.world.position(scope, unit), 1, 30),
            Op::Playing => {
                let (count, looked_at) = self.host.world.count_playing(pop_name(stack, self.bank));
                (count, ACTION_OPS, looked_at)
            }
            Op::Pick(list) => {
                let (list, count) = (&self.bank.lists[list as usize], self.bank.lists[list as usize].elements.len());
                let choice = self.host.random.deck(Purpose::List, list.name.id()).pick(Pick::NoRepeat, count, |_| 1.0);
                (list.elements[choice], ACTION_OPS + count as i32 / 4, 8 * count)
            }
            Op::Random => {
                let deck = self.host.random.deck(Purpose::Script, self.host.world.name_of(scope));
                (deck.integer(stack.pop(), stack.pop()), 1, 12)
            }
            Op::CountSamples => {
                let sound = self.bank.find(Kind::Sound, pop_name(stack, self.bank));
                (sound.map_or(0, |sound| self.bank.sounds[sound as usize].samples.len() as i32), 1, 12)
            }
            _ => {
                let looked_at = if matches!(op, Op::Push(_) | Op::Binary(_)) { 0 } else { 5 };
                (op.compute(&self.bank.curves, &self.bank.lists, || stack.pop()).unwrap_or(0), 1, looked_at)
            }
        };
        let place = self.place(pc);
        let probe = self.host.watcher.as_mut().and_then(|watcher| watcher.probe());
        stack.push(probe.map_or(value, |probe| probe.steer(place, value)));
        // The loop counts ops and work as one, so the work is taken from both and the ops are paid back.
        let extra = work::looks(looked_at) as i32;
        self.fuel().refund_ops(extra);
        ops + extra
    }
}

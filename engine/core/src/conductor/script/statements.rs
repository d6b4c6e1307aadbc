//! The interpreter's loop, and the ops that act.

use super::expression::Stack;
use super::{Thread, Wait};
use crate::conductor::banks::Asset;
use crate::conductor::commands::Asker;
use crate::conductor::motion::{Drive, Sweeper};
use crate::conductor::music::HALF_FRAME;
use crate::conductor::scope::Owner;
use crate::conductor::sound::Request;
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::Key;
use crate::conductor::targets::pitch_map_value;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Entry, EntryKind, Op, Param, Reads, Target, TimeUnit};
use dalsegno_format::command::{Subject, Switch};
use dalsegno_format::event::{EventKind, Reason};
use dalsegno_format::time::SECOND;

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

impl Step<'_> {
    /// Runs a thread until it waits, rests or ends.
    pub(super) fn run(&mut self, mut thread: Thread, is_main: bool) -> Thread {
        let (script, owner) = (thread.script, self.state.scripts[thread.script].owner);
        let code = &self.banks.script(self.state.scripts[script].code).code;
        let playback = if let (Owner::Playback(key), true) = (owner, is_main) { Some(key) } else { None };
        match std::mem::replace(&mut thread.wait, Wait::Ready) {
            Wait::Time { left, .. } => thread.late = -left,
            Wait::Sound(_) => thread.late = HALF_FRAME,
            Wait::Tick(tick) => playback.into_iter().for_each(|key| self.arrive(key, tick)),
            Wait::Ready | Wait::Done => {}
        }
        let (mut stack, mut is_passing) = (Stack::default(), false);
        while thread.wait == Wait::Ready {
            if is_passing && let Some(length) = length_to_pass_over(code, thread.pc) {
                thread.pc += length;
                continue;
            }
            let op = code.get(thread.pc as usize).copied().unwrap_or(Op::Halt);
            if !self.state.scripts.has(script) || !self.spend(&thread, self.cost_of(op, &thread)) {
                thread.wait = Wait::Done;
                break;
            }
            let pc = thread.pc;
            self.out.visit(self.place_of(script, pc));
            thread.pc = pc.saturating_add(1);
            if op.is_expression() {
                self.compute(op, pc, &mut stack, &mut thread);
                continue;
            }
            if let (Op::At(tick), Some(key)) = (op, playback) {
                let joined = &mut self.state.playbacks[key].joined;
                *joined = joined.filter(|joined| tick < *joined);
                is_passing = joined.is_some();
            }
            let asker = Asker { owner: Some(owner), cause: self.cause_of(&thread, pc) };
            match (op, playback) {
                // The music stays where it is while a changed script runs its opening lines again.
                (Op::Goto | Op::Call | Op::Switch { .. }, _) if self.state.scripts[script].repeating => {
                    stack = Stack::default();
                }
                (Op::Enter | Op::At(_) | Op::EndPass | Op::Seek { .. } | Op::Goto, Some(key)) => {
                    self.follow_score(op, key, &mut stack, &mut thread, asker.cause);
                }
                _ => self.act(op, &mut stack, &mut thread, asker),
            }
            thread.awake = !is_main && (thread.awake || op == Op::Pause) && self.state.scope(owner).held;
            if self.state.thread_rests(&thread) || (op == Op::EndPass && playback.is_some_and(|it| self.must_leave(it)))
            {
                break;
            }
        }
        if thread.is_done() || thread.awake {
            [Some(owner), thread.errand].into_iter().flatten().for_each(|owner| self.state.doubt(owner));
        }
        self.state.unsettled = true;
        thread
    }

    /// The ops that tie a sequence's main thread to its playhead.
    fn follow_score(&mut self, op: Op, playback: Key, stack: &mut Stack, thread: &mut Thread, cause: Cause) {
        match op {
            Op::Enter => {
                thread.pc = self.state.playbacks[playback].entry.take().unwrap_or(u32::MAX);
                self.state.scripts[thread.script].repeating = false;
            }
            Op::At(tick) if tick > self.state.playbacks[playback].tick => {
                (thread.wait, thread.readings) = (Wait::Tick(tick), Default::default());
            }
            Op::At(tick) => self.arrive(playback, tick),
            Op::EndPass => self.state.playbacks[playback].lines.end = true,
            Op::Seek { tick, pc } => {
                self.tell_markers_passed(playback, thread.pc);
                let cause = if pc < thread.pc { cause.with(Reason::Loop) } else { cause };
                self.jump(playback, tick, None, cause);
                thread.pc = pc;
            }
            _ => {
                self.tell_markers_passed(playback, thread.pc);
                if let Some(pc) = self.goto(playback, self.pop_name(stack, thread.script), cause) {
                    thread.pc = pc;
                }
            }
        }
    }

    fn act(&mut self, op: Op, stack: &mut Stack, thread: &mut Thread, asker: Asker) {
        let (script, Some(owner)) = (thread.script, asker.owner) else { return };
        let optional_time = |stack: &mut Stack, unit: Option<TimeUnit>| unit.map(|unit| stack.pop_time(unit));
        match op {
            Op::Jump(pc) => thread.pc = pc,
            Op::JumpUnless(pc) => {
                let taken = stack.pop() != 0;
                thread.pc = if taken { thread.pc } else { pc };
                self.tell(EventKind::Branch { taken }, asker.owner, asker.cause);
            }
            Op::Count(counter) => thread.counters[usize::from(counter)] = stack.pop(),
            Op::Repeat { counter, passes } => {
                let left = &mut thread.counters[usize::from(counter)];
                *left = if *left > 0 { *left } else { passes.into() } - 1;
                stack.push((*left > 0).into());
            }
            Op::Goto => {
                let label = self.pop_name(stack, script);
                self.own_music(owner).and_then(|playback| self.goto(playback, label, asker.cause));
            }
            Op::Set(_) | Op::Sweep(..) | Op::Bind(..) => self.assign(op, stack, thread, asker),
            Op::Call => {
                let sequence = self.pop_name(stack, script);
                if let Some(player) = self.player_commanded_by(owner) {
                    self.call(player, sequence, thread.errand, asker);
                }
            }
            Op::Switch { grid, via, fade, at } => {
                let at = at.map(|at| {
                    if at == EntryKind::Same { Entry::Same } else { Entry::Label(self.pop_name(stack, script)) }
                });
                let fade = optional_time(stack, fade);
                let via = via.then(|| self.pop_name(stack, script));
                let switch = Switch { to: self.pop_name(stack, script), on: grid, via, fade, at };
                if let Some(player) = self.player_commanded_by(owner) {
                    self.request_switch(player, switch, asker);
                }
            }
            Op::Start(grid) => self.start(self.pop_name(stack, script), grid, asker),
            Op::Stop(unit) => {
                let fade = optional_time(stack, unit);
                self.stop_subject(Subject::Name(self.pop_name(stack, script)), fade, asker);
            }
            Op::Pause | Op::Resume => self.pause_subject(Subject::Name(self.pop_name(stack, script)), op == Op::Pause),
            Op::End => {
                match owner {
                    Owner::Playback(key) => self.state.playbacks[key].ending = true,
                    _ => self.close(owner, asker.cause),
                }
                thread.wait = Wait::Done;
            }
            Op::Play { wait } => self.play_for(thread, self.pop_name(stack, script), wait, asker),
            Op::Wait(unit) => {
                let left = self.length_of(stack.pop_time(unit), Some(owner)) - thread.late;
                thread.wait = Wait::Time { left, musical: unit != TimeUnit::Seconds };
            }
            Op::Snapshot(unit) | Op::Release(unit) => {
                let over = optional_time(stack, unit);
                self.lay_snapshot(self.pop_name(stack, script), over, matches!(op, Op::Snapshot(_)), asker);
            }
            Op::Emit => self.tell(EventKind::Emit { name: self.pop_name(stack, script) }, asker.owner, asker.cause),
            Op::EndPass => {}
            // A `Halt`, or an op that has no place on this thread.
            _ => thread.wait = Wait::Done,
        }
    }

    fn play_for(&mut self, thread: &mut Thread, name: dalsegno_format::name::NameId, wait: bool, asker: Asker) {
        let state = &*self.state;
        let script = &state.scripts[thread.script];
        let already = script.repeating.then(|| state.children(script.owner).find(|it| state.scope(*it).name == name));
        let sound = match already.flatten() {
            Some(Owner::Sound(key)) => Some(key),
            _ => self.play_named(name, Request::default(), asker).inspect(|key| self.begin_sound(*key)),
        };
        // A refused sound takes a moment too, or else a loop around it would spin.
        let moment = Wait::Time { left: QUANTUM as i128 * SECOND, musical: false };
        if wait {
            thread.wait = sound.map_or(moment, Wait::Sound);
        }
    }

    fn assign(&mut self, op: Op, stack: &mut Stack, thread: &Thread, asker: Asker) {
        let (script, code) = (thread.script, self.state.scripts[thread.script].code);
        match op {
            Op::Set(target) => {
                let value = match (target, stack.pop()) {
                    (Target::Parts(_, Param::PitchMap), map @ 0..) => {
                        pitch_map_value(Asset { bank: code.bank, index: map as u32 })
                    }
                    (_, value) => value.into(),
                };
                self.for_aims(script, target, |step, aim| {
                    step.state.still(aim);
                    step.write(aim, value, asker.owner, asker.cause);
                });
            }
            Op::Sweep(target, unit) => {
                let frames = self.frames_in(stack.pop_time(unit), asker.owner);
                let (to, by) = (stack.pop().into(), Sweeper { script, errand: thread.errand });
                self.for_aims(script, target, |step, aim| _ = step.sweep(aim, to, frames, Some(by)));
            }
            Op::Bind(target, pc) => {
                let reads = Reads::of(self.banks.get(code.bank), self.banks.script(code), pc);
                self.for_aims(script, target, |step, aim| {
                    step.set_moving(aim, Drive::Bind { script, pc, reads });
                    step.follow_bind(aim, script, pc);
                });
            }
            _ => {}
        }
    }
}

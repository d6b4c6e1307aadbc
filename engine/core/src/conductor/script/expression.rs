//! The ops that only compute.

use arrayvec::ArrayVec;

use super::{ACTION, Thread};
use crate::conductor::motion::Aim;
use crate::conductor::random::Purpose;
use crate::conductor::scope::Life;
use crate::conductor::step::Step;
use crate::conductor::store::Key;
use dalsegno_format::bank::{Duration, Kind, MAX_STACK, Op, Pick, TimeUnit};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Unit;

/// A stack that no code can break: an empty one gives 0, and a full one drops what is pushed.
#[derive(Default)]
pub(super) struct Stack(ArrayVec<i32, MAX_STACK>);

impl Stack {
    pub fn push(&mut self, value: i32) {
        _ = self.0.try_push(value);
    }

    pub fn pop(&mut self) -> i32 {
        self.0.pop().unwrap_or(0)
    }

    pub fn pop_time(&mut self, unit: TimeUnit) -> Duration {
        let denominator = self.pop();
        Duration { numerator: self.pop(), denominator, unit }
    }
}

impl Step<'_> {
    pub(super) fn pop_name(&self, stack: &mut Stack, script: Key) -> NameId {
        let symbols = &self.banks.get(self.state.scripts[script].code.bank).symbols;
        symbols.get(stack.pop() as usize).map(|name| name.id()).unwrap_or_default()
    }

    /// Computes the expression at the thread's `pc`, unless its script runs out of fuel.
    pub(super) fn evaluate(&mut self, thread: &mut Thread) -> Option<i32> {
        let mut stack = Stack::default();
        let code = &self.banks.script(self.state.scripts[thread.script].code).code;
        for (&op, pc) in code[thread.pc as usize..].iter().take_while(|op| op.is_expression()).zip(thread.pc..) {
            self.spend(thread, self.cost_of(op, thread)).then(|| self.compute(op, pc, &mut stack, thread))?;
        }
        Some(stack.pop())
    }

    pub(super) fn cost_of(&self, op: Op, thread: &Thread) -> u32 {
        use dalsegno_format::bank::Target::{Register, Variable};
        match op {
            Op::Pick(list) => {
                let bank = self.banks.get(self.state.scripts[thread.script].code.bank);
                ACTION + bank.lists[list as usize].elements.len() as u32 / 4
            }
            Op::Playing => ACTION + self.state.sounds.len() as u32 / 4,
            Op::Get(Register(_) | Variable(_)) => 2,
            Op::Get(_) => ACTION,
            Op::Set(Register(_) | Variable(_)) | Op::JumpUnless(_) => 4 + self.state.motions.len() as u32 / 16,
            Op::Jump(_) | Op::Count(_) | Op::Repeat { .. } | Op::At(_) | Op::Halt => 1,
            _ if op.is_expression() => 1,
            _ => ACTION,
        }
    }

    pub(super) fn compute(&mut self, op: Op, pc: u32, stack: &mut Stack, thread: &mut Thread) {
        let script = thread.script;
        let (owner, bank) = (self.state.scripts[script].owner, self.banks.get(self.state.scripts[script].code.bank));
        let value = match op {
            Op::Push(value) => value,
            Op::Get(target) => self.first_aim(script, target).map_or(0, |aim| {
                let value = libm::round(self.read(aim)) as i32;
                if let Aim::Register(cell) = aim {
                    thread.readings.note(self.state.register_name(cell), value as u8);
                }
                value
            }),
            Op::Binary(operator) => {
                let right = stack.pop();
                operator.apply(stack.pop(), right)
            }
            Op::Not => (stack.pop() == 0).into(),
            Op::Abs => stack.pop().wrapping_abs(),
            Op::Position(unit) => self.music_of(owner).map_or(1, |key| {
                let place = self.sequence_of(key).time.bar_beat(self.state.playbacks[key].tick);
                if unit == Unit::Bar { place.bar } else { place.beat }
            }),
            Op::Curve(curve) => libm::roundf(bank.curves[curve as usize].at(stack.pop() as f32)) as i32,
            Op::Element(list) => {
                let elements = &bank.lists[list as usize].elements;
                elements[(stack.pop().max(0) as usize).min(elements.len() - 1)]
            }
            Op::Pick(list) => {
                let list = &bank.lists[list as usize];
                let deck = self.state.decks.get(Purpose::List, list.name.id());
                list.elements[deck.pick(Pick::NoRepeat, list.elements.len(), |_| 1.0)]
            }
            Op::CountSamples => {
                let sound = bank.find(Kind::Sound, self.pop_name(stack, script));
                sound.map_or(0, |sound| bank.sounds[sound as usize].samples.len() as i32)
            }
            Op::Playing => self.count_playing(self.pop_name(stack, script)) as i32,
            Op::Random => {
                let name = self.state.scope(owner).name;
                self.state.decks.get(Purpose::Script, name).integer(stack.pop(), stack.pop())
            }
            _ => return,
        };
        stack.push(self.out.steer(self.place_of(script, pc), value));
    }

    fn count_playing(&self, name: NameId) -> usize {
        let state = &*self.state;
        let sounds = state.sounds.iter().filter(|(_, it)| it.scope.name == name && it.scope.life != Life::Over);
        let sequences = state.playbacks.iter().filter(|(_, it)| it.goes_by(name) && it.is_in_play());
        // A player that is named after its sequence is not a second instance of it.
        let is_declared = self.banks.find(Kind::Player, name, None).is_some();
        let is_waiting = |key| state.players[key].awaiting.is_some();
        let player = self.running_player(name).filter(|key| is_declared || is_waiting(*key));
        sounds.count() + sequences.count().max(player.is_some().into())
    }

    pub fn follow_bind(&mut self, aim: Aim, script: Key, pc: u32) {
        let mut thread = Thread::new(script, pc);
        if !self.state.scripts.has(script) {
            return;
        }
        let Some(value) = self.evaluate(&mut thread) else { return };
        // Binds that chase each other in a ring must run out of fuel soon.
        if self.read(aim) != aim.clamp(value.into()) && self.spend(&thread, ACTION) {
            self.write(aim, value.into(), Some(self.state.scripts[script].owner), self.cause_of(&thread, pc));
        }
    }
}

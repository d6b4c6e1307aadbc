//! What a statement asks of the world, and how that is read off the stack.

use super::stack::Stack;
use dalsegno_format::bank::{Bank, Duration, Entry, EntryKind, Op, Target};
use dalsegno_format::command::{Command, Subject, Switch};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// What the game could ask for too. A player that is not named is the script's own.
    Command(Command),
    Play {
        sound: NameId,
        wait: bool,
    },
    Set(Target, i32),
    Sweep(Target, i32, Duration),
    Bind(Target, u32),
    Move([i32; 3], Option<Duration>),
    Wait(Duration),
    Emit(NameId),
    End,
    /// This and the next three tie a sequence's main thread to its transport. See [`Op`].
    Enter,
    At(Tick),
    EndPass,
    Seek {
        tick: Tick,
        pc: u32,
    },
}

pub fn pop_name(stack: &mut Stack, bank: &Bank) -> NameId {
    bank.symbols.get(stack.pop() as usize).map(|name| name.id()).unwrap_or_default()
}

/// Takes an op's operands off the stack. One that ends the thread has no action.
pub fn action_of(op: Op, stack: &mut Stack, bank: &Bank) -> Option<Action> {
    Some(match op {
        Op::Play { wait } => Action::Play { sound: pop_name(stack, bank), wait },
        Op::Set(target) => Action::Set(target, stack.pop()),
        Op::Sweep(target, unit) => {
            let over = stack.pop_time(unit);
            Action::Sweep(target, stack.pop(), over)
        }
        Op::Bind(target, pc) => Action::Bind(target, pc),
        Op::Move(unit) => {
            let (over, [z, y, x]) = (unit.map(|unit| stack.pop_time(unit)), [(); 3].map(|()| stack.pop()));
            Action::Move([x, y, z], over)
        }
        Op::Wait(unit) => Action::Wait(stack.pop_time(unit)),
        Op::Emit => Action::Emit(pop_name(stack, bank)),
        Op::End => Action::End,
        Op::Enter => Action::Enter,
        Op::At(tick) => Action::At(tick),
        Op::EndPass => Action::EndPass,
        Op::Seek { tick, pc } => Action::Seek { tick, pc },
        _ => Action::Command(command_of(op, stack, bank)?),
    })
}

fn command_of(op: Op, stack: &mut Stack, bank: &Bank) -> Option<Command> {
    Some(match op {
        Op::Goto => Command::Goto { player: None, label: pop_name(stack, bank) },
        Op::Call => Command::Call { player: None, sequence: pop_name(stack, bank) },
        Op::Switch { grid, via, at, .. } | Op::SwitchFading { grid, via, at, .. } => {
            let at = at.map(|at| match at {
                EntryKind::Label => Entry::Label(pop_name(stack, bank)),
                EntryKind::Same => Entry::Same,
                EntryKind::Last => Entry::Last,
            });
            let mut pop = |unit: Option<_>| unit.map(|unit| stack.pop_time(unit));
            let (fade, fade_in, fade_out) = match op {
                Op::Switch { fade, .. } => (pop(fade), None, None),
                Op::SwitchFading { fades, .. } => (None, pop(fades[1]), pop(fades[0])),
                _ => return None,
            };
            let via = via.then(|| pop_name(stack, bank));
            Command::Switch {
                player: None,
                switch: Switch { to: pop_name(stack, bank), on: grid, via, fade, fades: [fade_out, fade_in], at },
            }
        }
        Op::Start(on) => Command::Start { player: pop_name(stack, bank), on },
        Op::Pause => Command::Pause(Subject::Name(pop_name(stack, bank))),
        Op::Resume => Command::Resume(Subject::Name(pop_name(stack, bank))),
        Op::Stop(unit) | Op::Snapshot(unit) | Op::Release(unit) => {
            let (over, name) = (unit.map(|unit| stack.pop_time(unit)), pop_name(stack, bank));
            match op {
                Op::Stop(_) => Command::Stop { subject: Subject::Name(name), fade: over },
                Op::Snapshot(_) => Command::Snapshot { name, over },
                _ => Command::Release { name, over },
            }
        }
        _ => return None,
    })
}

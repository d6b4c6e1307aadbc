//! What scripts can do at all, whatever path they take.

use super::{Contents, Op, Script, Target};
use crate::name::NameId;

/// The names that statements of one kind are given.
#[derive(Default)]
pub struct Named {
    /// Those that are written out.
    pub names: Vec<NameId>,
    /// Whether any is computed, and so could be any name.
    computed: bool,
}

impl Named {
    /// Whether any of the statements may be given this name.
    pub fn has(&self, name: NameId) -> bool {
        self.computed || self.names.contains(&name)
    }

    fn add(&mut self, name: Option<NameId>) {
        self.computed |= name.is_none();
        self.names.extend(name);
    }
}

/// What one script, or all of a bank's, can bring about and leave standing.
#[derive(Default)]
pub struct Effects {
    /// The settings of parts, sounds, tempo and buses. For a whole bank, only those of buses.
    pub writes: Vec<Target>,
    /// The sounds that it plays and the players that it starts.
    pub starts: Named,
    /// What it pauses.
    pub pauses: Named,
    /// The snapshots that it lays.
    pub lays: Named,
    /// Whether it moves its sound.
    pub moves: bool,
}

impl Effects {
    /// `keeps` picks the targets to note.
    pub(super) fn add(&mut self, contents: &Contents, script: &Script, keeps: fn(Target) -> bool) {
        for (pc, op) in script.code.iter().enumerate() {
            // The name that was pushed before this many other operands, if all are constants.
            let name = |after: usize| {
                let operands = script.code.get(pc.checked_sub(after + 1)?..pc)?;
                let Op::Push(symbol) = operands[0] else { return None };
                let are_constants = operands.iter().all(|op| matches!(op, Op::Push(_)));
                contents.symbols.get(symbol as usize).filter(|_| are_constants).map(|name| name.id())
            };
            match *op {
                Op::Set(it) | Op::Sweep(it, _) | Op::Bind(it, _) if keeps(it) && self.writes.last() != Some(&it) => {
                    self.writes.push(it);
                }
                Op::Play { .. } | Op::Start(_) => self.starts.add(name(0)),
                Op::Move(_) => self.moves = true,
                Op::Pause => self.pauses.add(name(0)),
                Op::Snapshot(unit) => self.lays.add(name(if unit.is_some() { 2 } else { 0 })),
                _ => {}
            }
        }
    }
}

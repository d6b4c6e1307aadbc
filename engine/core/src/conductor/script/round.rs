//! One pass over a script's `when` and `every` handlers, to find those that fire.

use super::fuel::Halt;
use super::interpreter::Interpreter;
use super::running::{Running, Unfinished};
use super::thread::Thread;
use super::world::World;
use crate::conductor::banks::Banks;
use crate::conductor::ids::ScriptId;
use crate::conductor::lines::Lines;
use crate::conductor::work;
use dalsegno_format::bank::{Grid, Handler, Reads, ScriptIndex, Trigger};

pub struct Round<'a> {
    script: ScriptId,
    handlers: &'a [Handler],
    index: &'a ScriptIndex,
    next: usize,
    unread: bool,
    /// It is for the line where the script's own sequence ends, which is no beat of its own.
    at_own_end: bool,
    /// What has changed since the conditions were read.
    pub stale: Reads,
    pub lines: Lines,
}

impl<'a> Round<'a> {
    /// None if nothing can have come true. One that was left unfinished comes first.
    pub(super) fn begin(
        id: ScriptId,
        script: &mut Running,
        banks: &'a Banks,
        (changed, lines): (Reads, Lines),
        at_end: bool,
    ) -> Option<Self> {
        let (handlers, index) = (&banks.script(script.code).handlers, banks.script_index(script.code));
        let at_own_end = at_end && script.scope.playback().is_some();
        let round =
            |next, unread, stale, lines| Self { script: id, handlers, index, next, unread, at_own_end, stale, lines };
        if let Some(Unfinished { next, unread, stale, lines: missed }) = script.unfinished.take() {
            let mut lines = Lines::default();
            lines.merge(&missed);
            return Some(round(next.into(), unread, stale, lines));
        }
        let (mut stale, unread) = (std::mem::take(&mut script.stale), std::mem::take(&mut script.unread));
        stale |= changed;
        (unread || stale.meets(index.reads) || !lines.is_empty()).then(|| round(0, unread, stale, lines))
    }

    /// The thread of the next handler that fires, or else one that stands where the script could not go on.
    pub fn next_to_fire(&mut self, interpreter: &mut Interpreter<impl World>) -> Option<(Thread, Result<(), Halt>)> {
        while let Some(&Handler { trigger, body }) = self.handlers.get(self.next) {
            let number = self.next;
            if let Err(halt) = interpreter.fuel().grant(true) {
                let mut unfinished =
                    Unfinished { next: number as u16, unread: self.unread, stale: self.stale, ..Unfinished::default() };
                unfinished.lines.merge(&self.lines);
                interpreter.script.unfinished = Some(unfinished);
                return Some((Thread::new(self.script, interpreter.script.scope, body), Err(halt)));
            }
            self.next += 1;
            let served = interpreter.script.served.get(number);
            let condition = match trigger {
                Trigger::When { condition, grid: Grid::Now }
                    if self.unread || self.stale.meets(self.index.handler_reads[number]) =>
                {
                    Some(condition)
                }
                Trigger::When { condition, grid } if !served && grid != Grid::Now && self.lines.has(grid) => {
                    interpreter.script.served.set(number, true);
                    Some(condition)
                }
                Trigger::Every(grid)
                    if !served && self.lines.has(grid) && !(self.at_own_end && matches!(grid, Grid::Every(..))) =>
                {
                    None
                }
                Trigger::When { .. } | Trigger::Every(_) | Trigger::Stop => {
                    interpreter.fuel().spend_work(work::looks(3));
                    continue;
                }
            };
            let mut thread = Thread::new(self.script, interpreter.script.scope, condition.unwrap_or(body));
            if let Some(condition) = condition {
                interpreter.visit(condition);
                match interpreter.evaluate(&mut thread) {
                    Ok(value) if has_come_true(interpreter.script, number, value != 0, served) => thread.pc = body,
                    Ok(_) => continue,
                    Err(halt) => return Some((thread, Err(halt))),
                }
            }
            interpreter.script.served.set(number, true);
            return Some((thread, Ok(())));
        }
        None
    }
}

/// A handler that has been `served` fires no more on this frame, but is read again on the next.
fn has_come_true(script: &mut Running, number: usize, holds: bool, served: bool) -> bool {
    let rises = holds && !script.truths.get(number);
    if rises && served {
        script.unread = true;
        return false;
    }
    script.truths.set(number, holds);
    rises
}

//! One pass over a script's `when` and `every` handlers, to find those that fire.

use super::fuel::OutOfFuel;
use super::interpreter::Interpreter;
use super::running::Running;
use super::thread::Thread;
use super::world::World;
use crate::conductor::banks::Banks;
use crate::conductor::ids::ScriptId;
use crate::conductor::lines::Lines;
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
    /// None if nothing can have come true.
    pub(super) fn begin(
        id: ScriptId,
        script: &mut Running,
        banks: &'a Banks,
        (changed, lines): (Reads, Lines),
        at_end: bool,
    ) -> Option<Self> {
        let (mut stale, unread) = (std::mem::take(&mut script.stale), std::mem::take(&mut script.unread));
        stale |= changed;
        let (handlers, index) = (&banks.script(script.code).handlers, banks.script_index(script.code));
        let at_own_end = at_end && script.scope.playback().is_some();
        (unread || stale.meets(index.reads) || !lines.is_empty()).then_some(Self {
            script: id,
            handlers,
            index,
            next: 0,
            unread,
            at_own_end,
            stale,
            lines,
        })
    }

    /// The thread of the next handler that fires, or else the one whose condition could not be paid for.
    pub fn next_to_fire(
        &mut self,
        interpreter: &mut Interpreter<impl World>,
    ) -> Option<(Thread, Result<(), OutOfFuel>)> {
        while let Some(&Handler { trigger, body }) = self.handlers.get(self.next) {
            let number = self.next;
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
                Trigger::Every(Grid::Every(..)) if self.at_own_end => continue,
                Trigger::Every(grid) if !served && self.lines.has(grid) => None,
                Trigger::When { .. } | Trigger::Every(_) | Trigger::Stop => continue,
            };
            let mut thread = Thread::new(self.script, interpreter.script.scope, condition.unwrap_or(body));
            if let Some(condition) = condition {
                interpreter.visit(condition);
                match interpreter.evaluate(&mut thread) {
                    Ok(value) if has_come_true(interpreter.script, number, value != 0, served) => thread.pc = body,
                    Ok(_) => continue,
                    Err(fault) => return Some((thread, Err(fault))),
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

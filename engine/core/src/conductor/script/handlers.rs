//! `when`, `every` and `on stop`.

use super::Thread;
use crate::conductor::music::Lines;
use crate::conductor::scope::Owner;
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::{Key, Walk};
use dalsegno_format::bank::{Grid, Reads, Trigger};

impl Step<'_> {
    pub fn alert_handlers(&mut self, changed: Reads) {
        let mut scripts = Walk::default();
        while let Some(key) = scripts.next(&self.state.scripts) {
            self.state.scripts[key].stale |= changed;
        }
    }

    /// A sequence that its player has left may still be fading, but no longer reacts.
    pub(super) fn is_listening(&self, script: Key) -> bool {
        let state = &*self.state;
        let is_left = matches!(state.scripts[script].owner, Owner::Playback(key) if !state.playbacks[key].is_in_play());
        state.scripts.has(script) && !state.script_rests(script) && !is_left
    }

    pub fn run_handlers(&mut self) {
        let mut scripts = Walk::default();
        while let Some(script) = scripts.next(&self.state.scripts) {
            self.serve(script, false);
        }
    }

    /// Gives a scope's handlers their turn on the line where its music ends, while they can still carry it on.
    pub fn run_last_handlers(&mut self, owner: Owner) {
        if let Some(script) = self.state.scope(owner).script {
            self.serve(script, true);
        }
    }

    /// The line on which a sequence made a call is heard only when that returns, so its handlers have it again. One
    /// that calls does not, or the music would never get past it.
    pub fn serve_again(&mut self, owner: Owner) {
        let Some(script) = self.state.scope(owner).script else { return };
        let running = &mut self.state.scripts[script];
        for (number, calls) in self.banks.script_index(running.code).handler_calls.iter().enumerate() {
            running.served.set(number, *calls && running.served.get(number));
        }
    }

    fn serve(&mut self, script: Key, at_end: bool) {
        let running = &self.state.scripts[script];
        let (owner, code, index) =
            (running.owner, self.banks.script(running.code), self.banks.script_index(running.code));
        let is_setting_up = matches!(owner, Owner::Playback(key) if self.state.playbacks[key].entry.is_some());
        if !self.is_listening(script) || (is_setting_up && !running.main.is_done()) {
            return;
        }
        let mut lines = if index.has_grids { self.lines_for(owner) } else { Lines::default() };
        let running = &mut self.state.scripts[script];
        let (mut stale, unread) = (std::mem::take(&mut running.stale), std::mem::take(&mut running.unread));
        stale |= self.state.changed;
        if !unread && !stale.meets(index.reads) && lines.is_empty() {
            return;
        }
        for (number, handler) in code.handlers.iter().enumerate() {
            let mut thread = Thread::new(script, handler.body);
            let served = self.state.scripts[script].served.get(number);
            let fires = match handler.trigger {
                Trigger::When { condition, grid: Grid::Now } if unread || stale.meets(index.handler_reads[number]) => {
                    self.has_come_true(number, condition, &mut thread, served)
                }
                Trigger::When { condition, grid } if !served && grid != Grid::Now && lines.has(grid) => {
                    self.state.scripts[script].served.set(number, true);
                    self.has_come_true(number, condition, &mut thread, false)
                }
                // The line where a sequence ends is no beat of its own.
                Trigger::Every(Grid::Every(..)) if at_end && matches!(owner, Owner::Playback(_)) => false,
                Trigger::Every(grid) => !served && lines.has(grid),
                Trigger::When { .. } | Trigger::Stop => false,
            };
            if fires {
                self.state.scripts[script].served.set(number, true);
                if let Some(playback) = self.music_of(owner).filter(|_| !lines.is_empty()) {
                    thread.late = self.state.playbacks[playback].late;
                }
                self.spawn(thread);
                if !at_end {
                    // So that the next handler sees where this one's switch or jump has led.
                    self.drive_music();
                }
                stale |= self.state.changed;
                lines = if index.has_grids && self.state.scripts.has(script) { self.lines_for(owner) } else { lines };
            }
            if !self.is_listening(script) {
                if self.state.scripts.has(script) {
                    self.state.scripts[script].unread = true;
                }
                return;
            }
        }
    }

    fn has_come_true(&mut self, number: usize, condition: u32, thread: &mut Thread, served: bool) -> bool {
        let body = std::mem::replace(&mut thread.pc, condition);
        self.out.visit(self.place_of(thread.script, condition));
        let Some(holds) = self.evaluate(thread).map(|value| value != 0) else { return false };
        thread.pc = body;
        let running = &mut self.state.scripts[thread.script];
        let rises = holds && !running.truths.get(number);
        if rises && served {
            running.unread = true;
            return false;
        }
        running.truths.set(number, holds);
        rises
    }

    /// Runs a new thread, and keeps it if it has to wait.
    fn spawn(&mut self, thread: Thread) {
        let thread = self.run(thread, false);
        if !thread.is_done() && self.state.scripts.has(thread.script) && !self.state.threads.push(thread) {
            self.tell_full("waiting handlers", Some(self.state.scripts[thread.script].owner), Cause::NONE);
        }
    }

    /// Readies the `on stop` handlers of a scope, and of a player's sequence and its callers. Says whether there are any.
    pub fn start_stop_handlers(&mut self, owner: Owner) -> bool {
        let playing = if let Owner::Player(key) = owner { self.state.players[key].current } else { None };
        let (mut any, awake) = (false, self.state.scope(owner).held);
        let (mut next, mut playing) = (Some(owner), playing);
        while let Some(scope) = next {
            next = playing.map(Owner::Playback);
            playing = playing.and_then(|key| self.state.playbacks[key].returns_to);
            let Some(script) = self.state.scope(scope).script else { continue };
            let handlers = &self.banks.script(self.state.scripts[script].code).handlers;
            for handler in handlers.iter().filter(|handler| handler.trigger == Trigger::Stop) {
                let thread = Thread { errand: Some(owner), awake, ..Thread::new(script, handler.body) };
                any |= self.state.threads.push(thread);
            }
        }
        self.state.unsettled |= any;
        any
    }
}

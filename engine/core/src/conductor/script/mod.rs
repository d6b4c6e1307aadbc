//! Running scripts: their threads, and when each of those goes on. They see a [`World`], and give [`Action`]s.

mod action;
mod fuel;
mod interpreter;
mod rehearsal;
mod round;
mod running;
mod save;
mod stack;
#[cfg(test)]
mod tests;
mod thread;
mod world;

pub use self::action::Action;
pub use self::fuel::{ACTION_OPS, Halt};
use self::fuel::{Budget, Fuel};
pub use self::interpreter::{Host, Interpreter};
pub use self::rehearsal::Rehearsal;
use self::round::Round;
use self::running::{Flags, Running};
pub use self::thread::{Thread, Wait};
pub use self::world::World;
use super::banks::{Asset, Banks};
use super::cause::Cause;
use super::clock::{Clock, frames_for};
use super::ids::{OfScript, ScopeId, ScriptId};
use super::lines::Lines;
use super::sizes::Sizes;
use super::store::{Bounded, Pool, Walk};
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Reads, Trigger};
use dalsegno_format::event::{CodePlace, Reason};
use dalsegno_format::time::Tick;

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Scripts {
    all: Pool<OfScript, Running>,
    /// Those of handlers. A script holds its main thread itself.
    threads: Bounded<Thread>,
    budget: Budget,
    /// A restore runs scripts to the end, whatever that costs.
    may_defer: bool,
    /// The last to have run on this frame, which pays for what follows from that.
    latest: Option<ScriptId>,
}

impl std::ops::Index<ScriptId> for Scripts {
    type Output = Running;

    fn index(&self, id: ScriptId) -> &Running {
        &self.all[id]
    }
}

impl Scripts {
    pub fn new(sizes: &Sizes, rate: u32) -> Self {
        Self {
            all: Pool::new(sizes.scripts),
            threads: Bounded::new(sizes.threads),
            budget: Budget::new(rate),
            may_defer: true,
            latest: None,
        }
    }

    pub fn all(&self) -> &Pool<OfScript, Running> {
        &self.all
    }

    /// The scope of a script that is still running.
    pub fn scope_of(&self, id: ScriptId) -> Option<ScopeId> {
        self.all.has(id).then(|| self.all[id].scope)
    }

    /// Its main thread is then ready to run.
    pub fn add(&mut self, scope: ScopeId, code: Asset) -> Option<ScriptId> {
        self.all.insert(Running::new(self.all.next_key(), scope, code))
    }

    /// `released` is given each scope whose stop was waiting for one of its threads.
    pub fn end(&mut self, id: ScriptId, mut released: impl FnMut(Option<ScopeId>)) {
        self.all.remove(id);
        for thread in self.threads.iter_mut().filter(|thread| thread.script == id) {
            thread.wait = Wait::Done;
            released(thread.for_stop);
        }
    }

    pub fn interpreter<'a, W: World>(&'a mut self, id: ScriptId, host: Host<'a, W>) -> Interpreter<'a, W> {
        self.latest = Some(id);
        Interpreter::new(host, &mut self.all[id], &mut self.budget, self.may_defer)
    }

    /// Call before any script runs on a frame.
    pub fn begin_frame(&mut self, clock: &Clock) {
        self.budget.turn_to(clock.quantum());
    }

    pub fn set_may_defer(&mut self, may_defer: bool) {
        self.may_defer = may_defer;
    }

    /// Whether a script has to wait for the next quantum.
    pub fn is_deferred(&self, id: ScriptId) -> bool {
        self.all[id].account.is_deferred(&self.budget)
    }

    pub fn fuel(&mut self, id: ScriptId) -> Fuel<'_> {
        Fuel::open(&mut self.all[id].account, &mut self.budget, self.may_defer)
    }

    /// Charges for the conductor's own work on a frame, if any script has had a hand in that.
    pub fn charge_latest(&mut self, work: u32) {
        self.latest.inspect(|id| self.fuel(*id).spend_work(work));
    }

    pub fn end_frame(&mut self) {
        self.latest = None;
    }

    /// How many scripts and threads there are to look through.
    pub fn load(&self) -> usize {
        self.all.len() + self.threads.len()
    }

    /// A variable that may have a motion on it is not set by the script itself, since that ends the motion.
    pub fn set_moving(&mut self, id: ScriptId, variable: u16, moving: bool) {
        let bits = &mut self.all[id].moving;
        *bits = *bits & !(1 << variable) | u128::from(moving) << variable;
    }

    /// The op at `pc`, as the cause of what it does.
    pub fn cause_of(&self, banks: &Banks, thread: &Thread, pc: u32) -> Cause {
        let code = self.all[thread.script].code;
        let place = CodePlace { bank: banks.get(code.bank).serial, script: code.index, pc };
        Cause { statement: Some(place), reason: Some(Reason::Script(thread.readings)) }
    }

    /// Says whether the value is a new one.
    pub fn set_variable(&mut self, id: ScriptId, slot: u16, value: i32) -> bool {
        std::mem::replace(&mut self.all[id].variables[usize::from(slot)], value) != value
    }

    pub fn set_rerunning(&mut self, id: ScriptId, rerunning: bool) {
        self.all[id].rerunning = rerunning;
    }

    /// A copy of a script's main thread, if that is ready. [`Self::put_main`] takes it back.
    pub fn ready_main(&self, id: ScriptId, world: &impl World) -> Option<Thread> {
        (self.all[id].main.is_ready(world) && !self.is_deferred(id)).then(|| self.all[id].main)
    }

    pub fn put_main(&mut self, thread: Thread) {
        if self.all.has(thread.script) {
            let script = &mut self.all[thread.script];
            (script.main, script.rerunning) = (thread, false);
        }
    }

    pub fn send_main_to(&mut self, id: ScriptId, pc: u32) {
        let main = &mut self.all[id].main;
        (main.pc, main.wait) = (pc, Wait::Ready);
    }

    /// The tick that a script's main thread waits for.
    pub fn awaited_tick(&self, id: ScriptId) -> Option<Tick> {
        if let Wait::Tick(tick) = self.all[id].main.wait { Some(tick) } else { None }
    }

    /// A copy of the first handler's thread from `next` on that is ready, with its place for [`Self::put_thread`].
    pub fn ready_thread(&self, next: usize, world: &impl World) -> Option<(usize, Thread)> {
        let at = next
            + self.threads[next..]
                .iter()
                .position(|thread| thread.is_ready(world) && !self.is_deferred(thread.script))?;
        Some((at, self.threads[at]))
    }

    pub fn put_thread(&mut self, at: usize, thread: Thread) {
        self.threads[at] = thread;
    }

    /// Keeps a new handler's thread if it has to wait, and says whether it fitted.
    pub fn keep(&mut self, thread: Thread) -> bool {
        thread.is_done() || !self.all.has(thread.script) || self.threads.push(thread)
    }

    /// Whether a script has a thread that has yet to finish.
    pub fn is_busy(&self, id: ScriptId) -> bool {
        !self.all[id].main.is_done() || self.threads.iter().any(|it| it.script == id && !it.is_done())
    }

    /// Readies a script's `on stop` handlers for the stop of `scope`, and says whether there are any.
    pub fn start_stop_handlers(&mut self, id: ScriptId, banks: &Banks, scope: ScopeId, awake: bool) -> bool {
        let (script, mut any) = (&self.all[id], false);
        for handler in banks.script(script.code).handlers.iter().filter(|it| it.trigger == Trigger::Stop) {
            any |= self.threads.push(Thread {
                for_stop: Some(scope),
                awake,
                ..Thread::new(id, script.scope, handler.body)
            });
        }
        any
    }

    /// The threads that the stop of `scope` waits for.
    pub fn threads_for_stop(&self, scope: ScopeId) -> impl Iterator<Item = &Thread> {
        self.threads.iter().filter(move |thread| thread.for_stop == Some(scope) && !thread.is_done())
    }

    fn for_each(&mut self, mut act: impl FnMut(&mut Running)) {
        let mut walk = Walk::default();
        while let Some(id) = walk.next(&self.all) {
            act(&mut self.all[id]);
        }
    }

    pub fn alert_handlers(&mut self, changed: Reads) {
        self.for_each(|script| script.stale |= changed);
    }

    /// `news` is what has changed that the handlers have not been alerted to, and the lines of this frame.
    pub fn begin_round<'a>(
        &mut self,
        id: ScriptId,
        banks: &'a Banks,
        news: (Reads, Lines),
        at_end: bool,
    ) -> Option<Round<'a>> {
        if !self.is_deferred(id) {
            return Round::begin(id, &mut self.all[id], banks, news, at_end);
        }
        if !news.1.is_empty() {
            self.all[id].unfinished.get_or_insert_default().lines.merge(&news.1);
        }
        None
    }

    pub fn has_unfinished_round(&self, id: ScriptId) -> bool {
        self.all[id].unfinished.is_some()
    }

    /// Has the conditions of a round that was broken off read when the script next listens.
    pub fn break_off_round(&mut self, id: ScriptId) {
        if self.all.has(id) {
            self.all[id].unread = true;
        }
    }

    /// The line on which a sequence made a call is heard only when that returns, so its handlers have it again. One
    /// that calls does not, or the music would never get past it.
    pub fn serve_again(&mut self, id: ScriptId, banks: &Banks) {
        let script = &mut self.all[id];
        for (number, calls) in banks.script_index(script.code).handler_calls.iter().enumerate() {
            script.served.set(number, *calls && script.served.get(number));
        }
    }

    /// Not while any thread is running, since the others move.
    pub fn drop_done_threads(&mut self) {
        self.threads.retain(|thread| !thread.is_done());
    }

    pub fn elapse(&mut self, frames: u64, world: &impl World) {
        self.for_each(|script| {
            script.main.elapse(frames, world);
            // A script that rests comes back to the very frame that it left, where its handlers have had their turn.
            if !world.rests(script.scope, None) {
                script.served = Flags::default();
            }
        });
        self.drop_done_threads();
        self.threads.iter_mut().for_each(|thread| thread.elapse(frames, world));
    }

    pub fn frames_to_next(&self, clock: &Clock, world: &impl World) -> Option<u64> {
        if self.all.iter().any(|(id, script)| script.unread && !self.is_deferred(id) && world.listens(script.scope)) {
            return Some(1);
        }
        let threads = self.all.iter().map(|(_, script)| &script.main).chain(self.threads.iter());
        let countdowns =
            threads.filter_map(|thread| thread.countdown(world).filter(|_| !self.is_deferred(thread.script)));
        let refuelling = self.budget.has_deferred().then(|| QUANTUM as u64 - clock.now % QUANTUM as u64);
        countdowns.map(|(left, pace)| frames_for(left, pace)).chain(refuelling).min()
    }
}

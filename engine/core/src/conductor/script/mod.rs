//! Running scripts: their threads, and when each of those goes on.

mod expression;
mod handlers;
mod statements;

use super::banks::Asset;
use super::music::HALF_FRAME;
use super::scope::Owner;
use super::state::State;
use super::step::{Cause, Step};
use super::store::{Key, Walk};
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{MAX_HANDLERS, MAX_LOOP_DEPTH, MAX_VARIABLES, Reads};
use dalsegno_format::event::{CodePlace, EventKind, Fault, Readings, Reason};
use dalsegno_format::time::{SECOND, Tick};

/// What one script may spend in a quantum, at about one unit an op: a millisecond or two.
const SCRIPT_FUEL: u32 = 200_000;
/// What all scripts together may spend.
const TOTAL_FUEL: u32 = 4 * SCRIPT_FUEL;
/// The cost of an op that acts on the world.
const ACTION: u32 = 64;

/// One bit for each handler.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Flags([u64; MAX_HANDLERS / 64]);

impl Flags {
    pub fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn set(&mut self, index: usize, on: bool) {
        self.0[index / 64] = self.0[index / 64] & !(1 << (index % 64)) | u64::from(on) << (index % 64);
    }
}

/// One instance of a script.
#[derive(Clone, Debug)]
pub(super) struct Running {
    pub owner: Owner,
    pub code: Asset,
    pub main: Thread,
    pub variables: [i32; MAX_VARIABLES],
    /// What each `when` last found.
    pub truths: Flags,
    /// The handlers that have had their turn on this frame.
    pub served: Flags,
    /// What has changed since the conditions were read.
    stale: Reads,
    /// Its conditions have yet to be read, or one came true after its turn.
    pub unread: bool,
    fuel: (u32, u64),
    /// It is running its opening lines again after a rebuild, and must not start what it has started before.
    pub repeating: bool,
    /// Its threads were taken up from a save.
    pub resumed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Thread {
    pub script: Key,
    pub pc: u32,
    pub counters: [i32; MAX_LOOP_DEPTH],
    pub wait: Wait,
    /// How far past its exact time it is running, which the next wait makes up.
    pub late: i128,
    pub readings: Readings,
    /// The scope whose stop waits for it.
    pub errand: Option<Owner>,
    /// It goes on though its scope is paused: it made the pause and may lift it, or it has a stop to see to.
    pub awake: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Wait {
    Ready,
    /// For the playhead.
    Tick(Tick),
    /// In written time multiplied by the rate. A musical wait keeps the music's pace.
    Time {
        left: i128,
        musical: bool,
    },
    Sound(Key),
    Done,
}

impl Thread {
    pub fn new(script: Key, pc: u32) -> Self {
        let (counters, readings) = Default::default();
        Self { script, pc, counters, wait: Wait::Ready, late: HALF_FRAME, readings, errand: None, awake: false }
    }

    pub fn is_done(&self) -> bool {
        self.wait == Wait::Done
    }
}

/// Whole frames until `left` has passed at `pace` a frame.
pub(super) fn frames_for(left: i128, pace: i128) -> u64 {
    u64::try_from((left.max(0) + pace - 1) / pace).unwrap_or(u64::MAX)
}

impl State {
    /// A player's script runs through pauses and calls. Any other stands still with its owner.
    pub fn script_rests(&self, script: Key) -> bool {
        match self.scripts[script].owner {
            Owner::Player(_) => false,
            Owner::Playback(key) => self.playbacks[key].rests(),
            Owner::Sound(key) => self.sounds[key].scope.held,
        }
    }

    /// Like [`Self::script_rests`], but the work of an `on stop` goes on through any call except its own.
    pub fn work_rests(&self, script: Key, errand: Option<Owner>) -> bool {
        let has_called = || self.playbacks.iter().any(|(_, it)| it.errand == errand && it.is_in_play());
        self.script_rests(script) && (errand.is_none() || self.scope(self.scripts[script].owner).held || has_called())
    }

    fn thread_rests(&self, thread: &Thread) -> bool {
        !thread.awake && self.work_rests(thread.script, thread.errand)
    }

    pub fn all_threads(&self) -> impl Iterator<Item = &Thread> {
        self.scripts.iter().map(|(_, script)| &script.main).chain(self.threads.iter())
    }

    /// Whether a script has a thread that has yet to finish.
    pub fn script_is_busy(&self, script: Key) -> bool {
        !self.scripts[script].main.is_done() || self.threads.iter().any(|it| it.script == script && !it.is_done())
    }
}

impl Step<'_> {
    /// Gives a scope its script, whose main thread is then ready to run.
    pub fn attach_script(&mut self, owner: Owner, index: Option<u32>) -> Option<Key> {
        let code = Asset { bank: self.state.scope(owner).bank, index: index? };
        let (truths, served) = Default::default();
        let running = Running {
            owner,
            code,
            main: Thread::new(self.state.scripts.next_key(), 0),
            variables: [0; MAX_VARIABLES],
            truths,
            served,
            stale: Reads::NOTHING,
            unread: true,
            fuel: (0, super::NEVER),
            repeating: false,
            resumed: false,
        };
        let key = self.state.scripts.insert(running);
        if key.is_none() {
            self.tell_full("running scripts", Some(owner), Cause::NONE);
        }
        self.state.scope_mut(owner).script = key;
        self.state.unsettled = true;
        key
    }

    pub fn end_script(&mut self, script: Key) {
        self.state.scripts.remove(script);
        for at in 0..self.state.threads.len() {
            let thread = &mut self.state.threads[at];
            if thread.script == script {
                thread.wait = Wait::Done;
                thread.errand.into_iter().for_each(|owner| self.state.doubt(owner));
            }
        }
        // This has its binds cleared away.
        self.state.changed |= Reads::PLAYING;
    }

    pub fn place_of(&self, script: Key, pc: u32) -> CodePlace {
        let code = self.state.scripts[script].code;
        CodePlace { bank: self.banks.get(code.bank).serial, script: code.index, pc }
    }

    fn cause_of(&self, thread: &Thread, pc: u32) -> Cause {
        Cause { source: Some(self.place_of(thread.script, pc)), reason: Some(Reason::Script(thread.readings)) }
    }

    /// Charges a script for its work. One that cannot pay is stopped and reported, and this gives `false`.
    fn spend(&mut self, thread: &Thread, cost: u32) -> bool {
        let quantum = self.state.now / QUANTUM as u64;
        let draw = |(left, filled): &mut (u32, u64), full| {
            *left = if std::mem::replace(filled, quantum) == quantum { *left } else { full }.saturating_sub(cost);
            *left > 0
        };
        let script = &mut self.state.scripts[thread.script];
        if draw(&mut script.fuel, SCRIPT_FUEL) && draw(&mut self.state.fuel, TOTAL_FUEL) {
            return true;
        }
        let owner = script.owner;
        self.tell(EventKind::Error(Fault::Spin), Some(owner), self.cause_of(thread, thread.pc));
        self.state.scope_mut(owner).script = None;
        self.end_script(thread.script);
        self.state.doubt(owner);
        false
    }

    /// The pace at which a wait runs down, if it does.
    fn pace_of(&self, thread: &Thread, musical: bool) -> Option<i128> {
        let music = self.music_of(self.state.scripts[thread.script].owner).filter(|_| musical);
        match music.map(|key| &self.state.playbacks[key]) {
            _ if self.state.thread_rests(thread) => None,
            Some(playback) => (thread.awake || !playback.scope.held).then_some(playback.pace),
            None => Some(SECOND),
        }
    }

    fn elapsed(&self, thread: &Thread, frames: u64) -> Wait {
        let Wait::Time { left, musical } = thread.wait else { return thread.wait };
        Wait::Time { left: left - self.pace_of(thread, musical).unwrap_or(0) * i128::from(frames), musical }
    }

    pub fn elapse_scripts(&mut self, frames: u64) {
        let mut scripts = Walk::default();
        while let Some(key) = scripts.next(&self.state.scripts) {
            self.state.scripts[key].main.wait = self.elapsed(&self.state.scripts[key].main, frames);
            // A script that rests comes back to the very frame that it left, where its handlers have had their turn.
            if !self.state.script_rests(key) {
                self.state.scripts[key].served = Flags::default();
            }
        }
        self.state.threads.retain(|thread| !thread.is_done());
        for at in 0..self.state.threads.len() {
            self.state.threads[at].wait = self.elapsed(&self.state.threads[at], frames);
        }
    }

    pub fn frames_to_scripts(&self) -> Option<u64> {
        let wait = |thread: &Thread| match thread.wait {
            Wait::Time { left, musical } => Some(frames_for(left, self.pace_of(thread, musical)?)),
            _ => None,
        };
        let unread = self.state.scripts.iter().any(|(key, script)| script.unread && self.is_listening(key));
        if unread { Some(1) } else { self.state.all_threads().filter_map(wait).min() }
    }

    fn is_ready(&self, thread: &Thread) -> bool {
        let due = match (thread.wait, self.state.scripts[thread.script].owner) {
            (Wait::Ready, _) => true,
            (Wait::Tick(tick), Owner::Playback(key)) => tick <= self.state.playbacks[key].tick,
            (Wait::Time { left, .. }, _) => left <= 0,
            (Wait::Sound(sound), _) => !self.state.sounds.has(sound),
            (Wait::Tick(_) | Wait::Done, _) => false,
        };
        due && !self.state.thread_rests(thread)
    }

    /// Runs a scope's main thread, if it is ready.
    pub fn run_main(&mut self, owner: Owner) {
        let Some(script) = self.state.scope(owner).script else { return };
        if self.is_ready(&self.state.scripts[script].main) {
            let thread = self.run(self.state.scripts[script].main, true);
            if self.state.scripts.has(script) {
                let running = &mut self.state.scripts[script];
                (running.main, running.repeating) = (thread, false);
            }
        }
    }

    /// Runs the threads of sounds and of handlers whose wait is over.
    pub fn run_threads(&mut self) {
        let mut scripts = Walk::default();
        while let Some(key) = scripts.next(&self.state.scripts) {
            if let owner @ Owner::Sound(_) = self.state.scripts[key].owner {
                self.run_main(owner);
            }
        }
        let mut next = 0;
        while let Some(thread) = self.state.threads.get(next) {
            if self.is_ready(thread) {
                self.state.threads[next] = self.run(*thread, false);
            }
            next += 1;
        }
    }
}

//! One line of execution in a script, and what it waits for.

use super::world::World;
use crate::conductor::clock::HALF_FRAME;
use crate::conductor::ids::{ScopeId, ScriptId, SoundId};
use crate::conductor::restoring::Restoring;
use crate::conductor::tree::Tree;
use dalsegno_format::bank::MAX_LOOP_DEPTH;
use dalsegno_format::event::Readings;
use dalsegno_format::save::{SavedThread, SavedWait};
use dalsegno_format::time::{SECOND, Tick};

#[derive(Clone, Copy, Debug)]
pub struct Thread {
    pub script: ScriptId,
    pub scope: ScopeId,
    pub pc: u32,
    pub(super) counters: [i32; MAX_LOOP_DEPTH],
    pub wait: Wait,
    /// How far past its exact time it is running, which the next wait makes up.
    pub late: i128,
    pub readings: Readings,
    /// The scope whose stop waits for it.
    pub for_stop: Option<ScopeId>,
    /// It goes on though its scope is suspended: it made the pause and may lift it, or it has a stop to see to.
    pub awake: bool,
    /// It passes over the statements that lie behind where its playback came in.
    pub is_catching_up: bool,
    /// Where a sequence's main thread stood in the music when it was deferred, until it next waits.
    pub deferred_at: Option<Tick>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wait {
    Ready,
    /// For the transport.
    Tick(Tick),
    /// In written time multiplied by the rate. A musical wait keeps the music's pace.
    Time {
        left: i128,
        musical: bool,
    },
    Sound(SoundId),
    Done,
}

impl Thread {
    pub fn new(script: ScriptId, scope: ScopeId, pc: u32) -> Self {
        let (counters, readings) = Default::default();
        Self {
            script,
            scope,
            pc,
            counters,
            wait: Wait::Ready,
            late: HALF_FRAME,
            readings,
            for_stop: None,
            awake: false,
            is_catching_up: false,
            deferred_at: None,
        }
    }

    pub fn is_done(&self) -> bool {
        self.wait == Wait::Done
    }

    /// Whether it waits for something that is still to come.
    pub fn lets_time_pass(&self) -> bool {
        matches!(self.wait, Wait::Tick(_) | Wait::Sound(_) | Wait::Time { left: 1.., .. })
    }

    pub fn rests(&self, world: &impl World) -> bool {
        !self.awake && world.rests(self.scope, self.for_stop)
    }

    pub(super) fn is_ready(&self, world: &impl World) -> bool {
        let due = match self.wait {
            Wait::Ready => true,
            Wait::Tick(tick) => world.tick(self.scope).is_some_and(|now| tick <= now),
            Wait::Time { left, .. } => left <= 0,
            Wait::Sound(sound) => !world.is_playing(sound),
            Wait::Done => false,
        };
        due && !self.rests(world)
    }

    /// What is left of a timed wait, and the pace at which it runs down, if it does.
    pub(super) fn countdown(&self, world: &impl World) -> Option<(i128, i128)> {
        let Wait::Time { left, musical } = self.wait else { return None };
        let (pace, suspended) = musical.then(|| world.pace(self.scope)).flatten().unwrap_or((SECOND, false));
        (!self.rests(world) && (self.awake || !suspended)).then_some((left, pace))
    }

    pub(super) fn elapse(&mut self, frames: u64, world: &impl World) {
        if let (Some((_, pace)), Wait::Time { left, .. }) = (self.countdown(world), &mut self.wait) {
            *left -= pace * i128::from(frames);
        }
    }

    /// Ends its wait, and gives the tick if it was for one.
    pub fn wake(&mut self) -> Option<Tick> {
        match std::mem::replace(&mut self.wait, Wait::Ready) {
            Wait::Time { left, .. } => self.late = -left,
            Wait::Sound(_) => self.late = HALF_FRAME,
            Wait::Tick(tick) => return Some(tick),
            Wait::Ready | Wait::Done => {}
        }
        None
    }

    pub(super) fn saved(&self, tree: &Tree, entry: Option<u32>) -> SavedThread {
        let Self {
            pc,
            counters,
            wait,
            late,
            for_stop,
            awake,
            script: _,
            scope: _,
            readings: _,
            is_catching_up: _,
            deferred_at: _,
        } = *self;
        let (pc, wait) = match wait {
            // It runs its `At` again, wherever that now stands.
            Wait::Tick(_) => (pc - 1, SavedWait::Ready),
            Wait::Sound(sound) if tree.has(sound.into()) => (pc, SavedWait::Sound(tree[sound].serial)),
            Wait::Ready | Wait::Sound(_) => (pc, SavedWait::Ready),
            Wait::Time { left, musical } => (pc, SavedWait::Time { left, musical }),
            Wait::Done => (pc, SavedWait::Done),
        };
        SavedThread { pc, counters, wait, late, for_stop: for_stop.map(|scope| tree[scope].serial), awake, entry }
    }

    pub(super) fn restored(script: ScriptId, scope: ScopeId, saved: SavedThread, restoring: &Restoring) -> Self {
        let SavedThread { pc, counters, wait, late, for_stop, awake, entry: _ } = saved;
        let wait = match wait {
            SavedWait::Ready => Wait::Ready,
            SavedWait::Time { left, musical } => Wait::Time { left: restoring.time(left), musical },
            SavedWait::Sound(id) => restoring.sound(id).map_or(Wait::Ready, Wait::Sound),
            SavedWait::Done => Wait::Done,
        };
        let (late, for_stop) = (late.clamp(0, 10 * SECOND), for_stop.and_then(|id| restoring.scope(id)));
        Self {
            script,
            scope,
            pc,
            counters,
            wait,
            late,
            readings: Readings::default(),
            for_stop,
            awake,
            is_catching_up: false,
            deferred_at: None,
        }
    }

    #[cfg(feature = "explore")]
    pub(super) fn fingerprint(&self, digest: &crate::conductor::digest::Digest, h: &mut impl std::hash::Hasher) {
        let Self {
            scope,
            pc,
            counters,
            wait,
            awake,
            for_stop,
            script: _,
            late: _,
            readings: _,
            is_catching_up: _,
            deferred_at: _,
        } = *self;
        let wait = match wait {
            Wait::Done => return,
            Wait::Ready => (0, 0),
            Wait::Tick(tick) => (1, tick as u64),
            Wait::Time { left, .. } => (2, digest.time(left)),
            Wait::Sound(sound) => (3, digest.age(Some(sound)).map_or(u64::MAX, |age| age as u64)),
        };
        let used = counters.iter().rposition(|counter| *counter != 0).map_or(0, |last| last + 1);
        std::hash::Hash::hash(&(digest.age(Some(scope)), pc, wait, &counters[..used], awake, digest.age(for_stop)), h);
    }
}

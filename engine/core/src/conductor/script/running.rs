//! One script being run.

use super::fuel::Account;
use super::thread::Thread;
use crate::conductor::banks::Asset;
use crate::conductor::ids::{ScopeId, ScriptId};
use crate::conductor::lines::Lines;
use dalsegno_format::bank::{MAX_HANDLERS, MAX_VARIABLES, Op, Reads, Target};

/// One bit for each handler.
#[derive(Clone, Debug, Default)]
pub struct Flags([u64; MAX_HANDLERS / 64]);

impl Flags {
    pub fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn set(&mut self, index: usize, on: bool) {
        self.0[index / 64] = self.0[index / 64] & !(1 << (index % 64)) | u64::from(on) << (index % 64);
    }
}

/// What is left of a round of the handlers that had to wait for fuel.
#[derive(Clone, Debug, Default)]
pub struct Unfinished {
    /// The number of the handler that is next.
    pub next: u16,
    pub unread: bool,
    pub stale: Reads,
    /// The latest lines that it has missed.
    pub lines: Lines<2>,
}

/// Anyone may read a running script; only the scripts change one.
#[derive(Clone, Debug)]
pub struct Running {
    pub scope: ScopeId,
    pub code: Asset,
    pub main: Thread,
    pub variables: [i32; MAX_VARIABLES],
    /// What each `when` last found.
    pub(super) truths: Flags,
    /// The handlers that have had their turn on this frame.
    pub(super) served: Flags,
    /// What has changed since the conditions were read.
    pub(super) stale: Reads,
    /// Its conditions have yet to be read, or one came true after its turn.
    pub(super) unread: bool,
    /// A bit for each variable that may have a motion on it.
    pub(super) moving: u128,
    pub(super) account: Account,
    pub(super) unfinished: Option<Unfinished>,
    /// It runs its opening lines again after a rebuild, and must not start what it has started before.
    pub rerunning: bool,
    /// Its threads were taken up from a save.
    pub resumed: bool,
}

impl Running {
    #[inline(always)]
    pub(super) fn may_move(&self, variable: u16) -> bool {
        self.moving != 0 && self.moving >> variable & 1 == 1
    }

    /// The value of a constant or a variable, and how many ops it counts as.
    #[inline(always)]
    pub(super) fn operand(&self, op: &Op) -> Option<(i32, i32)> {
        match *op {
            Op::Push(value) => Some((value, 1)),
            Op::Get(Target::Variable(slot)) => Some((self.variables[usize::from(slot)], 2)),
            _ => None,
        }
    }

    pub(super) fn new(id: ScriptId, scope: ScopeId, code: Asset) -> Self {
        Self {
            scope,
            code,
            main: Thread::new(id, scope, 0),
            variables: [0; MAX_VARIABLES],
            truths: Flags::default(),
            served: Flags::default(),
            stale: Reads::NOTHING,
            unread: true,
            moving: 0,
            account: Account::NEW,
            unfinished: None,
            rerunning: false,
            resumed: false,
        }
    }
}

//! What scripts may spend: time, which runs out for a quantum, and ops, which run out only in a loop with no wait.

use crate::conductor::clock::NEVER;

/// The [work](crate::conductor::work) of all scripts in a quantum at 48 kHz: about a quarter of its time.
const WORK: i64 = 600_000;
/// The most that one script takes of that, in hundredths.
const OWN_PERCENT: i64 = 40;
/// The ops that one script may run without letting time pass.
const OPS: i64 = 200_000;
/// What an op that acts on the world counts as.
pub const ACTION_OPS: i32 = 64;

/// Why a script cannot go on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    /// It must wait for the next quantum.
    Deferred,
    /// It does not let time pass, and is to be stopped.
    Spinning,
}

/// The work that is left for this quantum.
///
/// Scripts that were deferred in the last one share half of it equally, so that they neither starve one another nor
/// hold up the rest. A statement is finished once it is begun, and what it overdraws is owed.
#[derive(Clone, Debug)]
pub struct Budget {
    quantum: u64,
    full: i64,
    for_timely: i64,
    for_late: i64,
    /// What each late script gets; 0 if there is none.
    share: i64,
    /// The scripts that have been deferred in this quantum.
    deferred: u32,
    /// For when nothing may be deferred: the ops of all scripts together.
    ops: i64,
}

/// One script's part of the budget.
#[derive(Clone, Copy, Debug)]
pub struct Account {
    quantum: u64,
    work: i64,
    ops: i64,
    /// It was deferred in the quantum before this one.
    is_late: bool,
    is_deferred: bool,
}

impl Budget {
    pub fn new(rate: u32) -> Self {
        let full = WORK * 48_000 / i64::from(rate);
        Self { quantum: NEVER, full, for_timely: 0, for_late: 0, share: 0, deferred: 0, ops: 0 }
    }

    /// For scripts that are never deferred.
    pub fn of_ops(ops: i64) -> Self {
        Self { quantum: 0, ops, ..Self::new(48_000) }
    }

    pub fn turn_to(&mut self, quantum: u64) {
        if quantum == self.quantum {
            return;
        }
        let is_next = self.quantum.checked_add(1) == Some(quantum);
        let (late, owed) = (i64::from(self.deferred), |left: i64| if is_next { left.min(0) } else { 0 });
        let for_late = if late > 0 { self.full / 2 } else { 0 };
        self.for_timely = owed(self.for_timely) + self.full - for_late;
        self.for_late = owed(self.for_late) + for_late;
        (self.quantum, self.share, self.deferred, self.ops) = (quantum, for_late / late.max(1), 0, 4 * OPS);
    }

    pub fn has_deferred(&self) -> bool {
        self.deferred > 0
    }
}

impl Account {
    pub const NEW: Self = Self { quantum: NEVER, work: 0, ops: 0, is_late: false, is_deferred: false };

    pub fn is_deferred(&self, budget: &Budget) -> bool {
        self.is_deferred && self.quantum == budget.quantum
    }
}

/// An account, opened for the present quantum.
pub struct Fuel<'a> {
    account: &'a mut Account,
    budget: &'a mut Budget,
    may_defer: bool,
}

impl<'a> Fuel<'a> {
    pub fn open(account: &'a mut Account, budget: &'a mut Budget, may_defer: bool) -> Self {
        if account.quantum != budget.quantum {
            let is_next = account.quantum.checked_add(1) == Some(budget.quantum);
            let is_late = is_next && account.is_deferred;
            let allowed = if is_late { budget.share } else { budget.full * OWN_PERCENT / 100 };
            let (work, ops) =
                (allowed + if is_next { account.work.min(0) } else { 0 }, if is_late { account.ops } else { OPS });
            *account = Account { quantum: budget.quantum, work, ops, is_late, is_deferred: false };
        }
        Self { account, budget, may_defer }
    }

    fn pool(&mut self) -> &mut i64 {
        if self.account.is_late { &mut self.budget.for_late } else { &mut self.budget.for_timely }
    }

    /// How many ops may run before this must be asked again. Only `between_statements` can a script be deferred.
    pub fn grant(&mut self, between_statements: bool) -> Result<i32, Halt> {
        let ops = if self.may_defer { self.account.ops } else { self.account.ops.min(self.budget.ops) };
        let work = if self.may_defer { self.account.work.min(*self.pool()) } else { ops };
        if ops <= 0 {
            return Err(Halt::Spinning);
        }
        if work <= 0 && between_statements {
            self.budget.deferred += u32::from(!std::mem::replace(&mut self.account.is_deferred, true));
            return Err(Halt::Deferred);
        }
        Ok(ops.min(work).max(1) as i32)
    }

    /// An op counts as a unit of work too.
    pub fn spend_ops(&mut self, ops: i32) {
        self.account.ops -= i64::from(ops);
        self.budget.ops -= i64::from(ops);
        self.spend_work(ops as u32);
    }

    /// For work that is about to be spent as if it were ops.
    pub fn refund_ops(&mut self, ops: i32) {
        self.account.ops += i64::from(ops);
        self.budget.ops += i64::from(ops);
    }

    pub fn spend_work(&mut self, work: u32) {
        if self.may_defer {
            self.account.work -= i64::from(work);
            *self.pool() -= i64::from(work);
        }
    }

    /// A thread has begun to wait, so its script is not spinning. Where nothing is deferred, only ops bound the time.
    pub fn note_wait(&mut self) {
        if self.may_defer {
            self.account.ops = OPS;
        }
    }
}

//! Tells the caller how far the encoding has come.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use dalsegno_format::bank::Index;

/// Takes how many samples are done, and how many are known of so far.
pub(super) type Listener = dyn Fn(usize, usize) + Send + Sync;

pub(super) struct Progress<'a> {
    listener: Option<&'a Listener>,
    /// A stem is asked for twice: first for its length, and then with its labels.
    done: Mutex<HashSet<Index>>,
}

impl<'a> Progress<'a> {
    pub fn new(listener: Option<&'a Listener>) -> Self {
        Self { listener, done: Mutex::default() }
    }

    /// With nothing done.
    pub fn afresh(&self) -> Self {
        Self::new(self.listener)
    }

    /// Does the work on one of `total` samples.
    pub fn during<T>(&self, sample: Index, total: usize, work: impl FnOnce() -> T) -> T {
        self.tell(None, total);
        let outcome = work();
        self.tell(Some(sample), total);
        outcome
    }

    fn tell(&self, finished: Option<Index>, total: usize) {
        let Some(listener) = self.listener else { return };
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        done.extend(finished);
        listener(done.len(), total);
    }
}

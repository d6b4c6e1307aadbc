//! A save that has been asked for.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::shared::Shared;
use super::waiting::wait_for;
use crate::error::Result;
use crate::render::Job;

/// A save that the renderer makes when it next runs.
#[must_use = "the bytes are collected from this"]
pub struct PendingSave {
    shared: Arc<Shared>,
    result: Arc<OnceLock<Vec<u8>>>,
}

impl PendingSave {
    pub(super) fn new(shared: Arc<Shared>) -> Result<Self> {
        let result = Arc::new(OnceLock::new());
        let mut state = shared.lock();
        let job = Job::Capture { save: state.banks.empty_save(), result: result.clone() };
        state.start(job)?;
        drop(state);
        Ok(Self { shared, result })
    }

    /// The save, if it has been made. Should the state not fit, it is empty and an error event says so.
    pub fn bytes(&self) -> Option<&[u8]> {
        drop(self.shared.lock());
        self.result.get().map(Vec::as_slice)
    }

    /// Waits for the save, which takes about one buffer. It gives `None` if nothing is rendering.
    pub fn wait(&self, at_most: Duration) -> Option<&[u8]> {
        wait_for(at_most, || self.bytes())
    }
}

impl std::fmt::Debug for PendingSave {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PendingSave").finish_non_exhaustive()
    }
}

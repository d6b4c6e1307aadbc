//! Saving and restoring the musical state.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use dalsegno_core::conductor::Conductor;
use dalsegno_format::save::Save;

use super::{Engine, script};
use crate::channel::Action;
use crate::render::Job;
use crate::{Error, ErrorKind, Result};

/// A save that the renderer makes when it next runs.
#[derive(Debug)]
#[must_use = "the bytes are collected from this"]
pub struct PendingSave {
    engine: Engine,
    result: Arc<OnceLock<Vec<u8>>>,
}

impl PendingSave {
    /// The save, if it has been made. Should the state not fit, it is empty and an error event says so.
    pub fn bytes(&self) -> Option<&[u8]> {
        drop(self.engine.shared().lock());
        self.result.get().map(Vec::as_slice)
    }

    /// Waits for the save, which takes about one buffer. It gives `None` if nothing is rendering.
    pub fn wait(&self, at_most: Duration) -> Option<&[u8]> {
        let begun = Instant::now();
        while self.bytes().is_none() && begun.elapsed() < at_most {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.bytes()
    }
}

impl Engine {
    /// Saves the whole musical state, even in mid-note. The bytes can be restored on a rebuilt bank.
    pub fn save(&self) -> Result<PendingSave> {
        let mut state = self.shared().lock();
        let result = Arc::new(OnceLock::new());
        let job = Job::Capture { save: Conductor::empty_save(&state.config.capacities()), result: result.clone() };
        state.post(Action::Job(Box::new(job)), || None)?;
        Ok(PendingSave { engine: self.clone(), result })
    }

    /// Goes back to a save, whose banks should be loaded first. A damaged one is refused, and playback is untouched.
    ///
    /// What the game has set on buses stays as it is, since that is usually the player's volume sliders.
    pub fn restore(&self, bytes: &[u8]) -> Result<()> {
        self.restore_some(bytes, false)
    }

    pub(crate) fn restore_some(&self, bytes: &[u8], everything: bool) -> Result<()> {
        let save = Save::from_bytes(bytes).map_err(|error| Error::new(ErrorKind::Save, error))?;
        let highest = save.highest_handle().map_or(0, |handle| handle.0.min(u64::MAX / 2));
        let mut state = self.shared().lock();
        let job = Job::Restore { save, everything };
        state.post(Action::Job(Box::new(job)), || Some(script::restore_line(bytes, everything)))?;
        // The sounds in it keep their handles, which may be another run's.
        state.last_handle = state.last_handle.max(highest);
        state.has_history = true;
        state.written.clear();
        Ok(())
    }
}

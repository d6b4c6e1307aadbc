//! Calls that land together.

use std::ops::Deref;
use std::sync::{Arc, PoisonError};

use super::controls::Controls;
use super::state::Shared;
use crate::channel::NOW;
use crate::error::Result;

/// Calls that land on one frame, so that no script sees some of them without the rest. Dropping it drops them.
///
/// ```
/// # fn report(engine: &dalsegno::Engine) -> dalsegno::Result<()> {
/// let batch = engine.batch();
/// batch.set("numberofenemies", 0);
/// batch.set("kills", 1);
/// batch.submit()?;
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
#[must_use = "a batch does nothing until it is submitted"]
pub struct Batch {
    controls: Controls,
}

impl Batch {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self { controls: Controls { shared, collected: Some(Default::default()) } }
    }

    /// Sends the calls made so far and leaves the batch empty. If it is refused it keeps them, and none is carried
    /// out. A batch of nothing but writes, moves, bus settings and stops is never refused.
    pub fn submit(&self) -> Result<()> {
        self.submit_at(NOW)
    }

    /// The same, on exactly this frame of the [`crate::Clock`], or at once if that frame has been rendered.
    pub fn submit_at(&self, frame: u64) -> Result<()> {
        let mut state = self.controls.shared.lock();
        if let Some(collected) = &self.controls.collected {
            let mut commands = collected.lock().unwrap_or_else(PoisonError::into_inner);
            state.send(&commands, frame)?;
            commands.clear();
        }
        Ok(())
    }
}

impl Deref for Batch {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

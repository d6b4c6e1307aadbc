//! Calls that land together.

use std::ops::Deref;
use std::sync::{Arc, PoisonError};

use dalsegno_format::command::Command;

use super::controls::Controls;
use super::shared::Shared;
use super::state::State;
use crate::channel::NOW;
use crate::error::Result;
use crate::name::Name;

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
        self.send(&mut |state, commands| state.send(commands, frame))
    }

    /// The same, when a player's [count of beats](crate::Song::count) comes to `count`, or at once if it is past that.
    /// A pause or a change of tempo moves the calls with the music, and a save holds them. If the player stops first,
    /// they are dropped.
    ///
    /// ```
    /// # fn strike(engine: &dalsegno::Engine, song: dalsegno::Song) -> dalsegno::Result<()> {
    /// let batch = engine.batch();
    /// batch.play("hit")?;
    /// batch.submit_on("main", song.count.ceil() + 1.0)
    /// # }
    /// ```
    pub fn submit_on<'a>(&self, player: impl Into<Name<'a>>, count: f64) -> Result<()> {
        let player = player.into();
        self.send(&mut |state, commands| state.send_on(commands, state.banks.player(player)?, count))
    }

    fn send(&self, send: &mut dyn FnMut(&mut State, &[Command]) -> Result<()>) -> Result<()> {
        let mut state = self.controls.shared.lock();
        if let Some(collected) = &self.controls.collected {
            let mut commands = collected.lock().unwrap_or_else(PoisonError::into_inner);
            send(&mut state, &commands)?;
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

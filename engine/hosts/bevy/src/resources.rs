//! The two halves of the engine, as resources.

use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};

use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use dalsegno::{Engine, Renderer, RestoreOptions};

/// The [`Engine`], with all its calls. They need only `Res`, so systems that use it can run side by side.
#[derive(Resource, Debug)]
pub struct Dalsegno {
    engine: Engine,
    restores: AtomicU32,
}

impl Dalsegno {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine, restores: AtomicU32::new(0) }
    }

    /// [`Engine::restore`], after which emitters and listeners return to where their entities are.
    pub fn restore(&self, bytes: &[u8]) -> dalsegno::Result<()> {
        self.engine.restore(bytes).inspect(|()| self.count_restore())
    }

    /// The same for [`Engine::restore_with`].
    pub fn restore_with(&self, bytes: &[u8], options: &RestoreOptions) -> dalsegno::Result<()> {
        self.engine.restore_with(bytes, options).inspect(|()| self.count_restore())
    }

    fn count_restore(&self) {
        self.restores.fetch_add(1, Ordering::Release);
    }

    /// Whether a save has been restored since the last call with this counter.
    pub(crate) fn restored_since(&self, seen: &mut u32) -> bool {
        let restores = self.restores.load(Ordering::Acquire);
        std::mem::replace(seen, restores) != restores
    }
}

impl Deref for Dalsegno {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.engine
    }
}

/// Where the audio comes from if the plug-in is [pulled](crate::DalsegnoPlugin::pulled).
#[derive(Resource)]
pub struct PulledOutput(SyncCell<Renderer>);

impl PulledOutput {
    pub(crate) fn new(renderer: Renderer) -> Self {
        Self(SyncCell::new(renderer))
    }

    /// For rendering in a system or a test.
    pub fn renderer(&mut self) -> &mut Renderer {
        self.0.get()
    }

    /// For moving into an audio callback of the game's own.
    pub fn into_renderer(self) -> Renderer {
        SyncCell::to_inner(self.0)
    }
}

/// Whether a call found the queue full, and so is to be made again on the next frame.
pub(crate) fn is_full<T>(result: &dalsegno::Result<T>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == dalsegno::ErrorKind::Full)
}

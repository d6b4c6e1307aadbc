//! The game's handle.

use std::ops::Deref;
use std::sync::Arc;

use super::{Batch, Controls, Shared};
use crate::words::Kind;
use crate::{Clock, Config, Meter, Name, Renderer, Result, Stats};

/// The game's handle to an engine. Clone it freely: any thread may use it, and none ever waits for the audio.
///
/// Calls take effect in the order made, on the first frame that has not been rendered. Those that play and change
/// things are listed under [`Controls`].
pub struct Engine {
    controls: Controls,
}

impl Engine {
    /// Makes an engine whose audio the host pulls from the [`Renderer`].
    pub fn new(config: &Config) -> Result<(Self, Renderer)> {
        let (shared, renderer) = super::create(config)?;
        Ok((Self { controls: Controls::immediate(shared) }, renderer))
    }

    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.controls.shared
    }

    /// Collects calls that are to land together, now or on a chosen frame.
    pub fn batch(&self) -> Batch {
        Batch::new(self.shared().clone())
    }

    /// A global register's value, or `None` if no loaded bank has one of that name.
    pub fn get<'a>(&self, register: impl Into<Name<'a>>) -> Option<u8> {
        let (state, id) = (self.shared().lock(), register.into().id);
        let declared = state.register(id).filter(|register| !register.local)?;
        let status = state.status.get();
        let unseen = state.written.get(&id).filter(|(serial, _)| *serial > status.seen).map(|(_, value)| *value);
        let rendered = || status.registers.iter().find(|(name, _)| *name == id).map(|(_, value)| *value);
        Some(unseen.or_else(rendered).unwrap_or(declared.default))
    }

    /// What is being heard now, with the limiter's and the device's latency allowed for.
    pub fn clock(&self) -> Clock {
        let state = &mut *self.shared().lock();
        let (status, rate) = (state.status.get(), state.config.rate);
        state.last_heard = state.last_heard.max(status.buffer.heard_now(rate));
        Clock { rate, heard: state.last_heard, rendered: status.rendered, beat: status.beats.at(state.last_heard) }
    }

    /// A bus's recent level, or `None` if no loaded bank has one of that name. The root is `master`.
    pub fn meter<'a>(&self, bus: impl Into<Name<'a>>) -> Option<Meter> {
        let (state, id) = (self.shared().lock(), bus.into().id);
        let rendered = state.status.get().meters.iter().find(|(name, _)| *name == id).map(|(_, meter)| *meter);
        state.has(Kind::Bus, id).then(|| rendered.unwrap_or_default())
    }

    /// Voice counts and the renderer's load.
    pub fn stats(&self) -> Stats {
        self.shared().lock().status.get().stats
    }
}

impl Clone for Engine {
    fn clone(&self) -> Self {
        Self { controls: Controls::immediate(self.shared().clone()) }
    }
}

impl Deref for Engine {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

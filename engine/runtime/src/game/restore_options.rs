//! How much of a save is restored.

use crate::name::Name;

/// For [`Engine::restore_with`](crate::Engine::restore_with).
///
/// ```
/// let quick_load = dalsegno::RestoreOptions::default().keep("music").keep("ambience");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RestoreOptions<'a> {
    pub(crate) keep: Vec<Name<'a>>,
}

impl<'a> RestoreOptions<'a> {
    /// Leaves all that is on this bus, or one below it, playing as it is, and brings back nothing that was on it. Up to
    /// 16 can be kept.
    pub fn keep(mut self, bus: impl Into<Name<'a>>) -> Self {
        self.keep.push(bus.into());
        self
    }
}

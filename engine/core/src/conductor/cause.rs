//! Who asked for something, and why, for the events that it leads to.

use super::ids::ScopeId;
use dalsegno_format::event::{CodePlace, Reason};

#[derive(Clone, Copy, Debug, Default)]
pub struct Cause {
    pub statement: Option<CodePlace>,
    pub reason: Option<Reason>,
}

impl Cause {
    pub const NONE: Self = Self { statement: None, reason: None };
    pub const GAME: Self = Self::because(Reason::Game);
    pub const RESTORED: Self = Self::because(Reason::Restored);

    pub const fn because(reason: Reason) -> Self {
        Self { statement: None, reason: Some(reason) }
    }

    pub fn with(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Asker {
    /// `None` for the game.
    pub scope: Option<ScopeId>,
    pub cause: Cause,
    /// In an `on stop` handler: the scope whose stop waits for what is asked.
    pub for_stop: Option<ScopeId>,
}

impl Asker {
    pub const GAME: Self = Self::new(None, Cause::GAME);

    pub const fn new(scope: Option<ScopeId>, cause: Cause) -> Self {
        Self { scope, cause, for_stop: None }
    }
}

//! The game's end of a tool's connection. It has threads of its own, and calls the engine as any other thread would.

mod listener;
mod reporter;
mod session;
mod visit;

pub(super) use self::listener::Listening;
pub(crate) use self::visit::serve;

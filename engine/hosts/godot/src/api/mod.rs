//! What scripts call: the singleton, and the objects that it gives out.

mod event;
mod readings;
mod signals;
mod singleton;
mod streams;

pub use self::signals::{disconnect_signals, emit_signals};

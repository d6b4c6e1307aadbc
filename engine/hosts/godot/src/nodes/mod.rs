//! The nodes. Those of 2D and of 3D differ only in their `space`, so a macro writes both classes of each pair.

mod area;
mod emitter;
mod emitter_state;
mod listener;
mod player;
mod restore;
mod space;
mod zones;

pub use self::listener::place_listener;
pub use self::restore::follow_restore;

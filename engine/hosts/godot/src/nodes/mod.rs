//! The nodes. Those of 2D and of 3D differ only in their `space`, so a macro writes both classes of each pair.

mod area;
mod emitter;
mod listener;
mod player;
mod space;

use godot::prelude::*;

use crate::output;

pub use self::listener::place_listener;

/// The group of the nodes that tell the engine where they are.
const PLACED: &str = "_dalsegno_placed";

/// Sent to those after a restore, which has moved every emitter and listener back. Godot's own stop far below.
const NOTIFICATION_RESTORED: i32 = 734_000;

pub fn place_again() {
    if let Some(mut tree) = output::tree() {
        tree.call_deferred("notify_group", &[PLACED.to_variant(), NOTIFICATION_RESTORED.to_variant()]);
    }
}

//! A restore puts every emitter and listener back where it was in the save, so the nodes then say where they are.

use std::sync::atomic::{AtomicU64, Ordering};

use godot::prelude::*;

use crate::output;

/// The group of the nodes that are told.
pub const PLACED: &str = "_dalsegno_placed";

/// Godot's own notifications stop far below this.
pub const NOTIFICATION_RESTORED: i32 = 734_000;

static RESTORES: AtomicU64 = AtomicU64::new(0);

pub fn restores() -> u64 {
    RESTORES.load(Ordering::Relaxed)
}

pub fn follow_restore() {
    RESTORES.fetch_add(1, Ordering::Relaxed);
    if let Some(mut tree) = output::tree() {
        tree.call_deferred("notify_group", &[PLACED.to_variant(), NOTIFICATION_RESTORED.to_variant()]);
    }
}

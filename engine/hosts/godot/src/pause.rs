//! Pauses the buses while the scene tree is paused.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use dalsegno::{Engine, EntryKind, Id, Time};
use godot::prelude::*;

use crate::session::status;
use crate::{output, settings};

thread_local! {
    /// While the tree is paused, the buses that have been paused for it.
    static PAUSE: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

static IS_RESTORED: AtomicBool = AtomicBool::new(false);

/// A save that was made in a pause menu has that menu's snapshot, and one that was not lacks it.
pub fn follow_restore() {
    IS_RESTORED.store(true, Ordering::Relaxed);
}

pub fn follow_tree(engine: &Engine) {
    let is_paused = output::tree().is_some_and(|tree| tree.is_paused());
    if IS_RESTORED.swap(false, Ordering::Relaxed) {
        set_snapshot(engine, is_paused);
    }
    PAUSE.with_borrow_mut(|pause| {
        if is_paused {
            pause.get_or_insert_with(|| begin(engine));
        } else if let Some(paused) = pause.take() {
            end(engine, &paused);
        }
    });
}

/// Gives the buses that it has paused.
fn begin(engine: &Engine) -> Vec<String> {
    let kept = settings::get::<PackedStringArray>(settings::KEEP_PLAYING);
    let is_kept = |bus: &str| kept.as_slice().iter().any(|name| Id::of(&name.to_string()) == Id::of(bus));
    let mut paused = Vec::new();
    for bus in engine.list(None).unwrap_or_default() {
        let is_top = bus.kind == EntryKind::Bus && Id::of(&bus.owner) == Id::of("master");
        // One that the game has paused itself is the game's to resume.
        if is_top && !is_kept(&bus.name) && !engine.is_paused(&bus.name) {
            status(engine.pause(&bus.name));
            paused.push(bus.name);
        }
    }
    set_snapshot(engine, true);
    paused
}

fn end(engine: &Engine, paused: &[String]) {
    for bus in paused.iter().filter(|bus| engine.is_paused(*bus)) {
        status(engine.resume(bus));
    }
    set_snapshot(engine, false);
}

fn set_snapshot(engine: &Engine, on: bool) {
    let name: String = settings::get(settings::PAUSE_SNAPSHOT);
    if !name.is_empty() {
        status(if on { engine.snapshot(&name, Time::Default) } else { engine.release(&name, Time::Default) });
    }
}

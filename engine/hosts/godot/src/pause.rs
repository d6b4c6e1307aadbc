//! Pauses the buses while the scene tree is paused.

use std::cell::RefCell;

use dalsegno::{Engine, EntryKind, Id, Time};
use godot::prelude::*;

use crate::session::status;
use crate::{output, settings};

/// What the tree's pause has done, and so what its end undoes.
#[derive(Default)]
struct Pause {
    buses: Vec<String>,
    snapshot: String,
}

thread_local! {
    static PAUSE: RefCell<Option<Pause>> = const { RefCell::new(None) };
}

pub fn follow_tree(engine: &Engine) {
    let is_paused = output::tree().is_some_and(|tree| tree.is_paused());
    PAUSE.with_borrow_mut(|pause| {
        if is_paused {
            pause.get_or_insert_with(|| Pause::begin(engine));
        } else if let Some(pause) = pause.take() {
            pause.end(engine);
        }
    });
}

impl Pause {
    fn begin(engine: &Engine) -> Self {
        let kept = settings::get::<PackedStringArray>(settings::KEEP_PLAYING);
        let is_kept = |bus: &str| kept.as_slice().iter().any(|name| Id::of(&name.to_string()) == Id::of(bus));
        let mut pause = Self { buses: Vec::new(), snapshot: settings::get(settings::PAUSE_SNAPSHOT) };
        for bus in engine.list(None).unwrap_or_default() {
            let is_top = bus.kind == EntryKind::Bus && Id::of(&bus.owner) == Id::of("master");
            // One that the game has paused itself is the game's to resume.
            if is_top && !is_kept(&bus.name) && !engine.is_paused(&bus.name) {
                status(engine.pause(&bus.name));
                pause.buses.push(bus.name);
            }
        }
        if !pause.snapshot.is_empty() {
            status(engine.snapshot(&pause.snapshot, Time::Default));
        }
        pause
    }

    fn end(self, engine: &Engine) {
        for bus in self.buses.iter().filter(|bus| engine.is_paused(*bus)) {
            status(engine.resume(bus));
        }
        if !self.snapshot.is_empty() {
            status(engine.release(&self.snapshot, Time::Default));
        }
    }
}

//! What an emitter node has told the engine.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use dalsegno::{Controls, Id, Sound};
use godot::global::Error as Status;
use godot::prelude::*;

use super::listener::warn_if_there_is_none;
use super::space::{Pose, Space, can_query};
use super::zones;
use crate::arguments::Options;
use crate::session::{Outcome, Refusal, control, engine, status};
use crate::sound::DalsegnoSound;

thread_local! {
    static TAKEN: RefCell<BTreeSet<Id>> = const { RefCell::new(BTreeSet::new()) };
}

/// The engine hears of a node only once it is used, and may forget it while it is silent. So each play says it all again.
#[derive(Default)]
pub struct EmitterState {
    /// The node's path when it was first used, which is the same in the run that restores a save.
    name: Option<String>,
    pub occlusion: f32,
    /// Levels by bus: those that a script has asked for, those of its areas, and both as the engine was last told.
    pub sends: BTreeMap<String, f32>,
    rooms: BTreeMap<String, f32>,
    sent: BTreeMap<String, f32>,
    sounds: Vec<Sound>,
    /// Those that stand still only because the node is disabled.
    held: Vec<Sound>,
}

impl EmitterState {
    pub fn is_used(&self) -> bool {
        self.name.is_some()
    }

    /// Makes a call with its name, if it has one yet.
    pub fn tell(&self, call: impl FnOnce(&Controls, &str) -> Outcome) -> Status {
        self.name.as_ref().map_or(Status::OK, |name| control(|controls| call(controls, name)))
    }

    pub fn place<S: Space>(&self, node: &Gd<S>) {
        let Pose { at, forward, .. } = S::pose(node);
        self.tell(|controls, name| Ok(controls.move_emitter(name, at).and(controls.aim_emitter(name, forward))?));
    }

    pub fn introduce<S: Space>(&mut self, node: &Gd<S>) -> Outcome {
        let plain = node.upcast_ref::<Node>();
        if !plain.is_inside_tree() || godot::init::is_editor_hint() {
            return Err(Refusal::argument("an emitter must be in the scene tree of a running game"));
        }
        self.name.get_or_insert_with(|| take_name(plain.get_path().to_string()));
        self.place(node);
        self.occlude(self.occlusion);
        if can_query() {
            self.find_rooms(node);
        }
        self.send(true);
        Ok(())
    }

    /// The save may have had it in any room.
    pub fn after_restore<S: Space>(&mut self, node: &Gd<S>) {
        self.sent.extend(zones::rooms().into_iter().map(|room| (room, 0.0)));
        status(self.introduce(node));
    }

    pub fn occlude(&mut self, amount: f32) {
        self.occlusion = amount;
        self.tell(|controls, name| Ok(controls.occlude(name, amount)?));
    }

    pub fn find_rooms<S: Space>(&mut self, node: &Gd<S>) {
        self.rooms.clear();
        for zone in S::zones(node).into_iter().filter(|zone| !zone.room.is_empty()) {
            let level = self.rooms.entry(zone.room).or_insert(zone.level);
            *level = level.max(zone.level);
        }
    }

    /// Tells the engine of the sends that have changed, or of them all.
    pub fn send(&mut self, all: bool) -> Status {
        let wanted: BTreeMap<_, _> =
            self.rooms.iter().chain(&self.sends).map(|(bus, level)| (bus.clone(), *level)).collect();
        let gone = self.sent.keys().filter(|bus| !wanted.contains_key(*bus)).map(|bus| (bus, &f32::NEG_INFINITY));
        let changed = wanted.iter().filter(|(bus, level)| all || self.sent.get(*bus) != Some(level));
        let told =
            gone.chain(changed).map(|(bus, level)| self.tell(|controls, name| Ok(controls.send(name, bus, *level)?)));
        let status = told.fold(Status::OK, |first, next| if first == Status::OK { next } else { first });
        self.sent = wanted;
        status
    }

    pub fn play<S: Space>(&mut self, node: &Gd<S>, sound: &GString, options: &Options) -> Gd<DalsegnoSound> {
        if status(self.introduce(node)) != Status::OK {
            return DalsegnoSound::refused();
        }
        warn_if_there_is_none();
        let played = DalsegnoSound::play(sound, self.name.as_deref(), options);
        self.is_playing();
        self.sounds.push(played.bind().sound);
        played
    }

    pub fn is_playing(&mut self) -> bool {
        self.sounds.retain(|sound| engine().sound(*sound).is_some());
        !self.sounds.is_empty()
    }

    /// What the game has paused itself stays paused.
    pub fn hold(&mut self) {
        self.is_playing();
        self.held = self.sounds.iter().copied().filter(|sound| !engine().is_paused(*sound)).collect();
        self.held.iter().for_each(|sound| _ = control(|controls| Ok(controls.pause(*sound)?)));
    }

    pub fn let_go(&mut self) {
        self.held.drain(..).for_each(|sound| _ = control(|controls| Ok(controls.resume(sound)?)));
    }

    pub fn leave(&mut self) {
        self.let_go();
        self.tell(|controls, name| Ok(controls.remove_emitter(name)?));
        self.name.iter().for_each(|name| _ = TAKEN.with_borrow_mut(|taken| taken.remove(&Id::of(name))));
        *self = Self { occlusion: self.occlusion, sends: std::mem::take(&mut self.sends), ..Self::default() };
    }
}

/// A node that has been renamed keeps its old path as its name, and the engine's names know no case.
fn take_name(path: String) -> String {
    let mut names = std::iter::once(path.clone()).chain((2..).map(|number| format!("{path}:{number}")));
    TAKEN.with_borrow_mut(|taken| names.find(|name| taken.insert(Id::of(name)))).unwrap_or_default()
}

//! The emitter nodes.

use std::collections::BTreeMap;

use dalsegno::{Controls, EntryKind, Sound};
use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::global::Error as Status;
use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::listener::warn_if_there_is_none;
use super::space::{Pose, Space, can_query};
use super::{NOTIFICATION_RESTORED, PLACED};
use crate::arguments::{Length, Options};
use crate::editor::names::suggest;
use crate::session::{Outcome, Refusal, control, engine, status};
use crate::sound::DalsegnoSound;

/// The engine hears of a node only once it is used, and may forget it while it is silent. So each play says it all again.
#[derive(Default)]
struct Emitter {
    /// The node's path, which is the same in the run that restores a save. It is empty outside the tree.
    name: String,
    is_used: bool,
    occlusion: f32,
    /// Levels by bus: those that a script has asked for, those of its areas, and both as the engine was last told.
    sends: BTreeMap<String, f32>,
    rooms: BTreeMap<String, f32>,
    sent: BTreeMap<String, f32>,
    sounds: Vec<Sound>,
    is_paused: bool,
}

impl Emitter {
    fn place<S: Space>(&self, node: &Gd<S>) {
        let Pose { at, forward, .. } = S::pose(node);
        self.tell(|controls, name| Ok(controls.move_emitter(name, at).and(controls.aim_emitter(name, forward))?));
    }

    fn tell(&self, call: impl FnOnce(&Controls, &str) -> Outcome) -> Status {
        if self.is_used { control(|controls| call(controls, &self.name)) } else { Status::OK }
    }

    fn introduce<S: Space>(&mut self, node: &Gd<S>) -> Outcome {
        if self.name.is_empty() {
            return Err(Refusal::argument("an emitter must be in the scene tree of a running game"));
        }
        self.is_used = true;
        self.place(node);
        self.occlude(self.occlusion);
        if can_query() {
            self.find_rooms(node);
        }
        self.send(true);
        Ok(())
    }

    fn occlude(&mut self, amount: f32) {
        self.occlusion = amount;
        self.tell(|controls, name| Ok(controls.occlude(name, amount)?));
    }

    fn find_rooms<S: Space>(&mut self, node: &Gd<S>) {
        self.rooms.clear();
        for zone in S::zones(node).into_iter().filter(|zone| !zone.room.is_empty()) {
            let level = self.rooms.entry(zone.room).or_insert(zone.level);
            *level = level.max(zone.level);
        }
    }

    /// Tells the engine of the sends that have changed, or of them all.
    fn send(&mut self, all: bool) -> Status {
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

    fn play<S: Space>(&mut self, node: &Gd<S>, sound: &GString, options: &Options) -> Gd<DalsegnoSound> {
        if status(self.introduce(node)) != Status::OK {
            return DalsegnoSound::refused();
        }
        warn_if_there_is_none();
        let played = DalsegnoSound::play(sound, Some(&self.name), options);
        self.is_playing();
        self.sounds.push(played.bind().sound);
        played
    }

    fn is_playing(&mut self) -> bool {
        self.sounds.retain(|sound| engine().sound(*sound).is_some());
        !self.sounds.is_empty()
    }

    fn pause(&mut self, paused: bool) {
        if self.is_paused != paused && (self.is_paused || self.is_playing()) {
            self.is_paused = paused;
            self.tell(|controls, name| Ok(if paused { controls.pause(name) } else { controls.resume(name) }?));
        }
    }

    fn leave(&mut self) {
        self.pause(false);
        self.tell(|controls, name| Ok(controls.remove_emitter(name)?));
        *self = Self { occlusion: self.occlusion, sends: std::mem::take(&mut self.sends), ..Self::default() };
    }
}

macro_rules! emitter {
    ($class:ident, $base:ident, $interface:ident, $notification:ident) => {
        /// A place that sounds come from.
        ///
        /// Its sounds follow it, pause with it, and feed the room of any area that it is in. When it leaves the tree its loops
        /// stop, and its one-shots play out. For cones it faces along -Z in 3D, and along +X in 2D.
        #[derive(GodotClass)]
        #[class(init, tool, base = $base)]
        struct $class {
            /// The sound that `play()` plays unless it is given another.
            #[export]
            sound: GString,
            /// Plays that sound when the node is ready.
            #[export]
            autoplay: bool,
            /// How much lies between it and the listener, from 0 to 1. The game casts its own rays.
            #[export(range = (0.0, 1.0, 0.01))]
            #[var(get = get_occlusion, set = set_occlusion)]
            occlusion: PhantomVar<f32>,
            emitter: Emitter,
            base: Base<$base>,
        }

        #[godot_api]
        impl $class {
            /// Plays a sound here, with the options of `Dalsegno.play()`.
            #[func]
            fn play(
                &mut self,
                #[opt(default = "")] sound: GString,
                #[opt(default = Options::default())] options: Options,
            ) -> Gd<DalsegnoSound> {
                let node = self.base().clone();
                self.base_mut().set_physics_process_internal(true);
                self.emitter.play(&node, if sound.is_empty() { &self.sound } else { &sound }, &options)
            }

            /// Stops all its sounds, over a time if one is given.
            #[func]
            fn stop(&self, #[opt(default = Length::default())] fade: Length) -> Status {
                self.emitter.tell(|controls, name| Ok(controls.fade_out(name, fade.time()?)?))
            }

            /// Whether any sound that it has played has yet to end.
            #[func]
            fn is_playing(&mut self) -> bool {
                self.emitter.is_playing()
            }

            /// Writes one of its local registers, which all its sounds share.
            #[func]
            fn set_register(&mut self, register: GString, value: f32) -> Status {
                let node = self.base().clone();
                control(|controls| {
                    if !self.emitter.is_used {
                        self.emitter.introduce(&node)?;
                    }
                    Ok(controls.set_local_float(&self.emitter.name, &register.to_string(), value)?)
                })
            }

            /// Has its sounds feed one of the bank's buses too, at a level in dB. `-INF` takes the send away.
            #[func]
            fn send(&mut self, bus: GString, level: f32) -> Status {
                match level {
                    f32::NEG_INFINITY => self.emitter.sends.remove(&bus.to_string()),
                    _ => self.emitter.sends.insert(bus.to_string(), level),
                };
                self.emitter.send(false)
            }

            #[func]
            fn get_occlusion(&self) -> f32 {
                self.emitter.occlusion
            }

            #[func]
            fn set_occlusion(&mut self, amount: f32) {
                self.emitter.occlude(amount.clamp(0.0, 1.0));
            }
        }

        #[godot_api]
        impl $interface for $class {
            fn on_notification(&mut self, what: $notification) {
                if is_editor_hint() || what == $notification::POSTINITIALIZE || !self.base().is_inside_tree() {
                    return;
                }
                let node = self.base().clone();
                match what {
                    $notification::ENTER_TREE => {
                        self.emitter.name = node.get_path().to_string();
                        self.base_mut().add_to_group(PLACED);
                        self.base_mut().set_notify_transform(true);
                    }
                    // Deferred, so that the scene's own `_ready` can load the bank and place the node.
                    $notification::READY if self.autoplay => _ = self.base_mut().call_deferred("play", &[]),
                    $notification::TRANSFORM_CHANGED if self.emitter.is_used => self.emitter.place(&node),
                    $notification::INTERNAL_PHYSICS_PROCESS if self.emitter.is_playing() => {
                        self.emitter.find_rooms(&node);
                        self.emitter.send(false);
                    }
                    $notification::INTERNAL_PHYSICS_PROCESS => self.base_mut().set_physics_process_internal(false),
                    $notification::PAUSED => self.emitter.pause(true),
                    $notification::UNPAUSED => self.emitter.pause(false),
                    $notification::Unknown(NOTIFICATION_RESTORED) => _ = self.emitter.introduce(&node),
                    $notification::EXIT_TREE => self.emitter.leave(),
                    _ => {}
                }
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                suggest(property, "sound", &[EntryKind::Sound]);
            }
        }
    };
}

emitter!(DalsegnoEmitter2D, Node2D, INode2D, CanvasItemNotification);
emitter!(DalsegnoEmitter3D, Node3D, INode3D, Node3DNotification);

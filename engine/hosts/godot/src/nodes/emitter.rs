//! The emitter nodes.

use dalsegno::EntryKind;
use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::global::Error as Status;
use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::emitter_state::EmitterState;
use super::restore::{NOTIFICATION_RESTORED, PLACED, restores};
use crate::arguments::{Length, Options};
use crate::editor::names::suggest;
use crate::registers::value_for;
use crate::sound::DalsegnoSound;

macro_rules! emitter {
    ($class:ident, $base:ident, $interface:ident, $notification:ident) => {
        /// A place that sounds come from.
        ///
        /// Its sounds follow it, pause while it is disabled, and feed the room of any area that it is in. When it leaves the tree its loops
        /// stop, and its one-shots play out. For cones it faces along -Z in 3D, and along +X in 2D.
        #[derive(GodotClass)]
        #[class(init, tool, base = $base)]
        struct $class {
            /// The sound that `play()` plays unless it is given another.
            #[export]
            sound: GString,
            /// Plays that sound whenever the node enters the tree.
            #[export]
            autoplay: bool,
            /// How much lies between it and the listener, from 0 to 1. The game casts its own rays.
            #[export(range = (0.0, 1.0, 0.01))]
            #[var(get = get_occlusion, set = set_occlusion)]
            occlusion: PhantomVar<f32>,
            emitter: EmitterState,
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
            fn set_register(&mut self, register: GString, value: Variant) -> Status {
                let node = self.base().clone();
                if !self.emitter.is_used()
                    && let Err(refusal) = self.emitter.introduce(&node)
                {
                    return refusal.tell();
                }
                self.emitter.tell(|controls, name| {
                    Ok(controls.set_local_float(
                        name,
                        &register.to_string(),
                        value_for(&register.to_string(), &value)?,
                    )?)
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

            /// It is deferred, so that the scene's own `_ready` can load the bank, place the node, or restore a save that
            /// has the sound already.
            #[func(rename = _autoplay)]
            fn start(&mut self, restores_before: i64) {
                if restores_before == restores() as i64 && self.base().is_inside_tree() {
                    self.play(GString::new(), Options::default());
                }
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
                        self.base_mut().add_to_group(PLACED);
                        self.base_mut().set_notify_transform(true);
                        if self.autoplay {
                            self.base_mut().call_deferred("_autoplay", &[(restores() as i64).to_variant()]);
                        }
                    }
                    $notification::TRANSFORM_CHANGED if self.emitter.is_used() => {
                        self.emitter.place(&node);
                        self.base_mut().set_physics_process_internal(true);
                    }
                    // It looks for its rooms while it moves or sounds.
                    $notification::INTERNAL_PHYSICS_PROCESS => {
                        self.emitter.find_rooms(&node);
                        self.emitter.send(false);
                        let is_playing = self.emitter.is_playing();
                        self.base_mut().set_physics_process_internal(is_playing);
                    }
                    $notification::DISABLED => self.emitter.hold(),
                    $notification::ENABLED => self.emitter.let_go(),
                    $notification::Unknown(NOTIFICATION_RESTORED) => {
                        self.emitter.after_restore(&node);
                        self.base_mut().set_physics_process_internal(true);
                    }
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

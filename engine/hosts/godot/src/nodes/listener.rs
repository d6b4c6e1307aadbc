//! The listener nodes.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use dalsegno::{Controls, Listener};
use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::init::is_editor_hint;
use godot::prelude::*;

use super::restore::{NOTIFICATION_RESTORED, PLACED};
use super::space::{Pose, Space};
use super::zones;
use crate::session::{Outcome, control};

/// Whether the game has placed a listener, or has been told that it has not.
static IS_SEEN_TO: AtomicBool = AtomicBool::new(false);

pub fn place_listener(controls: &Controls, number: u8, listener: Listener) -> Outcome {
    IS_SEEN_TO.store(true, Ordering::Relaxed);
    Ok(controls.place_listener(number, listener)?)
}

pub fn warn_if_there_is_none() {
    if !IS_SEEN_TO.swap(true, Ordering::Relaxed) {
        godot_warn!(
            "Dalsegno: sounds are heard from the origin until a DalsegnoListener2D or DalsegnoListener3D is added"
        );
    }
}

#[derive(Default)]
struct Ears {
    /// The listener that it has placed.
    number: Option<u8>,
    last: Option<Listener>,
    /// Those that it keeps on, with their fades.
    snapshots: BTreeMap<String, f64>,
}

impl Ears {
    fn place<S: Space>(&mut self, number: u8, node: &Gd<S>, measuring: &Gd<S>) {
        let Pose { at, forward, up } = S::ears(node);
        let listener = Listener::new(at, forward, up).measuring_from(S::pose(measuring).at);
        if self.number != Some(number) {
            self.remove();
        }
        if self.last.replace(listener) != Some(listener) {
            control(|controls| place_listener(controls, number, listener));
        }
        self.number = Some(number);
    }

    fn remove(&mut self) {
        self.last = None;
        if let Some(number @ 1..) = self.number.take() {
            control(|controls| Ok(controls.remove_listener(number)?));
        }
    }

    fn look_for_areas<S: Space>(&mut self, node: &Gd<S>) {
        let found = S::zones(node).into_iter().filter(|zone| !zone.snapshot.is_empty());
        self.keep_on(found.map(|zone| (zone.snapshot, zone.fade)).collect());
    }

    fn keep_on(&mut self, snapshots: BTreeMap<String, f64>) {
        for (these, those, is_inside) in [(&snapshots, &self.snapshots, true), (&self.snapshots, &snapshots, false)] {
            let changed = these.iter().filter(|(name, _)| !those.contains_key(*name));
            changed.for_each(|(name, fade)| zones::count_listener(name, *fade, is_inside));
        }
        self.snapshots = snapshots;
    }

    fn after_restore(&mut self) {
        self.last = None;
        zones::set_snapshots();
    }
}

macro_rules! listener {
    ($class:ident, $base:ident, $interface:ident, $notification:ident) => {
        /// Where the player hears from.
        ///
        /// Put one under the camera or the player's character. It turns on the snapshots of the areas that it is in.
        #[derive(GodotClass)]
        #[class(init, tool, base = $base)]
        struct $class {
            /// For a split screen, give each player's listener its own number. A sound is heard by the nearest.
            #[export(range = (0.0, 3.0))]
            number: u8,
            /// For a third-person camera, the character. Distances and areas then go by that, and directions by this node.
            #[export]
            #[var(get = get_measure_from, set = set_measure_from)]
            measure_from: PhantomVar<Option<Gd<$base>>>,
            /// By its id, as the character may be freed before the camera.
            measuring: Option<InstanceId>,
            ears: Ears,
            base: Base<$base>,
        }

        #[godot_api]
        impl $class {
            #[func]
            fn get_measure_from(&self) -> Option<Gd<$base>> {
                Gd::try_from_instance_id(self.measuring?).ok()
            }

            #[func]
            fn set_measure_from(&mut self, node: Option<Gd<$base>>) {
                self.measuring = node.map(|node| node.instance_id());
            }
        }

        #[godot_api]
        impl $interface for $class {
            fn on_notification(&mut self, what: $notification) {
                if is_editor_hint() || what == $notification::POSTINITIALIZE || !self.base().is_inside_tree() {
                    return;
                }
                let node = self.base().clone();
                let measuring = self.get_measure_from().filter(|it| it.is_inside_tree());
                let measuring = measuring.as_ref().unwrap_or(&node);
                match what {
                    $notification::ENTER_TREE => {
                        self.base_mut().add_to_group(PLACED);
                        self.base_mut().set_process_internal(true);
                        self.base_mut().set_physics_process_internal(true);
                        self.ears.place(self.number, &node, measuring);
                    }
                    $notification::INTERNAL_PROCESS => self.ears.place(self.number, &node, measuring),
                    $notification::INTERNAL_PHYSICS_PROCESS => self.ears.look_for_areas(measuring),
                    $notification::Unknown(NOTIFICATION_RESTORED) => self.ears.after_restore(),
                    $notification::EXIT_TREE => {
                        self.ears.keep_on(BTreeMap::new());
                        self.ears.remove();
                    }
                    _ => {}
                }
            }
        }
    };
}

listener!(DalsegnoListener2D, Node2D, INode2D, CanvasItemNotification);
listener!(DalsegnoListener3D, Node3D, INode3D, Node3DNotification);

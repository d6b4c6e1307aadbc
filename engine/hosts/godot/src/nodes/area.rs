//! Areas only hold settings. Emitters and listeners look for them, as Godot's own players look for its areas.

use dalsegno::EntryKind;
use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::classes::{IArea2D, IArea3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::zones::{self, Zone};
use crate::editor::names::suggest;

macro_rules! area {
    ($class:ident, $base:ident, $interface:ident, $notification:ident) => {
        /// A room, or a place with a mix of its own.
        ///
        /// Give it a collision shape. Emitters inside it feed its `room`, and its `snapshot` is on while a listener is
        /// inside. Areas may overlap. It must be on at least one collision layer.
        #[derive(GodotClass)]
        #[class(init, tool, base = $base)]
        pub struct $class {
            /// The bank's bus that the emitters inside feed, usually one with a reverb.
            #[export]
            room: GString,
            /// How much they send to it.
            #[export(range = (-60.0, 24.0, 0.1, suffix = "dB"))]
            #[init(val = -6.0)]
            room_level: f32,
            /// The snapshot of the mix that is on while a listener is inside.
            #[export]
            snapshot: GString,
            /// How long the snapshot takes to come and to go.
            #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
            #[init(val = 0.5)]
            snapshot_fade: f64,
        }

        impl $class {
            pub fn zone(&self) -> Zone {
                let (room, snapshot) = (self.room.to_string(), self.snapshot.to_string());
                Zone { room, level: self.room_level, snapshot, fade: self.snapshot_fade }
            }
        }

        #[godot_api]
        impl $interface for $class {
            fn on_notification(&mut self, what: $notification) {
                if what == $notification::ENTER_TREE {
                    zones::note(self.zone());
                }
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                suggest(property, "room", &[EntryKind::Bus]);
                suggest(property, "snapshot", &[EntryKind::Snapshot]);
            }
        }
    };
}

area!(DalsegnoArea2D, Area2D, IArea2D, CanvasItemNotification);
area!(DalsegnoArea3D, Area3D, IArea3D, Node3DNotification);

//! Where a node is, in the engine's metres, and which areas it is in.

use godot::classes::{PhysicsPointQueryParameters2D, PhysicsPointQueryParameters3D};
use godot::prelude::*;

use super::area::{DalsegnoArea2D, DalsegnoArea3D};
use super::zones::Zone;
use crate::settings;

pub struct Pose {
    pub at: [f32; 3],
    pub forward: [f32; 3],
    pub up: [f32; 3],
}

pub trait Space: GodotClass + Inherits<Node> {
    fn pose(node: &Gd<Self>) -> Pose;

    /// How a listener on this node hears.
    fn ears(node: &Gd<Self>) -> Pose;

    /// What the areas at this node say.
    fn zones(node: &Gd<Self>) -> Vec<Zone>;
}

/// The areas that one query can find.
const MOST_AREAS: i32 = 64;

fn colliders<T: Inherits<Object>>(hits: &Array<VarDictionary>) -> impl Iterator<Item = Gd<T>> {
    hits.iter_shared().filter_map(|hit| hit.get("collider")?.try_to().ok())
}

impl Space for Node3D {
    fn pose(node: &Gd<Self>) -> Pose {
        let Transform3D { basis, origin } = node.get_global_transform();
        // A node that is scaled to nothing has no direction.
        let basis = if basis.determinant() == 0.0 { Basis::IDENTITY } else { basis };
        Pose { at: origin.to_array(), forward: (-basis.col_c()).to_array(), up: basis.col_b().to_array() }
    }

    fn ears(node: &Gd<Self>) -> Pose {
        Self::pose(node)
    }

    fn zones(node: &Gd<Self>) -> Vec<Zone> {
        let Some(mut space) = node.get_world_3d().and_then(|world| world.get_direct_space_state()) else {
            return Vec::new();
        };
        let mut query = PhysicsPointQueryParameters3D::new_gd();
        query.set_position(node.get_global_position());
        query.set_collide_with_areas(true);
        query.set_collide_with_bodies(false);
        let hits = space.intersect_point_ex(&query).max_results(MOST_AREAS).done();
        colliders::<DalsegnoArea3D>(&hits).map(|area| area.bind().zone()).collect()
    }
}

/// The screen is the plane z = 0, with y up.
impl Space for Node2D {
    fn pose(node: &Gd<Self>) -> Pose {
        let at = node.get_global_position() / settings::get::<f32>(settings::PIXELS_PER_METER);
        let forward = Vector2::from_angle(node.get_global_rotation());
        Pose { at: [at.x, -at.y, 0.0], forward: [forward.x, -forward.y, 0.0], up: [0.0, 0.0, 1.0] }
    }

    /// From half a screen in front of it, so that a sound crosses from left to right gradually.
    fn ears(node: &Gd<Self>) -> Pose {
        let [x, y, _] = Self::pose(node).at;
        let width = settings::get::<f32>("display/window/size/viewport_width");
        let back = width / 2.0 / settings::get::<f32>(settings::PIXELS_PER_METER);
        Pose { at: [x, y, back], forward: [0.0, 0.0, -1.0], up: [0.0, 1.0, 0.0] }
    }

    fn zones(node: &Gd<Self>) -> Vec<Zone> {
        let Some(mut space) = node.get_world_2d().and_then(|world| world.get_direct_space_state()) else {
            return Vec::new();
        };
        let mut query = PhysicsPointQueryParameters2D::new_gd();
        query.set_position(node.get_global_position());
        query.set_collide_with_areas(true);
        query.set_collide_with_bodies(false);
        let hits = space.intersect_point_ex(&query).max_results(MOST_AREAS).done();
        colliders::<DalsegnoArea2D>(&hits).map(|area| area.bind().zone()).collect()
    }
}

/// Whether areas can be asked about now. Physics on a thread of its own answers only in its own frames.
pub fn can_query() -> bool {
    let is_threaded = ["2d", "3d"].iter().any(|it| settings::get(&format!("physics/{it}/run_on_separate_thread")));
    !is_threaded || godot::classes::Engine::singleton().is_in_physics_frame()
}

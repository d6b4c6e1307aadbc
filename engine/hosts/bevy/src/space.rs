//! What a transform means to the ear.

use bevy_ecs::prelude::*;
use bevy_transform::components::GlobalTransform;

#[derive(Resource, Clone, Copy, Debug)]
pub(crate) enum Space {
    Solid,
    /// In 2D, z is only the order of drawing.
    Flat {
        listener_z: f32,
    },
}

impl Space {
    pub(crate) fn position(self, transform: &GlobalTransform) -> [f32; 3] {
        let [x, y, z] = transform.translation().to_array();
        [x, y, if matches!(self, Self::Solid) { z } else { 0.0 }]
    }

    /// Where an emitter points, unless it has been scaled to nothing.
    pub(crate) fn aim(self, transform: &GlobalTransform) -> Option<[f32; 3]> {
        let axes = transform.affine().matrix3;
        let aim = if matches!(self, Self::Solid) { -axes.z_axis } else { axes.y_axis };
        Some(aim.try_normalize()?.to_array())
    }

    pub(crate) fn listener(self, transform: &GlobalTransform) -> dalsegno::Listener {
        let (axes, mut at) = (transform.affine().matrix3, self.position(transform));
        if let Self::Flat { listener_z } = self {
            at[2] = listener_z;
        }
        dalsegno::Listener::new(at, (-axes.z_axis).to_array(), axes.y_axis.to_array())
    }
}

//! The game's coordinates. Inside, all is in metres, with +x to the right of a listener at rest, +y up and -z ahead.

use super::vector::{Vector, scaled};
use dalsegno_format::command::Placement;

/// Which way a game's coordinates run. Each says where a listener is facing until it has been placed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axes {
    /// +x right, +y up and -z ahead, as in Godot and Bevy.
    #[default]
    Right,
    /// +x right, +y up and +z ahead, as in Unity.
    Left,
    /// +x right, +z up and +y ahead, as in Blender.
    RightZUp,
    /// +y right, +z up and +x ahead, as in Unreal.
    LeftZUp,
}

/// A game's axes, and the metres in its unit.
#[derive(Clone, Copy, Debug)]
pub struct Coordinates(pub Axes, pub f32);

impl Coordinates {
    /// A direction of the game's, as it is inside.
    pub(super) fn turn(self, [x, y, z]: Vector) -> Vector {
        match self.0 {
            Axes::Right => [x, y, z],
            Axes::Left => [x, y, -z],
            Axes::RightZUp => [x, z, -y],
            Axes::LeftZUp => [y, z, -x],
        }
    }

    pub(super) fn point(self, point: Vector) -> Vector {
        scaled(self.turn(point), self.1)
    }

    pub(super) fn placement(self, Placement { position, velocity }: Placement) -> Placement {
        Placement { position: self.point(position), velocity: velocity.map(|it| self.point(it)) }
    }

    /// A point that a view shows, as the game would give it.
    pub fn of_game(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let turned = match self.0 {
            Axes::Right => [x, y, z],
            Axes::Left => [x, y, -z],
            Axes::RightZUp => [x, -z, y],
            Axes::LeftZUp => [-z, x, y],
        };
        scaled(turned, 1.0 / self.1)
    }
}

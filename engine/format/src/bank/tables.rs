//! The curves and lists that scripts and sounds look values up in.

use crate::name::Name;

/// Straight between its points and flat beyond them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// What scripts call it.
    pub name: Name,
    /// At least one `[x, y]`, with x never falling.
    pub points: Vec<[f32; 2]>,
}

impl Curve {
    /// Its value at `x`.
    pub fn at(&self, x: f32) -> f32 {
        let (before, after) = self.points.split_at(self.points.partition_point(|point| point[0] <= x));
        match (before.last(), after.first()) {
            (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            (Some([_, y]), None) | (None, Some([_, y])) => *y,
            (None, None) => 0.0,
        }
    }
}

/// Numbers, or names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct List {
    /// What scripts call it.
    pub name: Name,
    /// Whether the elements are indices into the bank's symbols.
    pub holds_names: bool,
    /// At least one.
    pub elements: Vec<i32>,
}

//! Positions and velocities.

pub type Vector = [f32; 3];

pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn length(vector: Vector) -> f32 {
    libm::sqrtf(dot(vector, vector))
}

pub fn add(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|axis| a[axis] + b[axis])
}

pub fn minus(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

pub fn scaled(vector: Vector, factor: f32) -> Vector {
    vector.map(|value| value * factor)
}

/// From `point` to the nearest place on the way from the origin to `end`.
pub fn distance_from_segment(point: Vector, end: Vector) -> f32 {
    let along = (dot(point, end) / dot(end, end).max(1e-12)).clamp(0.0, 1.0);
    length(minus(point, scaled(end, along)))
}

/// Far enough for any world, and near enough that squares stay finite.
pub fn tame(vector: Vector) -> Vector {
    vector.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-1e9, 1e9) })
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The same way and one long, however short it was, unless it points nowhere.
pub fn unit(vector: Vector) -> Option<Vector> {
    let longest = vector.iter().fold(0.0, |longest: f32, value| longest.max(value.abs()));
    let vector = vector.map(|value| value / longest);
    let length = length(vector);
    (length > 0.0).then(|| vector.map(|value| value / length))
}

//! Where something is, and how fast it moves.

use dalsegno_format::command::Placement;
use dalsegno_format::save::Body;

/// Metres a second.
pub const SPEED_OF_SOUND: f32 = 343.0;
/// Seconds over which a velocity is worked out. Moves arrive a few milliseconds off, which over less would warble.
const BASELINE: f32 = 0.1;
/// Seconds without a move after which something is taken to stand still.
const STANDSTILL: f32 = 0.3;

pub type Vector = [f32; 3];

pub fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn length(vector: Vector) -> f32 {
    libm::sqrtf(dot(vector, vector))
}

pub fn minus(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

/// Far enough for any world, and near enough that squares stay finite.
pub fn tame(vector: Vector) -> Vector {
    vector.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-1e9, 1e9) })
}

/// A body whose velocity may have to be worked out from its moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tracked {
    pub body: Body,
    /// Where it was when its velocity was last worked out, and when.
    anchor: Option<(Vector, u64)>,
    pub still_at: Option<u64>,
}

impl Tracked {
    pub fn at(body: Body, still_at: Option<u64>) -> Self {
        Self { body: Body { position: tame(body.position), velocity: tame(body.velocity) }, anchor: None, still_at }
    }

    pub fn move_to(&mut self, to: Placement, now: u64, rate: u32) {
        let position = tame(to.position);
        let since = self.anchor.map(|(anchor, frame)| (anchor, (now - frame) as f32 / rate as f32));
        self.body.position = position;
        match (to.velocity, since) {
            (Some(velocity), _) => {
                return *self = Self { body: Body { position, velocity: tame(velocity) }, ..Self::default() };
            }
            (None, Some((_, seconds))) if seconds < BASELINE => return,
            (None, Some((anchor, seconds))) => {
                let velocity = minus(position, anchor).map(|way| way / seconds);
                // A leap, or a first step after standing, says nothing of speed.
                let is_steady = seconds <= BASELINE + STANDSTILL && length(velocity) < SPEED_OF_SOUND * 0.9;
                self.body.velocity = if is_steady { velocity } else { [0.0; 3] };
            }
            (None, None) => self.body.velocity = [0.0; 3],
        }
        self.anchor = Some((position, now));
        self.still_at = (self.body.velocity != [0.0; 3]).then(|| now + ((BASELINE + STANDSTILL) * rate as f32) as u64);
    }

    /// Says whether it has just come to rest.
    pub fn come_to_rest(&mut self, now: u64) -> bool {
        self.still_at.take_if(|frame| *frame <= now).inspect(|_| self.body.velocity = [0.0; 3]).is_some()
    }
}

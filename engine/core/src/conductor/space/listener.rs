//! One listener, and what the way from a sound to it does to that sound.

use super::tracked::{SPEED_OF_SOUND, Tracked};
use super::vector::{Vector, add, cross, dot, length, minus, scaled, tame, unit};
use crate::conductor::clock::Clock;
use crate::conductor::params::{decibels_to_gain, level_to_gain};
use crate::conductor::restoring::Restoring;
use crate::link::SCENE;
use crate::voice::Steering;
use dalsegno_format::bank::{Bank, Cone, Distance, OPEN, Rolloff};
use dalsegno_format::command::Placement;
use dalsegno_format::math::{bounded, exp2, log2};
use dalsegno_format::run::Bearing;
use dalsegno_format::save::{Body, SavedListener};

pub const AHEAD: Vector = [0.0, 0.0, -1.0];
pub const UP: Vector = [0.0, 1.0, 0.0];

#[derive(Clone, Copy, Debug)]
pub struct Listener {
    /// Where distance is measured from, and whose motion bends pitch.
    pub ears: Tracked,
    /// Where direction is judged from, if that is elsewhere: a camera behind a character.
    eyes: Option<Vector>,
    /// Its right, its up and its ahead, each one metre long.
    facing: [Vector; 3],
}

/// A sound that has a place, with the keys that say how it is heard from there.
pub struct Sounding<'a> {
    pub body: Body,
    /// Its body is placed from a listener's head, and not in the world.
    pub follows_head: bool,
    /// Which way its emitter points, and its cone.
    pub cone: Option<(Vector, Cone)>,
    pub spread: f32,
    pub distance: &'a Distance,
    /// Has the distance's curve.
    pub bank: &'a Bank,
}

/// What its place does to a sound.
#[derive(Clone, Copy, Debug)]
pub struct Heard {
    pub steering: Steering,
    pub bearing: Bearing,
    /// The send to the shared room.
    pub reverb: f32,
    /// The dB that are added to its sends to buses.
    pub sends: f32,
}

/// The cutoff that lies a share of the way, in octaves, from open to `lowpass`.
pub fn closing_to(lowpass: f32, share: f32) -> f32 {
    if share > 0.0 && lowpass < OPEN { OPEN * exp2(share * log2(lowpass / OPEN)) } else { OPEN }
}

impl Default for Listener {
    fn default() -> Self {
        Self { ears: Tracked::default(), eyes: None, facing: [[1.0, 0.0, 0.0], UP, AHEAD] }
    }
}

impl Listener {
    /// With `from`, the position is only the camera's, and the velocity is that of `from`.
    pub fn move_to(&mut self, to: Placement, from: Option<Vector>, clock: &Clock) {
        self.eyes = from.map(|_| tame(to.position));
        self.ears.move_to(Placement { position: from.unwrap_or(to.position), ..to }, clock);
    }

    /// Two directions that tell no right from left change nothing.
    pub fn turn(&mut self, forward: Vector, up: Vector) {
        let Some((ahead, up)) = unit(forward).zip(unit(up)) else { return };
        if let Some(right) = unit(cross(ahead, up)).filter(|_| length(cross(ahead, up)) > 1e-6) {
            self.facing = [right, cross(right, ahead), ahead];
        }
    }

    pub fn right(&self) -> Vector {
        self.facing[0]
    }

    pub fn metres_to(&self, position: Vector) -> f32 {
        length(minus(position, self.ears.body.position))
    }

    /// Where a point is in the world that is given from its head.
    pub fn in_world(&self, [x, y, z]: Vector) -> Vector {
        let [right, up, ahead] = self.facing;
        add(self.ears.body.position, add(add(scaled(right, x), scaled(up, y)), scaled(ahead, -z)))
    }

    pub fn hear(&self, sound: &Sounding) -> Heard {
        let way = minus(sound.body.position, self.ears.body.position);
        let (metres, &Distance { near, far, rolloff, doppler, lowpass, reverb, sends }) = (length(way), sound.distance);
        let remaining = |from: f32| ((far - metres) / (far - from).max(1e-6)).clamp(0.0, 1.0);
        let mut gain = match rolloff {
            Rolloff::Inverse => (near.max(1e-3) / metres).min(1.0) * remaining((far * 0.8).max(near)),
            Rolloff::Linear => remaining(near),
            Rolloff::Curve(curve) => level_to_gain(sound.bank.curves[curve as usize].at(metres).clamp(0.0, 127.0)),
        };
        let receding =
            |body: Body| (dot(body.velocity, way) / metres.max(1e-3) * doppler / SPEED_OF_SOUND).clamp(-0.9, 0.9);
        let cents = 1200.0 * libm::log2f((1.0 + receding(self.ears.body)) / (1.0 + receding(sound.body)));

        // From 0 at `near` to 1 at `far`, by doublings, as the level falls.
        let remoteness = match SCENE && sound.distance.changes_more_than_level() {
            true => bounded(log2(metres / near.max(1e-3)) / log2(far / near.max(1e-3)).max(1e-6), 0.0, 1.0),
            false => 0.0,
        };
        let mut lowpass = closing_to(lowpass.unwrap_or(OPEN), remoteness);
        if let Some((forward, cone)) = sound.cone.filter(|_| SCENE) {
            let degrees = 2.0 * libm::acosf(bounded(-dot(forward, way) / metres.max(1e-6), -1.0, 1.0)).to_degrees();
            // Within a metre the cone opens, so that a listener who walks through it hears no leap.
            let outside =
                bounded((degrees - cone.inner) / (cone.outer - cone.inner).max(1e-3), 0.0, 1.0) * metres.min(1.0);
            gain *= decibels_to_gain(cone.gain * outside);
            lowpass = lowpass.min(closing_to(cone.lowpass, outside));
        }
        let bearing = self.bearing_of(sound);
        let steering = Steering { gain, pan: bearing[0], cents, lowpass };
        Heard { steering, bearing, reverb: reverb[0] + (reverb[1] - reverb[0]) * remoteness, sends: sends * remoteness }
    }

    fn bearing_of(&self, sound: &Sounding) -> Bearing {
        let way = minus(sound.body.position, self.eyes.unwrap_or(self.ears.body.position));
        let square = dot(way, way);
        // Close to the mean of all the directions from which a ball of that radius is heard.
        let focus = if sound.spread > 0.0 { square / (square + sound.spread * sound.spread).max(1e-12) } else { 1.0 };
        // Within a metre any sound spreads, so that what passes through the listener does not leap across.
        let metres = libm::sqrtf(square).max(1.0);
        self.facing.map(|axis| dot(way, axis) / metres * focus)
    }

    pub fn saved(&self, clock: &Clock) -> SavedListener {
        let Self { ears, eyes, facing } = *self;
        let still_in = ears.still_at.map(|frame| clock.until(frame));
        SavedListener { body: ears.body, still_in, tracking: ears.saved(clock), eyes, facing }
    }

    /// Any values are safe.
    pub fn restored(
        SavedListener { body, still_in, tracking, eyes, facing }: SavedListener,
        restoring: &Restoring,
    ) -> Self {
        let mut ears = Tracked::at(body, still_in.map(|frames| restoring.frame_in(frames)));
        ears.restore(tracking, restoring);
        // Scaling them to a length of one again could move their last bits.
        let is_sound = facing.iter().all(|axis| (length(*axis) - 1.0).abs() < 1e-3);
        Self { ears, eyes: eyes.map(tame), facing: if is_sound { facing } else { Self::default().facing } }
    }
}

impl Heard {
    /// A share of the way from this to another.
    pub fn towards(self, other: Self, share: f32) -> Self {
        let (a, b, mix) = (self.steering, other.steering, |a: f32, b: f32| a + (b - a) * share);
        Self {
            steering: Steering {
                gain: mix(a.gain, b.gain),
                pan: mix(a.pan, b.pan),
                cents: mix(a.cents, b.cents),
                lowpass: mix(a.lowpass, b.lowpass),
            },
            bearing: std::array::from_fn(|axis| mix(self.bearing[axis], other.bearing[axis])),
            reverb: mix(self.reverb, other.reverb),
            sends: mix(self.sends, other.sends),
        }
    }
}

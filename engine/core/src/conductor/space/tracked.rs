//! Where something is, and how fast it moves.

use super::vector::{Vector, add, distance_from_segment, length, minus, scaled, tame};
use crate::conductor::clock::Clock;
use crate::conductor::restoring::Restoring;
use dalsegno_format::command::Placement;
use dalsegno_format::save::{Body, Tracking};

/// Metres a second.
pub const SPEED_OF_SOUND: f32 = 343.0;
/// Seconds over which a velocity is worked out. Moves arrive a few milliseconds off, which over less would warble.
const BASELINE: f32 = 0.1;
/// Seconds without a move after which something is taken to stand still.
const STANDSTILL: f32 = 0.3;
/// How far a move may miss what was expected and still be motion: in metres, and in metres for each second it took.
/// A cut that is this short bends the pitch by about 14 cents.
const SLACK: [f32; 2] = [0.1, 10.0];

/// A body whose velocity may have to be worked out from its moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tracked {
    pub body: Body,
    pub still_at: Option<u64>,
    /// None while the game gives the velocity.
    moves: Option<Moves>,
}

#[derive(Clone, Copy, Debug)]
struct Moves {
    /// Where it was when its velocity was last worked out, cuts aside, and when.
    anchor: (Vector, u64),
    /// When it was last placed.
    latest: u64,
    /// The last step that was taken for motion.
    stride: Option<Vector>,
    /// The last that was taken for a cut, and when. Another like it shows that it was a sudden start instead.
    cut: Option<(Vector, u64)>,
    /// How far that has moved the anchor.
    shift: Vector,
}

impl Moves {
    /// Keeps a camera cut or a teleport out of the velocity, by moving the anchor along with it.
    fn take_step(&mut self, step: Vector, velocity: Vector, clock: &Clock) {
        let seconds = clock.seconds_since(std::mem::replace(&mut self.latest, clock.now));
        if step == [0.0; 3] {
            return;
        }
        // Moves come unevenly, and two may arrive as one.
        let follows = |earlier: Vector| {
            distance_from_segment(step, scaled(earlier, 3.0)) <= SLACK[0] + SLACK[1] * seconds + 0.5 * length(earlier)
        };
        let coasting = scaled(velocity, seconds);
        let is_like = |(cut, frame): (Vector, u64)| {
            clock.seconds_since(frame) <= BASELINE + STANDSTILL && length(step) > 0.3 * length(cut) && follows(cut)
        };
        if follows(coasting) || self.stride.map_or(seconds >= BASELINE, follows) {
            (self.stride, self.cut) = (Some(step), None);
        } else if self.cut.is_some_and(is_like) {
            (self.stride, self.cut, self.anchor.0) = (Some(step), None, minus(self.anchor.0, self.shift));
        } else {
            self.shift = minus(step, coasting);
            (self.cut, self.anchor.0) = (Some((step, clock.now)), add(self.anchor.0, self.shift));
        }
    }
}

impl Tracked {
    pub fn at(body: Body, still_at: Option<u64>) -> Self {
        Self { body: Body { position: tame(body.position), velocity: tame(body.velocity) }, still_at, moves: None }
    }

    pub fn move_to(&mut self, to: Placement, clock: &Clock) {
        let position = tame(to.position);
        let step = minus(position, std::mem::replace(&mut self.body.position, position));
        let Some(moves) = self.moves.as_mut().filter(|_| to.velocity.is_none()) else {
            let anchor = (position, clock.now);
            let moves = Moves { anchor, latest: clock.now, stride: None, cut: None, shift: [0.0; 3] };
            let body = Body { position, velocity: to.velocity.map(tame).unwrap_or_default() };
            return *self = Self { body, still_at: None, moves: to.velocity.is_none().then_some(moves) };
        };
        moves.take_step(step, self.body.velocity, clock);
        let seconds = clock.seconds_since(moves.anchor.1);
        if seconds < BASELINE {
            return;
        }
        let velocity = minus(position, moves.anchor.0).map(|way| way / seconds);
        // A first step after standing says nothing of speed.
        let is_steady = seconds <= BASELINE + STANDSTILL && length(velocity) < SPEED_OF_SOUND * 0.9;
        self.body.velocity = if is_steady { velocity } else { [0.0; 3] };
        (moves.anchor, moves.shift) = ((position, clock.now), [0.0; 3]);
        let still_at = clock.now + ((BASELINE + STANDSTILL) * clock.rate as f32) as u64;
        self.still_at = (self.body.velocity != [0.0; 3]).then_some(still_at);
    }

    /// Says whether it has just come to rest.
    pub fn come_to_rest(&mut self, now: u64) -> bool {
        self.still_at.take_if(|frame| *frame <= now).inspect(|_| self.body.velocity = [0.0; 3]).is_some()
    }

    /// All but the body and when it stops, which release 1 saved.
    pub fn saved(&self, clock: &Clock) -> Option<Tracking> {
        let Moves { anchor, latest, stride, cut, shift } = self.moves?;
        let aged = |(vector, frame)| (vector, clock.since(frame));
        Some(Tracking { anchor: aged(anchor), latest: clock.since(latest), stride, cut: cut.map(aged), shift })
    }

    pub fn restore(&mut self, saved: Option<Tracking>, restoring: &Restoring) {
        let dated = |(vector, age)| (tame(vector), restoring.frame_before(age));
        self.moves = saved.map(|Tracking { anchor, latest, stride, cut, shift }| Moves {
            anchor: dated(anchor),
            latest: restoring.frame_before(latest),
            stride: stride.map(tame),
            cut: cut.map(dated),
            shift: tame(shift),
        });
    }
}

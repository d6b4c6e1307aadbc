//! Emitters and the listener: level by distance, direction, and Doppler.

mod emitters;
#[cfg(test)]
mod tests;
mod tracked;
mod vector;

use self::emitters::Emitters;
use self::tracked::{SPEED_OF_SOUND, Tracked};
pub use self::vector::{Vector, tame};
use self::vector::{add, dot, length, minus};
use super::clock::Clock;
use super::ids::EmitterId;
use super::params::level_to_gain;
use super::restoring::Restoring;
use crate::voice::Steering;
use dalsegno_format::bank::{Bank, Distance, Rolloff};
use dalsegno_format::command::Placement;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Body, Record, Save};

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Space {
    /// They keep their own state; only moves go by way of the space.
    pub emitters: Emitters,
    listener: Tracked,
    /// The listener's right, one metre long.
    right: Vector,
    listener_moved: bool,
    any_moved: bool,
    next_standstill: Option<u64>,
}

impl Space {
    pub fn new(emitters: usize) -> Self {
        let (listener, listener_moved, any_moved, next_standstill) = Default::default();
        let (emitters, right) = (Emitters::new(emitters), [1.0, 0.0, 0.0]);
        Self { emitters, listener, right, listener_moved, any_moved, next_standstill }
    }

    pub fn move_emitter(&mut self, id: EmitterId, to: Placement, clock: &Clock) {
        let emitter = self.emitters.get_mut(id);
        emitter.place.get_or_insert_default().move_to(to, clock);
        (emitter.moved, self.any_moved) = (true, true);
    }

    pub fn move_listener(&mut self, to: Placement, forward: Vector, up: Vector, clock: &Clock) {
        let ([fx, fy, fz], [ux, uy, uz]) = (tame(forward), tame(up));
        self.listener.move_to(to, clock);
        self.turn_listener([fy * uz - fz * uy, fz * ux - fx * uz, fx * uy - fy * ux]);
    }

    fn turn_listener(&mut self, right: Vector) {
        let right = tame(right);
        if length(right) > 1e-12 {
            self.right = right.map(|value| value / length(right));
        }
        (self.listener_moved, self.any_moved) = (true, true);
    }

    pub fn next_due(&self) -> Option<u64> {
        self.next_standstill
    }

    /// Lets `follow` ask what has moved on this frame, if anything has: one pass, however many moves there were.
    pub fn follow_moves(&mut self, now: u64, follow: impl FnOnce(&Self)) {
        if !std::mem::take(&mut self.any_moved) && self.next_standstill.is_none_or(|frame| frame > now) {
            return;
        }
        self.listener_moved |= self.listener.come_to_rest(now);
        self.emitters.for_each(|it| it.moved |= it.place.as_mut().is_some_and(|place| place.come_to_rest(now)));
        follow(self);
        self.listener_moved = false;
        self.next_standstill = self.listener.still_at;
        self.emitters.for_each(|it| {
            it.moved = false;
            self.next_standstill =
                it.place.and_then(|place| place.still_at).into_iter().chain(self.next_standstill).min();
        });
    }

    /// Whether the way from the listener to an emitter, or else to a place in the world, has changed.
    pub fn has_moved(&self, emitter: Option<EmitterId>) -> bool {
        self.listener_moved || emitter.is_some_and(|id| self.emitters[id].moved)
    }

    fn body_of(&self, emitter: Option<EmitterId>) -> Option<Body> {
        Some(self.emitters[emitter?].place?.body)
    }

    /// Where a sound is. Its `offset` is from its emitter, or else in the world.
    pub fn place_of(&self, emitter: Option<EmitterId>, offset: Option<Vector>) -> Option<Body> {
        let (body, offset) = (self.body_of(emitter).or(offset.map(|_| Body::default()))?, offset.unwrap_or_default());
        Some(Body { position: tame(add(body.position, offset)), ..body })
    }

    /// The offset that a sound's one-shots are scattered around.
    pub fn centre_for(&self, emitter: Option<EmitterId>, offset: Option<Vector>) -> Vector {
        offset.unwrap_or(if self.body_of(emitter).is_some() { [0.0; 3] } else { self.listener.body.position })
    }

    /// What the way from `source` to the listener does to a sound.
    pub fn hear(&self, source: Body, distance: &Distance, bank: &Bank) -> Steering {
        let way = minus(source.position, self.listener.body.position);
        let (metres, &Distance { near, far, rolloff, doppler }) = (length(way), distance);
        let remaining = |from: f32| ((far - metres) / (far - from).max(1e-6)).clamp(0.0, 1.0);
        let gain = match rolloff {
            Rolloff::Inverse => (near.max(1e-3) / metres).min(1.0) * remaining((far * 0.8).max(near)),
            Rolloff::Linear => remaining(near),
            Rolloff::Curve(curve) => level_to_gain(bank.curves[curve as usize].at(metres).clamp(0.0, 127.0)),
        };
        let receding =
            |body: Body| (dot(body.velocity, way) / metres.max(1e-3) * doppler / SPEED_OF_SOUND).clamp(-0.9, 0.9);
        let ratio = (1.0 + receding(self.listener.body)) / (1.0 + receding(source));
        // Within a metre the pan narrows, so that what passes through the listener does not leap across.
        let pan = dot(way, self.right) / metres.max(1.0);
        Steering { gain, pan, cents: 1200.0 * libm::log2f(ratio), ..Steering::default() }
    }

    /// The emitters that have been placed, and where.
    pub fn view(&self) -> impl Iterator<Item = (NameId, Vector)> {
        self.emitters.named().filter_map(|emitter| Some((emitter.name, emitter.place?.body.position)))
    }

    /// `after` adds what other parts keep of each emitter.
    pub fn capture(&self, save: &mut Save, clock: &Clock, after: impl Fn(&mut Save, EmitterId)) {
        let Self { emitters, listener, right, listener_moved, any_moved: _, next_standstill: _ } = self;
        let still_in = listener.still_at.map(|frame| clock.until(frame));
        save.push(&Record::Listener { body: listener.body, still_in, right: *right });
        listener.saved(clock).inspect(|tracking| save.push(&Record::ListenerHistory(*tracking)));
        listener_moved.then(|| save.push(&Record::Moved(None)));
        emitters.capture(save, clock, after);
    }

    /// Says whether it fitted.
    pub fn restore(&mut self, record: Record, restoring: &Restoring) -> bool {
        match record {
            Record::Listener { body, still_in, right } => {
                self.listener = Tracked::at(body, still_in.map(|frames| restoring.frame_in(frames)));
                self.turn_listener(right);
                self.listener_moved = false;
                // Scaling it to a length of one again could move its last bit.
                if (length(right) - 1.0).abs() < 1e-3 {
                    self.right = right;
                }
            }
            Record::ListenerHistory(tracking) => self.listener.restore(Some(tracking), restoring),
            Record::Moved(None) => self.listener_moved = true,
            _ => return self.emitters.restore(record, restoring),
        }
        true
    }
}

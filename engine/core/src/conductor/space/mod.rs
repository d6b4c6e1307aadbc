//! Emitters and the listener: level by distance, direction, and Doppler.

#[cfg(test)]
mod tests;
mod tracked;

use self::tracked::{SPEED_OF_SOUND, Tracked, dot, length, minus};
pub use self::tracked::{Vector, tame};
use super::clock::Clock;
use super::ids::{EmitterId, OfEmitter};
use super::params::level_to_gain;
use super::restoring::Restoring;
use super::store::{Lookup, Pool, Walk};
use crate::voice::Steering;
use dalsegno_format::bank::{Bank, Distance, Rolloff};
use dalsegno_format::command::Placement;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Body, Record, Save};

#[derive(Clone, Debug)]
struct Emitter {
    name: NameId,
    /// Until it is placed, its sounds are heard as if they had no emitter.
    place: Option<Tracked>,
    moved: bool,
}

#[derive(Clone)]
pub struct Space {
    emitters: Pool<OfEmitter, Emitter>,
    /// An emitter that has been removed is not here, but stays while its sounds do.
    by_name: Lookup<NameId, EmitterId>,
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
        let (by_name, emitters, right) = (Lookup::new(emitters), Pool::new(emitters), [1.0, 0.0, 0.0]);
        Self { emitters, by_name, listener, right, listener_moved, any_moved, next_standstill }
    }

    pub fn has(&self, id: EmitterId) -> bool {
        self.emitters.has(id)
    }

    pub fn name(&self, id: EmitterId) -> NameId {
        self.emitters[id].name
    }

    pub fn find(&self, name: NameId) -> Option<EmitterId> {
        self.by_name.get(name)
    }

    /// An emitter comes into being when it is first named, unless there are too many.
    pub fn find_or_add(&mut self, name: NameId) -> Option<EmitterId> {
        self.find(name).or_else(|| {
            let id = self.emitters.insert(Emitter { name, place: None, moved: false })?;
            self.by_name.set(name, id);
            Some(id)
        })
    }

    /// Takes an emitter's name away. It goes when it is no longer used.
    pub fn forget(&mut self, name: NameId, is_used: impl Fn(EmitterId) -> bool) {
        if let Some(id) = self.find(name) {
            self.by_name.remove(name);
            if !is_used(id) {
                self.emitters.remove(id);
            }
        }
    }

    pub fn forget_all(&mut self, is_used: impl Fn(EmitterId) -> bool) {
        while let Some(name) = self.by_name.first() {
            self.forget(name, &is_used);
        }
    }

    /// Call when the last scope has left an emitter.
    pub fn release(&mut self, id: EmitterId) {
        if self.find(self.name(id)) != Some(id) {
            self.emitters.remove(id);
        }
    }

    pub fn move_emitter(&mut self, id: EmitterId, to: Placement, clock: &Clock) {
        let emitter = &mut self.emitters[id];
        emitter.place.get_or_insert_default().move_to(to, clock.now, clock.rate);
        (emitter.moved, self.any_moved) = (true, true);
    }

    pub fn move_listener(&mut self, to: Placement, forward: Vector, up: Vector, clock: &Clock) {
        let ([fx, fy, fz], [ux, uy, uz]) = (tame(forward), tame(up));
        self.listener.move_to(to, clock.now, clock.rate);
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
        self.for_emitters(|it| it.moved |= it.place.as_mut().is_some_and(|place| place.come_to_rest(now)));
        follow(self);
        self.listener_moved = false;
        self.for_emitters(|it| it.moved = false);
        let places = self.emitters.iter().filter_map(|(_, emitter)| emitter.place).chain([self.listener]);
        self.next_standstill = places.filter_map(|place| place.still_at).min();
    }

    fn for_emitters(&mut self, mut act: impl FnMut(&mut Emitter)) {
        let mut walk = Walk::default();
        while let Some(id) = walk.next(&self.emitters) {
            act(&mut self.emitters[id]);
        }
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
        Some(Body { position: tame(std::array::from_fn(|axis| body.position[axis] + offset[axis])), ..body })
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
        self.by_name.iter().filter_map(|(name, id)| Some((name, self.body_of(Some(id))?.position)))
    }

    /// `after` adds what other parts keep of each emitter.
    pub fn capture(&self, save: &mut Save, clock: &Clock, after: impl Fn(&mut Save, EmitterId)) {
        let Self { emitters, listener, right, by_name: _, listener_moved: _, any_moved: _, next_standstill: _ } = self;
        let still_in = |tracked: &Tracked| tracked.still_at.map(|frame| clock.until(frame));
        save.push(&Record::Listener { body: listener.body, still_in: still_in(listener), right: *right });
        for (id, &Emitter { name, place, moved: _ }) in emitters.iter() {
            save.push(&Record::Emitter {
                name,
                body: place.map(|it| it.body),
                still_in: place.as_ref().and_then(still_in),
            });
            after(save, id);
        }
    }

    /// Says whether it fitted.
    pub fn restore(&mut self, record: Record, restoring: &Restoring) -> bool {
        let tracked = |body, still_in: Option<u64>| Tracked::at(body, still_in.map(|it| restoring.frame_in(it)));
        match record {
            Record::Listener { body, still_in, right } => {
                self.listener = tracked(body, still_in);
                self.turn_listener(right);
            }
            Record::Emitter { name, body, still_in } => {
                let Some(id) = self.find_or_add(name) else { return false };
                self.emitters[id].place = body.map(|body| tracked(body, still_in));
            }
            _ => {}
        }
        true
    }
}

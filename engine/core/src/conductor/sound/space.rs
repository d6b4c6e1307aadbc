//! Emitters and the listener: level by distance, pan by direction, and Doppler.

use super::Playing;
use crate::conductor::registers::Locals;
use crate::conductor::scope::Owner;
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::{Key, Lookup, Pool, Walk};
use crate::conductor::targets::level_to_gain;
use crate::voice::Steering;
use dalsegno_format::bank::{Bank, Distance, Rolloff};
use dalsegno_format::command::Placement;
use dalsegno_format::name::NameId;
pub(in crate::conductor) use dalsegno_format::save::Body;

/// Metres a second.
const SPEED_OF_SOUND: f32 = 343.0;
/// Seconds over which a velocity is worked out. Moves arrive a few milliseconds off, which over less would warble.
const BASELINE: f32 = 0.1;
/// Seconds without a move after which something is taken to stand still.
const STANDSTILL: f32 = 0.3;

type Vector = [f32; 3];

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn length(vector: Vector) -> f32 {
    libm::sqrtf(dot(vector, vector))
}

fn minus(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

/// Far enough for any world, and near enough that squares stay finite.
pub(in crate::conductor) fn tame(vector: Vector) -> Vector {
    vector.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-1e9, 1e9) })
}

/// A body whose velocity may have to be worked out from its moves.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::conductor) struct Tracked {
    pub body: Body,
    /// Where it was when its velocity was last worked out, and when.
    anchor: Option<(Vector, u64)>,
    pub still_at: Option<u64>,
}

impl Tracked {
    pub fn at(body: Body, still_at: Option<u64>) -> Self {
        Self { body: Body { position: tame(body.position), velocity: tame(body.velocity) }, anchor: None, still_at }
    }

    fn move_to(&mut self, to: Placement, now: u64, rate: u32) {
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
    fn settle(&mut self, now: u64) -> bool {
        self.still_at.take_if(|frame| *frame <= now).inspect(|_| self.body.velocity = [0.0; 3]).is_some()
    }
}

#[derive(Clone, Debug)]
pub(in crate::conductor) struct Emitter {
    pub name: NameId,
    /// Until it is placed, its sounds are heard as if they had no emitter.
    pub place: Option<Tracked>,
    pub locals: Locals,
    pub users: u32,
    moved: bool,
}

#[derive(Clone)]
pub(in crate::conductor) struct Space {
    pub emitters: Pool<Emitter>,
    /// An emitter that has been removed is not here, but stays while its sounds do.
    pub by_name: Lookup<NameId, Key>,
    pub listener: Tracked,
    /// The listener's right, one metre long.
    pub right: Vector,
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

    pub fn place_listener(&mut self, listener: Tracked, right: Vector) {
        let right = tame(right);
        if length(right) > 1e-12 {
            self.right = right.map(|value| value / length(right));
        }
        (self.listener, self.listener_moved, self.any_moved) = (listener, true, true);
    }

    pub fn next_due(&self) -> Option<u64> {
        self.next_standstill
    }

    pub fn leave(&mut self, key: Key) {
        self.emitters[key].users -= 1;
        self.drop_if_forgotten(key);
    }

    fn drop_if_forgotten(&mut self, key: Key) {
        if self.emitters[key].users == 0 && self.by_name.get(self.emitters[key].name) != Some(key) {
            self.emitters.remove(key);
        }
    }

    pub fn forget(&mut self, name: NameId) {
        if let Some(key) = self.by_name.get(name) {
            self.by_name.remove(name);
            self.drop_if_forgotten(key);
        }
    }

    fn emitter_of(&self, sound: &Playing) -> Option<Body> {
        Some(self.emitters[sound.scope.emitter?].place?.body)
    }

    /// What a sound's one-shots are scattered around, in the terms of [`Playing::offset`].
    pub fn centre_for(&self, sound: &Playing) -> Vector {
        sound.offset.unwrap_or(if self.emitter_of(sound).is_some() { [0.0; 3] } else { self.listener.body.position })
    }

    pub fn place_of(&self, sound: &Playing) -> Option<Body> {
        let (emitter, offset) = (self.emitter_of(sound), sound.offset);
        let (body, offset) = (emitter.or(offset.map(|_| Body::default()))?, offset.unwrap_or_default());
        Some(Body { position: tame(std::array::from_fn(|axis| body.position[axis] + offset[axis])), ..body })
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
}

impl Step<'_> {
    pub fn emitter_named(&mut self, name: NameId) -> Option<Key> {
        let space = &mut self.state.space;
        let fresh = Emitter { name, place: None, locals: Locals::UNSET, users: 0, moved: false };
        let key = space.by_name.get(name).or_else(|| space.emitters.insert(fresh));
        match key {
            Some(key) => space.by_name.set(name, key),
            None => self.tell_full("emitters", None, Cause::GAME),
        }
        key
    }

    pub fn move_emitter(&mut self, name: NameId, to: Placement) {
        let Some(key) = self.emitter_named(name) else { return };
        let space = &mut self.state.space;
        let emitter = &mut space.emitters[key];
        emitter.place.get_or_insert_default().move_to(to, self.state.now, self.state.rate);
        (emitter.moved, space.any_moved) = (true, true);
    }

    pub fn remove_emitter(&mut self, name: NameId) {
        let Some(emitter) = self.state.space.by_name.get(name) else { return };
        self.for_owners(|step, owner| {
            let scope = step.state.scope(owner);
            if scope.emitter == Some(emitter) && scope.parent.is_none() {
                step.stop_if_endless(owner);
            }
        });
        self.state.space.forget(name);
    }

    pub fn move_listener(&mut self, to: Placement, forward: Vector, up: Vector) {
        let (space, [fx, fy, fz], [ux, uy, uz]) = (&mut self.state.space, tame(forward), tame(up));
        let mut listener = space.listener;
        listener.move_to(to, self.state.now, self.state.rate);
        space.place_listener(listener, [fy * uz - fz * uy, fz * ux - fx * uz, fx * uy - fy * ux]);
    }

    /// Has the sounds of whatever has moved on this frame steered, in one pass however many moves there were.
    pub fn follow_space(&mut self) {
        let (now, space) = (self.state.now, &mut self.state.space);
        if !std::mem::take(&mut space.any_moved) && space.next_standstill.is_none_or(|frame| frame > now) {
            return;
        }
        let everything = std::mem::take(&mut space.listener_moved) | space.listener.settle(now);
        let [mut settling, mut sounds, mut emitters] = <[Walk; 3]>::default();
        while let Some(key) = settling.next(&space.emitters) {
            let emitter = &mut space.emitters[key];
            emitter.moved |= emitter.place.as_mut().is_some_and(|place| place.settle(now));
        }
        while let Some(key) = sounds.next(&self.state.sounds) {
            let (sound, space) = (&self.state.sounds[key], &self.state.space);
            let has_moved = everything || sound.scope.emitter.is_some_and(|emitter| space.emitters[emitter].moved);
            if has_moved && sound.voice.is_some() && space.place_of(sound).is_some() {
                self.state.touch_alone(Owner::Sound(key));
            }
        }
        let space = &mut self.state.space;
        while let Some(key) = emitters.next(&space.emitters) {
            space.emitters[key].moved = false;
        }
        let places = space.emitters.iter().filter_map(|(_, emitter)| emitter.place).chain([space.listener]);
        space.next_standstill = places.filter_map(|place| place.still_at).min();
    }
}

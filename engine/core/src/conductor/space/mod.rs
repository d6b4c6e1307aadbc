//! Emitters and listeners, in metres.

mod axes;
mod emitters;
mod listener;
mod surroundings;
#[cfg(test)]
mod tests;
mod tracked;
mod vector;

pub use self::axes::{Axes, Coordinates};
use self::emitters::Emitters;
use self::listener::{AHEAD, Listener, UP};
pub use self::listener::{Heard, Sounding, closing_to};
pub use self::surroundings::Surroundings;
use self::tracked::Tracked;
pub use self::vector::{Vector, add, minus, scaled, tame};
use self::vector::{cross, unit};
use super::clock::Clock;
use super::ids::EmitterId;
use super::restoring::Restoring;
use crate::link::SCENE;
use dalsegno_format::QUANTUM;
use dalsegno_format::command::{ListenerPlace, MAX_LISTENERS, Placement};
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Body, Record, Save};

/// A listener this much further away than the nearest, as a share of that distance and in metres, no longer counts.
/// Between the two a sound crosses over gradually, and does not flutter where they are level.
const CROSSOVER: [f32; 2] = [0.2, 0.5];

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Space {
    /// They keep their own state; only changes go by way of the space.
    pub emitters: Emitters,
    /// How the game's vectors are read. It is a setting of the engine, and no part of a save.
    pub coordinates: Coordinates,
    /// The one that is always there, and the others by their numbers from 1.
    listener: Listener,
    others: [Option<Listener>; MAX_LISTENERS - 1],
    listener_moved: bool,
    any_moved: bool,
    /// When something comes to rest, or an occlusion moves on.
    next_due: Option<u64>,
}

impl Space {
    pub fn new(emitters: usize) -> Self {
        let (listener, others, listener_moved, any_moved, next_due) = Default::default();
        let (emitters, coordinates) = (Emitters::new(emitters), Coordinates(Axes::Right, 1.0));
        Self { emitters, coordinates, listener, others, listener_moved, any_moved, next_due }
    }

    pub fn move_emitter(&mut self, id: EmitterId, to: Placement, clock: &Clock) {
        let emitter = self.emitters.get_mut(id);
        emitter.place.get_or_insert_default().move_to(self.coordinates.placement(to), clock);
        (emitter.moved, self.any_moved) = (true, true);
    }

    /// A direction that points nowhere changes nothing.
    pub fn aim_emitter(&mut self, id: EmitterId, forward: Vector) {
        if let Some(forward) = unit(self.coordinates.turn(forward)) {
            self.change_surroundings(id).forward = Some(forward);
        }
    }

    /// Its sounds are steered afresh.
    pub fn change_surroundings(&mut self, id: EmitterId) -> &mut Surroundings {
        let emitter = self.emitters.get_mut(id);
        (emitter.moved, self.any_moved) = (true, true);
        &mut emitter.surroundings
    }

    /// Puts back a send that was saved, which is no change.
    pub fn restore_send(&mut self, id: EmitterId, bus: u16, level: f32) {
        self.emitters.get_mut(id).surroundings.send(bus, level);
    }

    pub fn move_listener(&mut self, number: u8, ListenerPlace { at, forward, up, from }: ListenerPlace, clock: &Clock) {
        let game = self.coordinates;
        let listener = match usize::from(number).checked_sub(1).map(|at| self.others.get_mut(at)) {
            None => &mut self.listener,
            Some(Some(other)) => other.get_or_insert_default(),
            Some(None) => return,
        };
        listener.move_to(game.placement(at), from.map(|from| game.point(from)), clock);
        listener.turn(forward.map_or(AHEAD, |it| game.turn(it)), up.map_or(UP, |it| game.turn(it)));
        (self.listener_moved, self.any_moved) = (true, true);
    }

    pub fn remove_listener(&mut self, number: u8) {
        if let Some(other) = self.others.get_mut(usize::from(number).wrapping_sub(1)) {
            (*other, self.listener_moved, self.any_moved) = (None, true, true);
        }
    }

    fn listeners(&self) -> impl Iterator<Item = &Listener> {
        std::iter::once(&self.listener).chain(self.others.iter().flatten())
    }

    pub fn next_due(&self) -> Option<u64> {
        self.next_due
    }

    /// Lets `follow` ask what has moved on this frame, if anything has: one pass, however many moves there were.
    pub fn follow_moves(&mut self, &Clock { now, rate, .. }: &Clock, follow: impl FnOnce(&Self)) {
        if !std::mem::take(&mut self.any_moved) && self.next_due.is_none_or(|frame| frame > now) {
            return;
        }
        for listener in std::iter::once(&mut self.listener).chain(self.others.iter_mut().flatten()) {
            self.listener_moved |= listener.ears.come_to_rest(now);
        }
        self.emitters.for_each(|it| {
            it.moved |= it.place.as_mut().is_some_and(|place| place.come_to_rest(now));
            it.moved |= it.surroundings.is_changing()
                && now.is_multiple_of(QUANTUM as u64)
                && it.surroundings.pass_quantum(rate);
        });
        follow(self);
        self.listener_moved = false;
        self.next_due = self.listeners().filter_map(|it| it.ears.still_at).min();
        let next_quantum = (now + 1).next_multiple_of(QUANTUM as u64);
        self.emitters.for_each(|it| {
            it.moved = false;
            let own =
                [it.place.and_then(|place| place.still_at), it.surroundings.is_changing().then_some(next_quantum)];
            self.next_due = own.into_iter().flatten().chain(self.next_due).min();
        });
    }

    pub fn has_listener_moved(&self) -> bool {
        self.listener_moved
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
        offset.unwrap_or(if self.body_of(emitter).is_some() { [0.0; 3] } else { self.listener.ears.body.position })
    }

    /// Where a point is in the world that is given from the first listener's head.
    pub fn beside_listener(&self, point: Vector) -> Vector {
        self.listener.in_world(point)
    }

    /// A sound is heard once, by the listener that is nearest.
    pub fn hear(&self, sound: &Sounding) -> Heard {
        if sound.follows_head {
            return Listener::default().hear(sound);
        }
        let mut heard = self.listener.hear(sound);
        if SCENE && self.others.iter().any(Option::is_some) {
            let metres = |listener: &Listener| listener.metres_to(sound.body.position);
            let nearest = self.listeners().map(metres).fold(f32::MAX, f32::min);
            let weight = |it| (1.0 - (metres(it) - nearest) / (CROSSOVER[0] * nearest + CROSSOVER[1])).max(0.0);
            let mut total = weight(&self.listener);
            for (other, weight) in self.others.iter().flatten().map(|it| (it, weight(it))).filter(|it| it.1 > 0.0) {
                total += weight;
                heard =
                    if total == weight { other.hear(sound) } else { heard.towards(other.hear(sound), weight / total) };
            }
        }
        heard
    }

    /// The emitters that have been placed, and where.
    pub fn view(&self) -> impl Iterator<Item = (NameId, Vector)> {
        self.emitters.named().filter_map(|emitter| Some((emitter.name, emitter.place?.body.position)))
    }

    /// `after` adds what other parts keep of each emitter, and its sends.
    pub fn capture(&self, save: &mut Save, clock: &Clock, after: impl Fn(&mut Save, EmitterId)) {
        let Self { emitters, listener, others, listener_moved, coordinates: _, any_moved: _, next_due: _ } = self;
        let first = listener.saved(clock);
        save.push(&Record::Listener { body: first.body, still_in: first.still_in, right: listener.right() });
        save.push(&Record::ListenerState(0, first));
        for (other, number) in others.iter().zip(1..) {
            other.inspect(|other| save.push(&Record::ListenerState(number, other.saved(clock))));
        }
        listener_moved.then(|| save.push(&Record::Moved(None)));
        emitters.capture(save, clock, after);
    }

    /// Says whether it fitted.
    pub fn restore(&mut self, record: Record, restoring: &Restoring) -> bool {
        match record {
            // This comes first, and is all that release 1 saved.
            Record::Listener { body, still_in, right } => {
                (self.listener, self.others) = Default::default();
                self.listener.ears = Tracked::at(body, still_in.map(|frames| restoring.frame_in(frames)));
                let ahead = unit(cross(UP, tame(right))).unwrap_or(AHEAD);
                self.listener.turn(ahead, cross(tame(right), ahead));
                (self.listener_moved, self.any_moved) = (false, true);
            }
            Record::ListenerState(0, saved) => self.listener = Listener::restored(saved, restoring),
            Record::ListenerState(number, saved) => {
                if let Some(other) = self.others.get_mut(usize::from(number) - 1) {
                    *other = Some(Listener::restored(saved, restoring));
                }
            }
            Record::Moved(None) => self.listener_moved = true,
            _ => return self.emitters.restore(record, restoring),
        }
        true
    }
}

//! The emitters by name, and which gives way when there are too many.

use super::surroundings::Surroundings;
use super::tracked::Tracked;
use crate::conductor::clock::Clock;
use crate::conductor::ids::{EmitterId, OfEmitter};
use crate::conductor::restoring::Restoring;
use crate::conductor::store::{Lookup, Pool, Walk};
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Record, Save};

#[derive(Clone, Debug)]
pub struct Emitter {
    pub name: NameId,
    /// What it is found by. Once it is removed that is no longer its name, which a new emitter may take.
    pub key: NameId,
    /// Until it is placed, its sounds are heard as if they had no emitter.
    pub place: Option<Tracked>,
    pub surroundings: Surroundings,
    /// On this frame, or its surroundings have changed.
    pub moved: bool,
    /// The frame on which the game last named it.
    used: u64,
    /// It may be one whose place was lost, so it plays nothing until it is placed.
    needs_place: bool,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Emitters {
    all: Pool<OfEmitter, Emitter>,
    by_key: Lookup<NameId, EmitterId>,
    /// Some emitter's place has been dropped, because there were too many.
    has_lost: bool,
}

impl std::ops::Index<EmitterId> for Emitters {
    type Output = Emitter;

    fn index(&self, id: EmitterId) -> &Emitter {
        &self.all[id]
    }
}

impl Emitters {
    pub fn new(limit: usize) -> Self {
        Self { all: Pool::new(limit), by_key: Lookup::new(limit), has_lost: false }
    }

    pub fn has(&self, id: EmitterId) -> bool {
        self.all.has(id)
    }

    pub fn find(&self, key: NameId) -> Option<EmitterId> {
        self.by_key.get(key)
    }

    /// Those that have not been removed, in order of id.
    pub fn named(&self) -> impl Iterator<Item = &Emitter> {
        self.by_key.iter().map(|(_, id)| &self.all[id]).filter(|it| it.key == it.name)
    }

    pub fn has_lost(&self) -> bool {
        self.has_lost
    }

    /// Whether a sound could be played on the emitter of that name, and be heard from the right place.
    pub fn can_play_on(&self, name: NameId) -> bool {
        self.find(name).map_or(!self.has_lost, |id| self.all[id].place.is_some() || !self.all[id].needs_place)
    }

    /// An emitter comes into being when it is first named. If there are too many, an idle one gives way: a placed one
    /// if there is any, since the game will place that again, and of those the one that it named longest ago.
    pub fn find_or_add(&mut self, name: NameId, now: u64, is_used: impl Fn(EmitterId) -> bool) -> Option<EmitterId> {
        if let Some(id) = self.find(name) {
            self.all[id].used = now;
            return Some(id);
        }
        let needs_place = self.has_lost;
        if self.all.spare() == 0 {
            let idle = self.all.iter().filter(|(id, it)| it.used != now && !is_used(*id));
            let oldest =
                idle.min_by_key(|(_, it)| (it.place.is_none(), !now.wrapping_sub(it.used), it.key)).map(|(id, _)| id);
            self.has_lost = true;
            self.take_out(oldest?);
        }
        let (place, surroundings, moved) = Default::default();
        let id = self.all.insert(Emitter { name, key: name, place, surroundings, moved, used: now, needs_place })?;
        self.by_key.set(name, id);
        Some(id)
    }

    fn take_out(&mut self, id: EmitterId) {
        self.by_key.remove(self.all[id].key);
        self.all.remove(id);
    }

    /// One that `is_used` stays, under another key, until it is [released](Self::release).
    pub fn remove(&mut self, id: EmitterId, is_used: bool) {
        if !is_used {
            return self.take_out(id);
        }
        let keys = std::iter::successors(Some(self.all[id].key), |key| Some(NameId(key.0.wrapping_add(1))));
        let key = keys.into_iter().find(|key| self.find(*key).is_none()).unwrap_or_default();
        self.by_key.remove(std::mem::replace(&mut self.all[id].key, key));
        self.by_key.set(key, id);
    }

    /// Call when the last scope has left an emitter.
    pub fn release(&mut self, id: EmitterId) {
        if self.all[id].key != self.all[id].name {
            self.take_out(id);
        }
    }

    /// The same for all that are not used.
    pub fn release_all(&mut self, is_used: impl Fn(EmitterId) -> bool) {
        let mut walk = Walk::default();
        while let Some(id) = walk.next(&self.all) {
            if !is_used(id) {
                self.release(id);
            }
        }
    }

    /// Forgets all that are not used.
    pub fn clear(&mut self, is_used: &dyn Fn(EmitterId) -> bool) {
        self.by_key.retain(|_, id| {
            is_used(id) || {
                self.all.remove(id);
                false
            }
        });
        self.has_lost = false;
    }

    pub(super) fn get_mut(&mut self, id: EmitterId) -> &mut Emitter {
        &mut self.all[id]
    }

    pub(super) fn for_each(&mut self, mut act: impl FnMut(&mut Emitter)) {
        let mut walk = Walk::default();
        while let Some(id) = walk.next(&self.all) {
            act(&mut self.all[id]);
        }
    }

    pub(super) fn capture(&self, save: &mut Save, clock: &Clock, after: impl Fn(&mut Save, EmitterId)) {
        let Self { all, has_lost, by_key: _ } = self;
        for (id, &Emitter { name, key, place, used, needs_place, moved, ref surroundings }) in all.iter() {
            let still_in = place.and_then(|it| it.still_at).map(|frame| clock.until(frame));
            save.push(&Record::Emitter { name: key, body: place.map(|it| it.body), still_in });
            let tracking = place.and_then(|it| it.saved(clock));
            save.push(&Record::EmitterHistory { key, name, idle: clock.since(used), needs_place, tracking });
            // Whoever knows the buses' names saves the sends.
            let &Surroundings { forward, occlusion, sends: _ } = surroundings;
            if forward.is_some() || occlusion != [0.0; 2] {
                save.push(&Record::EmitterSurroundings { key, forward, occlusion });
            }
            moved.then(|| save.push(&Record::Moved(Some(key))));
            after(save, id);
        }
        if *has_lost {
            save.push(&Record::EmittersLost);
        }
    }

    /// Says whether it fitted.
    pub(super) fn restore(&mut self, record: Record, restoring: &Restoring) -> bool {
        match record {
            Record::Emitter { name, body, still_in } => {
                let Some(id) = self.find_or_add(name, restoring.frame_in(0), |_| true) else { return false };
                self.all[id].place = body.map(|body| Tracked::at(body, still_in.map(|it| restoring.frame_in(it))));
            }
            Record::EmitterHistory { key, name, idle, needs_place, tracking } => {
                if let Some(emitter) = self.find(key).map(|id| &mut self.all[id]) {
                    (emitter.name, emitter.used, emitter.needs_place) =
                        (name, restoring.frame_before(idle), needs_place);
                    emitter.place.iter_mut().for_each(|place| place.restore(tracking, restoring));
                }
            }
            Record::EmitterSurroundings { key, forward, occlusion } => {
                self.find(key).inspect(|id| self.all[*id].surroundings.restore(forward, occlusion));
            }
            Record::Moved(Some(key)) => _ = self.find(key).inspect(|id| self.all[*id].moved = true),
            Record::EmittersLost => self.has_lost = true,
            _ => {}
        }
        true
    }
}

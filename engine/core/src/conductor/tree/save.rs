//! Scopes in saves and fingerprints.

use super::{Pauser, Scope, Tree};
use crate::conductor::banks::Banks;
use crate::conductor::ids::{EmitterId, ScopeId};
use crate::conductor::restoring::Restoring;
use crate::conductor::store::Bounded;
use dalsegno_format::name::NameId;
use dalsegno_format::save::{Life, Pool, Queue, Record, Save, SavedScope, Spot};

impl Tree {
    /// What its player's, playback's or sound's record says of a scope.
    pub fn saved(&self, id: ScopeId, banks: &Banks, emitter_name: impl Fn(EmitterId) -> NameId) -> SavedScope {
        let Scope {
            name,
            bank,
            serial,
            parent,
            life,
            paused,
            exempt,
            crossfades,
            emitter,
            // These have records of their own.
            fade: _,
            script: _,
            handle: _,
            is_tail: _,
            current: _,
            calling: _,
            superseded: _,
            // These follow from the rest.
            first_child: _,
            next_sibling: _,
            previous_sibling: _,
            ended_by: _,
            suspended: _,
            steering: _,
            bus: _,
            needs_steering: _,
            needs_review: _,
            // These follow from its emitter and its voice.
            emitter_name: _,
            sample: _,
            markers_from: _,
        } = self[id];
        let (parent, bank) = (parent.map(|parent| self[parent].serial), banks.get(bank).about.name.id());
        SavedScope {
            id: serial,
            parent,
            name,
            bank,
            emitter: emitter.map(emitter_name),
            life,
            paused,
            exempt,
            crossfades,
        }
    }

    pub fn capture_fade(&self, save: &mut Save, id: ScopeId) {
        if self[id].fade != 1.0 {
            save.push(&Record::Value(Spot::Fade(self[id].serial), self[id].fade.into()));
        }
    }

    pub fn capture_bus(&self, save: &mut Save, name: NameId, slot: u16) {
        for (_, by) in self.paused_buses.iter().filter(|(bus, _)| *bus == slot) {
            save.push(&if *by == Pauser::Game { Record::GamePausedBus(name) } else { Record::PausedBus(name) });
        }
    }

    /// The free slots, in the order in which they are to be taken.
    pub fn capture_free_slots(&self, save: &mut Save) {
        let pools = [
            (Pool::Players, self.players.free_slots()),
            (Pool::Playbacks, self.playbacks.free_slots()),
            (Pool::Sounds, self.sounds.free_slots()),
        ];
        for (pool, slots) in pools {
            slots.iter().for_each(|slot| save.push(&Record::Slot(pool, *slot)));
        }
    }

    /// Comes just before a scope's own record.
    pub fn capture_slots(&self, save: &mut Save, id: ScopeId) {
        save.push(&match id {
            ScopeId::Player(id) => Record::Slot(Pool::Players, id.slot()),
            ScopeId::Playback(id) => Record::Slot(Pool::Playbacks, id.slot()),
            ScopeId::Sound(id) => Record::Slot(Pool::Sounds, id.slot()),
        });
        self[id].script.inspect(|script| save.push(&Record::Slot(Pool::Scripts, script.slot())));
    }

    pub fn capture_queues(&self, save: &mut Save) {
        for (queue, scopes) in [(Queue::Steering, &self.to_steer), (Queue::Review, &self.to_review)] {
            let scopes = scopes.iter().filter(|id| self.has(**id));
            scopes.for_each(|id| save.push(&Record::Queued(self[*id].serial, queue)));
        }
    }

    /// Call once a restore has taken scopes away. It forgets those that were queued, so that restores in a row cannot
    /// fill the queues.
    pub fn begin_restore(&mut self) {
        self.unqueue(&|tree, id| !tree.has(id));
        self.players.sort_free_slots();
        self.playbacks.sort_free_slots();
        self.sounds.sort_free_slots();
    }

    pub fn restore_slot(&mut self, pool: Pool, slot: u32) {
        match pool {
            Pool::Players => self.players.prefer(slot),
            Pool::Playbacks => self.playbacks.prefer(slot),
            Pool::Sounds => self.sounds.prefer(slot),
            Pool::Scripts => {}
        }
    }

    /// Leaves the restored scopes queued as they were saved, whatever was done to bring them back.
    pub fn restore_queues(&mut self, restoring: &Restoring) {
        self.unqueue(&|tree, id| restoring.scope(tree[id].serial) == Some(id));
        for id in restoring.scopes() {
            let scope = self.scope_mut(id);
            (scope.needs_steering, scope.needs_review) = (false, false);
        }
        for &(id, queue) in restoring.queued() {
            match queue {
                Queue::Steering => self.queue_steering(id),
                Queue::Review => self.queue_review(id),
            }
        }
    }

    fn unqueue(&mut self, goes: &dyn Fn(&Self, ScopeId) -> bool) {
        let mut queues = [&mut self.to_steer, &mut self.to_review].map(|it| std::mem::replace(it, Bounded::new(0)));
        queues.iter_mut().for_each(|queue| queue.retain(|id| !goes(self, *id)));
        [self.to_steer, self.to_review] = queues;
    }

    /// Gives a new number to each scope that a restore has kept, if it has brought another with the same.
    pub fn renumber_kept(&mut self, restoring: &Restoring) {
        let mut scopes = super::Scopes::default();
        while let Some(id) = scopes.next(self) {
            if restoring.scope(self[id].serial).is_some_and(|other| other != id) {
                self.scope_mut(id).serial = self.next_serial();
            }
        }
    }

    /// Keeps later numbers above one that a save brings.
    pub fn pass_serial(&mut self, serial: u64) {
        self.serial = self.serial.max(serial.min(u64::MAX / 2));
    }

    /// Gives a scope that has just been made what was saved of it.
    pub fn restore(&mut self, id: ScopeId, saved: &SavedScope, restoring: &Restoring) {
        let SavedScope { id: serial, life, paused, exempt, crossfades, parent: _, name: _, bank: _, emitter: _ } =
            *saved;
        self.pass_serial(serial);
        let scope = self.scope_mut(id);
        scope.life = if let Life::Stopping(fade) = life { Life::Stopping(restoring.frames(fade)) } else { life };
        (scope.serial, scope.paused, scope.exempt, scope.crossfades) = (serial, paused, exempt, crossfades);
    }

    #[cfg(feature = "explore")]
    pub fn fingerprint(&self, id: ScopeId, digest: &crate::conductor::digest::Digest, h: &mut impl std::hash::Hasher) {
        let Scope {
            name,
            parent,
            life,
            paused,
            suspended,
            exempt,
            current,
            calling,
            superseded,
            is_tail,
            // No script can tell these.
            bank: _,
            serial: _,
            first_child: _,
            next_sibling: _,
            previous_sibling: _,
            ended_by: _,
            fade: _,
            crossfades: _,
            steering: _,
            script: _,
            bus: _,
            emitter: _,
            handle: _,
            needs_steering: _,
            needs_review: _,
            // These follow from its emitter and its voice.
            emitter_name: _,
            sample: _,
            markers_from: _,
        } = self[id];
        let above = self.lineage(parent).find_map(|above| digest.age(Some(above)));
        std::hash::Hash::hash(
            &(name, life, paused, suspended, exempt, above, digest.age(current), calling, superseded, is_tail),
            h,
        );
    }

    #[cfg(feature = "explore")]
    pub fn fingerprint_buses(&self, h: &mut impl std::hash::Hasher) {
        let paused = self.paused_buses.iter().map(|(bus, _)| *bus);
        crate::conductor::digest::in_any_order(paused, h, |bus, h| std::hash::Hash::hash(&bus, h));
    }
}

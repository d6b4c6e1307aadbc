//! Voices in saves, and while one is restored. Their sounds and notes say what they play.

use super::allocation::{Allocation, Status};
use super::{Remnant, Robbed, Sink, Voices};
use crate::conductor::clock::Clock;
use crate::conductor::ids::{ScopeId, VoiceId};
use crate::conductor::restoring::Restoring;
use crate::conductor::store::{Walk, sort_by_key};
use crate::voice::{Voice, ramp_frames};
use dalsegno_format::save::{Id, Record, Save};

impl Allocation {
    /// Follows the voice's own record. `voice` is as [`Self::to_save`] gave it.
    pub fn capture(&self, save: &mut Save, voice: &Voice) {
        // The rest follows from what it plays.
        let Self {
            serial,
            status,
            bank: _,
            bus: _,
            priority: _,
            persistent: _,
            listed: _,
            place: _,
            orphaned: _,
            voice: _,
            scope: _,
            role: _,
        } = *self;
        save.push(&Record::VoiceState { serial, status, ramps: voice.ramps() });
    }
}

impl Voices {
    /// Lets the voices of scopes that are gone fade by themselves, and until [`Self::trim`] gives every new one a place.
    pub fn begin_restore(&mut self, is_there: impl Fn(ScopeId) -> bool) {
        self.of_music.retain(|id| is_there(self.all[*id].scope));
        self.remnants.retain(|it| is_there(it.scope));
        let mut walk = Walk::default();
        while let Some(id) = walk.next(&self.all) {
            let it = &mut self.all[id];
            it.orphaned |= !is_there(it.scope);
            if it.orphaned && !it.voice.is_mixed() {
                self.remove(id);
            }
        }
        self.polyphony.is_lifted = true;
    }

    /// Only several restores within a few milliseconds can fill the engine with orphans. The oldest has faded furthest.
    #[cold]
    pub(super) fn drop_an_orphan(&mut self) {
        let orphans = self.all.iter().filter(|(_, it)| it.orphaned);
        orphans.min_by_key(|(id, _)| self.dues[id.slot() as usize]).map(|(id, _)| id).inspect(|id| self.remove(*id));
    }

    pub fn take_newest(&mut self) -> Option<VoiceId> {
        self.newest.take()
    }

    /// Chooses the voice of the music that the next record is about.
    pub fn make_newest(&mut self, test: impl Fn(&Allocation) -> bool) {
        self.newest = self.of_music.iter().copied().rfind(|id| test(&self.all[*id]));
    }

    pub fn restore(&mut self, sink: &mut Sink, id: VoiceId, record: Record, restoring: &Restoring) {
        let Record::VoiceState { serial, status, ramps } = record else { return };
        self.all[id].serial = serial;
        if status != Status::Leaving {
            self.set_status(id, status);
        }
        self.change(sink, id, |voice| voice.resume_ramps(&ramps, &|frames| restoring.frames(frames)));
    }

    /// The voices that are being cut, of the scopes that have an id.
    pub fn capture_leaving(&self, save: &mut Save, clock: &Clock, id_of: impl Fn(ScopeId) -> Option<Id>) {
        let cut = self.all.iter().filter(|(_, it)| it.status == Status::Leaving && !it.orphaned);
        let cut =
            cut.map(|(id, it)| Remnant { scope: it.scope, serial: it.serial, due: self.dues[id.slot() as usize] });
        for Remnant { scope, serial, due } in cut.chain(self.remnants.iter().copied()) {
            id_of(scope).inspect(|of| save.push(&Record::Leaving { of: *of, serial, frames: clock.until(due) }));
        }
    }

    pub fn restore_leaving(&mut self, scope: ScopeId, serial: u64, frames: u64, clock: &Clock) {
        let due = clock.now + frames.min(ramp_frames(clock.rate).into());
        self.remnants.push(Remnant { scope, serial, due });
        self.next_due = self.next_due.min(due);
    }

    /// A save lists the music's voices by playback, and they go by age.
    pub fn end_restore(&mut self) {
        sort_by_key(&mut self.of_music, |id| self.all[*id].serial);
    }

    /// While this holds, steering that changes nothing is no new chance for a voice that is outranked.
    pub fn set_resuming(&mut self, is_resuming: bool) {
        self.is_resuming = is_resuming;
    }

    /// Ends a restore. Takes one voice away if there are more than this engine and its banks allow.
    pub fn trim(&mut self, sink: &mut Sink) -> Option<Robbed> {
        self.polyphony.is_lifted = false;
        self.polyphony.surplus(&self.all).map(|victim| self.steal(sink, victim))
    }
}

//! Voices in saves, and while one is restored. Their sounds and notes say what they play.

use super::allocation::{Allocation, Status};
use super::{Robbed, Sink, Voices};
use crate::conductor::ids::{ScopeId, VoiceId};
use crate::conductor::restoring::Restoring;
use crate::conductor::store::Walk;
use crate::voice::Voice;
use dalsegno_format::save::{Record, Save};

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
            stays_outranked: _,
            voice: _,
            scope: _,
            role: _,
        } = *self;
        save.push(&Record::VoiceState { serial, outranked: status == Status::Outranked, ramps: voice.ramps() });
    }
}

impl Voices {
    /// Lets the voices of scopes that are gone fade by themselves, and until [`Self::trim`] gives every new one a place.
    pub fn begin_restore(&mut self, is_there: impl Fn(ScopeId) -> bool) {
        self.of_music.retain(|id| is_there(self.all[*id].scope));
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
        let Record::VoiceState { serial, outranked, ramps } = record else { return };
        self.all[id].serial = serial;
        if outranked && self.all[id].persistent && self.all[id].status == Status::Audible {
            self.set_status(id, Status::Outranked);
            self.all[id].stays_outranked = true;
        }
        self.change(sink, id, |voice| voice.resume_ramps(&ramps, |frames| restoring.frames(frames)));
    }

    /// Ends a restore. Takes one voice away if there are more than this engine and its banks allow.
    pub fn trim(&mut self, sink: &mut Sink) -> Option<Robbed> {
        self.polyphony.is_lifted = false;
        self.polyphony.surplus(&self.all).map(|victim| self.steal(sink, victim))
    }
}

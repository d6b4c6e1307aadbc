//! Which voices are audible, and which gives way when there are too many.

use super::allocation::{Allocation, Rank, Role, Status};
use crate::conductor::banks::Banks;
use crate::conductor::clock::NEVER;
use crate::conductor::ids::{OfVoice, VoiceId};
use crate::conductor::store::{Bounded, Pool};
use dalsegno_format::bank::About;

type All = Pool<OfVoice, Allocation>;

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Polyphony {
    audible: Bounded<VoiceId>,
    audible_music: usize,
    outranked: usize,
    capacity: usize,
    limit: usize,
    /// The voices that sounds cannot take from the music.
    reserved: usize,
    /// While a save is restored every voice has a place, since all had one before.
    pub is_lifted: bool,
    /// A rank that found no place, and on which frame, so that lower ones need not search.
    floor: (Rank, u64),
}

impl Polyphony {
    pub fn new(capacity: usize, slots: usize) -> Self {
        let (audible, floor) = (Bounded::new(slots), (Rank::default(), NEVER));
        Self {
            audible,
            audible_music: 0,
            outranked: 0,
            capacity,
            limit: capacity,
            reserved: 0,
            is_lifted: false,
            floor,
        }
    }

    pub fn adopt(&mut self, banks: &Banks) {
        let sum = |need: fn(&About) -> u32| banks.loaded().map(|it| u64::from(need(&it.about))).sum::<u64>();
        let (asked, reserved) = (sum(|about| about.voices), sum(|about| about.music_voices.min(about.voices)));
        // Imports ask for none, and with no other bank have all that there are.
        let (asked, reserved) =
            if asked == 0 { (self.capacity as u64, self.capacity as u64 / 2) } else { (asked, reserved) };
        self.limit = asked.min(self.capacity as u64) as usize;
        // An engine smaller than the banks ask for is shared out in the same proportion.
        self.reserved = (reserved * self.limit as u64 / asked.max(1)) as usize;
    }

    pub fn audible(&self) -> &[VoiceId] {
        &self.audible
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn is_full(&self) -> bool {
        self.audible.len() >= self.limit && !self.is_lifted
    }

    pub fn set_status(&mut self, all: &mut All, id: VoiceId, status: Status) {
        let it = &mut all[id];
        let (old, music) = (std::mem::replace(&mut it.status, status), usize::from(it.is_music()));
        self.outranked += usize::from(status == Status::Outranked);
        self.outranked -= usize::from(old == Status::Outranked);
        if status == Status::Audible && old != status {
            it.place = self.audible.len() as u32;
            self.audible.push(id);
            self.audible_music += music;
        } else if old == Status::Audible && old != status {
            let place = it.place;
            self.audible.swap_remove(place as usize);
            self.audible_music -= music;
            if let Some(&moved) = self.audible.get(place as usize) {
                all[moved].place = place;
            }
        }
    }

    /// The voice that must give way to `id`, if any can.
    pub fn victim_for(&mut self, all: &All, id: VoiceId, now: u64) -> Option<VoiceId> {
        let new = &all[id];
        let claims_reserve = new.is_music() && self.audible_music < self.reserved;
        let music_is_safe = !new.is_music() && self.audible_music <= self.reserved;
        if new.persistent && !new.is_music() && self.floor.1 == now && new.rank() <= self.floor.0 {
            return None;
        }
        let audible = self.audible.iter().map(|id| (*id, &all[*id]));
        let open = audible.filter(|(_, other)| !(other.is_music() && (claims_reserve || music_is_safe)));
        let weakest = open.map(|(id, other)| ((other.rank(), other.serial), id)).min_by_key(|(rank, _)| *rank);
        let outranks = |((rank, _), _): &((Rank, u64), VoiceId)| match new.role {
            // A quiet note is still part of the tune.
            Role::Note { .. } => new.priority >= rank.0,
            // Nothing is gained by swapping one loop for its equal.
            _ if new.persistent => new.rank() > *rank,
            _ => new.rank() >= *rank,
        };
        let victim = weakest.filter(|weakest| claims_reserve || outranks(weakest)).map(|(_, id)| id);
        if victim.is_none() && !new.is_music() {
            self.floor = (new.rank(), now);
        }
        victim
    }

    /// The voice that must go because there are more than the limit, if there are.
    pub fn surplus(&self, all: &All) -> Option<VoiceId> {
        let music_is_safe = self.audible_music <= self.reserved;
        let audible = self.audible.iter().filter(|_| self.audible.len() > self.limit).copied();
        audible.min_by_key(|id| (music_is_safe && all[*id].is_music(), all[*id].rank(), all[*id].serial))
    }

    /// The best of the outranked voices, if there is now a place for it.
    pub fn next_to_revive(&self, all: &All) -> Option<VoiceId> {
        if self.outranked == 0 || self.is_full() {
            return None;
        }
        let outranked = all.iter().filter(|(_, it)| it.status == Status::Outranked);
        outranked.max_by_key(|(_, it)| (it.rank(), it.serial)).map(|(id, _)| id)
    }
}

//! The voices: which are mixed, which are virtual, and when each ends.

mod allocation;
mod joins;
mod mixing;
mod polyphony;
mod save;
#[cfg(test)]
mod tests;

pub use self::allocation::{Allocation, Claim, Role, Status};
pub use self::joins::{Joins, Stem};
use self::polyphony::Polyphony;
use super::banks::Banks;
use super::clock::{Clock, NEVER};
use super::ids::{OfSound, OfVoice, PlaybackId, ScopeId, SoundId, VoiceId};
use super::store::{Bounded, Pool, SparseColumn};
use super::view::VoiceView;
use crate::link::Capacities;
use crate::output::Output;
use crate::voice::{Ending, Setting, Voice, ramp_frames};
use dalsegno_format::event::Reason;
use dalsegno_format::name::NameId;
use dalsegno_format::run::{BankSlot, Position};

/// Chains that lead in to their next link in one quantum.
const CLOSING: usize = 32;

/// Where voices are played to. A voice is played up to the present frame before it is changed.
pub struct Sink<'a> {
    pub banks: &'a Banks,
    pub clock: &'a Clock,
    pub out: &'a mut dyn Output,
}

/// The scope that has lost a voice to another, if any has.
pub type Robbed = Option<ScopeId>;

/// A voice that has finished.
pub struct Ended {
    pub scope: ScopeId,
    pub role: Role,
    /// How far past its sample's end the next frame falls.
    pub overshoot: Position,
    /// For a stem or a link of a chain that has run out.
    pub ending: Option<(VoiceId, Ending)>,
}

/// What a restore leaves of a voice that was being cut: the time that it had left.
#[derive(Clone, Copy)]
struct Remnant {
    scope: ScopeId,
    serial: u64,
    due: u64,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Voices {
    all: Pool<OfVoice, Allocation>,
    polyphony: Polyphony,
    /// By slot: when to look again at a voice that is left alone. Virtual voices cost nothing until then.
    dues: Bounded<u64>,
    next_due: u64,
    /// In the order of summing. It may hold ids of voices that have gone.
    mixed: Bounded<VoiceId>,
    /// Those of playbacks, oldest first.
    of_music: Bounded<VoiceId>,
    of_sounds: SparseColumn<OfSound, VoiceId>,
    first_start: u64,
    joins: Joins,
    closing: Bounded<SoundId>,
    /// The mixer's slot for the edges of joins, which comes after all the voices'.
    edge_slot: u32,
    /// The last to have been added, for the record that follows its own.
    newest: Option<VoiceId>,
    /// The serials of those that are due on this frame, the oldest last. A remnant has no id.
    ending: Bounded<(u64, Option<VoiceId>)>,
    remnants: Bounded<Remnant>,
    is_resuming: bool,
}

impl std::ops::Index<VoiceId> for Voices {
    type Output = Allocation;

    fn index(&self, id: VoiceId) -> &Allocation {
        &self.all[id]
    }
}

impl Voices {
    pub fn new(capacities: &Capacities, sounds: usize) -> Self {
        let slots = capacities.voice_slots();
        Self {
            all: Pool::new(slots),
            polyphony: Polyphony::new(capacities.voices, slots),
            dues: Bounded::new(slots),
            next_due: NEVER,
            mixed: Bounded::new(slots),
            of_music: Bounded::new(slots),
            of_sounds: SparseColumn::new(sounds),
            first_start: NEVER,
            joins: Joins::new(),
            closing: Bounded::new(CLOSING),
            edge_slot: slots as u32,
            newest: None,
            ending: Bounded::new(slots),
            remnants: Bounded::new(capacities.voices),
            is_resuming: false,
        }
    }

    pub fn adopt(&mut self, banks: &Banks) {
        self.polyphony.adopt(banks);
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn limit(&self) -> usize {
        self.polyphony.limit()
    }

    pub fn audible(&self) -> impl ExactSizeIterator<Item = &Allocation> {
        self.polyphony.audible().iter().map(|id| &self.all[*id])
    }

    pub fn in_slot(&self, slot: u32) -> &Allocation {
        &self.all[self.all.key_at(slot)]
    }

    pub fn of_sound(&self, sound: SoundId) -> Option<VoiceId> {
        self.of_sounds.get(sound).copied()
    }

    /// Those of every playback, oldest first. New ones go at the end, and none goes before the frame's voices end.
    pub fn of_music(&self) -> &[VoiceId] {
        &self.of_music
    }

    pub fn of_playback(&self, playback: PlaybackId) -> impl Iterator<Item = &Allocation> {
        self.of_music.iter().map(|id| &self.all[*id]).filter(move |it| it.scope == playback.into())
    }

    pub fn any_of(&self, scope: ScopeId) -> bool {
        let has_voice = match scope {
            ScopeId::Player(_) => false,
            ScopeId::Playback(id) => self.of_playback(id).next().is_some(),
            ScopeId::Sound(id) => self.of_sound(id).is_some(),
        };
        has_voice || self.remnants.iter().any(|it| it.scope == scope)
    }

    /// Where a voice's recording runs out. The voice is left as it is.
    pub fn ending(&self, id: VoiceId) -> Option<Ending> {
        self.all[id].voice.ending(self.edge_slot)
    }

    /// The chains whose link was nearly over when the voices were last mixed.
    pub fn closing(&self) -> &[SoundId] {
        &self.closing
    }

    pub fn joins(&self) -> &Joins {
        &self.joins
    }

    pub fn joins_mut(&mut self) -> &mut Joins {
        &mut self.joins
    }

    pub fn use_bank(&self, slot: BankSlot) -> bool {
        self.all.iter().any(|(_, it)| it.bank == slot) || self.joins.uses_bank(slot)
    }

    pub fn next_due(&self) -> u64 {
        self.next_due
    }

    pub fn are_at_rest(&self) -> bool {
        self.remnants.is_empty() && self.all.iter().all(|(_, it)| it.status == Status::Paused && !it.voice.is_mixed())
    }

    pub fn have_sounded(&self, now: u64) -> bool {
        self.first_start < now
    }

    /// Starts a voice, unless there is no place for it and it cannot wait for one.
    #[inline(always)]
    pub fn add(
        &mut self,
        sink: &mut Sink,
        voice: Voice,
        Setting { bank, bus, .. }: Setting,
        Claim { scope, role, priority, persistent, paused }: Claim,
        serial: u64,
    ) -> Result<(VoiceId, Robbed), Reason> {
        if self.all.spare() == 0 {
            self.drop_an_orphan();
        }
        let (status, listed, place, orphaned) = (Status::Silent, false, 0, false);
        let new =
            Allocation { bank, bus, priority, status, persistent, listed, place, orphaned, voice, scope, role, serial };
        let id = self.all.insert(new).ok_or(Reason::Full)?;
        if self.dues.len() <= id.slot() as usize {
            self.dues.push(NEVER);
        }
        let robbed = self.update_status(sink, id, paused);
        if self.all[id].status == Status::Outranked && !persistent {
            self.polyphony.set_status(&mut self.all, id, Status::Leaving);
            self.all.remove(id);
            return Err(Reason::Voices(self.limit() as u32));
        }
        match scope {
            ScopeId::Sound(sound) => self.of_sounds.set(sound, Some(id)),
            _ => _ = self.of_music.push(id),
        }
        (self.first_start, self.newest) = (self.first_start.min(sink.clock.now), Some(id));
        self.reschedule(id);
        Ok((id, robbed))
    }

    /// Call after anything that may change when a voice ends or whether it is mixed.
    fn reschedule(&mut self, id: VoiceId) {
        let it = &mut self.all[id];
        let due = it.voice.ends_at().unwrap_or(NEVER);
        self.dues[id.slot() as usize] = due;
        self.next_due = self.next_due.min(due);
        if it.voice.is_mixed() && !std::mem::replace(&mut it.listed, true) {
            if self.mixed.spare() == 0 {
                self.mixed.retain(|id| self.all.has(*id));
            }
            self.mixed.push(id);
        }
    }

    fn catch_up(&mut self, sink: &mut Sink, id: VoiceId) {
        let it = &mut self.all[id];
        if it.voice.is_mixed() && !sink.clock.skipping {
            let bank = sink.banks.get(it.bank);
            it.voice.advance(sink.clock.now, id.slot(), |run| sink.out.run(run, bank));
        } else {
            it.voice.skip(sink.clock.now);
        }
    }

    /// Changes a voice on the present frame.
    pub fn change<T>(&mut self, sink: &mut Sink, id: VoiceId, change: impl FnOnce(&mut Voice) -> T) -> T {
        self.catch_up(sink, id);
        let result = change(&mut self.all[id].voice);
        self.reschedule(id);
        result
    }

    /// Changes a voice in a way that may make it audible or inaudible.
    pub fn change_level(
        &mut self,
        sink: &mut Sink,
        id: VoiceId,
        paused: bool,
        change: impl FnOnce(&mut Voice),
    ) -> Robbed {
        if self.all[id].status == Status::Leaving {
            return None;
        }
        self.catch_up(sink, id);
        let it = &mut self.all[id];
        let loudness = (self.is_resuming && it.status == Status::Outranked).then(|| it.voice.loudness());
        change(&mut it.voice);
        let stays = !paused && loudness.is_some_and(|before| before == it.voice.loudness());
        let robbed = if stays { None } else { self.update_status(sink, id, paused) };
        self.reschedule(id);
        robbed
    }

    pub fn set_role(&mut self, id: VoiceId, role: Role) {
        self.all[id].role = role;
    }

    fn update_status(&mut self, sink: &mut Sink, id: VoiceId, paused: bool) -> Robbed {
        let (status, robbed) = match self.all[id].status {
            _ if paused => (Status::Paused, None),
            _ if self.all[id].voice.is_silent() => (Status::Silent, None),
            Status::Audible => return None,
            _ if !self.polyphony.is_full() => (Status::Audible, None),
            _ => match self.polyphony.victim_for(&self.all, id, sink.clock.now) {
                Some(victim) => (Status::Audible, self.steal(sink, victim)),
                None => (Status::Outranked, None),
            },
        };
        self.set_status(id, status);
        robbed
    }

    fn set_status(&mut self, id: VoiceId, status: Status) {
        self.polyphony.set_status(&mut self.all, id, status);
        let voice = &mut self.all[id].voice;
        if status == Status::Audible { voice.unpark() } else { voice.park(status == Status::Paused) }
    }

    fn change_status(&mut self, sink: &mut Sink, id: VoiceId, status: Status) {
        self.catch_up(sink, id);
        self.set_status(id, status);
        self.reschedule(id);
    }

    fn steal(&mut self, sink: &mut Sink, victim: VoiceId) -> Robbed {
        if self.all[victim].persistent {
            self.change_status(sink, victim, Status::Outranked);
            return None;
        }
        self.cut(sink, victim);
        Some(self.all[victim].scope)
    }

    /// Ends a voice as quickly as can be done without a click.
    pub fn cut(&mut self, sink: &mut Sink, id: VoiceId) {
        self.end_in(sink, id, ramp_frames(sink.clock.rate));
    }

    /// Cuts a sound's voice and leaves it to fade by itself, so that the sound can have another.
    pub fn disown(&mut self, sink: &mut Sink, id: VoiceId) {
        self.cut(sink, id);
        (self.all[id].orphaned, self.all[id].persistent) = (true, false);
        self.all[id].scope.sound().inspect(|sound| self.of_sounds.set(*sound, None));
    }

    /// Cuts a scope's own voices.
    pub fn cut_all_of(&mut self, sink: &mut Sink, scope: ScopeId) {
        let mut cut = |voices: &mut Self, id| {
            if voices.all[id].scope == scope {
                voices.cut(sink, id);
            }
        };
        match scope {
            ScopeId::Player(_) => {}
            ScopeId::Playback(_) => (0..self.of_music.len()).for_each(|at| cut(self, self.of_music[at])),
            ScopeId::Sound(sound) => self.of_sound(sound).into_iter().for_each(|id| cut(self, id)),
        }
    }

    pub fn end_in(&mut self, sink: &mut Sink, id: VoiceId, frames: u32) {
        self.polyphony.set_status(&mut self.all, id, Status::Leaving);
        self.change(sink, id, |voice| voice.fade_out(if voice.is_mixed() { frames } else { 0 }));
    }

    /// Lists the voices that may have finished, for [`Self::take_ended`]. They go by age, which a restore keeps.
    pub fn find_ended(&mut self, now: u64) {
        self.ending.clear();
        for (slot, _) in (0..).zip(self.dues.iter()).filter(|(_, due)| **due <= now) {
            self.ending.push((self.all[self.all.key_at(slot)].serial, Some(self.all.key_at(slot))));
        }
        self.remnants.iter().filter(|it| it.due <= now).for_each(|it| _ = self.ending.push((it.serial, None)));
        self.ending.sort_unstable_by_key(|(serial, _)| !serial);
    }

    /// Removes the next of them that has finished.
    pub fn take_ended(&mut self, sink: &mut Sink) -> Option<Ended> {
        while let Some((serial, id)) = self.ending.pop() {
            let Some(id) = id else {
                let scope = self.remnants.remove(self.remnants.iter().position(|it| it.serial == serial)?).scope;
                return Some(Ended { scope, role: Role::Sample, overshoot: 0, ending: None });
            };
            if !self.all.has(id) || !self.change(sink, id, |voice| voice.is_finished()) {
                continue;
            }
            self.remove(id);
            let &Allocation { scope, role, persistent, orphaned, ref voice, .. } = &self.all[id];
            if !orphaned {
                let ending = persistent.then(|| self.ending(id)).flatten().map(|ending| (id, ending));
                return Some(Ended { scope, role, overshoot: voice.overshoot(), ending });
            }
        }
        self.next_due = self.dues.iter().copied().chain(self.remnants.iter().map(|it| it.due)).min().unwrap_or(NEVER);
        None
    }

    fn remove(&mut self, id: VoiceId) {
        self.polyphony.set_status(&mut self.all, id, Status::Leaving);
        self.all.remove(id);
        self.dues[id.slot() as usize] = NEVER;
        if self.all[id].orphaned {
            return;
        }
        if let ScopeId::Sound(sound) = self.all[id].scope {
            self.of_sounds.set(sound, None);
        } else if let Some(at) = self.of_music.iter().position(|other| *other == id) {
            self.of_music.remove(at);
        }
    }

    pub fn view<'a>(
        &self,
        banks: &'a Banks,
        name_of: impl Fn(ScopeId) -> NameId,
    ) -> impl Iterator<Item = VoiceView<'a>> {
        self.all.iter().filter(|(_, it)| !it.orphaned).map(move |(id, it)| VoiceView {
            slot: id.slot(),
            serial: it.serial,
            holder: name_of(it.scope),
            part: it.role.part(),
            bank: banks.get(it.bank),
            sample: it.voice.sample(),
            bus: it.bus,
            audible: it.status == Status::Audible,
            paused: it.status == Status::Paused,
            released: it.voice.is_released(),
            loudness: it.voice.loudness(),
            priority: it.priority,
        })
    }
}

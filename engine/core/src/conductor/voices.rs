//! The voices: which are mixed, which are virtual, and which gives way when there are too many.

use arrayvec::ArrayVec;

use super::banks::Banks;
use super::scope::Owner;
use super::step::{Cause, Step};
use super::store::{Bounded, Key, Pool};
use super::{Capacities, NEVER};
use crate::voice::{Setting, Steering, Voice, ramp_frames};
use dalsegno_format::bank::{Bank, Index};
use dalsegno_format::event::{EventKind, Reason};
use dalsegno_format::run::Run;

/// Virtual voices brought back in one quantum, since each takes a search of them all.
const REVIVALS: usize = 8;

/// Runs handed over together. Working out many voices in a row lets their waits for memory overlap.
const RUNS_AT_ONCE: usize = 64;

/// What a voice plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Sample,
    /// With `wraps` it runs on into its own start, to cover a loop that is a fraction of a frame longer than it.
    Stem {
        part: u8,
        wraps: bool,
    },
    /// A stem that rings on past the end of its pass.
    Tail {
        part: u8,
    },
    Note {
        part: u8,
        note: u64,
        key: u8,
        velocity: u8,
        instrument: Index,
        zone: u16,
        trim: f32,
    },
}

/// Why a voice is or is not heard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gate {
    /// It counts against the limit.
    Audible,
    Paused,
    /// Virtual, because it is too quiet to hear.
    Silent,
    /// Virtual, because others outrank it.
    Crowded,
    /// In its last few milliseconds.
    Leaving,
}

#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Seat {
    pub bank: u8,
    pub bus: u16,
    pub priority: u8,
    pub gate: Gate,
    /// Whether to go virtual rather than end when it is outranked.
    pub persistent: bool,
    listed: bool,
    /// Its place in [`Voices::audible`], while it is there.
    place: u32,
    pub voice: Voice,
    pub owner: Owner,
    pub role: Role,
    pub serial: u64,
}

/// Lower gives way first: priority, then held over released, then loudness in steps of 6 dB.
type Rank = (u8, bool, u32);

impl Seat {
    fn rank(&self) -> Rank {
        (self.priority, !self.voice.is_released(), self.voice.loudness().to_bits() >> 23)
    }

    pub fn is_music(&self) -> bool {
        self.role != Role::Sample
    }
}

#[derive(Clone)]
pub(super) struct Voices {
    pub seats: Pool<Seat>,
    /// By slot: when to look again at a voice that is left alone. Virtual voices cost nothing until then.
    dues: Bounded<u64>,
    pub next_due: u64,
    /// In the order of summing. It may hold keys of voices that have gone.
    mixed: Bounded<Key>,
    pub audible: Bounded<Key>,
    /// Those of playbacks, oldest first.
    pub music: Bounded<Key>,
    audible_music: usize,
    crowded: usize,
    capacity: usize,
    pub limit: usize,
    reserved: usize,
    /// A rank that found no room, and on which frame, so that lower ones need not search.
    floor: (Rank, u64),
    first_start: u64,
}

impl Voices {
    pub fn new(capacities: &Capacities) -> Self {
        let slots = capacities.voice_slots();
        Self {
            seats: Pool::new(slots),
            dues: Bounded::new(slots),
            next_due: NEVER,
            mixed: Bounded::new(slots),
            audible: Bounded::new(slots),
            music: Bounded::new(slots),
            audible_music: 0,
            crowded: 0,
            capacity: capacities.voices,
            limit: capacities.voices,
            reserved: 0,
            floor: (Rank::default(), NEVER),
            first_start: NEVER,
        }
    }

    pub fn adopt(&mut self, banks: &Banks) {
        let sum = |need: fn(&dalsegno_format::bank::About) -> u32| {
            banks.loaded().map(|it| u64::from(need(&it.about))).sum::<u64>()
        };
        let (asked, reserved) = (sum(|about| about.voices), sum(|about| about.music_voices.min(about.voices)));
        self.limit = asked.min(self.capacity as u64) as usize;
        // An engine smaller than the banks ask for is shared out in the same proportion.
        self.reserved = (reserved * self.limit as u64 / asked.max(1)) as usize;
    }

    pub fn are_at_rest(&self) -> bool {
        self.seats.iter().all(|(_, seat)| seat.gate == Gate::Paused && !seat.voice.is_mixed())
    }

    pub fn have_sounded(&self, now: u64) -> bool {
        self.first_start < now
    }

    pub fn audible_buses(&self) -> impl Iterator<Item = u16> {
        self.audible.iter().map(|key| self.seats[*key].bus)
    }

    /// Call after anything that may change when a voice ends or whether it is mixed.
    pub fn reschedule(&mut self, key: Key) {
        let seat = &mut self.seats[key];
        let due = seat.voice.ends_at().unwrap_or(NEVER);
        self.dues[key.slot as usize] = due;
        self.next_due = self.next_due.min(due);
        if seat.voice.is_mixed() && !std::mem::replace(&mut seat.listed, true) {
            if self.mixed.room() == 0 {
                self.mixed.retain(|key| self.seats.has(*key));
            }
            self.mixed.push(key);
        }
    }

    fn set_gate(&mut self, key: Key, gate: Gate) {
        let seat = &mut self.seats[key];
        let (old, music) = (std::mem::replace(&mut seat.gate, gate), usize::from(seat.is_music()));
        self.crowded = self.crowded + usize::from(gate == Gate::Crowded) - usize::from(old == Gate::Crowded);
        if gate == Gate::Audible && old != gate {
            seat.place = self.audible.len() as u32;
            self.audible.push(key);
            self.audible_music += music;
        } else if old == Gate::Audible && old != gate {
            let place = seat.place;
            self.audible.swap_remove(place as usize);
            self.audible_music -= music;
            if let Some(&moved) = self.audible.get(place as usize) {
                self.seats[moved].place = place;
            }
        }
    }

    /// The voice that must give way to `key`, if any must and can.
    fn victim_for(&mut self, key: Key, now: u64) -> Option<Key> {
        let seat = &self.seats[key];
        let claims_reserve = seat.is_music() && self.audible_music < self.reserved;
        let music_is_safe = !seat.is_music() && self.audible_music <= self.reserved;
        if seat.persistent && !seat.is_music() && self.floor.1 == now && seat.rank() <= self.floor.0 {
            return None;
        }
        let seated = self.audible.iter().map(|key| (*key, &self.seats[*key]));
        let open = seated.filter(|(_, other)| !(other.is_music() && (claims_reserve || music_is_safe)));
        let weakest = open.map(|(key, other)| ((other.rank(), other.serial), key)).min_by_key(|(rank, _)| *rank);
        let outranks = |((rank, _), _): &((Rank, u64), Key)| match seat.role {
            // A quiet note is still part of the tune.
            Role::Note { .. } => seat.priority >= rank.0,
            // Nothing is gained by swapping one loop for its equal.
            _ if seat.persistent => seat.rank() > *rank,
            _ => seat.rank() >= *rank,
        };
        let victim = weakest.filter(|weakest| claims_reserve || outranks(weakest)).map(|(_, key)| key);
        if victim.is_none() && !seat.is_music() {
            self.floor = (seat.rank(), now);
        }
        victim
    }
}

/// What a new voice needs beside its sound.
pub(super) struct Casting {
    pub owner: Owner,
    pub role: Role,
    pub priority: u8,
    pub persistent: bool,
    pub paused: bool,
}

impl Step<'_> {
    pub fn setting_for(&self, owner: Owner) -> Setting {
        let scope = self.state.scope(owner);
        let (profile, bus) = (self.banks.get(scope.bank).about.profile, scope.bus.unwrap_or(0));
        Setting { rate: self.state.rate, profile, bank: scope.bank, bus, now: self.state.now }
    }

    /// Starts a voice, unless there is no room for it and it cannot wait for some.
    pub fn add_voice(&mut self, voice: Voice, casting: Casting) -> Result<Key, Reason> {
        let Casting { owner, role, priority, persistent, paused } = casting;
        let (Setting { bank, bus, now, .. }, serial) = (self.setting_for(owner), self.state.next_serial());
        let (gate, listed, place) = (Gate::Silent, false, 0);
        let voices = &mut self.state.voices;
        let seat = Seat { bank, bus, priority, gate, persistent, listed, place, voice, owner, role, serial };
        let key = voices.seats.insert(seat).ok_or(Reason::Full)?;
        if voices.dues.len() <= key.slot as usize {
            voices.dues.push(NEVER);
        }
        self.update_gate(key, paused);
        let voices = &mut self.state.voices;
        if voices.seats[key].gate == Gate::Crowded && !persistent {
            voices.set_gate(key, Gate::Leaving);
            voices.seats.remove(key);
            return Err(Reason::Voices(voices.limit as u32));
        }
        if role != Role::Sample {
            voices.music.push(key);
        }
        voices.first_start = voices.first_start.min(now);
        voices.reschedule(key);
        self.state.scope_mut(owner).voices += 1;
        Ok(key)
    }

    /// Plays a voice up to the present frame, which must be done before it is changed.
    fn bring(&mut self, key: Key) {
        let (now, seat) = (self.state.now, &mut self.state.voices.seats[key]);
        if seat.voice.is_mixed() && !self.state.skipping {
            let bank = self.banks.get(seat.bank);
            seat.voice.advance(now, key.slot, |run| self.out.run(run, bank));
        } else {
            seat.voice.skip(now);
        }
    }

    /// Changes a voice on the present frame.
    pub fn with_voice<T>(&mut self, key: Key, change: impl FnOnce(&mut Voice) -> T) -> T {
        self.bring(key);
        let result = change(&mut self.state.voices.seats[key].voice);
        self.state.voices.reschedule(key);
        result
    }

    pub fn steer_voice(&mut self, key: Key, steering: Steering, paused: bool) {
        self.change_level(key, paused, |voice| voice.steer(steering));
    }

    /// Changes a voice in a way that may make it audible or inaudible.
    pub fn change_level(&mut self, key: Key, paused: bool, change: impl FnOnce(&mut Voice)) {
        if self.state.voices.seats[key].gate != Gate::Leaving {
            self.bring(key);
            change(&mut self.state.voices.seats[key].voice);
            self.update_gate(key, paused);
            self.state.voices.reschedule(key);
        }
    }

    fn update_gate(&mut self, key: Key, paused: bool) {
        let seat = &self.state.voices.seats[key];
        let (old, silent) = (seat.gate, seat.voice.is_silent());
        let gate = match old {
            _ if paused => Gate::Paused,
            _ if silent => Gate::Silent,
            Gate::Audible => return,
            _ if self.make_room(key) => Gate::Audible,
            _ => Gate::Crowded,
        };
        self.swing(key, gate);
    }

    fn swing(&mut self, key: Key, gate: Gate) {
        self.state.voices.set_gate(key, gate);
        let voice = &mut self.state.voices.seats[key].voice;
        if gate == Gate::Audible { voice.unpark() } else { voice.park(gate == Gate::Paused) }
    }

    fn make_room(&mut self, key: Key) -> bool {
        let voices = &mut self.state.voices;
        if voices.audible.len() < voices.limit {
            return true;
        }
        let Some(victim) = voices.victim_for(key, self.state.now) else { return false };
        let (&Seat { persistent, owner, .. }, limit) = (&voices.seats[victim], voices.limit as u32);
        let cause = Cause::because(Reason::Voices(limit));
        match owner {
            _ if persistent => {
                self.bring(victim);
                self.swing(victim, Gate::Crowded);
                self.state.voices.reschedule(victim);
            }
            Owner::Sound(sound) => self.steal_sound(sound, cause),
            _ => {
                self.tell(EventKind::VoiceStolen, Some(owner), cause);
                self.cut_voice(victim);
            }
        }
        true
    }

    /// Ends a voice as quickly as can be done without a click.
    pub fn cut_voice(&mut self, key: Key) {
        self.end_voice_in(key, ramp_frames(self.state.rate));
    }

    pub fn end_voice_in(&mut self, key: Key, frames: u32) {
        self.state.voices.set_gate(key, Gate::Leaving);
        self.with_voice(key, |voice| voice.fade_out(if voice.is_mixed() { frames } else { 0 }));
    }

    pub fn end_due_voices(&mut self) {
        let now = self.state.now;
        if self.state.voices.next_due > now {
            return;
        }
        let mut next = 0;
        while let Some(found) = self.state.voices.dues[next..].iter().position(|due| *due <= now) {
            let key = self.state.voices.seats.key_at((next + found) as u32);
            next += found + 1;
            if self.with_voice(key, |voice| voice.is_finished()) {
                self.remove_voice(key);
            }
        }
        let voices = &mut self.state.voices;
        voices.next_due = voices.dues.iter().copied().min().unwrap_or(NEVER);
    }

    fn remove_voice(&mut self, key: Key) {
        let voices = &mut self.state.voices;
        voices.set_gate(key, Gate::Leaving);
        voices.seats.remove(key);
        voices.dues[key.slot as usize] = NEVER;
        if let Some(at) = voices.seats[key].is_music().then(|| voices.music.iter().position(|it| *it == key)).flatten()
        {
            voices.music.remove(at);
        }
        let (owner, overshoot) = (voices.seats[key].owner, voices.seats[key].voice.overshoot());
        self.state.scope_mut(owner).voices -= 1;
        self.state.doubt(owner);
        if let Owner::Sound(sound) = owner {
            self.sample_ended(sound, overshoot);
        }
    }

    /// Hands the mixer the rest of the quantum.
    pub fn mix_voices(&mut self) {
        let (now, skipping, voices) = (self.state.now, self.state.skipping, &mut self.state.voices);
        let mut runs = ArrayVec::<(Run, &Bank), RUNS_AT_ONCE>::new();
        voices.mixed.retain(|key| {
            if !voices.seats.has(*key) {
                return false;
            }
            let (seat, due) = (&mut voices.seats[*key], &mut voices.dues[key.slot as usize]);
            if skipping {
                seat.voice.skip(now);
            } else {
                let bank = self.banks.get(seat.bank);
                seat.voice.advance(
                    now,
                    key.slot,
                    #[inline(always)]
                    |run| {
                        runs.push((*run, bank));
                        if runs.is_full() {
                            self.out.runs(&runs);
                            runs.clear();
                        }
                    },
                );
            }
            seat.listed = seat.voice.is_audible() || seat.voice.is_mixed();
            // A sound's end is exact, and moves with its pitch. A note's is merely noticed.
            if !seat.listed || (*due != NEVER && seat.role == Role::Sample) {
                *due = seat.voice.ends_at().unwrap_or(NEVER);
                voices.next_due = voices.next_due.min(*due);
            }
            seat.listed
        });
        self.out.runs(&runs);
        self.revive();
        self.follow_silent_streams();
    }

    fn revive(&mut self) {
        for _ in 0..REVIVALS {
            let voices = &self.state.voices;
            if voices.crowded == 0 || voices.audible.len() >= voices.limit {
                return;
            }
            let crowded = voices.seats.iter().filter(|(_, seat)| seat.gate == Gate::Crowded);
            let Some((key, _)) = crowded.max_by_key(|(_, seat)| (seat.rank(), seat.serial)) else { return };
            self.bring(key);
            self.swing(key, Gate::Audible);
            self.state.voices.reschedule(key);
        }
    }
}

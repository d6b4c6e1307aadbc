//! Notes. Each knows its own end from the moment it starts, so no jump, mute or change of pitch can leave it hanging.

use super::parts::{Part, SOSTENUTO, SUSTAIN};
use crate::conductor::banks::Banks;
use crate::conductor::random::Purpose;
use crate::conductor::scope::Owner;
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::Key;
use crate::conductor::targets::{decibels_to_gain, pitch_map_of};
use crate::conductor::voices::{Casting, Gate, Role};
use crate::voice::Voice;
use dalsegno_format::bank::fold_key;
use dalsegno_format::bank::{Held, Index, Note, NoteTrigger, Param, PartSource, PitchMap};
use dalsegno_format::event::EventKind;

/// Round robins of up to six, and of 8, 10 and 12, stay in step when the count starts again here.
const TURNS: u8 = 240;

/// A note that has started and has not been let go.
#[derive(Clone, Copy, Debug)]
pub(in crate::conductor) struct Sounding {
    pub playback: Key,
    pub serial: u64,
    pub part: u8,
    pub written: u8,
    /// The key that its voices were started on.
    pub struck: u8,
    /// The key that it has glided to since.
    pub key: u8,
    pub velocity: u8,
    /// By the playback's `elapsed`. `None` once only a pedal holds it.
    pub ends: Option<i128>,
    pub sostenuto: bool,
    pub instrument: Option<Index>,
    pub started: u64,
}

impl Part {
    fn pitch_map<'a>(&self, banks: &'a Banks) -> Option<&'a PitchMap> {
        let map = pitch_map_of(self.params[Param::PitchMap])?;
        banks.get(map.bank).pitch_maps.get(map.index as usize)
    }

    /// The key that a note written on `written` would sound on now.
    pub fn key_for(&self, banks: &Banks, written: u8) -> u8 {
        let degrees = self.params[Param::Degrees] as i32;
        let mapped = self.pitch_map(banks).map_or(written.into(), |map| map.tones.map(written, degrees));
        fold_key(mapped + self.params[Param::Transpose] as i32)
    }
}

impl Step<'_> {
    fn key_for(&self, playback: Key, part: u8, written: u8) -> u8 {
        self.state.part(playback, part).key_for(self.banks, written)
    }

    fn channel_of(&self, note: &Sounding) -> u8 {
        match self.sequence_of(note.playback).parts[usize::from(note.part)].source {
            PartSource::Midi { channel, .. } => channel,
            PartSource::Stem { .. } => 0,
        }
    }

    pub(super) fn start_due_notes(&mut self, key: Key) {
        let (notes, tick) = (&self.sequence_of(key).notes, self.state.playbacks[key].tick);
        while let Some(note) = notes.get(self.state.playbacks[key].next.note).filter(|note| note.tick <= tick) {
            self.state.playbacks[key].next.note += 1;
            if self.state.part(key, note.part).params[Param::Mute] == 0.0 {
                self.start_note(key, note);
            }
        }
    }

    fn start_note(&mut self, playback: Key, note: &Note) {
        let clock = &self.state.playbacks[playback];
        let ends = clock.elapsed + self.time_at(playback, note.tick + note.length) - clock.time;
        let key = self.key_for(playback, note.part, note.key);
        // A string that the pedal holds is struck again, not doubled.
        self.let_go_where(playback, |it| it.part == note.part && it.key == key && it.ends.is_none());
        self.strike(playback, note.part, [note.key, key, note.velocity], Some(ends));
    }

    fn strike(&mut self, playback: Key, part: u8, [written, key, velocity]: [u8; 3], ends: Option<i128>) {
        let owner = Some(Owner::Playback(playback));
        if self.state.notes.room() == 0 {
            self.tell_full("held notes", owner, Cause::NONE);
            self.let_go(0, false);
        }
        let note = Sounding {
            playback,
            serial: self.state.next_serial(),
            part,
            written,
            struck: key,
            key,
            velocity,
            ends,
            sostenuto: false,
            instrument: self.instrument_of(playback, part),
            started: self.state.now,
        };
        self.hold_note(note);
        let voices = self.sound_zones(&note, NoteTrigger::Attack);
        self.slide_into(&note);
        let turn = &mut self.state.part_mut(playback, part).turns[usize::from(key)];
        *turn = (*turn + 1) % TURNS;
        self.tell_note_on(&note, voices, Cause::NONE);
    }

    pub fn tell_note_on(&mut self, note: &Sounding, voices: u8, cause: Cause) {
        let (&Sounding { playback, part, struck: key, written, velocity, .. }, channel) = (note, self.channel_of(note));
        self.tell(
            EventKind::NoteOn { part, channel, key, written, velocity, voices },
            Some(Owner::Playback(playback)),
            cause,
        );
    }

    pub fn hold_note(&mut self, note: Sounding) {
        let release = &mut self.state.playbacks[note.playback].next.release;
        *release = release.iter().copied().chain(note.ends).min();
        self.state.notes.push(note);
    }

    fn instrument_of(&self, playback: Key, part: u8) -> Option<Index> {
        let part = self.state.part(playback, part);
        let (bank, program) = part.channel.program();
        let program = Some(part.params[Param::Program]).filter(|it| *it >= 0.0).map_or(program, |it| it as u8);
        self.banks.get(self.state.playbacks[playback].scope.bank).instrument_for(bank, program)
    }

    /// Starts a voice for each zone that a note's start or end sounds, and says how many there are.
    fn sound_zones(&mut self, note: &Sounding, trigger: NoteTrigger) -> u8 {
        let (playback, Some(index)) = (note.playback, note.instrument) else { return 0 };
        let (scope, mut count) = (&self.state.playbacks[playback].scope, 0_u8);
        let (name, instrument) = (scope.name, &self.banks.get(scope.bank).instruments[index as usize]);
        let traits = self.banks.get(scope.bank).indexes.instruments[index as usize];
        if trigger == NoteTrigger::Release && !traits.sounds_on_release {
            return 0;
        }
        let chance = if traits.draws { self.state.decks.get(Purpose::Notes, name).fraction() as f32 } else { 0.0 };
        let turn = self.state.part(playback, note.part).turns[usize::from(note.struck)];
        let held = (self.state.now - note.started) as f32 / self.state.rate as f32;
        for (at, zone) in instrument.zones_for(note.struck, note.velocity, trigger, turn.into(), chance.min(0.999_999))
        {
            if zone.group != 0 {
                self.choke(note, zone);
            }
            self.sound_zone(note, index, at, decibels_to_gain(-zone.held_decay * held));
            count = count.saturating_add(1);
        }
        count
    }

    pub fn sound_zone(&mut self, note: &Sounding, instrument: Index, zone: usize, trim: f32) -> Option<Key> {
        let Sounding { playback: key, part, serial, struck, velocity, .. } = *note;
        let role = Role::Note { part, note: serial, key: struck, velocity, instrument, zone: zone as u16, trim };
        let (owner, priority) = (Owner::Playback(key), self.sequence_of(key).priority);
        let setting = self.setting_for(owner);
        let bank = self.banks.get(setting.bank);
        let zone = &bank.instruments[instrument as usize].zones[zone];
        let steering = self.steering_for(key, role);
        let (sample, channel) = (&bank.samples[zone.sample as usize], &self.state.part(key, note.part).channel);
        let voice = Voice::for_note(setting, zone, sample, note.struck, note.velocity, channel, steering);
        let paused = self.state.playbacks[key].scope.held;
        let added = self.add_voice(voice, Casting { owner, role, priority, persistent: false, paused });
        added.inspect_err(|reason| self.tell(EventKind::VoiceStolen, Some(owner), Cause::because(*reason))).ok()
    }

    /// Silences what earlier notes on the same channel began and a new zone excludes, as a closed hi-hat does.
    fn choke(&mut self, note: &Sounding, new: &dalsegno_format::bank::Zone) {
        let (parts, bank) =
            (&self.sequence_of(note.playback).parts, self.banks.get(self.state.playbacks[note.playback].scope.bank));
        self.for_voices_of(note.playback, |step, voice, role| {
            let Role::Note { part, note: serial, instrument, zone, .. } = role else { return };
            let old = &bank.instruments[instrument as usize].zones[usize::from(zone)];
            let same_channel = parts[usize::from(part)].source == parts[usize::from(note.part)].source;
            if serial != note.serial && same_channel && new.silences(old) {
                step.with_voice(voice, |voice| voice.choke(old));
            }
        });
    }

    /// Portamento.
    fn slide_into(&mut self, note: &Sounding) {
        let part = self.state.part_mut(note.playback, note.part);
        let (last, switched_on) = (part.last_key.replace(note.key), part.pedal(65));
        let from = part.slide_from.take().or(last.filter(|_| switched_on));
        // Controller 5 has no standard scale. This one runs from nothing through 0.3 s at 64 to about 5 s.
        let time = f32::from(part.channel.controller(5));
        let Some(from) = from.filter(|from| *from != note.key && time > 0.0) else { return };
        let frames = self.state.frames(0.02 * (libm::exp2f(time / 16.0) - 1.0)) as u32;
        let cents = (f32::from(from) - f32::from(note.key)) * 100.0;
        self.for_voices_of_note(note, |voice| voice.glide(cents, 0.0, frames));
    }

    fn for_voices_of_note(&mut self, note: &Sounding, mut change: impl FnMut(&mut Voice)) {
        self.for_voices_of(note.playback, |step, voice, role| {
            // A voice that is being cut keeps its course, so that it adds up with one that a restore ramps in.
            let is_cut = step.state.voices.seats[voice].gate == Gate::Leaving;
            if !is_cut && matches!(role, Role::Note { note: serial, .. } if serial == note.serial) {
                step.with_voice(voice, &mut change);
            }
        });
    }

    fn let_go(&mut self, at: usize, sounds_release: bool) {
        let note = self.state.notes.remove(at);
        let (Sounding { part, struck: key, velocity, .. }, channel) = (note, self.channel_of(&note));
        self.for_voices_of_note(&note, Voice::release);
        self.tell(
            EventKind::NoteOff { part, channel, key, velocity },
            Some(Owner::Playback(note.playback)),
            Cause::NONE,
        );
        if sounds_release {
            self.sound_zones(&note, NoteTrigger::Release);
        }
        if !self.state.playbacks[note.playback].is_in_play() {
            self.state.doubt(Owner::Playback(note.playback));
        }
    }

    fn let_go_where(&mut self, playback: Key, test: impl Fn(&Sounding) -> bool) {
        while let Some(at) = self.state.notes.iter().position(|note| note.playback == playback && test(note)) {
            self.let_go(at, true);
        }
    }

    pub(super) fn end_due_notes(&mut self, key: Key) {
        let (playback, mut next) = (&self.state.playbacks[key], 0);
        let (elapsed, has_pedals) = (playback.elapsed, playback.scope.life != crate::conductor::scope::Life::Over);
        if playback.next.release.is_none_or(|release| release > elapsed) || playback.rests() {
            return;
        }
        while let Some(&note) = self.state.notes.get(next) {
            let is_due = note.playback == key && note.ends.is_some_and(|ends| ends <= elapsed);
            if is_due && !(has_pedals && (note.sostenuto || self.state.part(key, note.part).pedal(SUSTAIN))) {
                self.let_go(next, true);
                continue;
            }
            self.state.notes[next].ends = note.ends.filter(|_| !is_due);
            next += 1;
        }
        let own = self.state.notes.iter().filter(|note| note.playback == key);
        self.state.playbacks[key].next.release = own.filter_map(|note| note.ends).min();
    }

    pub(super) fn follow_pedals(&mut self, playback: Key, part: u8, was_sostenuto: bool) {
        let [sustain, sostenuto] = [SUSTAIN, SOSTENUTO].map(|pedal| self.state.part(playback, part).pedal(pedal));
        if sostenuto != was_sostenuto {
            let own = self.state.notes.iter_mut().filter(|note| note.playback == playback && note.part == part);
            own.for_each(|note| note.sostenuto = sostenuto);
        }
        self.let_go_where(playback, |note| note.part == part && note.ends.is_none() && !sustain && !note.sostenuto);
    }

    /// Lets go of what the pedals hold, with those notes that end on this frame.
    pub(super) fn lift_pedals(&mut self, playback: Key) {
        let elapsed = self.state.playbacks[playback].elapsed;
        self.state.notes.iter_mut().filter(|note| note.playback == playback).for_each(|note| note.sostenuto = false);
        self.let_go_where(playback, |note| note.ends.is_none_or(|ends| ends <= elapsed));
    }

    pub(super) fn release_all_notes(&mut self, playback: Key) {
        self.let_go_where(playback, |_| true);
        self.state.playbacks[playback].next.release = None;
    }

    /// Lets go of every note without the sounds that a release makes.
    pub(super) fn drop_all_notes(&mut self, playback: Key) {
        while let Some(at) = self.state.notes.iter().position(|note| note.playback == playback) {
            self.let_go(at, false);
        }
        self.state.playbacks[playback].next.release = None;
    }

    /// Moves the sounding notes of parts whose pitch map asks for that.
    pub(super) fn follow_pitch_maps(&mut self, playback: Key) {
        for part in (0..self.state.playbacks[playback].parts.len()).map(|part| part as u8) {
            if !std::mem::take(&mut self.state.part_mut(playback, part).keys_moved) {
                continue;
            }
            let held = self.state.part(playback, part).pitch_map(self.banks).map_or(Held::Keep, |map| map.held);
            let is_astray = |step: &Self, it: &Sounding| {
                it.playback == playback && it.part == part && it.key != step.key_for(playback, part, it.written)
            };
            while let Some(at) = self.state.notes.iter().position(|it| held != Held::Keep && is_astray(self, it)) {
                let note = self.state.notes[at];
                let key = self.key_for(playback, part, note.written);
                if let Held::Glide(seconds) = held {
                    self.state.notes[at].key = key;
                    let (cents, frames) =
                        ((f32::from(key) - f32::from(note.struck)) * 100.0, self.state.frames(seconds));
                    self.for_voices_of_note(&note, |voice| voice.glide(voice.glide_cents(), cents, frames as u32));
                } else {
                    self.let_go(at, true);
                    self.strike(playback, part, [note.written, key, note.velocity], note.ends);
                }
            }
        }
    }
}

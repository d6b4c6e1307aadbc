//! Notes and their voices in saves.

use super::{Notes, TURNS, channel_of, instrument_of, report_note_on};
use crate::conductor::cause::Cause;
use crate::conductor::ids::PlaybackId;
use crate::conductor::music::parts::{SUSTAIN, find_part, saved_part};
use crate::conductor::music::performance::Performance;
use crate::conductor::music::timing::Timing;
use crate::conductor::music::transport::Transport;
use crate::conductor::music::zones::{HeldNote, sound_zone};
use crate::conductor::restoring::Restoring;
use crate::conductor::store::sort_by_key;
use crate::conductor::voices::Role;
use crate::voice::Voice;
use dalsegno_format::bank::{Index, Note, Strike, Zone};
use dalsegno_format::run::FRAME;
use dalsegno_format::save::{Progress, Record, Save, SavedNote};

fn saved_note(of: &Timing, serial: u64, [part, struck, velocity]: [u8; 3], instrument: Option<Index>) -> SavedNote {
    let instrument = instrument.map(|index| &of.banks.get(of.scope.bank).instruments[index as usize]);
    let program = instrument.map(|it| (it.bank, it.program));
    SavedNote { serial, part: saved_part(of.sequence, part), struck, velocity, program }
}

fn restored_note(on: &mut Performance, saved: SavedNote) -> Option<HeldNote> {
    let SavedNote { serial, part, struck, velocity, program } = saved;
    on.cx.tree.pass_serial(serial);
    let (part, struck) = (find_part(on.sequence, part)?, struck % 128);
    Some(HeldNote {
        playback: on.id,
        serial,
        part,
        channel: channel_of(on.sequence, part),
        written: struck,
        struck,
        key: struck,
        velocity: velocity % 128,
        ends: None,
        sostenuto: false,
        instrument: program.and_then(|(number, program)| on.bank.instrument_for(number, program)),
        started: on.cx.clock.now,
    })
}

/// Starts, in mid-note, each zone that a held note would always have sounded and has no voice for.
fn sound_missing_zones(on: &mut Performance, note: &HeldNote) {
    let Some(instrument) = note.instrument else { return };
    let is_certain = |zone: &Zone| zone.turns <= 1 && zone.chance == [0.0, 1.0];
    let zones = on.bank.instruments[instrument as usize].zones_for(Strike::first(note.struck, note.velocity));
    for (at, zone) in zones.filter(|(_, zone)| is_certain(zone)) {
        let is_own =
            |role| matches!(role, Role::Note { note: serial, zone, .. } if (serial, zone.into()) == (note.serial, at));
        if on.cx.voices.of_playback(on.id).any(|it| is_own(it.role)) {
            continue;
        }
        let (age, rate) = (on.cx.clock.since(note.started), on.cx.clock.rate);
        let pitch = libm::exp2f((f32::from(note.struck) - zone.root) * zone.key_tracking / 1200.0);
        let frames = age as f64 * on.bank.samples[zone.sample as usize].rate / f64::from(rate) * f64::from(pitch);
        let progress = Progress { position: (frames * FRAME as f64) as u64, age, released: None, rate };
        if let Some(voice) = sound_zone(on, note, instrument, at, 1.0) {
            on.cx.change_voice(voice, |voice| voice.resume(progress));
        }
    }
}

impl Notes {
    pub fn capture(&self, save: &mut Save, id: PlaybackId, of: &Timing, now: u64) {
        for &note in self.0.iter().filter(|note| note.playback == id) {
            let HeldNote {
                serial,
                part,
                written,
                struck,
                key,
                velocity,
                ends,
                sostenuto,
                instrument,
                started,
                playback: _,
                channel: _,
            } = note;
            let note = saved_note(of, serial, [part, struck, velocity], instrument);
            let (left, age) = (ends.map(|ends| ends - of.playback.transport.elapsed), now.wrapping_sub(started));
            save.push(&Record::Note { of: of.scope.serial, note, written, key, left, sostenuto, age });
        }
    }

    pub fn capture_voice(save: &mut Save, of: &Timing, role: Role, voice: &Voice) {
        let Role::Note { part, note, key, velocity, instrument, zone, trim } = role else { return };
        let note = saved_note(of, note, [part, key, velocity], Some(instrument));
        let sample = of.banks.get(of.scope.bank).indexes.sample_names[voice.sample() as usize];
        let (glide, progress) = (voice.glide_cents(), voice.progress());
        save.push(&Record::NoteVoice { of: of.scope.serial, note, zone, sample, trim, glide, progress });
    }

    /// A save lists them by playback, and they go by age.
    pub fn end_restore(&mut self) {
        sort_by_key(&mut self.0, |note| note.serial);
    }

    /// Brings the held notes of a playback into line with a sequence whose notes, or instruments, have been rebuilt.
    pub fn follow_edits(&mut self, on: &mut Performance, [notes, zones]: [bool; 2]) {
        if notes && !on.scope().calling {
            self.follow_edited_notes(on);
        }
        let id = on.id;
        for note in self.0.iter().filter(|note| zones && note.playback == id) {
            sound_missing_zones(on, note);
        }
    }

    fn follow_edited_notes(&mut self, on: &mut Performance) {
        let Transport { tick, elapsed, time, next, .. } = on.playback.transport;
        let begun = &on.sequence.notes[..next.note];
        let sounding = || begun.iter().filter(|note| note.tick + note.length > tick);
        let is_same = |on: &Performance, held: &HeldNote, note: &Note| {
            (held.part, held.written, held.velocity) == (note.part, note.key, note.velocity)
                && held.instrument == instrument_of(on, note.part)
        };
        // Those that have ended are the pedal's business.
        let is_gone = |on: &Performance, held: &HeldNote| {
            held.ends.is_some_and(|ends| ends > elapsed) && !sounding().any(|note| is_same(on, held, note))
        };
        while let Some(at) = self.find(on.id, |held| is_gone(on, held)) {
            self.drop_note(on.cx, at);
        }
        for note in sounding() {
            match self.find(on.id, |held| is_same(on, held, note)) {
                Some(at) => {
                    let ends = elapsed + on.playback.transport.time_at(on.sequence, note.tick + note.length) - time;
                    self.0[at].ends = Some(ends);
                    on.playback.next_release = on.playback.next_release.min(Some(ends)).or(Some(ends));
                }
                None if on.part(note.part).params.mute == 0.0 => self.start(on, note),
                None => {}
            }
        }
    }

    pub fn restore(&mut self, on: &mut Performance, record: Record, restoring: &Restoring) -> Option<()> {
        match record {
            Record::Turns { of: _, part, last_key, turns } => {
                let part = on.part_mut(find_part(on.sequence, part)?);
                part.last_key = last_key;
                turns.into_iter().for_each(|(key, count)| part.turns[usize::from(key % 128)] = count.min(TURNS - 1));
            }
            Record::Note { of: _, note, written, key, left, sostenuto, age } => {
                let note = restored_note(on, note).filter(|_| self.0.spare() > 0)?;
                // Only a pedal that is down can hold a note that has ended, and the rebuilt file may have none.
                let is_pedalled = !on.scope().is_over() && (sostenuto || on.part(note.part).pedal(SUSTAIN));
                let ends = left.map(|left| on.playback.transport.elapsed + restoring.time(left));
                let ends = ends.or((!is_pedalled).then_some(0));
                let started = restoring.frame_before(age);
                let note = HeldNote { written: written % 128, key: key % 128, ends, sostenuto, started, ..note };
                self.hold(on, note);
                report_note_on(on, &note, 1, Cause::RESTORED);
            }
            Record::NoteVoice { of: _, note, zone, sample, trim, glide, progress } => {
                let note = restored_note(on, note)?;
                let (instrument, names) = (note.instrument?, &on.bank.indexes.sample_names);
                let zones = &on.bank.instruments[instrument as usize].zones;
                let fits = |at: &usize| {
                    let zone = zones.get(*at);
                    zone.is_some_and(|it| names[it.sample as usize] == sample && it.covers(note.struck, note.velocity))
                };
                let zone = [usize::from(zone)].into_iter().chain(0..zones.len()).find(fits)?;
                let held = self.find(on.id, |it| it.serial == note.serial).map(|at| self.0[at]);
                let voice =
                    sound_zone(on, &note, instrument, zone, if (0.0..=1.0).contains(&trim) { trim } else { 1.0 })?;
                let heading = held.map_or(glide, |held| (f32::from(held.key) - f32::from(held.struck)) * 100.0);
                let frames = on.cx.clock.frames(0.05) as u32;
                on.cx.change_voice(voice, |voice| {
                    voice.resume(progress);
                    if glide != 0.0 || heading != 0.0 {
                        voice.glide(glide, heading, frames);
                    }
                    if held.is_none() {
                        voice.release();
                    }
                });
            }
            _ => {}
        }
        Some(())
    }
}

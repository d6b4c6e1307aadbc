//! Notes. Each knows its own end from the moment it starts, so no jump, mute or change of pitch can leave it hanging.

mod controls;
mod save;

use dalsegno_format::bank::{Control, Held, Index, Kind, Note, NoteTrigger, PartSource, Sequence};
use dalsegno_format::event::{EventKind, Resource};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{SECOND, Tick};

use super::parts::{SUSTAIN, lane_of};
use super::performance::Performance;
use super::zones::{HeldNote, change_voices_of, slide_into, sound_zones};
use crate::conductor::cause::Cause;
use crate::conductor::clock::frames_for;
use crate::conductor::context::Context;
use crate::conductor::ids::PlaybackId;
use crate::conductor::store::Bounded;
use crate::conductor::work;
use crate::voice::Voice;

/// Round robins of up to six, and of 8, 10 and 12, stay in step when the count starts again here.
pub const TURNS: u8 = 240;
/// The frames of a note that the game holds: about a year, which a save can still count.
const HELD: u64 = 1 << 40;

/// The held notes of every playback, oldest first.
#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Notes(Bounded<HeldNote>);

fn channel_of(sequence: &Sequence, part: u8) -> u8 {
    if let PartSource::Midi { channel, .. } = sequence.parts[usize::from(part)].source { channel } else { 0 }
}

fn instrument_of(on: &Performance, part: u8) -> Option<Index> {
    let (set, (bank, program)) = (on.part(part).params.program, on.part(part).channel.program());
    let live = on.bank.indexes.live.instrument_of(on.playback.sequence.index);
    live.or_else(|| on.bank.instrument_for(bank, if set >= 0.0 { set as u8 } else { program }))
}

fn report_note_on(on: &mut Performance, note: &HeldNote, voices: u8, cause: Cause) {
    let HeldNote { part, channel, struck: key, written, velocity, .. } = *note;
    let (name, transport) = (on.sequence.parts[usize::from(part)].name.id(), &on.playback.transport);
    let frames = note.ends.map_or(0, |ends| frames_for(ends - transport.elapsed, transport.pace));
    let length = frames.try_into().unwrap_or(0);
    on.report(EventKind::NoteOn { part, name, channel, key, written, velocity, voices, length }, cause);
}

/// For a note that may be another playback's than the one at hand.
fn part_name(cx: &Context, note: &HeldNote) -> Option<NameId> {
    let scope = &cx.tree[note.playback];
    if scope.parent.is_some_and(|player| cx.tree[player].name == NameId::NONE) {
        return Some(scope.name);
    }
    let bank = cx.banks.get(scope.bank);
    let sequence = &bank.sequences[bank.find(Kind::Sequence, scope.name)? as usize];
    Some(sequence.parts.get(usize::from(note.part))?.name.id())
}

impl Notes {
    pub fn new(limit: usize) -> Self {
        Self(Bounded::new(limit))
    }

    pub fn all(&self) -> &[HeldNote] {
        &self.0
    }

    fn find(&self, playback: PlaybackId, test: impl Fn(&HeldNote) -> bool) -> Option<usize> {
        self.0.iter().position(|note| note.playback == playback && test(note))
    }

    pub fn start_due(&mut self, on: &mut Performance) {
        while self.start_next(on, on.playback.transport.tick) {}
        if on.cx.is_overworked() {
            let transport = &mut on.playback.transport;
            let oldest = transport.tick_at(on.sequence, transport.time - SECOND * i128::from(on.cx.clock.rate) / 10);
            // A note that has waited for a tenth of a second is left out, so that the rest can catch up.
            transport.next.note = transport.next.note.max(on.sequence.notes.partition_point(|note| note.tick < oldest));
        }
    }

    /// Starts the next note if it is due by `tick`, and says whether it was.
    fn start_next(&mut self, on: &mut Performance, tick: Tick) -> bool {
        let next = on.sequence.notes.get(on.playback.transport.next.note);
        let Some(note) = next.filter(|note| note.tick <= tick && !on.cx.is_overworked()) else { return false };
        on.cx.charge(work::looks(4 + self.0.len()));
        on.playback.transport.next.note += 1;
        if on.part(note.part).params.mute == 0.0 {
            self.start(on, note);
        }
        true
    }

    fn start(&mut self, on: &mut Performance, note: &Note) {
        let transport = &on.playback.transport;
        let ends = transport.elapsed + transport.time_at(on.sequence, note.tick + note.length) - transport.time;
        let key = on.part(note.part).key_for(on.cx.banks, note.key);
        // A string that the pedal holds is struck again, not doubled.
        self.let_go_where(on, |it| it.part == note.part && it.key == key && it.ends.is_none());
        if on.part(note.part).channel.mono {
            let (sequence, elapsed) = (on.sequence, on.playback.transport.elapsed);
            let is_up = |it: &HeldNote| it.ends.is_none_or(|ends| ends <= elapsed);
            self.let_go_where(on, |it| lane_of(sequence, it.part) == lane_of(sequence, note.part) && is_up(it));
        }
        self.strike(on, note.part, [note.key, key, note.velocity], Some(ends));
    }

    pub fn press_key(&mut self, on: &mut Performance, [key, velocity]: [u8; 2], frames: Option<u64>) {
        let transport = &on.playback.transport;
        let ends = transport.elapsed + transport.pace * i128::from(frames.unwrap_or(HELD));
        self.strike(on, 0, [key, key, velocity], Some(ends));
    }

    fn strike(&mut self, on: &mut Performance, part: u8, [written, key, velocity]: [u8; 3], ends: Option<i128>) {
        if self.0.spare() == 0 {
            on.cx.report_full(Resource::HeldNotes, on.id, Cause::NONE);
            self.drop_note(on.cx, 0);
        }
        let note = HeldNote {
            playback: on.id,
            serial: on.cx.tree.next_serial(),
            part,
            channel: channel_of(on.sequence, part),
            written,
            struck: key,
            key,
            velocity,
            ends,
            sostenuto: false,
            instrument: instrument_of(on, part),
            started: on.cx.clock.now,
        };
        self.hold(on, note);
        let voices = sound_zones(on, &note, NoteTrigger::Attack);
        slide_into(on, &note);
        let turn = &mut on.part_mut(part).turns[usize::from(key)];
        *turn = (*turn + 1) % TURNS;
        report_note_on(on, &note, voices, Cause::NONE);
    }

    fn hold(&mut self, on: &mut Performance, note: HeldNote) {
        on.playback.next_release = on.playback.next_release.into_iter().chain(note.ends).min();
        self.0.push(note);
    }

    /// Lets go of a note without the sounds that a release makes.
    fn drop_note(&mut self, cx: &mut Context, at: usize) -> HeldNote {
        let note @ HeldNote { playback, part, channel, struck: key, velocity, .. } = self.0.remove(at);
        change_voices_of(cx, &note, Voice::release);
        let name = part_name(cx, &note).unwrap_or_default();
        cx.report(EventKind::NoteOff { part, name, channel, key, velocity }, playback, Cause::NONE);
        if !cx.tree[playback].is_in_play() {
            cx.tree.queue_review(playback);
        }
        note
    }

    fn let_go(&mut self, on: &mut Performance, at: usize) {
        let note = self.drop_note(on.cx, at);
        if note.ends.is_some() {
            sound_zones(on, &note, NoteTrigger::KeyUp);
        }
        sound_zones(on, &note, NoteTrigger::Release);
    }

    pub fn let_go_where(&mut self, on: &mut Performance, test: impl Fn(&HeldNote) -> bool) {
        while let Some(at) = self.find(on.id, &test) {
            self.let_go(on, at);
        }
    }

    /// Ends the notes that are due, but for those that a mark places among this frame's changes.
    pub fn end_due(&mut self, on: &mut Performance) {
        let (sequence, transport) = (on.sequence, &on.playback.transport);
        if on.playback.next_release.is_none_or(|release| release > transport.elapsed) || on.scope().rests() {
            return;
        }
        let has_marks = on.index().places_note_offs && !on.scope().is_over();
        let ahead = if has_marks { &sequence.controls[transport.next.control..] } else { &[] };
        let due = &ahead[..ahead.partition_point(|change| change.tick <= transport.tick)];
        self.end_where(on, |note| {
            !due.iter()
                .any(|it| it.control == Control::NoteOff(note.written) && lane_of(sequence, note.part) == Some(it.lane))
        });
    }

    /// Lifts the keys of some of the notes that are due.
    fn end_where(&mut self, on: &mut Performance, test: impl Fn(&HeldNote) -> bool) {
        let (elapsed, has_pedals, mut next) = (on.playback.transport.elapsed, !on.scope().is_over(), 0);
        on.cx.charge(work::looks(2 * self.0.len()));
        while let Some(note) = self.0.get_mut(next).filter(|_| !on.cx.is_overworked()) {
            if note.playback == on.id && note.ends.is_some_and(|ends| ends <= elapsed) && test(note) {
                if !(has_pedals && (note.sostenuto || on.part(note.part).pedal(SUSTAIN))) {
                    self.let_go(on, next);
                    continue;
                }
                note.ends = None;
                sound_zones(on, note, NoteTrigger::KeyUp);
            }
            next += 1;
        }
        on.playback.next_release = self.0.iter().filter(|it| it.playback == on.id).filter_map(|it| it.ends).min();
    }

    /// Lets go of what the pedals hold, with those notes that end on this frame.
    pub fn lift_pedals(&mut self, on: &mut Performance) {
        let elapsed = on.playback.transport.elapsed;
        self.0.iter_mut().filter(|note| note.playback == on.id).for_each(|note| note.sostenuto = false);
        self.let_go_where(on, |note| note.ends.is_none_or(|ends| ends <= elapsed));
    }

    pub fn release_all(&mut self, on: &mut Performance) {
        self.let_go_where(on, |_| true);
        on.playback.next_release = None;
    }

    /// The same without the sounds that a release makes.
    pub fn drop_all(&mut self, on: &mut Performance) {
        while let Some(at) = self.find(on.id, |_| true) {
            self.drop_note(on.cx, at);
        }
        on.playback.next_release = None;
    }

    /// Moves the held notes of parts whose pitch map asks for that.
    pub fn follow_pitch_maps(&mut self, on: &mut Performance) {
        let banks = on.cx.banks;
        for part in on.parts.indices(on.id) {
            if !std::mem::take(&mut on.part_mut(part).keys_moved) {
                continue;
            }
            let held = on.part(part).pitch_map(banks).map_or(Held::Keep, |map| map.held);
            while held != Held::Keep
                && let Some(at) =
                    self.find(on.id, |it| it.part == part && it.key != on.part(part).key_for(banks, it.written))
            {
                let note = self.0[at];
                let key = on.part(part).key_for(banks, note.written);
                if let Held::Glide(seconds) = held {
                    self.0[at].key = key;
                    let (cents, frames) =
                        ((f32::from(key) - f32::from(note.struck)) * 100.0, on.cx.clock.frames(seconds));
                    change_voices_of(on.cx, &note, |voice| voice.glide(voice.glide_cents(), cents, frames as u32));
                } else {
                    self.let_go(on, at);
                    self.strike(on, part, [note.written, key, note.velocity], note.ends);
                }
            }
        }
    }
}

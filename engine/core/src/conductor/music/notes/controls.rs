//! The changes that a sequence makes to its channels, and what they do to the notes.

use dalsegno_format::bank::{Control, ControlChange, PartSource};
use dalsegno_format::time::Tick;

use super::Notes;
use crate::conductor::music::parts::{SOSTENUTO, SUSTAIN, fresh_channel, lane_of};
use crate::conductor::music::performance::Performance;
use crate::conductor::work;

impl Notes {
    /// Sets every channel to what it is just before the next control change.
    pub fn chase_controls(&mut self, on: &mut Performance) {
        let (sequence, next) = (on.sequence, on.playback.transport.next.control);
        for (part, index) in sequence.parts.iter().zip(0..=u8::MAX) {
            let state = on.part_mut(index);
            (state.channel, state.channel_moved) = (fresh_channel(part.source), true);
        }
        for history in &on.index().histories {
            if let Some(&latest) = history[..history.partition_point(|change| (*change as usize) < next)].last() {
                self.apply_control(on, &sequence.controls[latest as usize], false);
            }
        }
        on.playback.channels_moved = true;
    }

    pub fn apply_due_controls(&mut self, on: &mut Performance) {
        let (controls, tick) = (&on.sequence.controls, on.playback.transport.tick);
        while let Some(change) = controls.get(on.playback.transport.next.control).filter(|it| it.tick <= tick)
            && !on.cx.is_overworked()
        {
            on.playback.transport.next.control += 1;
            on.cx.charge(work::WRITE + work::looks(on.sequence.parts.len()));
            let sequence = on.sequence;
            let is_own = |part: u8| lane_of(sequence, part) == Some(change.lane);
            match change.control {
                Control::NoteOn => self.start_marked(on, change.tick),
                Control::NoteOff(key) => self.end_where(on, |note| is_own(note.part) && note.written == key),
                Control::SoundOff => self.silence(on, is_own),
                Control::SostenutoOnHeldKeys => {
                    let own = self.0.iter_mut().filter(|note| note.playback == on.id && is_own(note.part));
                    own.for_each(|note| note.sostenuto &= note.ends.is_some());
                }
                _ => self.apply_control(on, change, true),
            }
        }
    }

    /// With `live`, the change is being played rather than caught up with, and acts on the held notes.
    fn apply_control(&mut self, on: &mut Performance, change: &ControlChange, live: bool) {
        for (part, index) in on.sequence.parts.iter().zip(0..=u8::MAX) {
            if !matches!(part.source, PartSource::Midi { lane, .. } if lane == change.lane) {
                continue;
            }
            let part = on.part_mut(index);
            let was_sostenuto = part.pedal(SOSTENUTO);
            part.channel.apply(change.control, change.value);
            part.channel_moved |= change.control != Control::Program;
            match change.control {
                Control::Controller(84) if live => part.slide_from = Some(change.value as u8),
                Control::Controller(SUSTAIN | SOSTENUTO) if live => self.follow_pedals(on, index, was_sostenuto),
                _ => {}
            }
        }
        on.playback.channels_moved = true;
    }

    fn follow_pedals(&mut self, on: &mut Performance, part: u8, was_sostenuto: bool) {
        on.cx.charge(work::looks(self.0.len()));
        let [sustain, sostenuto] = [SUSTAIN, SOSTENUTO].map(|pedal| on.part(part).pedal(pedal));
        if sostenuto != was_sostenuto {
            let own = self.0.iter_mut().filter(|note| note.playback == on.id && note.part == part);
            own.for_each(|note| note.sostenuto = sostenuto);
        }
        self.let_go_where(on, |note| note.part == part && note.ends.is_none() && !sustain && !note.sostenuto);
    }

    /// One frame can hold several ticks, and the notes of the earlier ones go first.
    fn start_marked(&mut self, on: &mut Performance, tick: Tick) {
        while self.start_next(on, tick - 1) {}
        self.start_next(on, tick);
    }

    /// All Sound Off, for the parts of one lane.
    fn silence(&mut self, on: &mut Performance, is_own: impl Fn(u8) -> bool) {
        on.cx.charge(work::looks(self.0.len() + on.cx.voices.of_music().len()));
        while let Some(at) = self.find(on.id, |note| is_own(note.part)) {
            self.drop_note(on.cx, at);
        }
        on.for_voices(|on, voice, role| {
            if role.part().is_some_and(&is_own) {
                on.cx.cut_voice(voice);
            }
        });
    }
}

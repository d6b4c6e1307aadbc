//! How long the notes that a turn leaves sounding grate against those that follow it.

use std::ops::Range;

use dalsegno_format::event::{Event, EventKind};
use dalsegno_format::name::NameId;

/// Channels count on through the ports, and each port has its drums here.
const DRUMS: u8 = 9;

struct Note {
    /// Its player, sequence, part and key.
    owner: (Option<NameId>, Option<NameId>, u8, u8),
    frames: Range<u64>,
}

/// The notes that have a pitch.
fn notes(events: &[Event]) -> Vec<Note> {
    let (mut ended, mut held) = (Vec::new(), Vec::<Note>::new());
    for event in events {
        match event.kind {
            EventKind::NoteOn { part, channel, key, voices: 1.., .. } if channel % 16 != DRUMS => {
                held.push(Note { owner: (event.player, event.sequence, part, key), frames: event.frame..u64::MAX });
            }
            EventKind::NoteOff { part, key, .. } => {
                if let Some(at) = held.iter().position(|it| it.owner == (event.player, event.sequence, part, key)) {
                    let note = held.remove(at);
                    ended.push(Note { frames: note.frames.start..event.frame, ..note });
                }
            }
            _ => {}
        }
    }
    ended.into_iter().chain(held).collect()
}

/// Seconds in `after`, which begins at the turn, for which a pair of notes is a semitone apart in any octave.
pub fn measure(events: &[Event], player: NameId, after: Range<u64>, rate: u32) -> f32 {
    let at_turn = events.iter().filter(|event| event.frame == after.start && event.player == Some(player));
    let started =
        at_turn.filter(|event| matches!(event.kind, EventKind::SequenceStart { .. })).map(|it| it.sequence).next_back();
    let is_new = |note: &Note| {
        note.frames.start >= after.start && note.owner.0 == Some(player) && started.is_none_or(|it| it == note.owner.1)
    };
    let (new, old): (Vec<_>, Vec<_>) =
        notes(events).into_iter().filter(|it| it.frames.end > after.start).partition(is_new);
    let pairs = new.iter().flat_map(|new| old.iter().map(move |old| (new, old)));
    let grating = pairs.filter(|(new, old)| matches!(new.owner.3.abs_diff(old.owner.3) % 12, 1 | 11));
    let together = |(a, b): (&Note, &Note)| {
        a.frames.end.min(b.frames.end).min(after.end).saturating_sub(a.frames.start.max(b.frames.start))
    };
    grating.map(together).sum::<u64>() as f32 / rate as f32
}

//! The chord and the scale that a playback is sounding. They follow from its place and its parts, so nothing is kept.

use super::playbacks::Playbacks;
use crate::conductor::context::ContextRef;
use crate::conductor::ids::PlaybackId;
use dalsegno_format::bank::{Harmony, Note};
use dalsegno_format::time::Tick;

/// The notes, or chords, that are looked at on each side of the playhead.
pub const REACH: usize = 256;
const TONES_IN_A_SCALE: u32 = 7;

/// A bit for each pitch class, from C. There are none if the music has no pitches.
pub fn tones(cx: ContextRef, playbacks: &Playbacks, id: PlaybackId, harmony: Harmony) -> u16 {
    let (sequence, now) = (cx.banks.sequence(playbacks[id].sequence), playbacks[id].transport.tick);
    let (before, after) = sequence.chords.split_at(sequence.chords.partition_point(|(tick, _)| *tick <= now));
    if let Some(&(_, chord)) = before.last().filter(|(_, chord)| *chord != 0) {
        let (mut before, mut after) = (before.iter().rev().take(REACH).copied(), after.iter().take(REACH).copied());
        return if harmony == Harmony::Chord { chord } else { widen(chord, now, &mut before, &mut after) };
    }
    let tone = |note: &Note| {
        let part = playbacks.part(id, note.part);
        let is_heard = !part.is_drums() && part.params.mute == 0.0 && part.params.volume > 0.0;
        is_heard.then(|| (note.tick, note.tick + note.length, 1_u16 << (part.key_for(cx.banks, note.key) % 12)))
    };
    let (before, after) = sequence.notes.split_at(sequence.notes.partition_point(|note| note.tick <= now));
    let (before, after) = (before.iter().rev().take(REACH).filter_map(tone), after.iter().take(REACH).filter_map(tone));
    // In a rest it is what was heard last, and before the first note what is about to be.
    let chord = match before.clone().map(|(_, end, _)| end).max() {
        Some(last) => before.clone().filter(|it| it.1 >= last.min(now + 1)).fold(0, |all, it| all | it.2),
        None => {
            let first = after.clone().next().map(|it| it.0);
            after.clone().take_while(|it| Some(it.0) == first).fold(0, |all, it| all | it.2)
        }
    };
    let onset = |(tick, _, tone)| (tick, tone);
    if harmony == Harmony::Chord { chord } else { widen(chord, now, &mut before.map(onset), &mut after.map(onset)) }
}

type Tones<'a> = &'a mut dyn Iterator<Item = (Tick, u16)>;

/// Adds the tones that are nearest in time, until they make a scale.
fn widen(mut tones: u16, now: Tick, before: Tones, after: Tones) -> u16 {
    let (mut last, mut next) = (before.next(), after.next());
    while tones.count_ones() < TONES_IN_A_SCALE {
        let goes_back = next.is_none_or(|next| last.is_some_and(|last| now - last.0 <= next.0 - now));
        let nearest = if goes_back {
            std::mem::replace(&mut last, before.next())
        } else {
            std::mem::replace(&mut next, after.next())
        };
        let Some((_, more)) = nearest else { break };
        tones |= more;
    }
    tones
}

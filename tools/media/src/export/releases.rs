//! When each note is keyed off. Sony's library has no pedal that holds a note, so the pedals go into the lengths.

use std::collections::BTreeMap;

use dalsegno_format::bank::{Control, Note, PartSource, Sequence};
use dalsegno_format::time::Tick;

pub(super) const SUSTAIN: u8 = 64;
pub(super) const SOSTENUTO: u8 = 66;

/// A note's lane and channel.
pub(super) fn source(sequence: &Sequence, note: &Note) -> Option<(u16, u8)> {
    match sequence.parts.get(usize::from(note.part))?.source {
        PartSource::Midi { lane, channel } => Some((lane, channel)),
        PartSource::Stem { .. } => None,
    }
}

/// The tick of each note's key-off, and whether any is earlier than written.
pub(super) fn releases(sequence: &Sequence) -> (Vec<Tick>, bool) {
    let pedals = pedals(sequence);
    let (mut ends, mut is_cut) = (Vec::new(), false);
    // A key-off ends every voice on its key. So a note ends when its key is struck again, and twins end together.
    let (mut latest, mut twins) = (BTreeMap::new(), Vec::new());
    for (index, note) in sequence.notes.iter().enumerate() {
        let (lane, written) = (source(sequence, note).map(|(lane, _)| lane), note.tick + note.length);
        let down = |pedal| {
            let presses: &Vec<_> = pedals.get(&(lane?, pedal))?;
            presses[..presses.partition_point(|[down, _]| *down < written)].last().copied()
        };
        let caught = down(SOSTENUTO).filter(|[down, _]| *down > note.tick);
        let end = down(SUSTAIN).into_iter().chain(caught).map(|[_, up]| up).fold(written, Tick::max);

        ends.push(end);
        match latest.insert((lane, note.key), index).map(|old| (old, sequence.notes[old])) {
            Some((old, twin)) if twin.tick == note.tick => {
                twins.push((old, index));
                ends[index] = end.max(ends[old]);
            }
            Some((old, earlier)) => {
                ends[old] = note.tick.min(ends[old]);
                is_cut |= note.tick < earlier.tick + earlier.length;
            }
            None => {}
        }
    }
    twins.into_iter().rev().for_each(|(old, new)| ends[old] = ends[new]);
    (ends, is_cut)
}

/// When each pedal of each lane goes down and comes up.
fn pedals(sequence: &Sequence) -> BTreeMap<(u16, u8), Vec<[Tick; 2]>> {
    let mut pedals = BTreeMap::<_, Vec<_>>::new();
    for change in &sequence.controls {
        let Control::Controller(pedal @ (SUSTAIN | SOSTENUTO)) = change.control else { continue };
        let presses = pedals.entry((change.lane, pedal)).or_default();
        match (presses.last_mut().filter(|[_, up]: &&mut [Tick; 2]| *up == Tick::MAX), change.value >= 64) {
            (None, true) => presses.push([change.tick, Tick::MAX]),
            (Some([_, up]), false) => *up = change.tick,
            _ => {}
        }
    }
    pedals.values_mut().flatten().filter(|[_, up]| *up == Tick::MAX).for_each(|[_, up]| *up = sequence.end);
    pedals
}

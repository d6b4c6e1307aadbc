//! Pairs the note-ons and note-offs of one channel, so that every note has a length and none is lost.

use std::collections::{BTreeMap, VecDeque};

use dalsegno_format::bank::Note;
use dalsegno_format::time::Tick;

#[derive(Clone, Copy)]
enum Stroke {
    /// With the note's index.
    On(usize),
    Off(Tick),
    AllOff(Tick),
}

/// All that one part does to one key.
struct History {
    part: u8,
    held: usize,
    strokes: Vec<Stroke>,
}

/// The keys of one channel.
#[derive(Default)]
pub struct Keyboard {
    keys: BTreeMap<u8, Vec<History>>,
    /// The keys struck since all were last let go, a bit each.
    struck: u128,
}

impl Keyboard {
    pub fn strike(&mut self, note: Note, notes: &mut Vec<Note>) {
        let histories = self.keys.entry(note.key).or_default();
        let index = histories.iter().position(|history| history.part == note.part).unwrap_or_else(|| {
            histories.push(History { part: note.part, held: 0, strokes: Vec::new() });
            histories.len() - 1
        });
        histories[index].held += 1;
        histories[index].strokes.push(Stroke::On(notes.len()));
        self.struck |= 1 << note.key;
        notes.push(note);
    }

    /// Tracks that share a channel each end their own notes first. Gives the key's bit, if it was held.
    pub fn release(&mut self, tick: Tick, part: Option<u8>, key: u8) -> u128 {
        let holding = self.keys.get_mut(&key).into_iter().flatten().filter(|history| history.held > 0);
        let Some(history) = holding.min_by_key(|history| Some(history.part) != part) else { return 0 };
        history.held -= 1;
        history.strokes.push(Stroke::Off(tick));
        1 << key
    }

    /// Gives a bit for each key that was held.
    pub fn release_all(&mut self, tick: Tick) -> u128 {
        let mut released = 0;
        while self.struck != 0 {
            let key = self.struck.trailing_zeros() as u8;
            self.struck &= self.struck - 1;
            for history in self.keys.get_mut(&key).into_iter().flatten().filter(|history| history.held > 0) {
                history.held = 0;
                history.strokes.push(Stroke::AllOff(tick));
                released |= 1 << key;
            }
        }
        released
    }

    /// Gives the notes their lengths. Returns those that nothing ends before `end`.
    pub fn finish(&self, end: Tick, notes: &mut [Note]) -> Vec<usize> {
        let mut hanging = Vec::new();
        let passages = self
            .keys
            .values()
            .flatten()
            .flat_map(|history| history.strokes.split_inclusive(|stroke| matches!(stroke, Stroke::AllOff(_))));
        for passage in passages {
            pair(passage, end, notes, &mut hanging);
        }
        hanging
    }
}

/// Overlapping notes end in the order in which they began. A note with no note-off of its own must not take the next
/// one's, which would lengthen every later note of that key: it ends when the key is next touched.
fn pair(strokes: &[Stroke], end: Tick, notes: &mut [Note], hanging: &mut Vec<usize>) {
    let mut unmatched = Vec::new();
    for stroke in strokes {
        match *stroke {
            Stroke::On(note) => unmatched.push(note),
            Stroke::Off(_) => _ = unmatched.pop(),
            Stroke::AllOff(_) => {}
        }
    }
    let (mut held, mut orphans) = (VecDeque::new(), VecDeque::<usize>::new());
    for stroke in strokes {
        let tick = match *stroke {
            Stroke::On(note) => notes[note].tick,
            Stroke::Off(tick) | Stroke::AllOff(tick) => tick,
        };
        let is_strike = matches!(stroke, Stroke::On(_));
        while let Some(orphan) = orphans.pop_front_if(|orphan| !is_strike || notes[*orphan].tick < tick) {
            notes[orphan].length = tick - notes[orphan].tick;
        }
        match *stroke {
            Stroke::On(note) if unmatched.binary_search(&note).is_ok() => orphans.push_back(note),
            Stroke::On(note) => held.push_back(note),
            Stroke::Off(_) | Stroke::AllOff(_) => {
                if let Some(note) = held.pop_front() {
                    notes[note].length = tick - notes[note].tick;
                }
            }
        }
    }
    for orphan in orphans {
        notes[orphan].length = end - notes[orphan].tick;
        hanging.push(orphan);
    }
}

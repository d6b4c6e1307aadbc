//! Keeps the written order of the notes and pedals that one track puts on one tick.
//!
//! The engine ends a tick's notes, then applies its changes, then starts its notes. Where the written order would sound
//! otherwise, a mark among the changes gives the note its place.

use dalsegno_format::bank::{Control, Sequence};
use dalsegno_format::time::Tick;

use super::channel::{Changes, Channel, PORTAMENTO_FROM};

const SUSTAIN: u8 = 64;
const PORTAMENTO: u8 = 65;
const SOSTENUTO: u8 = 66;
const ALL_SOUND_OFF: u8 = 120;
const RESET_CONTROLLERS: u8 = 121;

/// One channel's part of one track's tick.
#[derive(Default)]
pub struct Order {
    place: (Tick, usize),
    /// The notes struck here that have no mark, by index.
    struck: Vec<usize>,
    /// The keys of those, a bit each, and those among them that have been let go again.
    keys: u128,
    released: u128,
    /// A pedal that holds notes has gone down here, or a note has been marked.
    places_note_offs: bool,
    /// A note has begun since the last All Sound Off, here or earlier.
    may_sound: bool,
}

impl Order {
    fn move_to(&mut self, out: &Changes) {
        if self.place != (out.tick, out.track) {
            *self = Self { place: (out.tick, out.track), may_sound: self.may_sound, ..Self::default() };
        }
    }

    pub fn strike(&mut self, note: usize, key: u8, out: &Changes) {
        self.move_to(out);
        self.struck.push(note);
        (self.keys, self.may_sound) = (self.keys | 1 << key, true);
    }

    /// `keys` has a bit for each that has been let go.
    pub fn release(&mut self, lane: u16, keys: u128, out: &mut Changes) {
        self.move_to(out);
        self.released |= keys & self.keys;
        if self.places_note_offs {
            mark_note_offs(lane, keys, out);
        }
    }

    /// Comes before the channel takes the controller. The indices of the notes that get marks go to `marked`.
    pub fn before(&mut self, channel: &Channel, number: u8, value: u8, out: &mut Changes, marked: &mut Vec<usize>) {
        self.move_to(out);
        let moves = matches!(number, SUSTAIN..=SOSTENUTO) && channel.is_down(number) != (value >= 64);
        let presses = moves && value >= 64;
        let acts_on_new_notes = match number {
            SOSTENUTO => presses,
            PORTAMENTO => moves,
            _ => matches!(number, PORTAMENTO_FROM | ALL_SOUND_OFF),
        };
        if acts_on_new_notes || (self.released != 0 && (moves || number == RESET_CONTROLLERS)) {
            // A note that starts among the changes has to end among them too.
            self.places_note_offs |= !self.struck.is_empty();
            for note in self.struck.drain(..) {
                out.push(channel.lane, Control::NoteOn, 0);
                marked.push(note);
            }
            mark_note_offs(channel.lane, self.released, out);
            (self.keys, self.released) = (0, 0);
        }
        self.places_note_offs |= presses && number != PORTAMENTO;
        if number == ALL_SOUND_OFF && std::mem::take(&mut self.may_sound) {
            out.push(channel.lane, Control::SoundOff, 0);
        }
    }
}

/// Whether this controller presses the sostenuto pedal while the sustain pedal may be holding notes.
pub fn presses_second_pedal(channel: &Channel, number: u8, value: u8) -> bool {
    number == SOSTENUTO && value >= 64 && !channel.is_down(SOSTENUTO) && channel.is_down(SUSTAIN)
}

fn mark_note_offs(lane: u16, keys: u128, out: &mut Changes) {
    (0..128).filter(|key| keys >> key & 1 == 1).for_each(|key| out.push(lane, Control::NoteOff(key), 0));
}

/// Puts notes and changes in order of tick. `marked` are the notes that have marks, in the order of their marks.
pub fn sort(sequence: &mut Sequence, marked: &[usize]) {
    let mut ranks = vec![usize::MAX; sequence.notes.len()];
    marked.iter().enumerate().for_each(|(rank, note)| ranks[*note] = rank);
    let mut notes: Vec<_> = sequence.notes.drain(..).zip(ranks).collect();
    notes.sort_by_key(|(note, rank)| (note.tick, *rank));
    sequence.notes.extend(notes.into_iter().map(|(note, _)| note));

    sequence.controls.sort_by_key(|change| change.tick);
    for tick in sequence.controls.chunk_by_mut(|a, b| a.tick == b.tick) {
        // Programs and the other controllers still come before every note.
        if tick.iter().any(|change| change.control == Control::NoteOn) {
            tick.sort_by_key(|change| keeps_its_place(change.control));
        }
    }
}

fn keeps_its_place(control: Control) -> bool {
    use Control::{Controller, NoteOff, NoteOn, SostenutoOnHeldKeys, SoundOff};
    matches!(
        control,
        Controller(SUSTAIN..=SOSTENUTO | PORTAMENTO_FROM) | NoteOn | NoteOff(_) | SoundOff | SostenutoOnHeldKeys
    )
}

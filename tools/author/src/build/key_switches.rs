//! Turns the notes that are key switches into controls, so that jumps and saves keep them as they keep a program.

use std::collections::HashMap;

use dalsegno_format::bank::{Control, ControlChange, KeySwitches, NO_SWITCH, Sequence, Zone};

use super::reach::{Slot, slots};

/// A bit for each key.
fn mask([low, high]: [u8; 2]) -> u128 {
    (low..=high.min(127)).fold(0, |mask, key| mask | 1 << key)
}

fn has(mask: u128, key: u8) -> bool {
    mask & self::mask([key; 2]) != 0
}

/// Key switches, a bit each.
#[derive(Clone, Copy, Default)]
pub(super) struct Switches {
    /// Those that count until the next.
    latching: u128,
    /// Those that count while they are held.
    holding: u128,
}

/// What an instrument makes of each key.
#[derive(Clone, Copy, Default)]
pub(super) struct Keyboard {
    switches: Switches,
    sounding: u128,
}

impl Keyboard {
    pub fn of<'a>(zones: impl Iterator<Item = &'a Zone>) -> Self {
        let mut keyboard = Self::default();
        for Zone { keys, key_switches: own, .. } in zones {
            keyboard.sounding |= mask(*keys);
            keyboard.switches.latching |= own.last.map_or(0, mask);
            keyboard.switches.holding |= own.down.into_iter().chain(own.up).fold(0, |all, key| all | mask([key; 2]));
        }
        keyboard
    }
}

impl Switches {
    /// Finds a sequence's key switches, and adds them to these. One that sounds no zone is a note no longer.
    pub fn take_from(&mut self, sequence: &mut Sequence, mut keyboard: impl FnMut(Slot) -> Keyboard) {
        let (mut latest, mut presses, mut controls, mut kept) = (HashMap::new(), Vec::new(), Vec::new(), Vec::new());
        for (&note, lane, slot) in slots(sequence) {
            let Keyboard { switches: Switches { latching, holding }, sounding } = keyboard(slot);
            let change = |value| ControlChange { tick: note.tick, lane, control: Control::KeySwitch, value };
            if has(latching, note.key) {
                self.latching |= 1 << note.key;
                latest.insert(lane, note.key);
                controls.push(change(note.key.into()));
            } else if latching != 0 && latest.get(&lane).is_some_and(|key| !has(latching, *key)) {
                // That switch was another instrument's.
                latest.remove(&lane);
                controls.push(change(NO_SWITCH));
            }
            if has(holding, note.key) {
                self.holding |= 1 << note.key;
                presses.extend(
                    [(note.tick, true), (note.tick + note.length.max(1), false)].map(|at| (at, lane, note.key)),
                );
            }
            kept.push(has(sounding, note.key) || !has(latching | holding, note.key));
        }
        presses.sort_by_key(|(at, ..)| *at);
        let mut held = HashMap::<_, Vec<u8>>::new();
        for ((tick, is_down), lane, key) in presses {
            let held = held.entry(lane).or_default();
            held.retain(|other| *other != key);
            held.extend(is_down.then_some(key));
            let value = held.last().map_or(NO_SWITCH, |key| (*key).into());
            controls.push(ControlChange { tick, lane, control: Control::HeldSwitch, value });
        }
        keep_notes(sequence, &kept);
        sequence.controls.splice(0..0, controls);
        sequence.controls.sort_by_key(|change| change.tick);
    }

    /// A zone's conditions without those that these always meet, or `None` if they never meet one.
    pub fn narrow(self, own: KeySwitches) -> Option<KeySwitches> {
        let is_chosen = own.last.is_none_or(|keys| own.is_default || mask(keys) & self.latching != 0);
        let last = own.last.filter(|_| self.latching != 0);
        let up = own.up.filter(|key| has(self.holding, *key));
        let narrowed = KeySwitches { last, is_default: own.is_default && last.is_some(), up, ..own };
        (is_chosen && own.down.is_none_or(|key| has(self.holding, key))).then_some(narrowed)
    }
}

/// The first notes of a tick are those of its [`Control::NoteOn`] marks, which go with them.
fn keep_notes(sequence: &mut Sequence, kept: &[bool]) {
    let (notes, mut next) = (&sequence.notes, 0);
    sequence.controls.retain(|change| {
        if change.control != Control::NoteOn {
            return true;
        }
        next = next.max(notes.partition_point(|note| note.tick < change.tick)) + 1;
        kept[next - 1]
    });
    let mut kept = kept.iter();
    sequence.notes.retain(|_| kept.next() == Some(&true));
}

//! What a bank holds, for a game's own menus and tools.

use dalsegno_format::bank::Bank;
use dalsegno_format::name::Name;

/// One thing in a bank. Fields that do not apply to its kind are empty, 0 or false.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// What it is.
    pub kind: EntryKind,
    /// As the composer wrote it.
    pub name: String,
    /// The bank that holds it. It is empty for what was loaded from outside a bank.
    pub bank: String,
    /// A value's register, a label's or part's sequence, or a bus's parent.
    pub owner: String,
    /// What the composer says of a register.
    pub doc: String,
    /// A register's default, or a named value's number.
    pub value: u8,
    /// The length of a sequence as written, or of a sound's longest sample.
    pub seconds: f64,
    /// Each sound, emitter and player has its own of this register.
    pub local: bool,
    /// Scripts write this register, and the game reads it.
    pub out: bool,
    /// This sound or sequence repeats until it is stopped.
    pub looping: bool,
}

/// The kinds of [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EntryKind {
    /// A bank, which comes before all that it holds.
    Bank,
    /// A register. Its named values follow it.
    Register,
    /// A named value of a register.
    Value,
    /// A sound.
    Sound,
    /// A sequence. Its labels and parts follow it.
    Sequence,
    /// A marker or label in a sequence.
    Label,
    /// A track or stem of a sequence.
    Part,
    /// A declared player.
    Player,
    /// A bus.
    Bus,
    /// A snapshot.
    Snapshot,
}

/// Of an import it gives only the sound or the sequence, since the rest is borrowed.
pub(crate) fn list(bank: &Bank, is_import: bool, all: &mut Vec<Entry>) {
    fn add<'a>(all: &'a mut Vec<Entry>, bank: &str, kind: EntryKind, name: &Name, owner: &str) -> &'a mut Entry {
        let [name, bank, owner, doc] = [name.text(), bank, owner, ""].map(str::to_owned);
        let (at, (value, seconds, local, out, looping)) = (all.len(), Default::default());
        all.push(Entry { kind, name, bank, owner, doc, value, seconds, local, out, looping });
        &mut all[at]
    }
    let of = if is_import { "" } else { bank.about.name.text() };
    if !is_import {
        add(all, of, EntryKind::Bank, &bank.about.name, "");
        for register in &bank.registers {
            let entry = add(all, of, EntryKind::Register, &register.name, "");
            (entry.value, entry.local, entry.out) = (register.default, register.local, register.out);
            entry.doc.push_str(&register.doc);
            for (name, value) in &register.values {
                add(all, of, EntryKind::Value, name, register.name.text()).value = *value;
            }
        }
        for bus in &bank.buses {
            add(all, of, EntryKind::Bus, &bus.name, bus.parent.map_or("", |it| bank.buses[it as usize].name.text()));
        }
        bank.snapshots.iter().for_each(|it| _ = add(all, of, EntryKind::Snapshot, &it.name, ""));
        bank.players.iter().for_each(|it| _ = add(all, of, EntryKind::Player, &it.name, ""));
    }
    for (sound, index) in bank.sounds.iter().zip(0..) {
        let entry = add(all, of, EntryKind::Sound, &sound.name, "");
        (entry.seconds, entry.looping) =
            (bank.longest_sample(index), sound.repeat != dalsegno_format::bank::Repeat::Once);
    }
    for (sequence, index) in bank.sequences.iter().zip(0..) {
        let (entry, owner) = (add(all, of, EntryKind::Sequence, &sequence.name, ""), sequence.name.text());
        (entry.seconds, entry.looping) = (sequence.time.seconds_at(sequence.end), sequence.looped);
        for marker in &sequence.markers {
            if bank.label(index, marker.name.id()).is_some_and(|first| std::ptr::eq(first, marker)) {
                add(all, of, EntryKind::Label, &marker.name, owner);
            }
        }
        for (at, part) in sequence.parts.iter().enumerate() {
            if sequence.parts[..at].iter().all(|other| other.name != part.name) {
                add(all, of, EntryKind::Part, &part.name, owner);
            }
        }
    }
}

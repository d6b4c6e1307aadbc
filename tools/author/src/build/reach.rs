//! Which notes each program can be asked to play. A bank keeps only the zones that those notes sound.
//!
//! A jump restores the programs that the file sets, so the one in force at a note's own tick is the only one that the
//! file can give it. Bends, `pitch` and portamento move a voice after its zone is chosen, and so reach nothing new.

use std::collections::{BTreeMap, HashMap, HashSet};

use dalsegno_format::bank::{Contents, Control, DRUM_BANK, Note, Op, Param, Part, PartSource, Sequence, Target, Zone};
use dalsegno_format::name::NameId;

/// A MIDI bank, and a program in it.
pub(super) type Slot = (u16, u8);

/// From the value of a [`Control::Program`].
pub(super) fn slot_of(value: i32) -> Slot {
    ((value / 128) as u16, (value % 128) as u8)
}

/// What a channel plays until it is told otherwise.
pub(super) fn first_slot(channel: u8) -> Slot {
    (if channel % 16 == 9 { DRUM_BANK } else { 0 }, 0)
}

/// For each key, a bit for each velocity that it is played at.
#[derive(Clone)]
pub(super) struct Notes([u128; 128]);

impl Default for Notes {
    fn default() -> Self {
        Self([0; 128])
    }
}

impl Notes {
    pub const ALL: Self = Self([u128::MAX; 128]);

    pub fn sound(&self, zone: &Zone) -> bool {
        let [softest, loudest] = zone.velocities.map(|velocity| velocity.min(127));
        let velocities = (u128::MAX << softest) & (u128::MAX >> (127 - loudest));
        (zone.keys[0]..=zone.keys[1].min(127)).any(|key| self.0[usize::from(key)] & velocities != 0)
    }

    pub fn join(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }

    fn spread_over_all_keys(&mut self) {
        self.0 = [self.0.iter().fold(0, |all, velocities| all | velocities); 128];
    }
}

/// `scripted` are the programs that `program` statements can set.
pub(super) fn notes_by_slot(contents: &Contents, scripted: impl Iterator<Item = u8> + Clone) -> BTreeMap<Slot, Notes> {
    let moved = Addressed::by(contents, &[Param::Transpose, Param::Degrees, Param::PitchMap]);
    let changed = Addressed::by(contents, &[Param::Program]);
    let mut reached = BTreeMap::<Slot, Notes>::new();
    let mut on_any_scripted = BTreeMap::<u16, Notes>::new();
    for sequence in &contents.sequences {
        for ((part, slot), mut notes) in written_notes(sequence) {
            let part = &sequence.parts[usize::from(part)];
            if moved.names(part) || (moved.all && slot.0 != DRUM_BANK) {
                notes.spread_over_all_keys();
            }
            reached.entry(slot).or_default().join(&notes);
            if changed.names(part) || changed.all {
                on_any_scripted.entry(slot.0).or_default().join(&notes);
            }
        }
    }
    for (bank, notes) in on_any_scripted {
        scripted.clone().for_each(|program| reached.entry((bank, program)).or_default().join(&notes));
    }
    reached
}

/// Each note with its lane, and the program that the file gives it.
pub(super) fn slots(sequence: &Sequence) -> impl Iterator<Item = (&Note, u16, Slot)> {
    let mut changes = sequence.controls.iter().filter(|change| change.control == Control::Program).peekable();
    let mut lanes = HashMap::new();
    sequence.notes.iter().filter_map(move |note| {
        while let Some(change) = changes.next_if(|change| change.tick <= note.tick) {
            lanes.insert(change.lane, slot_of(change.value));
        }
        let PartSource::Midi { channel, lane } = sequence.parts[usize::from(note.part)].source else { return None };
        Some((note, lane, lanes.get(&lane).copied().unwrap_or(first_slot(channel))))
    })
}

fn written_notes(sequence: &Sequence) -> BTreeMap<(u8, Slot), Notes> {
    let mut written = BTreeMap::<_, Notes>::new();
    for (note, _, slot) in slots(sequence) {
        written.entry((note.part, slot)).or_default().0[usize::from(note.key)] |= 1 << note.velocity;
    }
    written
}

/// The parts that any script sets certain parameters of. A player's script follows whatever is playing, so no
/// difference is made between sequences.
#[derive(Default)]
struct Addressed {
    all: bool,
    channels: HashSet<u8>,
    names: HashSet<NameId>,
}

impl Addressed {
    fn by(contents: &Contents, params: &[Param]) -> Self {
        let mut addressed = Self::default();
        for script in &contents.scripts {
            for op in &script.code {
                if let Op::Set(target) | Op::Sweep(target, _) | Op::Bind(target, _) = op
                    && let Target::Parts(set, param) = target
                    && params.contains(param)
                {
                    let set = &script.part_sets[*set as usize];
                    addressed.all |= set.all;
                    addressed.channels.extend(&set.channels);
                    addressed.names.extend(&set.names);
                }
            }
        }
        addressed
    }

    fn names(&self, part: &Part) -> bool {
        self.names.contains(&part.name.id())
            || matches!(part.source, PartSource::Midi { channel, .. } if self.channels.contains(&channel))
    }
}

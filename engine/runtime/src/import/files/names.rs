//! Lets the commands in a MIDI file name what the loaded banks hold.

use std::collections::HashSet;
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Contents, Kind, List, Player, Register, Sequence, Snapshot, Sound};
use dalsegno_format::name::Name;

use crate::import::contents::mention_bus;

/// Copies what scripts refer to by index, and adds an empty stand-in for each thing that they refer to by name.
pub(super) fn borrow(contents: &mut Contents, banks: &[Arc<Bank>]) {
    let mut taken = HashSet::from([(Kind::Sequence as u8, contents.about.name.id())]);
    // Curves and lists have no `Kind`.
    let (mut is_new, curves, lists) = (|table: u8, name: &Name| taken.insert((table, name.id())), u8::MAX, u8::MAX - 1);
    for bank in banks.iter().rev() {
        bank.buses.iter().for_each(|bus| _ = mention_bus(contents, &bus.name));
        for it in bank.registers.iter().filter(|it| is_new(Kind::Register as u8, &it.name)) {
            contents.registers.push(Register { doc: String::new(), ..it.clone() });
        }
        contents.pitch_maps.extend(bank.pitch_maps.iter().filter(|it| is_new(Kind::PitchMap as u8, &it.name)).cloned());
        contents.curves.extend(bank.curves.iter().filter(|it| is_new(curves, &it.name)).cloned());
        for list in bank.lists.iter().filter(|it| is_new(lists, &it.name)) {
            let mut symbol = |element: &i32| match bank.symbols.get(*element as usize).filter(|_| list.holds_names) {
                Some(name) => intern(&mut contents.symbols, name),
                None => *element,
            };
            let elements = list.elements.iter().map(&mut symbol).collect();
            contents.lists.push(List { elements, ..list.clone() });
        }
        for it in bank.sounds.iter().filter(|it| is_new(Kind::Sound as u8, &it.name)) {
            contents.sounds.push(Sound { name: it.name.clone(), ..Sound::default() });
        }
        for it in bank.sequences.iter().filter(|it| is_new(Kind::Sequence as u8, &it.name)) {
            let (name, parts, markers) = (it.name.clone(), it.parts.clone(), it.markers.clone());
            contents.sequences.push(Sequence { name, parts, markers, ..Sequence::default() });
        }
        for it in bank.players.iter().filter(|it| is_new(Kind::Player as u8, &it.name)) {
            contents.players.push(Player { name: it.name.clone(), ..Player::default() });
        }
        for it in bank.snapshots.iter().filter(|it| is_new(Kind::Snapshot as u8, &it.name)) {
            contents.snapshots.push(Snapshot { name: it.name.clone(), ..it.clone() });
        }
    }
}

fn intern(symbols: &mut Vec<Name>, name: &Name) -> i32 {
    symbols.iter().position(|other| other.id() == name.id()).unwrap_or_else(|| {
        symbols.push(name.clone());
        symbols.len() - 1
    }) as i32
}

/// Takes the stand-ins out again.
pub(super) fn give_back(contents: &mut Contents) {
    contents.sequences.truncate(1);
    contents.sequences.shrink_to_fit();
    (contents.sounds, contents.players, contents.snapshots) = Default::default();
}

//! Buses, snapshots and the room.

use dalsegno_format::bank::{
    Bus, BusParam, BusSettings, Contents, Duck, Index, Limit, MAX_DUCKS, OPEN, Room, Snapshot,
};

use super::messages::Messages;
use super::names::{Kind, Names};
use super::resolver::Resolver;
use crate::project::value::{At, Table, Text};
use crate::project::{keys, parents_first};

/// Puts the standard buses first, declared or not, and every other after its parent.
pub(super) fn order_buses(messages: &mut Messages, buses: &mut Table<keys::Bus>, standard: Vec<Bus>) {
    let mut all = Vec::new();
    for Bus { name, .. } in &standard {
        let declared = buses.iter().position(|(other, _)| other.eq_ignore_ascii_case(name.text()));
        let plain = || (At { value: name.text().to_owned(), span: 0..0 }, keys::Bus::default());
        let (name, mut bus) = declared.map_or_else(plain, |index| buses.0.remove(index));
        if let Some(parent) = bus.parent.take().filter(|p| all.is_empty() || !p.eq_ignore_ascii_case("master")) {
            messages
                .error(&parent.span, format!("`{}` is a standard bus, whose place in the tree is fixed", name.value));
        }
        all.push((name, bus));
    }
    all.append(&mut buses.0);
    let mut names = Names::default();
    // Faults in the names are reported when they are declared.
    all.iter().for_each(|(name, _)| drop(names.add(name)));
    let parent_of = |bus: &keys::Bus| Some(names.index_of(bus.parent.as_ref()?)? as usize);
    match parents_first(&all.iter().map(|(_, bus)| parent_of(bus)).collect::<Vec<_>>()) {
        Ok(order) => {
            let mut all: Vec<_> = all.into_iter().map(Some).collect();
            buses.0 = order.into_iter().filter_map(|index| all[index].take()).collect();
        }
        Err(cycle) => {
            let path: Vec<_> = cycle.iter().map(|&index| all[index].0.as_str()).collect();
            messages.error(&all[cycle[0]].0.span, format!("the bus `{}` feeds itself: {}", path[0], path.join(" -> ")));
            buses.0 = all;
        }
    }
}

pub(super) fn add_mix(resolver: &mut Resolver, contents: &mut Contents, project: &keys::File) {
    for (name, bus) in project.buses.iter() {
        let bus = build_bus(resolver, contents, name, bus);
        contents.buses.push(bus);
    }
    for (name, snapshot) in project.snapshots.iter() {
        let snapshot = build_snapshot(resolver, name, snapshot);
        contents.snapshots.push(snapshot);
    }
}

fn build_bus(resolver: &mut Resolver, contents: &mut Contents, name: &Text, bus: &keys::Bus) -> Bus {
    let own = contents.buses.len() as Index;
    let parent = resolver.optional_index(Kind::Bus, &bus.parent).or((own != Bus::MASTER).then_some(Bus::MASTER));
    let above: Vec<_> = std::iter::successors(parent, |&up| contents.buses.get(up as usize)?.parent)
        .take(if bus.duck.is_empty() { 0 } else { own as usize })
        .collect();
    if let Some(extra) = bus.duck.get(MAX_DUCKS) {
        resolver.messages.error(&extra.span, format!("one bus can duck under {MAX_DUCKS} others at most"));
    }
    let mut ducks = Vec::new();
    for duck in bus.duck.iter() {
        let by = resolver.index(Kind::Bus, &duck.by);
        if by == own || (by != Index::MAX && above.contains(&by)) {
            resolver.messages.error(&duck.by.span, format!("`{}` would duck under its own sounds", name.value));
        }
        ducks.push(Duck { by, gain: duck.gain, attack: duck.attack, release: duck.release });
    }
    let keys::Bus { gain, lowpass, reverb, chorus, polyphony, .. } = *bus;
    let settings = BusSettings { gain, lowpass: lowpass.min(OPEN), reverb, chorus };
    Bus { name: name.as_str().into(), parent, settings, polyphony, limit: limit(bus.limit), ducks }
}

fn build_snapshot(resolver: &mut Resolver, name: &Text, snapshot: &keys::Snapshot) -> Snapshot {
    resolver.names_of(&snapshot.buses);
    let mut settings = Vec::new();
    for (bus, change) in snapshot.buses.iter() {
        let bus = resolver.index(Kind::Bus, bus);
        let values = [
            (BusParam::Gain, change.gain),
            (BusParam::Lowpass, change.lowpass.map(|hz| hz.min(OPEN))),
            (BusParam::Reverb, change.reverb),
            (BusParam::Chorus, change.chorus),
        ];
        settings.extend(values.into_iter().filter_map(|(param, value)| Some((bus, param, value?))));
    }
    Snapshot { name: name.as_str().into(), settings, room: snapshot.room.as_ref().map(room), fade: snapshot.fade }
}

pub(super) fn limit(limit: keys::Limit) -> Limit {
    match limit {
        keys::Limit::Steal => Limit::Steal,
        keys::Limit::Block => Limit::Block,
    }
}

pub(super) fn room(written: &keys::RoomOrPreset) -> Room {
    match written {
        keys::RoomOrPreset::Preset(preset) => Room::PRESETS[*preset as usize].1,
        keys::RoomOrPreset::Room(own) => {
            let preset = Room::PRESETS[own.preset as usize].1;
            Room {
                decay: own.decay.unwrap_or(preset.decay),
                damping: own.damping.unwrap_or(preset.damping),
                size: own.size.unwrap_or(preset.size),
                predelay: own.predelay.unwrap_or(preset.predelay),
                gain: own.gain.unwrap_or(preset.gain),
            }
        }
    }
}

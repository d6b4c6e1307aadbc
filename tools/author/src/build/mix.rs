//! Buses, snapshots and the room.

use dalsegno_format::bank::{
    Bus, BusParam, BusSettings, Contents, Duck, Index, Limit, MAX_DUCKS, MAX_SENDS, OPEN, Ps1Room, Room, Snapshot,
};

use super::messages::Messages;
use super::names::{Kind, Names};
use super::resolver::Resolver;
use super::routing;
use crate::project::value::{At, Table, Text};
use crate::project::{keys, parents_first};

/// Puts the standard buses first, declared or not, and every other after its parent where it can be.
pub(super) fn order_buses(messages: &mut Messages, buses: &mut Table<keys::Bus>, standard: Vec<Bus>) {
    let mut all = Vec::new();
    for Bus { name, .. } in &standard {
        let declared = buses.iter().position(|(other, _)| other.eq_ignore_ascii_case(name.text()));
        let plain = || (At { value: name.text().to_owned(), span: 0..0 }, keys::Bus::default());
        let (name, mut bus) = declared.map_or_else(plain, |index| buses.0.remove(index));
        if let Some(parent) = bus.parent.take_if(|_| all.is_empty()) {
            messages.error(&parent.span, "`master` is the root of the tree, and has no parent");
        }
        all.push((name, bus));
    }
    all.append(&mut buses.0);
    let mut names = Names::default();
    // Faults in the names are reported when they are declared.
    all.iter().for_each(|(name, _)| drop(names.add(name)));
    let parent_of = |bus: &keys::Bus| Some(names.index_of(bus.parent.as_ref()?)? as usize);
    let mut parents: Vec<_> = all.iter().map(|(_, bus)| parent_of(bus)).collect();
    parents[..standard.len()].fill(None);
    // A cycle is reported once the sends and side-chains are known too.
    let order = parents_first(&parents).unwrap_or_else(|_| (0..all.len()).collect());
    let mut all: Vec<_> = all.into_iter().map(Some).collect();
    buses.0 = order.into_iter().filter_map(|index| all[index].take()).collect();
}

pub(super) fn add_mix(resolver: &mut Resolver, contents: &mut Contents, project: &keys::File) {
    for (name, bus) in project.buses.iter() {
        let bus = build_bus(resolver, contents.buses.len() as Index, name, bus);
        contents.buses.push(bus);
    }
    routing::refuse_cycle(&mut resolver.messages, &contents.buses, &project.buses);
    refuse_ducks_under_own_sounds(&mut resolver.messages, &contents.buses, &project.buses);
    for (name, snapshot) in project.snapshots.iter() {
        let snapshot = build_snapshot(resolver, &contents.buses, name, snapshot);
        contents.snapshots.push(snapshot);
    }
}

fn build_bus(resolver: &mut Resolver, own: Index, name: &Text, bus: &keys::Bus) -> Bus {
    let parent = resolver.optional_index(Kind::Bus, &bus.parent).or((own != Bus::MASTER).then_some(Bus::MASTER));
    if let Some(extra) = bus.duck.get(MAX_DUCKS) {
        resolver.messages.error(&extra.span, format!("one bus can duck under {MAX_DUCKS} others at most"));
    }
    let mut ducks = Vec::new();
    for duck in bus.duck.iter() {
        let by = resolver.index(Kind::Bus, &duck.by);
        ducks.push(Duck { by, gain: duck.gain, attack: duck.attack, release: duck.release });
    }
    let keys::Bus { gain, lowpass, reverb, chorus, polyphony, centre, lfe, .. } = *bus;
    let settings = BusSettings { gain, lowpass: lowpass.min(OPEN), reverb, chorus };
    let (effects, sends) = (routing::chain(resolver, &bus.effects), routing::sends(resolver, &bus.sends, MAX_SENDS));
    Bus {
        name: name.as_str().into(),
        parent,
        settings,
        polyphony,
        limit: limit(bus.limit),
        ducks,
        effects,
        sends,
        centre,
        lfe,
    }
}

fn refuse_ducks_under_own_sounds(messages: &mut Messages, buses: &[Bus], written: &Table<keys::Bus>) {
    for ((bus, (name, written)), own) in buses.iter().zip(written.iter()).zip(0..) {
        for (duck, written) in bus.ducks.iter().zip(written.duck.iter()).filter(|(duck, _)| duck.by != Index::MAX) {
            if Bus::lineage(buses, own).take(buses.len()).any(|above| above == duck.by) {
                messages.error(&written.by.span, format!("`{}` would duck under its own sounds", name.value));
            }
        }
    }
}

fn build_snapshot(resolver: &mut Resolver, buses: &[Bus], name: &Text, snapshot: &keys::Snapshot) -> Snapshot {
    resolver.names_of(&snapshot.buses);
    let (mut settings, mut trims, mut knobs) = (Vec::new(), Vec::new(), Vec::new());
    for (bus, change) in snapshot.buses.iter() {
        let bus = resolver.index(Kind::Bus, bus);
        let values = [
            (BusParam::Gain, change.gain),
            (BusParam::Lowpass, change.lowpass.map(|hz| hz.min(OPEN))),
            (BusParam::Reverb, change.reverb),
            (BusParam::Chorus, change.chorus),
        ];
        settings.extend(values.into_iter().filter_map(|(param, value)| Some((bus, param, value?))));
        trims.extend(change.trim.map(|trim| (bus, trim)));
        if let Some(declared) = buses.get(bus as usize) {
            let named = routing::knobs(&mut resolver.messages, declared, buses, change);
            knobs.extend(named.into_iter().map(|(knob, value)| (bus, knob, value)));
        }
    }
    if let Some(written) = snapshot.room.as_ref().filter(|written| room(written).1.is_some()) {
        let help = "give each its own bus, and let the snapshot change the sends to them";
        let text = "a snapshot cannot fade to one of the PlayStation's reverbs";
        resolver.messages.report(|document| document.error(&written.span, text).with_help(help));
    }
    let room = snapshot.room.as_ref().map(|written| room(written).0);
    Snapshot { name: name.as_str().into(), settings, trims, knobs, room, fade: snapshot.fade }
}

pub(super) fn limit(limit: keys::Limit) -> Limit {
    match limit {
        keys::Limit::Steal => Limit::Steal,
        keys::Limit::Block => Limit::Block,
    }
}

pub(super) fn room(written: &keys::RoomOrPreset) -> (Room, Option<Ps1Room>) {
    match written {
        keys::RoomOrPreset::Preset(preset) => preset.room(),
        keys::RoomOrPreset::Room(own) => {
            let (preset, ps1_room) = own.preset.room();
            let room = Room {
                decay: own.decay.unwrap_or(preset.decay),
                damping: own.damping.unwrap_or(preset.damping),
                size: own.size.unwrap_or(preset.size),
                predelay: own.predelay.unwrap_or(preset.predelay),
                gain: own.gain.unwrap_or(preset.gain),
            };
            (room, ps1_room)
        }
    }
}

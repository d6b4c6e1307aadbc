//! The effects and sends of buses, and what snapshots change in them.

use dalsegno_format::bank::{Bus, Effect, Index, MAX_EFFECTS, SEND, cycle_among};
use dalsegno_format::name::NameId;

use super::messages::Messages;
use super::names::{Kind, Names};
use super::resolver::Resolver;
use crate::effects::{self, Written};
use crate::project::keys;
use crate::project::value::{At, Several, Table, Text, TextOr};

pub(super) fn chain(resolver: &mut Resolver, written: &Several<keys::Effect>) -> Vec<Effect> {
    if let Some(extra) = written.get(MAX_EFFECTS) {
        resolver.messages.error(&extra.span, format!("one bus can have {MAX_EFFECTS} effects at most"));
    }
    let (mut chain, mut names) = (Vec::new(), Names::default());
    for written in written.iter().take(MAX_EFFECTS) {
        let read = effects::read(written).map_err(|(span, text)| resolver.messages.error(&span, text));
        let Ok(Written { mut effect, sidechain, file }) = read else { continue };
        let name = effect.name.text();
        if names.index_of(name).is_some() {
            let text = format!("this bus already has an effect called `{name}`");
            resolver.messages.report(|document| document.error(&written.span, text).with_help("give one a `name`"));
        } else if let Err(fault) = names.add(name) {
            resolver.messages.error(&written.span, fault);
        }
        effect.sidechain = resolver.optional_index(Kind::Bus, &sidechain);
        if let Some((found, file)) = file.and_then(|file| Some((resolver.find(&file)?, file))) {
            match effects::response(&found.path, &mut resolver.messages.all) {
                Ok(response) => effect.response = Some(response),
                Err(why) => {
                    resolver.messages.error(&file.span, format!("`{}` cannot be a response: {why}", found.name))
                }
            }
        }
        chain.push(effect);
    }
    chain
}

/// Of a bus or a sound.
pub(super) fn sends(resolver: &mut Resolver, written: &Table<keys::SendLevel>, most: usize) -> Vec<(Index, f32)> {
    resolver.names_of(written);
    if let Some((extra, _)) = written.get(most) {
        resolver.messages.error(&extra.span, format!("this can send to {most} buses at most"));
    }
    written.iter().map(|(bus, level)| (resolver.index(Kind::Bus, bus), level.0)).collect()
}

/// The settings and sends that a snapshot gives one bus, by name.
pub(super) fn knobs(messages: &mut Messages, bus: &Bus, buses: &[Bus], change: &keys::BusChange) -> Vec<(NameId, f32)> {
    let mut knobs = Vec::new();
    for (to, level) in change.sends.iter() {
        let is_declared =
            |send: &(Index, f32)| buses.get(send.0 as usize).is_some_and(|it| it.name.id() == NameId::of(to));
        if !bus.sends.iter().any(is_declared) {
            let help = format!("give the bus `sends = {{ {} = {} }}`, which is silent", to.value, SEND.least);
            let text = format!("the bus `{}` has no send to `{}`", bus.name, to.value);
            messages.report(|document| document.error(&to.span, text).with_help(help));
        }
        knobs.push((NameId::of(&format!("{}.{}", SEND.name, to.value)), level.0));
    }
    for (name, settings) in change.effects.iter() {
        let Some(effect) = bus.effects.iter().find(|effect| effect.name.id() == NameId::of(name)) else {
            let known = bus.effects.iter().map(|effect| effect.name.text()).chain([SEND.name]);
            let text = format!("the bus `{}` has no effect called `{}`", bus.name, name.value);
            messages.report(|document| document.error(&name.span, text).suggesting(name, known));
            continue;
        };
        let knob = |at: usize| NameId::of(&format!("{}.{}", effect.name, effect.kind.settings()[at].name));
        match effects::changes(effect.kind, &settings.0) {
            Ok(changes) => knobs.extend(changes.into_iter().map(|(at, value)| (knob(at), value))),
            Err((span, text)) => messages.error(&span, text),
        }
    }
    knobs
}

/// Reports a way round, at a send or a side-chain on it if there is one.
pub(super) fn refuse_cycle(messages: &mut Messages, buses: &[Bus], written: &Table<keys::Bus>) {
    let Some(cycle) = cycle_among(buses) else { return };
    let name = |bus: Index| &written[bus as usize].0;
    let is = |text: &str, bus: Index| NameId::of(text) == buses[bus as usize].name.id();
    let link = |&[from, to]: &[Index; 2]| {
        let send = written[from as usize].1.sends.iter().find(|(bus, _)| is(bus, to));
        let mut keys = written[to as usize].1.effects.iter().flat_map(|effect| effect.0.iter());
        let listens = |(key, value): &&(Text, At<TextOr<f32>>)| {
            key.value == "sidechain" && matches!(&value.value, TextOr::Text(bus) if is(bus, from))
        };
        let sidechain = keys.find(listens).map(|(_, value)| {
            (&value.span, "a side-chain is mixed first, so it cannot be the compressor's own bus or one that it feeds")
        });
        sidechain.or(send.map(|(bus, _)| (&bus.span, "a bus cannot send to itself, or to one that feeds it")))
    };
    let path: Vec<_> = cycle.iter().map(|bus| name(*bus).as_str()).collect();
    let text = format!("the bus `{}` feeds itself: {}", path[0], path.join(" -> "));
    match cycle.array_windows().find_map(link) {
        Some((span, help)) => messages.report(|document| document.error(span, text).with_help(help)),
        None => {
            let declared = cycle.iter().map(|bus| &name(*bus).span).find(|span| !span.is_empty());
            messages.error(declared.unwrap_or(&(0..0)), text);
        }
    }
}

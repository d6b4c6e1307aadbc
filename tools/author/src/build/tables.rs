//! What scripts read: registers, curves, lists and pitch maps.

use std::collections::HashMap;

use dalsegno_format::bank::{Contents, Curve, Held, List, MAX_CHOICES, PitchMap, Register, Tones};
use dalsegno_format::name::NameId;
use dalsegno_lang::Checks;

use super::messages::Messages;
use super::names::{Kind, Sorted, is_glob};
use super::resolver::Resolver;
use crate::project::value::{At, Table, Text, TextOr};
use crate::project::{keys, scales};

pub(super) fn add_tables(resolver: &mut Resolver, contents: &mut Contents, checks: &mut Checks, project: &keys::File) {
    for (name, register) in project.registers.iter() {
        add_register(resolver, contents, checks, name, register);
    }
    for (name, points) in project.curves.iter() {
        add_curve(&mut resolver.messages, contents, name, points);
    }
    for (name, map) in project.pitchmaps.iter() {
        add_pitch_map(&mut resolver.messages, contents, name, map);
    }
    add_lists(resolver, contents, &project.lists);
}

fn add_register(
    resolver: &mut Resolver,
    contents: &mut Contents,
    checks: &mut Checks,
    name: &Text,
    register: &keys::Register,
) {
    if ["beat", "bar"].iter().any(|word| word.eq_ignore_ascii_case(name.as_str())) {
        resolver.messages.error(
            &name.span,
            format!("in scripts `{}` is the music's position, so no register can have that name", name.value),
        );
    }
    let named = resolver.names_of(&register.values);
    let default = match &register.default {
        None => 0,
        Some(At { value: TextOr::Value(level), .. }) => level.0,
        Some(At { value: TextOr::Text(text), span }) => match named.index_of(text) {
            Some(index) => register.values[index as usize].1.0,
            None => {
                let fault = format!("`{text}` is not among the `values` of `{}`", name.value);
                return resolver.messages.report(|document| document.error(span, fault).suggesting(text, named.iter()));
            }
        },
    };
    if let Some(wait) = register.max_wait.as_ref().and_then(|wait| resolver.duration(wait)) {
        checks.max_wait.push((name.value.clone(), wait));
    }
    contents.registers.push(Register {
        name: name.as_str().into(),
        doc: register.doc.clone(),
        default,
        values: register.values.iter().map(|(name, level)| (name.as_str().into(), level.0)).collect(),
        out: register.out,
        local: register.local,
        hysteresis: register.hysteresis.0,
        hold: register.hold,
        smooth: register.smooth,
        controller: register.controller.map(|number| number.0),
    });
}

fn add_curve(messages: &mut Messages, contents: &mut Contents, name: &Text, points: &[At<[f32; 2]>]) {
    if points.is_empty() {
        messages.error(&name.span, format!("the curve `{}` has no points", name.value));
    }
    if let Some([before, point]) = points.array_windows().find(|[before, point]| point[0] < before[0]) {
        messages
            .error(&point.span, format!("x falls from {} to {}; a curve runs from left to right", before[0], point[0]));
    }
    contents.curves.push(Curve { name: name.as_str().into(), points: points.iter().map(|p| p.value).collect() });
}

fn add_lists(resolver: &mut Resolver, contents: &mut Contents, lists: &Table<Vec<At<TextOr<i32>>>>) {
    let kinds = [Kind::Sequence, Kind::Sound, Kind::Player, Kind::Snapshot];
    let known = Sorted::new(kinds.into_iter().flat_map(|kind| resolver.names(kind).iter()));
    let mut symbols = HashMap::new();
    for (name, written) in lists.iter() {
        let holds_names = matches!(written.first(), Some(At { value: TextOr::Text(_), .. }));
        let mut elements = Vec::new();
        for At { value, span } in written {
            match value {
                _ if elements.len() > MAX_CHOICES => break,
                TextOr::Value(number) if !holds_names => elements.push(*number),
                TextOr::Text(text) if holds_names => {
                    // A plain name may be a label, which only the compiler knows.
                    let names = if is_glob(text) { known.matching(text) } else { vec![text.as_str()] };
                    if names.is_empty() {
                        resolver
                            .messages
                            .error(span, format!("no sequence, sound, player or snapshot matches `{text}`"));
                    }
                    elements.extend(names.into_iter().map(|name| {
                        *symbols.entry(NameId::of(name)).or_insert_with(|| {
                            contents.symbols.push(name.into());
                            contents.symbols.len() as i32 - 1
                        })
                    }));
                }
                _ => resolver.messages.error(span, "a list holds names or numbers, not both"),
            }
        }
        if written.is_empty() || elements.len() > MAX_CHOICES {
            resolver.messages.error(&name.span, format!("a list holds 1 to {MAX_CHOICES} elements"));
        }
        contents.lists.push(List { name: name.as_str().into(), holds_names, elements });
    }
}

fn add_pitch_map(messages: &mut Messages, contents: &mut Contents, name: &Text, map: &keys::PitchMap) {
    let root = match &map.root {
        None => 0,
        Some(At { value: TextOr::Value(key), .. }) => key.0,
        Some(At { value: TextOr::Text(note), span }) => scales::pitch_class(note).unwrap_or_else(|| {
            messages.error(span, format!("`{note}` is not a note: write a letter from A to G, with # or b if need be"));
            0
        }),
    };
    let scale = |steps: &[u8]| {
        let classes = (0..12).filter(|class| steps.iter().any(|step| (root + step) % 12 == *class));
        Tones::Scale(classes.collect())
    };
    let tones = match (&map.scale, &map.steps, &map.table) {
        (Some(named), None, None) => scale(named_scale(messages, named)),
        (None, Some(steps), None) => {
            check_steps(messages, steps);
            scale(steps)
        }
        (None, None, Some(table)) => Tones::Table(table.iter().map(|key| key.0).collect()),
        _ => return messages.error(&name.span, "a pitch map takes one of `scale`, `steps` and `table`"),
    };
    let held = match map.held {
        keys::Held::Keep => Held::Keep,
        keys::Held::Restrike => Held::Restrike,
        keys::Held::Glide => Held::Glide(map.glide),
    };
    contents.pitch_maps.push(PitchMap { name: name.as_str().into(), tones, held });
}

fn named_scale(messages: &mut Messages, name: &Text) -> &'static [u8] {
    scales::scale(name).unwrap_or_else(|| {
        let known = scales::SCALES.map(|(name, _)| name);
        let message = messages.document.error(&name.span, format!("there is no scale called `{}`", name.value));
        messages.report(|_| message.with_help(format!("the scales are {}", known.join(", "))).suggesting(name, known));
        &[]
    })
}

/// Musicians also spell a scale by its intervals, which would be misread as a scale of one or two tones.
fn check_steps(messages: &mut Messages, steps: &At<Vec<u8>>) {
    if steps.is_sorted_by(|a, b| a < b) {
        return;
    }
    let mut message = messages.document.error(&steps.span, "`steps` are semitones above the root, so they must rise");
    if steps.iter().map(|&step| usize::from(step)).sum::<usize>() == 12 {
        let tones: Vec<u8> = (0..steps.len()).map(|count| steps[..count].iter().sum()).collect();
        message = message.with_help(format!("if these are the intervals between the tones, write {tones:?}"));
    }
    messages.report(|_| message);
}

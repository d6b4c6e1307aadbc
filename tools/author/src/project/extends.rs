//! Carries out `extends` on the parsed text, so that an inherited value keeps the place where it was written.

use std::collections::HashMap;

use dalsegno_format::name::NameId;
use toml::de::{DeTable, DeValue};

use super::{Document, MAX_ERRORS, table_mut};
use crate::Message;

/// Giving the first key drops an inherited second one, which it would contradict or no longer fit.
const REPLACES: [(&str, &str); 9] = [
    ("samples", "weights"),
    ("loop", "chain"),
    ("chain", "loop"),
    ("zones", "file"),
    ("zones", "preset"),
    ("file", "zones"),
    ("file", "preset"),
    ("near", "curve"),
    ("far", "curve"),
];

pub(super) fn resolve(document: &Document, root: &mut DeTable<'_>) -> Vec<Message> {
    let mut errors = Vec::new();
    for (section, kind) in [("sounds", "sound"), ("instruments", "instrument"), ("sequences", "sequence")] {
        if let Some(section) = root.get_mut(section).and_then(table_mut) {
            resolve_section(document, kind, section, &mut errors);
        }
    }
    errors
}

fn resolve_section(document: &Document, kind: &str, section: &mut DeTable<'_>, errors: &mut Vec<Message>) {
    let (names, mut tables): (Vec<&str>, Vec<_>) =
        section.iter_mut().filter_map(|(name, value)| Some((name.get_ref().as_ref(), table_mut(value)?))).unzip();
    let places: HashMap<_, _> = names.iter().enumerate().map(|(index, name)| (NameId::of(name), index)).collect();
    let mut parents = vec![None; names.len()];
    for (table, parent) in tables.iter().zip(&mut parents) {
        let Some(written) = table.get("extends") else { continue };
        let name = written.get_ref().as_str().unwrap_or_default();
        *parent = places.get(&NameId::of(name)).copied();
        if parent.is_none() && errors.len() < MAX_ERRORS {
            let message = document.error(&written.span(), format!("there is no {kind} called `{name}` to extend"));
            errors.push(message.suggesting(name, names.iter().copied()));
        }
    }
    match parents_first(&parents) {
        Ok(order) => {
            for (child, parent) in order.into_iter().filter_map(|child| Some((child, parents[child]?))) {
                let base = tables[parent].clone();
                inherit(tables[child], base);
            }
        }
        Err(cycle) => {
            let span = tables[cycle[0]].get("extends").map(toml::Spanned::span).unwrap_or_default();
            let path: Vec<_> = cycle.iter().map(|&index| names[index]).collect();
            errors
                .push(document.error(&span, format!("the {kind} `{}` extends itself: {}", path[0], path.join(" -> "))));
        }
    }
}

/// An order in which each comes after its parent, or else a cycle, which ends where it began.
pub(crate) fn parents_first(parents: &[Option<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    let mut order = Vec::with_capacity(parents.len());
    let mut seen_from = vec![None; parents.len()];
    for start in 0..parents.len() {
        let (mut chain, mut next) = (Vec::new(), Some(start));
        while let Some(index) = next {
            match seen_from[index] {
                Some(walk) if walk == start => {
                    return Err(chain.into_iter().skip_while(|&link| link != index).chain([index]).collect());
                }
                Some(_) => break,
                None => seen_from[index] = Some(start),
            }
            chain.push(index);
            next = parents[index];
        }
        order.extend(chain.into_iter().rev());
    }
    Ok(order)
}

/// Tables merge key by key; any other value replaces the one that it would inherit.
pub(super) fn inherit<'text>(own: &mut DeTable<'text>, mut base: DeTable<'text>) {
    for (given, dropped) in REPLACES {
        if own.get(given).is_some_and(|value| value.get_ref().as_bool() != Some(false)) {
            base.remove(dropped);
        }
    }
    for (key, value) in base {
        match own.get_mut(key.get_ref().as_ref()).map(table_mut) {
            None => drop(own.insert(key, value)),
            Some(Some(inner)) => {
                if let DeValue::Table(base) = value.into_inner() {
                    inherit(inner, base);
                }
            }
            Some(None) => {}
        }
    }
}

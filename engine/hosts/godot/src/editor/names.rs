//! The names in the game's banks, for the inspector's lists.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use dalsegno::{Config, Engine, Entry, EntryKind};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};

use crate::bank::project::stamp_of;
use crate::bank::{load_into, on_disk};
use crate::lock::lock;
use crate::session::{Outcome, told};

/// By each bank's file: its stamp, and what it holds.
static BANKS: Mutex<BTreeMap<String, (u64, Vec<Entry>)>> = Mutex::new(BTreeMap::new());

/// Reads those of these banks that have changed, and forgets all others. It says whether any list is different.
pub fn refresh(files: &[String]) -> bool {
    let mut has_changed = lock(&BANKS).extract_if(.., |file, _| !files.contains(file)).count() > 0;
    for file in files.iter().filter(|file| on_disk(file).exists()) {
        let stamp = stamp_of([on_disk(file)]);
        if lock(&BANKS).get(file).is_none_or(|(known, _)| *known != stamp) {
            let entries = told(list(file)).unwrap_or_default();
            lock(&BANKS).insert(file.clone(), (stamp, entries));
            has_changed = true;
        }
    }
    has_changed
}

fn list(file: &str) -> Outcome<Vec<Entry>> {
    let mut config = Config::default();
    // Room for any bank, whatever the game's limits are.
    (config.pumped, config.registers, config.buses) = (true, 16_384, 1024);
    let (engine, _renderer) = Engine::new(&config)?;
    load_into(&engine, file)?;
    Ok(engine.list(None)?)
}

/// Gives a property of this name a list to choose from. Any other name can still be typed.
pub fn suggest(property: &mut PropertyInfo, name: &str, kinds: &[EntryKind]) {
    if property.property_name == name {
        let banks = lock(&BANKS);
        let entries = banks.values().flat_map(|(_, entries)| entries).filter(|entry| kinds.contains(&entry.kind));
        // Godot has no way to escape its separator.
        let names: BTreeSet<_> = entries.map(|entry| &*entry.name).filter(|name| !name.contains(',')).collect();
        let hint_string = GString::from(&Vec::from_iter(names).join(","));
        property.hint_info = PropertyHintInfo { hint: PropertyHint::ENUM_SUGGESTION, hint_string };
    }
}

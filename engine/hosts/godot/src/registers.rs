//! What scripts write to registers: numbers, or the names that the composer has given them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use dalsegno::{EntryKind, Id};
use godot::prelude::*;

use crate::lock::lock;
use crate::session::{Outcome, Refusal, engine};

/// By register and name. It is filled again when a name is missing, as listing the banks is too slow for every frame.
static NAMED: Mutex<BTreeMap<(Id, Id), u8>> = Mutex::new(BTreeMap::new());

/// A bank that is loaded may give a name another number.
pub fn forget_names() {
    lock(&NAMED).clear();
}

pub fn value_for(register: &str, value: &Variant) -> Outcome<f32> {
    if !matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME) {
        return value.try_to_relaxed().map_err(|_| Refusal::argument(format!("`{value}` is no value for a register")));
    }
    let (key, mut named) = ((Id::of(register), Id::of(&value.to_string())), lock(&NAMED));
    if !named.contains_key(&key) {
        let values = engine().list(None)?.into_iter().filter(|entry| entry.kind == EntryKind::Value);
        *named = values.map(|entry| ((Id::of(&entry.owner), Id::of(&entry.name)), entry.value)).collect();
    }
    let unknown = || Refusal::argument(format!("the register `{register}` has no value named `{value}`"));
    named.get(&key).map(|number| f32::from(*number)).ok_or_else(unknown)
}

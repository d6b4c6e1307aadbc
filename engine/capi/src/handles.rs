//! What C holds as a pointer is a number that is never used twice, so a stale one is an error and not a crash.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "rendering has a table of its own")]

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dalsegno::{Batch, Controls, Engine, PendingSave};

use crate::boundary::null;
use crate::status::{Outcome, Refusal, dsg_status, guarded};

/// An engine, or a batch of calls for one.
pub struct dsg_engine;

/// A save that has been asked for.
pub struct dsg_save;

pub(crate) enum Object {
    Engine(Engine),
    Batch(Batch),
    Save(PendingSave),
}

struct Registry {
    objects: BTreeMap<usize, Arc<Object>>,
    last: usize,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { objects: BTreeMap::new(), last: 0 });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn add<T>(object: Object) -> *mut T {
    let mut registry = registry();
    // Numbers look like aligned addresses to whatever tags or checks pointers.
    let number = registry.last.wrapping_add(16).max(16);
    registry.last = number;
    registry.objects.insert(number, Arc::new(object));
    std::ptr::without_provenance_mut(number)
}

pub(crate) fn find<T>(handle: *const T, what: &str) -> Outcome<Arc<Object>> {
    if handle.is_null() {
        return Err(null(what));
    }
    registry().objects.get(&handle.addr()).cloned().ok_or_else(|| wrong(what, "has been destroyed"))
}

/// The object goes once no other thread is in a call on it. Destroying NULL does nothing.
pub(crate) fn remove<T>(handle: *const T, what: &str) -> Outcome {
    let removed = registry().objects.remove(&handle.addr());
    if removed.is_some() || handle.is_null() { Ok(()) } else { Err(wrong(what, "has been destroyed")) }
}

pub(crate) fn wrong(what: &str, how: &str) -> Refusal {
    Refusal(dsg_status::DSG_ERROR_HANDLE, format!("`{what}` {how}").into())
}

/// The body of a function that takes an engine.
pub(crate) fn with_engine(engine: *const dsg_engine, body: impl FnOnce(&Engine) -> Outcome) -> dsg_status {
    guarded(|| match &*find(engine, "engine")? {
        Object::Engine(engine) => body(engine),
        _ => Err(wrong("engine", "is not an engine itself")),
    })
}

/// The body of a function that takes an engine or a batch.
pub(crate) fn with_controls(engine: *const dsg_engine, body: impl FnOnce(&Controls) -> Outcome) -> dsg_status {
    guarded(|| match &*find(engine, "engine")? {
        Object::Engine(engine) => body(engine),
        Object::Batch(batch) => body(batch),
        Object::Save(_) => Err(wrong("engine", "is a save")),
    })
}

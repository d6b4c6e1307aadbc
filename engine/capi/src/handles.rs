//! What C holds as a pointer is a number that is never used twice, so a stale one is an error and not a crash.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "rendering has a table of its own")]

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
    /// In rising order of number.
    objects: Vec<(usize, Arc<Object>)>,
    last: usize,
}

impl Registry {
    fn place_of(&self, number: usize) -> Result<usize, usize> {
        self.objects.binary_search_by_key(&number, |entry| entry.0)
    }
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { objects: Vec::new(), last: 0 });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn add<T>(object: Object) -> *mut T {
    let mut registry = registry();
    // Numbers look like aligned addresses to whatever tags or checks pointers.
    let number = registry.last.wrapping_add(16).max(16);
    registry.last = number;
    let (Ok(place) | Err(place)) = registry.place_of(number);
    registry.objects.insert(place, (number, Arc::new(object)));
    std::ptr::without_provenance_mut(number)
}

#[inline(never)]
pub(crate) fn find<T>(handle: *const T, what: &str) -> Outcome<Arc<Object>> {
    if handle.is_null() {
        return Err(null(what));
    }
    let registry = registry();
    let place = registry.place_of(handle.addr()).map_err(|_| wrong(what, "has been destroyed"))?;
    Ok(registry.objects[place].1.clone())
}

/// The object goes once no other thread is in a call on it. Destroying NULL does nothing.
pub(crate) fn remove<T>(handle: *const T, what: &str) -> Outcome {
    let mut registry = registry();
    let removed = registry.place_of(handle.addr()).ok().map(|place| registry.objects.remove(place));
    // Dropping an engine waits for its threads, which must not hold up other calls.
    drop(registry);
    if removed.is_some() || handle.is_null() { Ok(()) } else { Err(wrong(what, "has been destroyed")) }
}

#[cold]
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

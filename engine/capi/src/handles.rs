//! What C holds as a pointer is a number that is never used twice, so a stale one is an error and not a crash.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "rendering has a table of its own")]

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use dalsegno::{Batch, Controls, Engine, Forecast, PendingSave};

use crate::boundary::null;
use crate::status::{Outcome, Refusal, dsg_status, guarded};
use crate::texts::Poller;

/// An engine, or a batch of calls for one.
pub struct dsg_engine;

/// A save that has been asked for.
pub struct dsg_save;

/// A forecast that has been asked for.
pub struct dsg_forecast;

pub(crate) enum Object {
    /// Its poller is made when it is first polled.
    Engine(Engine, Arc<Mutex<Option<Poller>>>),
    Batch(Batch),
    /// With its engine's poller, which keeps the texts of its events.
    Forecast(Forecast, Arc<Mutex<Option<Poller>>>),
    /// A batch or a forecast whose engine has been destroyed.
    Orphan,
    Save(Save),
    /// With the format of its samples.
    Feed(Mutex<dalsegno::Feed>, u32),
    Tap(Mutex<dalsegno::Tap>),
}

/// It lets go of its engine once it has been made, or the engine is destroyed.
pub(crate) struct Save {
    pending: Mutex<Option<PendingSave>>,
    bytes: OnceLock<Vec<u8>>,
}

impl Object {
    pub(crate) fn engine(engine: Engine) -> Self {
        Self::Engine(engine, Arc::default())
    }

    pub(crate) fn save(pending: PendingSave) -> Self {
        Self::Save(Save { pending: Mutex::new(Some(pending)), bytes: OnceLock::new() })
    }
}

impl Save {
    /// The bytes if it has been made, and whether it still may be.
    pub(crate) fn bytes(&self) -> (Option<&[u8]>, bool) {
        let mut pending = lock(&self.pending);
        pending.take_if(|pending| pending.bytes().is_some_and(|bytes| self.bytes.set(bytes.to_vec()).is_ok()));
        (self.bytes.get().map(Vec::as_slice), pending.is_some())
    }
}

struct Entry {
    number: usize,
    /// The number of a batch's or a save's engine, or else 0.
    owner: usize,
    object: Arc<Object>,
}

struct Registry {
    /// In rising order of number.
    entries: Vec<Entry>,
    last: usize,
}

impl Registry {
    fn place_of(&self, number: usize) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&number, |entry| entry.number)
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { entries: Vec::new(), last: 0 });
    lock(&REGISTRY)
}

/// `owner` is NULL for an engine.
pub(crate) fn add<T>(object: Object, owner: *const dsg_engine) -> *mut T {
    let mut registry = registry();
    // Numbers look like aligned addresses to whatever tags or checks pointers.
    let number = registry.last.wrapping_add(16).max(16);
    registry.last = number;
    let (Ok(place) | Err(place)) = registry.place_of(number);
    registry.entries.insert(place, Entry { number, owner: owner.addr(), object: Arc::new(object) });
    std::ptr::without_provenance_mut(number)
}

#[inline(never)]
pub(crate) fn find<T>(handle: *const T, what: &str) -> Outcome<Arc<Object>> {
    if handle.is_null() {
        return Err(null(what));
    }
    let registry = registry();
    let place = registry.place_of(handle.addr()).map_err(|_| wrong(what, "has been destroyed"))?;
    Ok(registry.entries[place].object.clone())
}

/// An engine is gone, with its threads and banks, when this returns. Destroying NULL does nothing.
pub(crate) fn remove(number: usize, what: &str) -> Outcome {
    let mut registry = registry();
    let removed = registry.place_of(number).ok().map(|place| registry.entries.remove(place).object);
    // Dropping an engine waits for its threads, which must not hold up other calls.
    drop(registry);
    let Some(object) = removed else {
        return if number == 0 { Ok(()) } else { Err(wrong(what, "has been destroyed")) };
    };
    if let Object::Engine(engine, _) = &*object {
        let engine = engine.clone();
        // A call that is under way may yet add a batch or a save.
        while Arc::strong_count(&object) > 1 {
            std::thread::sleep(std::time::Duration::from_micros(100));
        }
        drop(object);
        disown(number);
        dalsegno::tools::close(engine);
    }
    Ok(())
}

/// Makes an engine's batches, forecasts and saves let go of it.
fn disown(engine: usize) {
    let take = |entry: &mut Entry| match *entry.object {
        Object::Batch(_) | Object::Forecast(..) => std::mem::replace(&mut entry.object, Arc::new(Object::Orphan)),
        _ => entry.object.clone(),
    };
    let owned: Vec<_> = registry().entries.iter_mut().filter(|entry| entry.owner == engine).map(take).collect();
    for object in owned {
        if let Object::Save(save) = &*object {
            save.bytes();
            *lock(&save.pending) = None;
        }
    }
}

#[cold]
pub(crate) fn wrong(what: &str, how: &str) -> Refusal {
    Refusal(dsg_status::DSG_ERROR_HANDLE, format!("`{what}` {how}").into())
}

/// Why `object` is not what a function takes.
#[cold]
pub(crate) fn mistaken(object: &Object, what: &str, how: &str) -> Refusal {
    wrong(
        what,
        if matches!(object, Object::Orphan) { "is a batch or a forecast whose engine has been destroyed" } else { how },
    )
}

/// The body of a function that takes an engine.
pub(crate) fn with_engine(engine: *const dsg_engine, body: impl FnOnce(&Engine) -> Outcome) -> dsg_status {
    #[inline(never)]
    fn call(engine: *const dsg_engine, body: &mut dyn FnMut(&Engine) -> Outcome) -> dsg_status {
        guarded(|| match &*find(engine, "engine")? {
            Object::Engine(engine, _) => body(engine),
            other => Err(mistaken(other, "engine", "is not an engine itself")),
        })
    }
    call(engine, &mut once(body))
}

/// Lets all the functions share one copy of the code round their bodies, which keeps the library small.
fn once<T>(body: impl FnOnce(&T) -> Outcome) -> impl FnMut(&T) -> Outcome {
    let mut body = Some(body);
    move |argument| body.take().map_or(Ok(()), |body| body(argument))
}

/// The body of a function that takes an engine or a batch.
pub(crate) fn with_controls(engine: *const dsg_engine, body: impl FnOnce(&Controls) -> Outcome) -> dsg_status {
    #[inline(never)]
    fn call(engine: *const dsg_engine, body: &mut dyn FnMut(&Controls) -> Outcome) -> dsg_status {
        guarded(|| match &*find(engine, "engine")? {
            Object::Engine(engine, _) => body(engine),
            Object::Batch(batch) => body(batch),
            other => Err(mistaken(other, "engine", "is not an engine or a batch")),
        })
    }
    call(engine, &mut once(body))
}

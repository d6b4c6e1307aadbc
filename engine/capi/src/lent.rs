//! Keeps what a function has given out until the same thread calls it again.
//!
//! A thread-local that owned it would be gone by the time of `atexit` or of another library's thread destructor. So
//! it lies in one table, under an address that only this thread has. A later thread that is given the same address
//! takes the entries over.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "rendering gives out nothing")]

use std::any::Any;
use std::cell::Cell;
use std::ffi::{CString, c_char};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Lent = Arc<dyn Any + Send + Sync>;
/// A thread, and which of its results.
type Key = (usize, &'static str);

fn table() -> MutexGuard<'static, Vec<(Key, Lent)>> {
    static TABLE: Mutex<Vec<(Key, Lent)>> = Mutex::new(Vec::new());
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn key(what: &'static str) -> Key {
    thread_local!(static MARK: Cell<u8> = const { Cell::new(0) });
    (MARK.with(|mark| mark.as_ptr().addr()), what)
}

/// Keeps `object` in place of this thread's last `what`.
pub(crate) fn keep(what: &'static str, mut object: Lent) {
    let (key, mut table) = (key(what), table());
    match table.iter_mut().find(|(other, _)| *other == key) {
        Some((_, kept)) => std::mem::swap(kept, &mut object),
        None => table.push((key, object)),
    }
}

#[cfg(feature = "device")]
pub(crate) fn kept<T: Any + Send + Sync>(what: &'static str) -> Option<Arc<T>> {
    let key = key(what);
    table().iter().find(|(other, _)| *other == key)?.1.clone().downcast().ok()
}

/// Keeps `texts` as C strings.
pub(crate) fn lend<const N: usize>(what: &'static str, texts: [&str; N]) -> [*const c_char; N] {
    let owned = Arc::new(texts.map(|text| CString::new(text.replace('\0', " ")).unwrap_or_default()));
    let pointers = owned.each_ref().map(|text| text.as_ptr());
    keep(what, owned);
    pointers
}

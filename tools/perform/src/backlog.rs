//! Keeps every event of an engine that renders faster than they are read.
//!
//! An inspector's ring has a fixed size, and one render call may make any number of events. When it is full the
//! renderer waits, and a thread moves them to a list, so that the render call itself allocates nothing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use dalsegno::inspect::{Inspector, Overrides, View};
use dalsegno::{Engine, tools};
use dalsegno_format::event::Event;
use dalsegno_format::name::NameId;

pub(crate) struct Backlog {
    held: Arc<Mutex<Held>>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Held {
    inspector: Option<Inspector>,
    events: Vec<Event>,
    is_over: bool,
}

/// With the ring emptied.
fn gather(held: &Mutex<Held>) -> MutexGuard<'_, Held> {
    let mut guard = held.lock().unwrap_or_else(PoisonError::into_inner);
    let Held { inspector, events, .. } = &mut *guard;
    events.extend(inspector.iter_mut().flat_map(Inspector::events));
    guard
}

impl Backlog {
    pub(crate) fn new(engine: &Engine) -> dalsegno::Result<Self> {
        let held = Arc::<Mutex<Held>>::default();
        let own = held.clone();
        let thread = thread::spawn(move || {
            while !gather(&own).is_over {
                thread::park();
            }
        });
        let gatherer = thread.thread().clone();
        let backlog = Self { held, thread: Some(thread) };
        let wait = move || {
            gatherer.unpark();
            thread::yield_now();
        };
        gather(&backlog.held).inspector = Some(tools::watch(engine, Some(Box::new(wait)))?);
        Ok(backlog)
    }

    pub(crate) fn take(&self) -> Vec<Event> {
        std::mem::take(&mut gather(&self.held).events)
    }

    pub(crate) fn ask(&self, focus: NameId) {
        gather(&self.held).inspector.iter().for_each(|inspector| inspector.ask(focus));
    }

    pub(crate) fn set_overrides(&self, overrides: &Overrides) {
        gather(&self.held).inspector.iter_mut().for_each(|inspector| inspector.set_overrides(overrides));
    }

    pub(crate) fn view(&self) -> View {
        gather(&self.held).inspector.as_mut().map(|inspector| inspector.view().clone()).unwrap_or_default()
    }
}

impl Drop for Backlog {
    fn drop(&mut self) {
        gather(&self.held).is_over = true;
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            thread.join().ok();
        }
    }
}

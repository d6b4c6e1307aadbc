//! The game's one engine, the batch that is open, and how a refusal reaches a script.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Mutex;

use dalsegno::{Batch, Controls, Engine, ErrorKind, ListenOptions, LogLevel};
use godot::classes::Os;
use godot::global::Error as Status;
use godot::init::is_editor_hint;
use godot::prelude::*;

use crate::lock::lock;
use crate::{output, settings};

static ENGINE: Mutex<Option<Engine>> = Mutex::new(None);

thread_local! {
    static BATCH: RefCell<Option<Rc<Batch>>> = const { RefCell::new(None) };
}

/// Why a call was refused.
pub struct Refusal(pub Status, pub String);

pub type Outcome<T = ()> = Result<T, Refusal>;

impl Refusal {
    pub fn argument(text: impl Into<String>) -> Self {
        Self(Status::ERR_INVALID_PARAMETER, text.into())
    }

    /// Puts it into Godot's output, where it has the script's line.
    pub fn tell(self) -> Status {
        godot_error!("Dalsegno: {}", self.1);
        self.0
    }
}

impl From<dalsegno::Error> for Refusal {
    fn from(error: dalsegno::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Argument => Status::ERR_INVALID_PARAMETER,
            ErrorKind::UnknownName => Status::ERR_DOES_NOT_EXIST,
            ErrorKind::Full => Status::ERR_BUSY,
            ErrorKind::Io => Status::ERR_CANT_OPEN,
            ErrorKind::Bank | ErrorKind::Save | ErrorKind::File => Status::ERR_INVALID_DATA,
            _ => Status::FAILED,
        };
        Self(status, error.to_string())
    }
}

/// What a script is given for a call with no value.
pub fn status<T>(outcome: Result<T, impl Into<Refusal>>) -> Status {
    outcome.map_or_else(|refusal| refusal.into().tell(), |_| Status::OK)
}

/// What a script is given for a call with one.
pub fn told<T>(outcome: Result<T, impl Into<Refusal>>) -> Option<T> {
    outcome.map_err(|refusal| refusal.into().tell()).ok()
}

/// Makes the engine if there is none. In the editor there is none until a tool script asks.
pub fn engine() -> Engine {
    lock(&ENGINE).get_or_insert_with(make).clone()
}

pub fn running() -> Option<Engine> {
    lock(&ENGINE).clone()
}

/// The streams thread reads through Godot, so it must end before Godot does.
pub fn end() {
    let engine = lock(&ENGINE).take();
    drop(engine);
}

fn make() -> Engine {
    let (engine, renderer) = Engine::new(&settings::config()).unwrap_or_else(|error| {
        godot_error!("Dalsegno: in the project settings, {error}. The defaults are used");
        Engine::new(&settings::plain_config()).expect("Godot mixes at a rate that the engine takes")
    });
    output::offer(renderer);
    engine.set_log(Some(Box::new(|level, text| match level {
        LogLevel::Error => godot_error!("Dalsegno: {text}"),
        LogLevel::Warning => godot_warn!("Dalsegno: {text}"),
        _ => {}
    })));
    if Os::singleton().is_debug_build() && !is_editor_hint() && settings::get(settings::LISTEN) {
        status(engine.listen(&listen_options()));
    }
    engine
}

pub fn listen_options() -> ListenOptions {
    let mut options = ListenOptions::default();
    options.name = Some(settings::get::<String>("application/config/name")).filter(|name| !name.is_empty());
    options
}

/// Makes calls in the batch that is open on this thread, or else at once.
pub fn with_controls<T>(calls: impl FnOnce(&Controls) -> T) -> T {
    match BATCH.with_borrow(Clone::clone) {
        Some(batch) => calls(&batch),
        None => calls(&engine()),
    }
}

pub fn control(call: impl FnOnce(&Controls) -> Outcome) -> Status {
    status(with_controls(call))
}

/// Collects the calls that a script makes.
pub fn collect(calls: &Callable) -> Rc<Batch> {
    let batch = Rc::new(engine().batch());
    let outer = BATCH.replace(Some(batch.clone()));
    calls.call(&[]);
    BATCH.set(outer);
    batch
}

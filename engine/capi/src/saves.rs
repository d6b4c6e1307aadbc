//! Saves and recordings.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use dalsegno::{Engine, RestoreOptions};

use crate::boundary::{self, Foreign, Versioned, dsg_text, null};
use crate::handles::{self, Object, dsg_engine, dsg_save, with_engine};
use crate::lent::lend;
use crate::patience::Patience;
use crate::status::{Refusal, dsg_status, guarded};

/// How much of a save is restored.
#[repr(C)]
pub struct dsg_restore_options {
    /// Set by DSG_INIT.
    pub size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// Up to 16 buses, with commas between them, such as "music,ambience". All that is on them, or on those below them,
    /// plays on as it is, and nothing that the save has there is brought back.
    pub keep: dsg_text,
}

// SAFETY: it holds only numbers and a pointer.
unsafe impl Versioned for dsg_restore_options {}

/// Asks for a save of the whole musical state, even in mid-note. It is made when the renderer next runs.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_save_create(
    engine: *mut dsg_engine,
    save: Option<&mut MaybeUninit<*mut dsg_save>>,
) -> dsg_status {
    let out = save.map(|out| out.write(std::ptr::null_mut()));
    with_engine(engine, |owner| {
        let out = out.ok_or_else(|| null("save"))?;
        *out = handles::add(Object::save(owner.save()?), engine);
        Ok(())
    })
}

/// A save's bytes, which last until it is destroyed, or DSG_EMPTY if it has not been made within `wait_ms`, or
/// never will be because its engine has been destroyed.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_save_bytes(
    save: *mut dsg_save,
    wait_ms: u32,
    bytes: Option<&mut MaybeUninit<*const c_void>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> dsg_status {
    guarded(|| {
        let bytes = bytes.ok_or_else(|| null("bytes"))?.write(std::ptr::null());
        let length = length.ok_or_else(|| null("length"))?.write(0);
        let mut patience = Patience::new(wait_ms);
        loop {
            let object = handles::find(save, "save")?;
            let Object::Save(save) = &*object else {
                return Err(handles::wrong("save", "is not a save"));
            };
            let (made, may_come) = save.bytes();
            if let Some(made) = made {
                (*bytes, *length) = (made.as_ptr().cast(), made.len());
                return Ok(());
            }
            // A save that another thread destroys must not keep its engine.
            drop(object);
            if !may_come || !patience.waits() {
                return Err(Refusal::EMPTY);
            }
        }
    })
}

/// Frees a save; NULL does nothing.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_save_destroy(save: *mut dsg_save) -> dsg_status {
    guarded(|| match save.is_null() || matches!(*handles::find(save, "save")?, Object::Save(_)) {
        true => handles::remove(save.addr(), "save"),
        false => Err(handles::wrong("save", "is not a save")),
    })
}

/// Goes back to a save, whose banks should be loaded first, though they may have been rebuilt. A damaged one is
/// refused, and playback is untouched. What the game has set on buses stays as it is, pauses too.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_restore(engine: *mut dsg_engine, bytes: *const c_void, length: usize) -> dsg_status {
    // SAFETY: the header binds the caller to that many bytes.
    with_engine(engine, |engine| Ok(engine.restore(unsafe { boundary::bytes(bytes.cast(), length) }?)?))
}

/// The same with `options`, which may be NULL, as for a quick-load that leaves the music playing. Registers and the mix
/// go back all the same, but for the registers that the music writes for the game.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_restore_with(
    engine: *mut dsg_engine,
    bytes: *const c_void,
    length: usize,
    options: *const dsg_restore_options,
) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to that many bytes, and to a struct of the size that it states.
        let (bytes, given) = unsafe {
            let given = (!options.is_null()).then(|| Foreign::new(options, "options")).transpose()?;
            (boundary::bytes(bytes.cast(), length)?, given.map(|given| given.read()))
        };
        let keep = given.as_ref().map_or(Ok(None), |given| given.keep.optional("options.keep"))?;
        let buses = keep.unwrap_or("").split(',').map(str::trim).filter(|bus| !bus.is_empty()).map(boundary::name);
        Ok(engine.restore_with(bytes, &buses.fold(RestoreOptions::default(), RestoreOptions::keep))?)
    })
}

/// Starts to record a timeline that `dalsegno render` turns into the very samples that the player hears. Started
/// in mid-game, it dips the sound for a few milliseconds and cuts the reverb's tail.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_record(engine: *mut dsg_engine) -> dsg_status {
    with_engine(engine, |engine| Ok(engine.record()?))
}

/// Takes the text that has been recorded since the last time, so that a long recording can go to a file as it grows.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_take_recording(
    engine: *mut dsg_engine,
    text: Option<&mut MaybeUninit<*const c_char>>,
) -> dsg_status {
    recorded(engine, text, "recording so far", Engine::take_recording)
}

/// Ends the recording, and gives the rest of its text.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_stop_recording(
    engine: *mut dsg_engine,
    text: Option<&mut MaybeUninit<*const c_char>>,
) -> dsg_status {
    recorded(engine, text, "recording's end", Engine::stop_recording)
}

fn recorded(
    engine: *mut dsg_engine,
    text: Option<&mut MaybeUninit<*const c_char>>,
    key: &'static str,
    take: fn(&Engine) -> dalsegno::Result<String>,
) -> dsg_status {
    let out = text.map(|out| out.write(c"".as_ptr()));
    with_engine(engine, |engine| {
        let out = out.ok_or_else(|| null("text"))?;
        [*out] = lend(key, [&take(engine)?]);
        Ok(())
    })
}

//! Saves and recordings.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::time::Duration;

use dalsegno::Engine;

use crate::boundary::{self, lend, null};
use crate::handles::{self, Object, dsg_engine, dsg_save, with_engine};
use crate::status::{Refusal, dsg_status, guarded};

/// Asks for a save of the whole musical state, even in mid-note. It is made when the renderer next runs.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_save_create(
    engine: *mut dsg_engine,
    save: Option<&mut MaybeUninit<*mut dsg_save>>,
) -> dsg_status {
    let out = save.map(|out| out.write(std::ptr::null_mut()));
    with_engine(engine, |engine| {
        let out = out.ok_or_else(|| null("save"))?;
        *out = handles::add(Object::Save(engine.save()?));
        Ok(())
    })
}

/// A save's bytes, which last until it is destroyed, or DSG_EMPTY if it has not been made within `wait_ms`.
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
        let Object::Save(save) = &*handles::find(save, "save")? else {
            return Err(handles::wrong("save", "is not a save"));
        };
        let made = save.wait(Duration::from_millis(wait_ms.into())).ok_or(Refusal::EMPTY)?;
        (*bytes, *length) = (made.as_ptr().cast(), made.len());
        Ok(())
    })
}

/// Frees a save; NULL does nothing.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_save_destroy(save: *mut dsg_save) -> dsg_status {
    guarded(|| handles::remove(save, "save"))
}

/// Goes back to a save, whose banks should be loaded first, though they may have been rebuilt. A damaged one is
/// refused, and playback is untouched. What the game has set on buses stays as it is.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_restore(engine: *mut dsg_engine, bytes: *const c_void, length: usize) -> dsg_status {
    // SAFETY: the header binds the caller to that many bytes.
    with_engine(engine, |engine| Ok(engine.restore(unsafe { boundary::bytes(bytes.cast(), length) }?)?))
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

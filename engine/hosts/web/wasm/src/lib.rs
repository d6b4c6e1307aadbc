//! The WebAssembly module of the npm package. An instance holds one engine, and `src/machine.ts` drives it.
//!
//! The page sends calls and gets notes, both as bytes, so that the audio thread's JavaScript only copies them.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "there is only one thread")]

mod arguments;
mod controls;
mod host;
mod notes;
mod pending;
mod readings;
mod refusal;
mod rings;
mod sounds;
mod value;

use std::cell::RefCell;
use std::sync::Arc;

use dalsegno::LogLevel;

use crate::host::Host;
use crate::notes::Notes;
use crate::value::Reader;

#[derive(Default)]
struct Module {
    host: Option<Host>,
    calls: Vec<u8>,
    notes: Notes,
    samples: Vec<f32>,
    /// How many have been rendered.
    frames: f64,
}

thread_local! {
    static MODULE: RefCell<Module> = RefCell::default();
    /// Apart from the rest, as the engine logs in the middle of a call.
    static LOG: RefCell<Vec<(LogLevel, String)>> = const { RefCell::new(Vec::new()) };
}

fn log(level: LogLevel, text: &str) {
    LOG.with_borrow_mut(|log| log.push((level, text.into())));
}

/// Makes room for a message of calls, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    MODULE.with_borrow_mut(|Module { calls, .. }| {
        *calls = vec![0; length];
        calls.as_mut_ptr()
    })
}

/// Carries out the message's calls, each of which follows its serial. The first that ever comes makes the engine. Gives
/// the length of the notes.
#[unsafe(no_mangle)]
pub extern "C" fn obey() -> usize {
    MODULE.with_borrow_mut(|Module { host, calls, notes, .. }| {
        notes.0.clear();
        let message = Arc::new(std::mem::take(calls));
        let mut values = Reader { message: &message, at: 0 };
        while let (Some(serial), Some(call)) = (values.next(), values.next()) {
            let serial = serial.count().unwrap_or_default();
            let outcome = match host {
                Some(host) => host.obey(serial, &call, &message, notes),
                None => {
                    let made = Host::new(call.at(1), call.at(2), Box::new(log));
                    made.map(|made| *host = Some(made)).map(|()| _ = notes.reply(serial).end())
                }
            };
            if let Err(refusal) = outcome {
                notes.refusal(serial, call.at(0).name().unwrap_or_default(), &refusal);
            }
        }
        notes.0.len()
    })
}

/// Renders interleaved frames, and gives their address.
#[unsafe(no_mangle)]
pub extern "C" fn render(count: usize) -> *const f32 {
    MODULE.with_borrow_mut(|Module { host, samples, frames, .. }| {
        if let Some(Host { renderer, .. }) = host {
            samples.resize(count * renderer.channels(), 0.0);
            renderer.render(samples);
            *frames += count as f64;
        }
        samples.as_ptr()
    })
}

/// Reads streams ahead, and frees the banks that are gone.
#[unsafe(no_mangle)]
pub extern "C" fn pump() {
    MODULE.with_borrow(|module| module.host.iter().for_each(|host| host.engine.pump()));
}

/// Tells what has come of rendering. The next frame will be number `now` of the audio context. Gives the length of the
/// notes.
#[unsafe(no_mangle)]
pub extern "C" fn report(now: f64) -> usize {
    MODULE.with_borrow_mut(|Module { host, notes, frames, .. }| {
        notes.0.clear();
        notes.begin("origin").number(now - *frames).end();
        host.iter_mut().for_each(|host| host.report(notes));
        for (level, text) in LOG.take() {
            let level = match level {
                LogLevel::Info => "info",
                LogLevel::Warning => "warning",
                _ => "error",
            };
            notes.begin("log").text(level).text(&text).end();
        }
        notes.0.len()
    })
}

/// The address of the latest notes.
#[unsafe(no_mangle)]
pub extern "C" fn notes() -> *const u8 {
    MODULE.with_borrow(|module| module.notes.0.as_ptr())
}

//! Feeds and taps.
#![allow(clippy::disallowed_types, reason = "the renderer holds the other end of each ring, with no lock")]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Mutex;

use crate::boundary::{self, Foreign, Versioned, dsg_text, null, offer};
use crate::handles::{self, Object, dsg_engine, lock, with_engine};
use crate::imports::{DSG_FORMAT_F32, DSG_FORMAT_I16, dsg_import_options, read_options, samples};
use crate::status::{Outcome, Refusal, dsg_status, guarded};

/// Where the game writes the audio of a feed.
pub struct dsg_feed;

/// A copy of what a bus plays.
pub struct dsg_tap;

/// What dsg_feed_query fills.
#[repr(C)]
pub struct dsg_feed_info {
    /// Set by DSG_INIT.
    pub size: u32,
    /// The frames that have been written and not yet played.
    pub fill: u32,
    /// How often it has run dry while it was playing.
    pub underruns: u64,
}

// SAFETY: it holds only numbers.
unsafe impl Versioned for dsg_feed_info {}

fn with_feed(feed: *const dsg_feed, body: impl FnOnce(&mut dalsegno::Feed, u32) -> Outcome) -> dsg_status {
    guarded(|| match &*handles::find(feed, "feed")? {
        Object::Feed(feed, format) => body(&mut lock(feed), *format),
        other => Err(handles::mistaken(other, "feed", "is not a feed")),
    })
}

fn with_tap(tap: *const dsg_tap, body: impl FnOnce(&mut dalsegno::Tap) -> Outcome) -> dsg_status {
    guarded(|| match &*handles::find(tap, "tap")? {
        Object::Tap(tap) => body(&mut lock(tap)),
        other => Err(handles::mistaken(other, "tap", "is not a tap")),
    })
}

/// # Safety
/// `start` is NULL, or points to so many floats that last for `'a`.
unsafe fn floats<'a>(start: *mut f32, count: usize, what: &str) -> Outcome<&'a mut [f32]> {
    // SAFETY: the caller vouches for it.
    (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts_mut(start, count) }).ok_or_else(|| null(what))
}

/// Makes a sound whose audio the game writes while it plays, through a ring of `capacity` frames. `options` gives its
/// rate and channels, and a format of DSG_FORMAT_I16 or DSG_FORMAT_F32. Play it, stop it and unload it by its name.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_load_feed(
    engine: *mut dsg_engine,
    name: dsg_text,
    capacity: u32,
    options: *const dsg_import_options,
    feed: Option<&mut MaybeUninit<*mut dsg_feed>>,
) -> dsg_status {
    let out = feed.map(|out| out.write(std::ptr::null_mut()));
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let (out, options) = (out.ok_or_else(|| null("feed"))?, unsafe { read_options(options) }?);
        if !matches!(options.format, DSG_FORMAT_I16 | DSG_FORMAT_F32) {
            return Err(Refusal::argument("a feed's `format` is DSG_FORMAT_I16 or DSG_FORMAT_F32"));
        }
        let feed = engine.load_feed(options.import(&name)?, options.rate, options.channels.max(1), capacity)?;
        *out = handles::add(Object::Feed(Mutex::new(feed), options.format), std::ptr::null());
        Ok(())
    })
}

/// Adds as many frames from `length` bytes as there is room for. `frames`, which may be NULL, gets how many.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_feed_write(
    feed: *mut dsg_feed,
    bytes: *const c_void,
    length: usize,
    frames: Option<&mut MaybeUninit<u32>>,
) -> dsg_status {
    with_feed(feed, |feed, format| {
        // SAFETY: the header binds the caller to so many bytes, and any bytes make a number.
        let written = unsafe {
            let bytes = boundary::bytes(bytes.cast(), length)?;
            if format == DSG_FORMAT_I16 { feed.write_i16(samples(bytes)?) } else { feed.write(samples(bytes)?) }
        };
        offer(frames, written as u32);
        Ok(())
    })
}

/// Says how full a feed is, and how often it has run dry.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_feed_query(feed: *mut dsg_feed, info: *mut dsg_feed_info) -> dsg_status {
    with_feed(feed, |feed, _| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(info, "info") }?;
        out.write(dsg_feed_info { size: 0, fill: feed.fill() as u32, underruns: feed.underruns() });
        Ok(())
    })
}

/// Ends the writing, before or after the engine is destroyed; NULL does nothing. What has been written plays on.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_feed_destroy(feed: *mut dsg_feed) -> dsg_status {
    guarded(|| match feed.is_null() || matches!(*handles::find(feed, "feed")?, Object::Feed(..)) {
        true => handles::remove(feed.addr(), "feed"),
        false => Err(handles::wrong("feed", "is not a feed")),
    })
}

/// Begins to copy what a bus plays, after its effects and its gain. Up to `capacity` frames wait to be taken.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_tap_create(
    engine: *mut dsg_engine,
    bus: dsg_text,
    capacity: u32,
    tap: Option<&mut MaybeUninit<*mut dsg_tap>>,
) -> dsg_status {
    let out = tap.map(|out| out.write(std::ptr::null_mut()));
    with_engine(engine, |engine| {
        let out = out.ok_or_else(|| null("tap"))?;
        *out = handles::add(Object::Tap(Mutex::new(engine.tap(bus.name("bus")?, capacity)?)), std::ptr::null());
        Ok(())
    })
}

/// Takes up to `frames` of the oldest frames that are waiting, as interleaved stereo. `taken` gets how many, and `lost`
/// how many have ever been dropped because too many were waiting. Either may be NULL.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_tap_read(
    tap: *mut dsg_tap,
    samples: *mut f32,
    frames: u32,
    taken: Option<&mut MaybeUninit<u32>>,
    lost: Option<&mut MaybeUninit<u64>>,
) -> dsg_status {
    with_tap(tap, |tap| {
        // SAFETY: the header binds the caller to room for so many frames.
        offer(taken, tap.read(unsafe { floats(samples, (frames as usize).saturating_mul(2), "samples") }?) as u32);
        offer(lost, tap.lost());
        Ok(())
    })
}

/// Takes all the frames that are waiting, and gives the spectrum of the latest 2 * `count`. `count` is a power of two
/// from 16 to 8192. The bins lie evenly from 0 Hz to just under half the engine's rate, and a sine in both channels
/// reads as its amplitude.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_tap_spectrum(tap: *mut dsg_tap, bins: *mut f32, count: u32) -> dsg_status {
    // SAFETY: the header binds the caller to room for so many.
    with_tap(tap, |tap| Ok(tap.spectrum(unsafe { floats(bins, count as usize, "bins") }?)?))
}

/// Ends a tap, before or after the engine is destroyed; NULL does nothing.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_tap_destroy(tap: *mut dsg_tap) -> dsg_status {
    guarded(|| match tap.is_null() || matches!(*handles::find(tap, "tap")?, Object::Tap(..)) {
        true => handles::remove(tap.addr(), "tap"),
        false => Err(handles::wrong("tap", "is not a tap")),
    })
}

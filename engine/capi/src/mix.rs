//! The game's own effects, and loudness.

use std::ffi::c_void;

use dalsegno::{GameEffect, Loudness};

use crate::banks::{Lease, dsg_release_fn};
use crate::boundary::{Foreign, Versioned, dsg_text, null};
use crate::handles::{dsg_engine, with_engine};
use crate::status::{Refusal, dsg_status};

/// Changes a bus's audio in place. `planes` holds `frames` samples of its first channel, then as many of the next, and
/// so on, in WAV's order. On headphones those after the first two are the engine's own and may change, so treat them
/// all alike. Returns the frames for which it may still sound once its input has fallen silent; after those it is not
/// called until the bus sounds again. It is called on the audio thread, where it must not lock, allocate, wait or call
/// Dalsegno.
pub type dsg_effect_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, planes: *mut f32, channels: u32, frames: u32) -> u32>;

/// The output's loudness by EBU R 128. Each is -INFINITY in silence, and changes ten times a second.
#[repr(C)]
pub struct dsg_loudness {
    /// Set by DSG_INIT.
    pub size: u32,
    /// Over the last 0.4 s, in LUFS.
    pub momentary: f32,
    /// Over the last 3 s.
    pub short_term: f32,
    /// Since measuring began, with the pauses left out.
    pub integrated: f32,
    /// The highest since then, in dBTP.
    pub true_peak: f32,
}

// SAFETY: it holds only numbers.
unsafe impl Versioned for dsg_loudness {}

/// The most channels that a bus has, and the frames of each that an effect is given.
const PLANES: (usize, usize) = (18, 128);

struct Callback {
    process: unsafe extern "C" fn(*mut c_void, *mut f32, u32, u32) -> u32,
    lease: Lease,
    latency: usize,
    tail: usize,
    planes: [[f32; PLANES.1]; PLANES.0],
}

impl GameEffect for Callback {
    fn process(&mut self, channels: &mut [&mut [f32]]) {
        let copy = |from: &[f32], to: &mut [f32]| to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
        self.planes.iter_mut().zip(&*channels).for_each(|(plane, channel)| copy(channel, plane));
        let (planes, count) = (self.planes.as_flattened_mut().as_mut_ptr(), channels.len().min(PLANES.0) as u32);
        // SAFETY: there are that many planes of that length, and the host gave the function to be called with `user`.
        self.tail = unsafe { (self.process)(self.lease.user, planes, count, PLANES.1 as u32) } as usize;
        self.planes.iter().zip(channels).for_each(|(plane, channel)| copy(plane, channel));
    }

    fn tail(&self) -> usize {
        self.tail
    }

    fn latency(&self) -> usize {
        self.latency
    }
}

/// Puts an effect of the game's own on a bus, after the bank's effects and in place of any other of the game's. The
/// other buses are delayed to match its `latency`, of at most 16384 frames. It stays through reloads and restores, and
/// a recording does not hold it. `release` may be NULL.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_insert_effect(
    engine: *mut dsg_engine,
    bus: dsg_text,
    process: dsg_effect_fn,
    latency: u32,
    release: dsg_release_fn,
    user: *mut c_void,
) -> dsg_status {
    let lease = Lease { release, user };
    with_engine(engine, |engine| {
        let (process, planes) = (process.ok_or_else(|| null("process"))?, [[0.0; PLANES.1]; PLANES.0]);
        Ok(engine
            .insert_effect(bus.name("bus")?, Callback { process, lease, latency: latency as usize, tail: 0, planes })?)
    })
}

/// Fades the game's own effect out of a bus, if it has one. It may be called until its `release` has been.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_remove_effect(engine: *mut dsg_engine, bus: dsg_text) -> dsg_status {
    with_engine(engine, |engine| Ok(engine.remove_effect(bus.name("bus")?)?))
}

/// Starts afresh to measure the output's loudness or, if `on` is 0, stops. It costs the audio thread some time.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_measure_loudness(engine: *mut dsg_engine, on: u32) -> dsg_status {
    with_engine(engine, |engine| Ok(engine.measure_loudness(on != 0)?))
}

/// The latest reading, or DSG_EMPTY unless the renderer is measuring.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_get_loudness(engine: *mut dsg_engine, loudness: *mut dsg_loudness) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(loudness, "loudness") }?;
        let Loudness { momentary, short_term, integrated, true_peak, .. } = engine.loudness().ok_or(Refusal::EMPTY)?;
        out.write(dsg_loudness { size: 0, momentary, short_term, integrated, true_peak });
        Ok(())
    })
}

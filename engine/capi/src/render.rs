//! The host's audio callback. It finds its renderer with no lock, and is safe even against a destroyed engine.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use crossbeam_utils::atomic::AtomicCell;
use dalsegno::Renderer;

use crate::handles::dsg_engine;
use crate::speakers::layout;
use crate::status::{Outcome, Refusal, dsg_status, guarded};

/// Engines that hosts pull from at once. The table is searched on every call.
const MAX_ENGINES: usize = 64;
/// Stands for the handle in a slot that is being emptied. Real handles are multiples of 16.
const LEAVING: usize = 1;

struct Slot {
    /// 0 while the slot is free.
    handle: AtomicUsize,
    /// Taken out for the length of a call. It carries its handle, as the slot may change hands meanwhile.
    renderer: AtomicCell<Option<Box<(usize, Renderer)>>>,
}

static SLOTS: [Slot; MAX_ENGINES] =
    [const { Slot { handle: AtomicUsize::new(0), renderer: AtomicCell::new(None) } }; MAX_ENGINES];

/// The fewest channels that any engine's frames have had. That much of a buffer can be cleared even if its engine has gone.
static FEWEST_CHANNELS: AtomicUsize = AtomicUsize::new(2);

fn claim(from: usize, to: usize) -> Option<&'static Slot> {
    SLOTS.iter().find(|slot| slot.handle.compare_exchange(from, to, SeqCst, SeqCst).is_ok())
}

pub(crate) fn add(engine: *mut dsg_engine, renderer: Renderer) -> Outcome {
    let full = || Refusal(dsg_status::DSG_ERROR_FULL, format!("there are already {MAX_ENGINES} engines").into());
    FEWEST_CHANNELS.fetch_min(renderer.channels(), SeqCst);
    claim(0, engine.addr()).ok_or_else(full)?.renderer.store(Some(Box::new((engine.addr(), renderer))));
    Ok(())
}

/// Waits for any call that is rendering.
#[allow(clippy::disallowed_methods, reason = "this is the game's thread")]
pub(crate) fn remove(engine: *mut dsg_engine) {
    if let Some(slot) = (engine.addr() > LEAVING).then(|| claim(engine.addr(), LEAVING)).flatten() {
        while slot.renderer.take().is_none() {
            std::thread::yield_now();
        }
        slot.handle.store(0, SeqCst);
    }
}

fn with_renderer(engine: *mut dsg_engine, body: impl FnOnce(&mut Renderer)) -> Outcome {
    let refuse = |text: &'static str| Refusal(dsg_status::DSG_ERROR_HANDLE, text.into());
    let gone = || refuse("`engine` has been destroyed, or was not made by dsg_engine_create");
    if engine.is_null() {
        return Err(Refusal::argument("`engine` is NULL"));
    }
    let slot = SLOTS.iter().find(|slot| slot.handle.load(SeqCst) == engine.addr()).ok_or_else(gone)?;
    let mut held = slot.renderer.take().ok_or_else(|| refuse("another thread is rendering this engine"))?;
    let is_ours = held.0 == engine.addr();
    // The renderer must go back even after a panic, or destroying the engine would wait for ever.
    let ran = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| is_ours.then(|| body(&mut held.1))));
    slot.renderer.store(Some(held));
    ran.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).ok_or_else(gone)
}

/// # Safety
/// `samples` is NULL, or has room for `frames` of the engine's frames.
unsafe fn render<T>(
    engine: *mut dsg_engine,
    samples: *mut T,
    frames: u32,
    fill: fn(&mut Renderer, &mut [T]),
) -> Outcome {
    if samples.is_null() || !samples.is_aligned() {
        return Err(Refusal::argument("`samples` is NULL or is not aligned"));
    }
    // SAFETY: the caller vouches for the room, and zero bytes make valid samples of either type.
    let cleared = |channels: usize| unsafe {
        samples.write_bytes(0, channels * frames as usize);
        std::slice::from_raw_parts_mut(samples, channels * frames as usize)
    };
    with_renderer(engine, |renderer| {
        let samples = cleared(renderer.channels());
        fill(renderer, samples);
    })
    .inspect_err(|_| _ = cleared(FEWEST_CHANNELS.load(SeqCst)))
}

/// Fills `samples` with so many interleaved frames, from -1 to 1. They are stereo unless dsg_config.speakers or
/// dsg_set_output_speakers says otherwise. If it fails it leaves silence, but a host that uses other layouts must then
/// clear the buffer itself. It never locks, allocates or waits, and the samples do not depend on how they are cut into
/// buffers.
/// [audio thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_render(engine: *mut dsg_engine, samples: *mut f32, frames: u32) -> dsg_status {
    // SAFETY: the header binds the caller to a buffer of that length.
    guarded(|| unsafe { render(engine, samples, frames, Renderer::render) })
}

/// The same as dsg_render, rounded to 16 bits.
/// [audio thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_render_i16(engine: *mut dsg_engine, samples: *mut i16, frames: u32) -> dsg_status {
    // SAFETY: the header binds the caller to a buffer of that length.
    guarded(|| unsafe { render(engine, samples, frames, Renderer::render_i16) })
}

/// The frames by which the limiter delays the output: the engine's frame N is frame N + latency of it.
/// [audio thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_latency(engine: *mut dsg_engine, frames: Option<&mut MaybeUninit<u32>>) -> dsg_status {
    guarded(|| {
        let frames = frames.ok_or(Refusal::argument("`frames` is NULL"))?.write(0);
        with_renderer(engine, |renderer| *frames = renderer.latency())
    })
}

/// Says that the host's buffers are for these speakers from now on, as when it has opened another device. While the
/// engine mixes for others, each of their channels goes to the nearest.
/// [audio thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_output_speakers(engine: *mut dsg_engine, speakers: u32) -> dsg_status {
    guarded(|| {
        let speakers = layout(speakers)?;
        FEWEST_CHANNELS.fetch_min(speakers.channels(), SeqCst);
        with_renderer(engine, |renderer| renderer.set_output_speakers(speakers))
    })
}

/// Tells the clock how many frames pass between a call of dsg_render and its first frame being heard.
/// [audio thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_output_latency(engine: *mut dsg_engine, frames: u32) -> dsg_status {
    guarded(|| with_renderer(engine, |renderer| renderer.set_output_latency(frames)))
}

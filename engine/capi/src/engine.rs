//! Making and destroying engines and batches.

use std::mem::MaybeUninit;

use dalsegno::{Axes, Config, Engine, Id, Quality, VectorUnit};

use crate::boundary::{Foreign, Versioned, dsg_text, null, spelt_id};
use crate::handles::{self, Object, dsg_engine, with_engine};
use crate::render;
use crate::speakers::layout;
use crate::status::{Outcome, Refusal, dsg_status, guarded};

/// For dsg_config.quality: windowed sinc. The default, 0, is this, or DSG_QUALITY_SPU for a `ps1` bank.
pub const DSG_QUALITY_SINC: u32 = 1;
/// Cubic interpolation.
pub const DSG_QUALITY_CUBIC: u32 = 2;
/// Linear interpolation.
pub const DSG_QUALITY_LINEAR: u32 = 3;
/// The PlayStation's interpolation.
pub const DSG_QUALITY_SPU: u32 = 4;

/// For dsg_config.vector_unit: nothing wider than AVX2. The default, 0, is the best there is.
pub const DSG_VECTORS_AVX2: u32 = 1;
/// Only what every processor of this family has.
pub const DSG_VECTORS_BASELINE: u32 = 2;
/// No vectors.
pub const DSG_VECTORS_PLAIN: u32 = 3;

/// For dsg_config.axes: a listener at rest has +x to its right, +y up and -z ahead, as in Godot and Bevy. The default.
pub const DSG_AXES_RIGHT: u32 = 0;
/// +x right, +y up and +z ahead, as in Unity.
pub const DSG_AXES_LEFT: u32 = 1;
/// +x right, +z up and +y ahead, as in Blender.
pub const DSG_AXES_RIGHT_Z_UP: u32 = 2;
/// +y right, +z up and +x ahead, as in Unreal.
pub const DSG_AXES_LEFT_Z_UP: u32 = 3;

/// What is fixed when an engine is made. Zero picks the default, which is given in brackets.
#[repr(C)]
pub struct dsg_config {
    /// Set by DSG_INIT.
    pub size: u32,
    /// Frames a second, from 8000 to 192000 (48000).
    pub rate: u32,
    /// Decides every random choice.
    pub seed: u64,
    /// The id or name of the device for dsg_engine_open (the system's default, wherever that moves).
    pub device: dsg_text,
    /// The frames to ask the device for in each buffer (512).
    pub buffer: u32,
    /// The resampler: a DSG_QUALITY_ constant.
    pub quality: u32,
    /// The widest vector unit to use: a DSG_VECTORS_ constant. All give the same samples.
    pub vector_unit: u32,
    /// If not 0, leaves out reverb and chorus.
    pub dry: u32,
    /// If not 0, dsg_render waits for streams, so that they never starve. For rendering faster than real time.
    pub offline: u32,
    /// The most voices that are audible at once; a bank may ask for fewer (256).
    pub voices: u32,
    /// Sounds that play at once, heard or not (512).
    pub sounds: u32,
    /// Players that are open at once (32).
    pub players: u32,
    /// Emitters that exist at once (512).
    pub emitters: u32,
    /// Global registers in all the banks that are ever loaded (1024).
    pub registers: u32,
    /// Buses in all the banks that are ever loaded (64).
    pub buses: u32,
    /// Banks that are loaded at once (16).
    pub banks: u32,
    /// Calls that may wait for the renderer, and a quarter as many that may wait for their frame (2048).
    pub queue: u32,
    /// Events that may wait to be polled (1024).
    pub events: u32,
    /// Streamed samples that play at once (24).
    pub streams: u32,
    /// Must be 0.
    pub reserved: u32,
    /// If not 0, no thread is started to read streams and free banks: the host calls dsg_pump instead. Where there
    /// are no threads, as in a browser, this is always so.
    pub pumped: u32,
    /// What the player listens on, and so the channels of each frame: a DSG_SPEAKERS_ constant (stereo).
    pub speakers: u32,
    /// Which way the game's coordinates run: a DSG_AXES_ constant. With the wrong hand, left and right change places.
    pub axes: u32,
    /// The metres in one unit of the game's positions and velocities (1).
    pub unit: f32,
}

// SAFETY: it holds only numbers and a pointer.
unsafe impl Versioned for dsg_config {}

/// # Safety
/// As for [`Foreign::new`].
pub(crate) unsafe fn read_config(config: *const dsg_config) -> Outcome<Config> {
    let mut read = Config::default();
    if config.is_null() {
        return Ok(read);
    }
    // SAFETY: the caller vouches for it.
    let config = unsafe { Foreign::new(config, "config") }?.read();
    let counts = [
        (&mut read.rate, config.rate),
        (&mut read.buffer, config.buffer),
        (&mut read.voices, config.voices),
        (&mut read.sounds, config.sounds),
        (&mut read.players, config.players),
        (&mut read.emitters, config.emitters),
        (&mut read.registers, config.registers),
        (&mut read.buses, config.buses),
        (&mut read.banks, config.banks),
        (&mut read.queue, config.queue),
        (&mut read.events, config.events),
        (&mut read.streams, config.streams),
    ];
    counts.into_iter().filter(|(_, given)| *given != 0).for_each(|(count, given)| *count = given);
    (read.seed, read.dry, read.offline) = (config.seed, config.dry != 0, config.offline != 0);
    read.pumped = config.pumped != 0;
    read.speakers = layout(config.speakers)?;
    read.device = config.device.optional("config.device")?.map(str::to_owned);
    read.quality = match config.quality {
        0 => None,
        DSG_QUALITY_SINC => Some(Quality::Sinc),
        DSG_QUALITY_CUBIC => Some(Quality::Cubic),
        DSG_QUALITY_LINEAR => Some(Quality::Linear),
        DSG_QUALITY_SPU => Some(Quality::Spu),
        _ => return Err(Refusal::argument("`config.quality` is not a DSG_QUALITY_ constant")),
    };
    read.unit = if config.unit == 0.0 { read.unit } else { config.unit };
    read.axes = match config.axes {
        DSG_AXES_RIGHT => Axes::Right,
        DSG_AXES_LEFT => Axes::Left,
        DSG_AXES_RIGHT_Z_UP => Axes::RightZUp,
        DSG_AXES_LEFT_Z_UP => Axes::LeftZUp,
        _ => return Err(Refusal::argument("`config.axes` is not a DSG_AXES_ constant")),
    };
    read.vector_unit = match config.vector_unit {
        0 => VectorUnit::Best,
        DSG_VECTORS_AVX2 => VectorUnit::Avx2,
        DSG_VECTORS_BASELINE => VectorUnit::Baseline,
        DSG_VECTORS_PLAIN => VectorUnit::Plain,
        _ => return Err(Refusal::argument("`config.vector_unit` is not a DSG_VECTORS_ constant")),
    };
    Ok(read)
}

/// Makes an engine whose audio the host pulls with dsg_render. `config` may be NULL.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_engine_create(
    config: *const dsg_config,
    engine: Option<&mut MaybeUninit<*mut dsg_engine>>,
) -> dsg_status {
    guarded(|| {
        let out = engine.ok_or_else(|| null("engine"))?.write(std::ptr::null_mut());
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let (engine, renderer) = Engine::new(&unsafe { read_config(config) }?)?;
        let handle = handles::add(Object::engine(engine), std::ptr::null());
        render::add(handle, renderer).inspect_err(|_| drop(handles::remove(handle.addr(), "engine")))?;
        *out = handle;
        Ok(())
    })
}

/// Destroys an engine or a batch; NULL does nothing. When it returns the engine is silent, its threads have ended,
/// every `release` has been called and nothing that the host lent is read again. For that it waits for a read, a load
/// or a dsg_render that is under way. The engine's batches then refuse every call, and its saves keep what they have;
/// both must still be destroyed.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_engine_destroy(engine: *mut dsg_engine) -> dsg_status {
    guarded(|| {
        render::remove(engine);
        handles::remove(engine.addr(), "engine")
    })
}

/// Makes a batch. Functions marked [batch] take it in place of the engine, and their calls then wait to land
/// together, so that no script sees some of them without the rest. Destroy it with dsg_engine_destroy.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_batch_create(
    engine: *mut dsg_engine,
    batch: Option<&mut MaybeUninit<*mut dsg_engine>>,
) -> dsg_status {
    let out = batch.map(|out| out.write(std::ptr::null_mut()));
    with_engine(engine, |owner| {
        let out = out.ok_or_else(|| null("batch"))?;
        *out = handles::add(Object::Batch(owner.batch()), engine);
        Ok(())
    })
}

/// Sends a batch's calls, to land on exactly `frame` of the clock, or at once if that is 0 or has been rendered.
/// The batch is then empty and can be used again. If it is refused it keeps its calls.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_batch_submit(batch: *mut dsg_engine, frame: u64) -> dsg_status {
    guarded(|| match &*handles::find(batch, "batch")? {
        Object::Batch(batch) => Ok(batch.submit_at(frame)?),
        other => Err(handles::mistaken(other, "batch", "is not a batch")),
    })
}

/// The hash of a name, as in dsg_event.id and the _ID constants of `dalsegno build --header`.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_id(name: dsg_text, id: Option<&mut MaybeUninit<u64>>) -> dsg_status {
    guarded(|| {
        let name = name.text("name")?;
        id.ok_or_else(|| null("id"))?.write(spelt_id(name).unwrap_or_else(|| Id::of(name)).to_bits());
        Ok(())
    })
}

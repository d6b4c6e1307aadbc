//! Sounds and sequences from outside a bank.

use std::ffi::c_void;

use dalsegno::{Audio, Import};

use crate::boundary::{self, Foreign, Versioned, dsg_text};
use crate::handles::{dsg_engine, with_engine};
use crate::sounds::{DSG_REPEAT_LOOP, DSG_REPEAT_ONCE};
use crate::status::{Outcome, Refusal, dsg_status};

/// For dsg_import_options.format: 8-bit samples, with silence at 128. The default, 0, is a whole file.
pub const DSG_FORMAT_U8: u32 = 1;
/// 16-bit samples.
pub const DSG_FORMAT_I16: u32 = 2;
/// Floats from -1 to 1. They are kept at 16 bits.
pub const DSG_FORMAT_F32: u32 = 3;

/// What a sound, a sequence or a feed from outside a bank is, and how it is to play.
#[repr(C)]
pub struct dsg_import_options {
    /// Set by DSG_INIT.
    pub size: u32,
    /// A DSG_REPEAT_ constant.
    pub repeat: u32,
    /// Where it plays. Otherwise a sound is on `sfx` and a sequence on `music`.
    pub bus: dsg_text,
    /// A sound or sequence whose bus, limits, gain and other settings it takes, but not its script. By default that is
    /// the one of its own name, if a bank has one.
    pub like: dsg_text,
    /// For PCM: a DSG_FORMAT_ constant.
    pub format: u32,
    /// Its frames a second, from 1000 to 768000.
    pub rate: u32,
    /// 1, or 2 that are interleaved. 0 is 1.
    pub channels: u32,
    /// The first frame of PCM that repeats when the sound loops.
    pub loop_start: u32,
    /// The frame after the last that does. With 0, all of it repeats.
    pub loop_end: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it holds only numbers and pointers.
unsafe impl Versioned for dsg_import_options {}

/// # Safety
/// As for [`Foreign::new`].
pub(crate) unsafe fn read_options(options: *const dsg_import_options) -> Outcome<dsg_import_options> {
    // SAFETY: the caller vouches for it, and any bytes make one.
    unsafe { if options.is_null() { Ok(std::mem::zeroed()) } else { Ok(Foreign::new(options, "options")?.read()) } }
}

/// # Safety
/// As for [`boundary::bytes`], and any bytes make a `T`.
pub(crate) unsafe fn samples<T>(bytes: &[u8]) -> Outcome<&[T]> {
    // SAFETY: the caller vouches for `T`.
    match unsafe { bytes.align_to() } {
        ([], samples, []) => Ok(samples),
        _ => Err(Refusal::argument("`bytes` is not aligned for its format, or `length` is not whole samples")),
    }
}

impl dsg_import_options {
    pub(crate) fn import<'a>(&'a self, name: &'a dsg_text) -> Outcome<Import<'a>> {
        let import = self.bus.optional_name("bus")?.into_iter().fold(Import::named(name.text("name")?), Import::bus);
        let import = self.like.optional_name("like")?.into_iter().fold(import, Import::like);
        match self.repeat {
            0 => Ok(import),
            DSG_REPEAT_LOOP | DSG_REPEAT_ONCE => Ok(import.looping(self.repeat == DSG_REPEAT_LOOP)),
            _ => Err(Refusal::argument("`repeat` is not a DSG_REPEAT_ constant")),
        }
    }

    fn audio<'a>(&self, bytes: &'a [u8]) -> Outcome<Audio<'a>> {
        let (rate, channels) = (self.rate, self.channels.max(1));
        let audio = match self.format {
            0 => Audio::file(bytes),
            DSG_FORMAT_U8 => Audio::pcm_u8(bytes, rate, channels),
            // SAFETY: any bytes make a number.
            DSG_FORMAT_I16 => Audio::pcm_i16(unsafe { samples(bytes) }?, rate, channels),
            // SAFETY: likewise.
            DSG_FORMAT_F32 => Audio::pcm_f32(unsafe { samples(bytes) }?, rate, channels),
            _ => return Err(Refusal::argument("`format` is not a DSG_FORMAT_ constant")),
        };
        Ok(if self.loop_end == 0 { audio } else { audio.loop_points(self.loop_start..self.loop_end) })
    }
}

/// Makes a sound from `length` bytes of PCM, or of a file in any format that a project can use. It works on the calling
/// thread, and the bytes are not kept. `options` may be NULL. Until dsg_unload is given its name, the sound stands in
/// for any other of that name. It takes no place among dsg_config.banks.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_load_sound(
    engine: *mut dsg_engine,
    name: dsg_text,
    bytes: *const c_void,
    length: usize,
    options: *const dsg_import_options,
) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to so many bytes, and to a struct of the size that it states.
        let (bytes, options) = unsafe { (boundary::bytes(bytes.cast(), length)?, read_options(options)?) };
        Ok(engine.load_sound(options.import(&name)?, options.audio(bytes)?).map(drop)?)
    })
}

/// The same for a sequence, from a MIDI file with its markers and commands. It plays on the instruments of the loaded
/// bank that has the most.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_load_sequence(
    engine: *mut dsg_engine,
    name: dsg_text,
    bytes: *const c_void,
    length: usize,
    options: *const dsg_import_options,
) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to so many bytes, and to a struct of the size that it states.
        let (bytes, options) = unsafe { (boundary::bytes(bytes.cast(), length)?, read_options(options)?) };
        Ok(engine.load_sequence(options.import(&name)?, bytes).map(drop)?)
    })
}

//! FluidSynth, with its own player timed by the samples.

use std::ffi::CString;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use libloading::Library;

use super::{Cleanup, Handle, function};
use crate::{BLOCK, Player, RATE};

type Write = unsafe extern "C" fn(Handle, i32, *mut f32, i32, i32, *mut f32, i32, i32) -> i32;

pub fn load() -> Result<&'static Library> {
    super::open("libfluidsynth.so.3").context("FluidSynth is left out. To get it: sudo apt-get install libfluidsynth3")
}

pub fn play(fluid: &'static Library, font: &str, midi: &Path, effects: bool) -> Result<Player> {
    let (font, midi) = (CString::new(font)?, CString::new(midi.as_os_str().as_encoded_bytes())?);
    // SAFETY: the types are those of fluidsynth.h, and the objects are deleted only when the player is dropped.
    unsafe {
        let settings = call!(fluid, new_fluid_settings() -> Handle);
        call!(fluid, fluid_settings_setnum(settings, c"synth.sample-rate".as_ptr(), f64::from(RATE)) -> i32);
        call!(fluid, fluid_settings_setstr(settings, c"player.timing-source".as_ptr(), c"sample".as_ptr()) -> i32);
        let effects = i32::from(effects);
        for (key, value) in [
            (c"synth.polyphony", 256),
            (c"synth.reverb.active", effects),
            (c"synth.chorus.active", effects),
            (c"synth.lock-memory", 0),
        ] {
            call!(fluid, fluid_settings_setint(settings, key.as_ptr(), value) -> i32);
        }
        let synth = call!(fluid, new_fluid_synth(settings) -> Handle);
        ensure!(
            call!(fluid, fluid_synth_sfload(synth, font.as_ptr(), 1_i32) -> i32) >= 0,
            "FluidSynth cannot read {font:?}"
        );
        let player = call!(fluid, new_fluid_player(synth) -> Handle);
        call!(fluid, fluid_player_add(player, midi.as_ptr()) -> i32);
        call!(fluid, fluid_player_play(player) -> i32);
        let cleanup = Cleanup(move || {
            call!(fluid, delete_fluid_player(player));
            call!(fluid, delete_fluid_synth(synth));
            call!(fluid, delete_fluid_settings(settings));
        });
        let write = function::<Write>(fluid, "fluid_synth_write_float");
        Ok(Box::new(move |out| {
            let (_keep, out) = (&cleanup, out.as_mut_ptr());
            write(synth, BLOCK as i32, out, 0, 2, out, 1, 2);
        }))
    }
}

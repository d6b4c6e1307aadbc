//! rustysynth at its best: built for x86-64-v3, while the engine gets no such flag.

use std::ffi::CString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libloading::Library;

use super::{Cleanup, Handle, function};
use crate::engine::workspace;
use crate::{BLOCK, Player};

pub fn load() -> Result<&'static Library> {
    let (mut cargo, target) = (Command::new(env!("CARGO")), workspace("v3"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).args([
        "build",
        "-q",
        "--release",
        "-p",
        "rustysynth-v3",
        "--target-dir",
    ]);
    #[cfg(target_arch = "x86_64")]
    {
        ensure!(is_x86_feature_detected!("avx2"), "rustysynth is left out: this processor is older than x86-64-v3");
        cargo.env("RUSTFLAGS", "-C target-cpu=x86-64-v3");
    }
    ensure!(cargo.arg(&target).status()?.success(), "rustysynth is left out: it did not build");
    super::open(target.join("release").join(libloading::library_filename("rustysynth_v3")))
        .context("rustysynth is left out")
}

pub fn play(library: &'static Library, font: &str, midi: &Path, effects: bool) -> Result<Player> {
    let (font, midi) = (CString::new(font)?, CString::new(midi.as_os_str().as_encoded_bytes())?);
    // SAFETY: the types are those of rustysynth-v3, and the song is closed only when the player is dropped.
    unsafe {
        let song = call!(library, song_open(font.as_ptr(), midi.as_ptr(), effects) -> Handle);
        ensure!(!song.is_null(), "rustysynth cannot play {midi:?}");
        let cleanup = Cleanup(move || call!(library, song_close(song)));
        let render = function::<unsafe extern "C" fn(Handle, &mut [f32; 2 * BLOCK])>(library, "song_render");
        Ok(Box::new(move |out| {
            let _keep = &cleanup;
            render(song, out);
        }))
    }
}

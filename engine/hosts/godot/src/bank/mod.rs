//! Banks as resources.

mod loader;
pub mod project;

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Mutex;

use dalsegno::{Engine, Id};
use godot::classes::file_access::ModeFlags;
use godot::classes::{Os, ProjectSettings};
use godot::global::Error as Status;
use godot::prelude::*;

pub use self::loader::{add_loader, remove_loader};
use crate::lock::lock;
use crate::registers;
use crate::session::{Outcome, Refusal, engine};

/// The source of each bank that is loaded.
static LOADED: Mutex<BTreeMap<Id, String>> = Mutex::new(BTreeMap::new());

/// A composer's music and sounds, built for the game.
///
/// Load a project's `dalsegno.toml` or a `.dsb` file to get one, and give it to a [DalsegnoPlayer] or to
/// `Dalsegno.load_bank()`.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct DalsegnoBank {
    /// Godot's path of the `.dsb` file.
    file: String,
    /// That of the file that was loaded, which is what its user knows it by.
    source: String,
}

impl DalsegnoBank {
    pub fn load(&self) -> Outcome {
        load(&self.file, &self.source)
    }

    pub fn load_once(&self) -> Outcome {
        let is_loaded = lock(&LOADED).values().any(|source| *source == self.source);
        if is_loaded { Ok(()) } else { self.load() }
    }

    pub fn load_language(&self, language: &str) -> Outcome {
        load(
            &format!("{}.{language}.dsb", self.file.trim_end_matches(".dsb")),
            &format!("{} in {language}", self.source),
        )
    }
}

fn load(file: &str, source: &str) -> Outcome {
    if file.is_empty() {
        return Err(Refusal::argument(
            "the bank has no file: load a dalsegno.toml or a .dsb, rather than make a new bank",
        ));
    }
    let loaded = load_into(&engine(), file);
    let id = loaded.map_err(|Refusal(status, text)| Refusal(status, text.replacen(&*place_of(file), source, 1)))?;
    registers::forget_names();
    if let Some(other) = lock(&LOADED).insert(id, source.into()).filter(|other| other != source) {
        godot_warn!(
            "Dalsegno: {source} has replaced {other}, as the two have one name. To play both, give each its own `name` under [bank]"
        );
    }
    Ok(())
}

/// How an error of [`load_into`] names a file.
fn place_of(file: &str) -> String {
    if is_from_source() { on_disk(file).display().to_string() } else { file.into() }
}

pub fn unload(name: &str) -> Outcome {
    engine().unload(name)?;
    lock(&LOADED).remove(&Id::of(name));
    Ok(())
}

pub fn load_into(engine: &Engine, file: &str) -> Outcome<Id> {
    // Opened by Godot, a file could not be rebuilt on Windows while its streams play, and a recording could not name it.
    if is_from_source() {
        return Ok(engine.load(on_disk(file))?);
    }
    let reader =
        GFile::open(file, ModeFlags::READ).map_err(|error| Refusal(Status::ERR_CANT_OPEN, error.to_string()))?;
    engine.load_reader(Packed(reader)).map_err(Refusal::from).map_err(|it| Refusal(it.0, format!("{file}: {}", it.1)))
}

/// Whether this is the editor or a game that runs from its folder, and not an export.
pub fn is_from_source() -> bool {
    Os::singleton().has_feature("editor")
}

pub fn on_disk(path: &str) -> PathBuf {
    ProjectSettings::singleton().globalize_path(path).to_string().into()
}

/// A file that may lie in the game's pack, which the streams thread reads.
struct Packed(GFile);

#[allow(unsafe_code)]
// SAFETY: it holds the only reference to its FileAccess, which any one thread may use at a time.
unsafe impl Send for Packed {}

impl Read for Packed {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Packed {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

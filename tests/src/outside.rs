//! Files and programs from outside the project. Without one, a test says that it was skipped.
//! In CI it fails instead, unless what it lacks is the whole corpus.

use std::io::Write;
use std::path::{Path, PathBuf};

/// Debian's General MIDI SoundFont, from timgm6mb-soundfont.
pub const TIMGM6MB: &str = "/usr/share/sounds/sf2/TimGM6mb.sf2";

/// Debian's game music, from openttd-openmsx.
pub const OPENMSX: &str = "/usr/share/games/openttd/baseset/openmsx";

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// A file or folder of the corpus that docs/testing.md describes. No package installs it, so even CI may lack it.
pub fn corpus(path: &str) -> Option<PathBuf> {
    let named = std::env::var_os("DALSEGNO_CORPUS").map(PathBuf::from);
    let folder = named.clone().unwrap_or_else(|| in_repository("../shared/corpus"));
    if folder.exists() || named.is_some() { installed(folder.join(path)) } else { say_skipped("the corpus") }
}

/// A file or folder that a package installs.
pub fn installed(path: impl Into<PathBuf>) -> Option<PathBuf> {
    let path = path.into();
    if path.exists() { Some(path) } else { skip(path.display()) }
}

/// The files anywhere under a folder that have one of these endings, or any if none is given; in order of name.
pub fn files_in(folder: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_in(&path, endings));
        } else if endings.is_empty() || endings.iter().any(|ending| path.extension() == Some(ending.as_ref())) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// A program on the `PATH`.
pub fn program(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file()).or_else(|| skip(name))
}

/// Says that the test is skipped for want of something.
pub fn skip<T>(missing: impl std::fmt::Display) -> Option<T> {
    assert!(std::env::var_os("CI").is_none_or(|value| value != "true"), "CI needs {missing}");
    say_skipped(missing)
}

fn say_skipped<T>(missing: impl std::fmt::Display) -> Option<T> {
    // The test harness would hide `eprintln!` in a test that passes.
    let test = std::thread::current();
    let line = format!("skipped {}: {missing} is missing\n", test.name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    None
}

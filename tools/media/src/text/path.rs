//! Paths as they were typed on another system.

use std::io;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::Message;

/// The file that `written` means, from the folder `base`: backslashes separate folders, and neither letter case nor
/// the Unicode form of an accent matters. An exact match wins. What cannot be found is kept as it was written.
pub fn find_path(base: &Path, written: &str) -> PathBuf {
    let written = PathBuf::from(written.replace('\\', "/"));
    let exact = base.join(&written);
    if exact.exists() {
        return exact;
    }
    let mut found = base.to_owned();
    for component in written.components() {
        let respelt = match component {
            Component::Normal(name) if !found.join(name).exists() => {
                let wanted = folded(&name.to_string_lossy());
                names_in(&found).into_iter().filter(|name| folded(name) == wanted).min()
            }
            _ => None,
        };
        match respelt {
            Some(name) => found.push(name),
            None => found.push(component),
        }
    }
    found
}

fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

fn names_in(folder: &Path) -> Vec<String> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// Why a file cannot be read, with the nearest name if it is missing.
pub fn unreadable(path: &Path, error: &io::Error) -> Message {
    match error.kind() {
        io::ErrorKind::NotFound => {
            let neighbours = path.parent().map(names_in).unwrap_or_default();
            let typed = path.file_name().unwrap_or_default().to_string_lossy();
            Message::error(path.display(), "there is no such file")
                .suggesting(&typed, neighbours.iter().map(String::as_str))
        }
        io::ErrorKind::IsADirectory => Message::error(path.display(), "this is a folder, not a file"),
        _ => Message::error(path.display(), format!("cannot read the file: {error}")),
    }
}

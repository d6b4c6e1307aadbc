//! Paths as they were typed on another system.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::FileType;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::encoding;
use crate::Message;

/// One thing in a folder. Entries are in the order of their folded names.
pub struct Entry {
    /// Its name, [`folded`].
    pub folded: String,
    /// Its name, [as text](name_text).
    pub text: String,
    /// Its name, as the system has it.
    pub name: OsString,
    /// What it is, without following a link.
    pub kind: Option<FileType>,
}

/// The folders that have been listed. Each is listed once, or finding each of its files would take quadratic time.
#[derive(Default)]
pub struct Folders(HashMap<PathBuf, Result<Arc<[Entry]>, io::ErrorKind>>);

impl Folders {
    /// The file that `written` means, from the folder `base`: backslashes separate folders, and neither letter case nor
    /// the Unicode form of an accent matters. An exact match wins. What cannot be found is kept as it was written.
    pub fn find(&mut self, base: &Path, written: &str) -> PathBuf {
        let written = PathBuf::from(written.replace('\\', "/"));
        let exact = base.join(&written);
        if exact.exists() {
            return exact;
        }
        let mut found = base.to_owned();
        for component in written.components() {
            let respelt = match component {
                Component::Normal(name) if !found.join(name).exists() => {
                    let (entries, wanted) = (self.list(&found).unwrap_or_default(), folded(&name.to_string_lossy()));
                    let first = entries.get(entries.partition_point(|entry| entry.folded < wanted));
                    first.filter(|entry| entry.folded == wanted).map(|entry| entry.name.clone())
                }
                _ => None,
            };
            found.push(respelt.as_deref().unwrap_or(component.as_os_str()));
        }
        found
    }

    /// All that a folder holds, hidden or not.
    pub fn list(&mut self, folder: &Path) -> Result<Arc<[Entry]>, io::ErrorKind> {
        self.0.entry(folder.to_owned()).or_insert_with(|| read_entries(folder).map_err(|error| error.kind())).clone()
    }
}

fn read_entries(folder: &Path) -> io::Result<Arc<[Entry]>> {
    let mut entries = Vec::new();
    for entry in folder.join(".").read_dir()? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type().ok());
        let text = name_text(&name);
        entries.push(Entry { folded: folded(&text), text, name, kind });
    }
    entries.sort_by(|a, b| (&a.folded, &a.name).cmp(&(&b.folded, &b.name)));
    Ok(entries.into())
}

/// Finds one file, as [`Folders::find`] does.
pub fn find_path(base: &Path, written: &str) -> PathBuf {
    Folders::default().find(base, written)
}

/// A file's name as text. One that an old archive left in a code page is decoded as a text file would be.
pub fn name_text(name: &OsStr) -> String {
    name.to_str().map_or_else(|| encoding::decode(name.as_encoded_bytes()).into_owned(), str::to_owned)
}

/// The same for every letter case and Unicode form of a name.
pub fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// Why a file cannot be read, with the nearest name if it is missing.
pub fn unreadable(path: &Path, error: &io::Error) -> Message {
    match error.kind() {
        io::ErrorKind::NotFound => {
            let neighbours = path.parent().and_then(|folder| read_entries(folder).ok()).unwrap_or_default();
            let typed = path.file_name().unwrap_or_default().to_string_lossy();
            Message::error(path.display(), "there is no such file")
                .suggesting(&typed, neighbours.iter().map(|entry| entry.text.as_str()))
        }
        io::ErrorKind::IsADirectory => Message::error(path.display(), "this is a folder, not a file"),
        _ => Message::error(path.display(), format!("cannot read the file: {error}")),
    }
}

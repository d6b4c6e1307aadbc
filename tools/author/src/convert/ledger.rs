//! Remembers what each output was made from, so that a second run can skip it.
//!
//! It goes by contents and not by dates, which a checkout or a copy changes. It is only a cache: a line that cannot
//! be read, or a ledger that cannot be written, costs a conversion and nothing else.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dalsegno_media::output::write_atomically;
use serde::{Deserialize, Serialize};

use super::Figures;

/// In the output folder: one line of JSON for each file, of which the last holds.
const FILE_NAME: &str = ".dalsegno-convert";

/// The length and checksum of some bytes.
pub(super) type Stamp = (u64, u32);

pub(super) fn stamp(bytes: &[u8]) -> Stamp {
    (bytes.len() as u64, crc32fast::hash(bytes))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    /// Of the settings and the release, and of the input.
    pub made_from: [Stamp; 2],
    pub output: Stamp,
    pub figures: Figures,
}

pub(super) struct Ledger {
    path: PathBuf,
    entries: BTreeMap<String, Entry>,
    /// Lines are added as files finish, so a run that is interrupted loses nothing.
    journal: Mutex<Option<File>>,
}

impl Ledger {
    pub fn open(folder: &Path) -> Self {
        let path = folder.join(FILE_NAME);
        let text = fs::read_to_string(&path).unwrap_or_default();
        let entries = text.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
        Self { entries: entries.map(|entry| (entry.name.clone(), entry)).collect(), path, journal: Mutex::new(None) }
    }

    /// The entry for `name`, if the file at `path` is still what was written then.
    pub fn intact(&self, name: &Path, path: &Path) -> Option<&Entry> {
        let entry = self.entries.get(&*name.to_string_lossy())?;
        (path.is_file() && stamp(&fs::read(path).ok()?) == entry.output).then_some(entry)
    }

    pub fn wrote(&self, name: &Path, path: &Path) -> bool {
        self.intact(name, path).is_some()
    }

    pub fn record(&self, entry: &Entry) {
        let Ok(mut journal) = self.journal.lock() else { return };
        if journal.is_none() {
            *journal = File::options().append(true).create(true).open(&self.path).ok();
        }
        if let Some(file) = &mut *journal {
            let _ = file.write_all(line(entry).as_bytes());
        }
    }

    /// Drops the lines that later ones have replaced.
    pub fn close(self, folder: &Path) {
        let is_changed = self.journal.into_inner().is_ok_and(|journal| journal.is_some());
        if is_changed && !self.entries.is_empty() {
            let text: String = Self::open(folder).entries.values().map(line).collect();
            let _ = write_atomically(&self.path, text.as_bytes());
        }
    }
}

fn line(entry: &Entry) -> String {
    serde_json::to_string(entry).unwrap_or_default() + "\n"
}

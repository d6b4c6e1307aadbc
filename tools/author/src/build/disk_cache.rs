//! Keeps what was slow to make from one run to the next, in a hidden folder of the project.
//!
//! An entry's name is a hash of all that it was made from, and it begins with a hash of that name and of what it holds.
//! So nothing in the folder can be stale, and whatever cannot be read or written costs only time.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

const FOLDER: &str = ".dalsegno-cache";

/// Entries that a build did not use may take this much, so that going back to another branch is quick.
const SPARE_BYTES: u64 = 256 << 20;

/// The running program's length and date. Another build of it may decode, synthesise or encode differently.
static PROGRAM: LazyLock<Option<(u64, SystemTime)>> = LazyLock::new(|| {
    std::env::current_exe().and_then(fs::metadata).and_then(|file| Ok((file.len(), file.modified()?))).ok()
});

/// The default keeps nothing.
#[derive(Default)]
pub(super) struct DiskCache {
    folder: Option<PathBuf>,
    used: Mutex<HashSet<u128>>,
    has_grown: AtomicBool,
}

/// A hasher to which all that an entry depends on is to be added.
pub(super) fn key() -> Xxh3Default {
    let mut hasher = Xxh3Default::new();
    (env!("CARGO_PKG_VERSION"), *PROGRAM).hash(&mut hasher);
    hasher
}

fn seal(key: u128, parts: &[&[u8]]) -> [u8; 16] {
    let mut hasher = Xxh3Default::new();
    hasher.update(&key.to_le_bytes());
    parts.iter().for_each(|part| hasher.update(part));
    hasher.digest128().to_le_bytes()
}

impl DiskCache {
    /// Has it keep its entries in this project's folder, or nowhere.
    pub fn move_to(&mut self, project: Option<&Path>) {
        self.folder = project.map(|folder| folder.join(FOLDER));
    }

    fn used(&self) -> MutexGuard<'_, HashSet<u128>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, key: u128) -> Option<PathBuf> {
        self.used().insert(key);
        Some(self.folder.as_ref()?.join(format!("{key:032x}")))
    }

    /// A value, and the bytes that were put with it.
    pub fn get<T: DeserializeOwned>(&self, key: u128) -> Option<(T, Vec<u8>)> {
        let entry = fs::read(self.path(key).filter(|path| path.is_file())?).ok()?;
        let (_, body) = entry.split_first_chunk().filter(|(stated, body)| **stated == seal(key, &[body]))?;
        postcard::take_from_bytes(body).ok().map(|(value, bytes)| (value, bytes.to_vec()))
    }

    pub fn put(&self, key: u128, value: &impl Serialize, bytes: &[u8]) {
        let (Some(path), Ok(value)) = (self.path(key), postcard::to_stdvec(value)) else { return };
        let write = || -> io::Result<()> {
            fs::create_dir_all(path.with_file_name(""))?;
            if !self.has_grown.swap(true, Ordering::Relaxed) {
                _ = File::create_new(path.with_file_name(".gitignore")).and_then(|mut file| file.write_all(b"*\n"));
            }
            // Made anew, so that nothing is written through a link.
            _ = fs::remove_file(&path);
            File::create_new(&path)?.write_all(&[&seal(key, &[&value, bytes])[..], &value, bytes].concat())
        };
        _ = write();
    }

    /// If it has grown, deletes the oldest of the unused entries.
    pub fn prune(&self) {
        let Some(folder) = self.folder.as_ref().filter(|_| self.has_grown.swap(false, Ordering::Relaxed)) else {
            return;
        };
        let used = self.used();
        let unused = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok().filter(|name| name.len() == 32)?;
            u128::from_str_radix(&name, 16).ok().filter(|key| !used.contains(key))?;
            entry.metadata().and_then(|file| Ok((file.modified()?, file.len(), entry.path()))).ok()
        };
        let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(unused).collect();
        entries.sort();
        let mut kept = 0;
        for (_, length, path) in entries.into_iter().rev() {
            kept += length;
            if kept > SPARE_BYTES {
                _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_unused_entries_are_pruned() {
        let (project, mut cache) = (tempfile::tempdir().unwrap(), DiskCache::default());
        cache.move_to(Some(project.path()));
        cache.put(1, &7, b"kept");
        let path = |name: &str| project.path().join(FOLDER).join(name);
        let names = ["notes.txt".into(), format!("{:032x}", 2), format!("{:032x}", 3)];
        for (name, age) in names.iter().zip([300, 200, 100]) {
            let file = File::create(path(name)).unwrap();
            file.set_len(SPARE_BYTES / 2 + 1).unwrap();
            file.set_modified(SystemTime::now() - std::time::Duration::from_secs(age)).unwrap();
        }
        cache.prune();
        assert_eq!(names.map(|name| path(&name).exists()), [true, false, true]);
        assert_eq!(cache.get(1), Some((7, b"kept".to_vec())));
    }
}

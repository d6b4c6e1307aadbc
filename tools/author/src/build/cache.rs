//! Keeps decoded audio, measured keys and instrument files from one build to the next.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use dalsegno_media::audio;
use dalsegno_media::instrument::{self, Library};

use super::disk_cache::DiskCache;
use super::encode::{Encoded, encode};
use super::files::Version;
use super::pitch;
use super::request::{Origin, Recipe, Request, STARTER};
use crate::{Message, starter};

/// An instrument file, read.
#[derive(Debug)]
pub(super) struct CachedLibrary {
    pub library: Library,
    pub warnings: Vec<Message>,
    /// Tells it from every other file, and from every other reading of this one.
    pub serial: usize,
    versions: Vec<Version>,
}

#[derive(Default)]
pub(super) struct Cache {
    pub disk: DiskCache,
    audio: Memo<(Origin, Recipe), Arc<Encoded>>,
    roots: Memo<Version, Option<f64>>,
    libraries: Memo<PathBuf, Arc<CachedLibrary>>,
    starter: OnceLock<Arc<CachedLibrary>>,
    last_serial: std::sync::atomic::AtomicUsize,
}

impl Cache {
    pub fn encoded(&self, request: &Request) -> Result<Arc<Encoded>, Message> {
        let key = (request.origin.clone(), request.recipe.clone());
        match self.audio.get(&key) {
            Some(known) => Ok(known),
            None => Ok(self.audio.put(key, Arc::new(encode(request, &self.disk)?))),
        }
    }

    /// The key that an audio file states, or else the one that it sounds, if that is clear.
    pub fn root(&self, path: &Path) -> Result<Option<f64>, Message> {
        let version = Version::of(path);
        if let Some(known) = self.roots.get(&version) {
            return Ok(known);
        }
        let audio = audio::read(path, &mut Vec::new())?;
        Ok(self.roots.put(version, audio.root.or_else(|| pitch::key_of(audio))))
    }

    pub fn library(&self, path: &Path) -> Result<Arc<CachedLibrary>, Message> {
        let is_fresh =
            |cached: &Arc<CachedLibrary>| cached.versions.iter().all(|version| *version == Version::of(&version.path));
        if let Some(known) = self.libraries.get(&path.to_owned()).filter(is_fresh) {
            return Ok(known);
        }
        let (mut versions, mut warnings) = (vec![Version::of(path)], Vec::new());
        let library = instrument::read(path, &mut warnings)?;
        versions.extend(library.files.iter().map(|path| Version::of(path)));
        let serial = self.last_serial.fetch_add(1, std::sync::atomic::Ordering::Relaxed) + 1;
        Ok(self.libraries.put(path.to_owned(), Arc::new(CachedLibrary { library, warnings, serial, versions })))
    }

    pub fn starter(&self) -> Arc<CachedLibrary> {
        let make = || CachedLibrary {
            library: starter::library(),
            warnings: Vec::new(),
            serial: STARTER,
            versions: Vec::new(),
        };
        self.starter.get_or_init(|| Arc::new(make())).clone()
    }

    /// Drops what has not been asked for since the last call, so that a day of editing does not fill the memory.
    pub fn forget_unused(&self) {
        self.audio.forget_unused();
        self.roots.forget_unused();
        self.libraries.forget_unused();
        self.disk.prune();
    }
}

/// Values, each with whether it has been used lately.
struct Memo<K, V>(Mutex<HashMap<K, (V, bool)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn entries(&self) -> MutexGuard<'_, HashMap<K, (V, bool)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, key: &K) -> Option<V> {
        self.entries().get_mut(key).map(|(value, used)| {
            *used = true;
            value.clone()
        })
    }

    fn put(&self, key: K, value: V) -> V {
        self.entries().insert(key, (value.clone(), true));
        value
    }

    fn forget_unused(&self) {
        self.entries().retain(|_, (_, used)| std::mem::take(used));
    }
}

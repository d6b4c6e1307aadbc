//! Keeps watch on folders by their names. The system watches a folder itself, and loses it if it is replaced.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

/// Tells a folder from another that has taken its name.
#[derive(Clone, PartialEq)]
struct Identity {
    real: PathBuf,
    made: Option<SystemTime>,
    #[cfg(unix)]
    inode: u64,
}

impl Identity {
    fn of(folder: &Path) -> Option<Self> {
        let (real, about) = (folder.canonicalize().ok()?, folder.metadata().ok().filter(|it| it.is_dir())?);
        Some(Self {
            real,
            made: about.created().ok(),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&about),
        })
    }
}

pub(crate) struct Folders {
    watcher: Option<RecommendedWatcher>,
    /// Each that is wanted, and what is being watched in its name, if it is there.
    wanted: HashMap<PathBuf, Option<Identity>>,
}

impl Folders {
    pub(crate) fn new(watcher: Option<RecommendedWatcher>) -> Self {
        Self { watcher, wanted: HashMap::new() }
    }

    /// Watches these too, whenever they are there.
    pub(crate) fn add(&mut self, folders: impl Iterator<Item = PathBuf>) {
        folders.for_each(|folder| _ = self.wanted.entry(folder).or_default());
    }

    /// Something has been removed. A new folder of that name may be given the very same inode.
    pub(crate) fn note_removal(&mut self, path: &Path) {
        self.wanted.values_mut().for_each(|watched| _ = watched.take_if(|it| it.real == path));
    }

    /// Watches what now has each name, and says whether any has come or gone.
    pub(crate) fn refresh(&mut self) -> bool {
        let (mut changed, mut has_changed) = (HashSet::new(), false);
        for (folder, watched) in &mut self.wanted {
            let now = Identity::of(folder);
            if *watched != now {
                changed.extend(watched.iter().chain(&now).map(|it| it.real.clone()));
                (*watched, has_changed) = (now, true);
            }
        }
        if let Some(watcher) = &mut self.watcher {
            changed.iter().for_each(|real| _ = watcher.unwatch(real));
            // Several names may lead to one folder.
            for it in self.wanted.values().flatten().filter(|it| changed.contains(&it.real)) {
                _ = watcher.watch(&it.real, RecursiveMode::NonRecursive);
            }
        }
        has_changed
    }
}

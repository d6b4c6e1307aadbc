//! Finds what a glob matches on the disk, in any letter case and either Unicode form.

mod level;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dalsegno_media::text::{Entry, Folders};

use self::level::Level;

#[derive(Default)]
pub(crate) struct Search {
    pub folders: Folders,
    /// Whether `**` goes through links to folders.
    follows_links: bool,
    /// By the folder that a glob starts in, and its steps so far. Globs that begin alike share the work.
    levels: HashMap<(PathBuf, String), Arc<Level>>,
    /// Each folder that was looked in.
    pub searched: HashSet<PathBuf>,
    /// Each folder that a glob reached but did not look in, and why.
    pub skipped: Vec<(PathBuf, String)>,
}

pub(crate) struct Match {
    pub path: PathBuf,
    /// Its name starts with a dot, and the glob's last step does not.
    pub is_hidden: bool,
}

impl Search {
    pub fn following_links() -> Self {
        Self { follows_links: true, ..Self::default() }
    }

    /// The files and folders that a glob matches under `start`, in name order. A last `**` is all that lies below.
    pub fn matches(&mut self, start: &Path, glob: &str) -> Vec<Match> {
        let mut steps: Vec<_> = glob.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")).collect();
        steps.dedup_by(|next, step| *step == "**" && *next == "**");
        let last = steps.pop_if(|last| *last != "**").unwrap_or("*");
        let level = self.level(start, &steps);
        let found = |(folder, entry): (&Path, &Entry)| Match {
            path: folder.join(&entry.name),
            is_hidden: is_hidden(entry, last),
        };
        level.matching(last).into_iter().map(found).collect()
    }

    /// The entries of the folders that some steps lead to.
    fn level(&mut self, start: &Path, steps: &[&str]) -> Arc<Level> {
        let key = (start.to_owned(), steps.join("/"));
        if let Some(level) = self.levels.get(&key) {
            return level.clone();
        }
        let (is_deep, steps) = steps.strip_suffix(&["**"]).map_or((false, steps), |before| (true, before));
        let mut pending = vec![start.to_owned()];
        if let Some((last, before)) = steps.split_last() {
            let level = if before.len() < MAX_STEPS { self.level(start, before) } else { Arc::default() };
            let shown = level.matching(last).into_iter().filter(|(_, entry)| !is_hidden(entry, last));
            pending = shown.map(|(folder, entry)| folder.join(&entry.name)).rev().collect();
        }
        let (mut level, mut seen) = (Level::default(), HashSet::new());
        while let Some(folder) = pending.pop() {
            // Several `**` reach one folder in many ways, and links may go round in a circle.
            let identity = self.follows_links.then(|| folder.join(".").canonicalize().ok()).flatten();
            if !folder.join(".").is_dir() || !seen.insert(identity.unwrap_or_else(|| folder.clone())) {
                continue;
            }
            self.searched.insert(if folder.as_os_str().is_empty() { ".".into() } else { folder.clone() });
            match self.folders.list(&folder) {
                Ok(entries) => {
                    if is_deep {
                        pending.extend(entries.iter().rev().filter_map(|entry| self.below(&folder, entry)));
                    }
                    level.add(folder, entries);
                }
                Err(error) => self.skipped.push((folder, format!("cannot read this folder: {error}"))),
            }
        }
        self.levels.entry(key).or_insert(Arc::new(level)).clone()
    }

    /// Where `**` goes on from an entry.
    fn below(&mut self, folder: &Path, entry: &Entry) -> Option<PathBuf> {
        if is_hidden(entry, "**") || entry.kind.is_some_and(|kind| kind.is_file()) {
            return None;
        }
        let path = folder.join(&entry.name);
        if self.follows_links || !entry.kind.is_some_and(|kind| kind.is_symlink()) {
            return Some(path);
        }
        if path.is_dir() {
            self.skipped.push((path, "`**` does not look in a linked folder; give it a glob of its own".into()));
        }
        None
    }
}

/// A glob of more steps matches nothing: each is a call deep, and no project has folders so deep.
const MAX_STEPS: usize = 256;

fn is_hidden(entry: &Entry, step: &str) -> bool {
    entry.text.starts_with('.') && !step.starts_with('.')
}

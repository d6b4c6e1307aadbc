//! Finds the files that a project names, as Windows and macOS would: either slash, and any letter case.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use dalsegno_media::text;

use super::names::{Glob, is_glob};
use crate::Message;
use crate::project::Document;

/// A file that exists.
#[derive(Clone, Debug)]
pub(super) struct Found {
    /// Relative to the project and with `/`, so that it may be stored in a bank.
    pub name: String,
    pub path: PathBuf,
}

/// A file as it was when it was looked at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Version {
    pub path: PathBuf,
    length_and_date: Option<(u64, SystemTime)>,
}

impl Version {
    pub fn of(path: &Path) -> Self {
        let length_and_date = path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        Self { path: path.to_owned(), length_and_date }
    }
}

/// Why a path or glob gave no file.
pub(super) struct Missing {
    pub text: String,
    /// The file's name, and those of the files that its folder does hold.
    near: Option<(String, Arc<[Entry]>)>,
}

impl Missing {
    pub fn message(&self, document: &Document, span: &Range<usize>) -> Message {
        let message = document.error(span, &self.text);
        match &self.near {
            Some((typed, entries)) => message.suggesting(typed, entries.iter().map(|entry| entry.name.as_str())),
            None => message,
        }
    }
}

/// Ordered by the first field, which is the name order of globs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    lower_case: String,
    name: String,
    is_link: bool,
}

pub(super) struct Files {
    pub folder: PathBuf,
    /// Each folder is listed once, or a glob for each of 10,000 sounds would take quadratic time.
    listings: HashMap<PathBuf, Arc<[Entry]>>,
    adopted: HashMap<String, PathBuf>,
    watched: BTreeSet<PathBuf>,
}

impl Files {
    pub fn beside(input: &Path) -> Self {
        let folder = input.parent().unwrap_or(input).to_owned();
        Self { folder, listings: HashMap::new(), adopted: HashMap::new(), watched: [input.to_owned()].into() }
    }

    pub fn watch(&mut self, path: &Path) {
        self.watched.insert(path.to_owned());
    }

    pub fn watched(&self) -> Vec<PathBuf> {
        self.watched.iter().cloned().collect()
    }

    /// Gives a file from the command line a name that does not depend on where it lies.
    pub fn adopt(&mut self, path: &Path) -> String {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        self.adopted.insert(name.clone(), path.to_owned());
        name
    }

    /// The one file at `written`.
    pub fn find(&mut self, written: &str) -> Result<Found, Missing> {
        let adopted = self.adopted.get(written).cloned();
        let path = adopted.clone().unwrap_or_else(|| text::find_path(&self.folder, written));
        self.watch(&path);
        if path.is_dir() {
            Err(Missing { text: format!("`{written}` is a folder, not a file"), near: None })
        } else if !path.exists() {
            let typed = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let shown = adopted.map_or(written.to_owned(), |path| path.display().to_string());
            let near = Some((typed, self.list(path.parent().unwrap_or(&path))));
            Err(Missing { text: format!("there is no file `{shown}`"), near })
        } else if adopted.is_some() {
            Ok(Found { name: written.to_owned(), path })
        } else {
            Ok(self.found(path))
        }
    }

    /// The files that a path or glob gives, in name order. A glob that names no extension gives only `extensions`.
    pub fn expand(&mut self, written: &str, extensions: &[&str]) -> Result<Vec<Found>, Missing> {
        // A name such as `theme [final].mid` only looks like a glob.
        let is_literal = self.adopted.contains_key(written) || self.folder.join(written.replace('\\', "/")).is_file();
        if is_literal || !is_glob(written) {
            return self.find(written).map(|file| vec![file]);
        }
        let fixed = written.find(['*', '?', '[']).and_then(|first| written[..first].rfind(['/', '\\']));
        let (start, pattern) = written.split_at(fixed.map_or(0, |slash| slash + 1));
        let mut paths = vec![if start.is_empty() { self.folder.clone() } else { text::find_path(&self.folder, start) }];
        for step in pattern.split(['/', '\\']).filter(|step| !step.is_empty()) {
            // Several `**` reach one folder in many ways.
            let mut seen = BTreeSet::new();
            let matches = paths.iter().flat_map(|folder| self.matches(folder, step));
            paths = matches.filter(|path| seen.insert(path.clone())).collect();
        }
        let any_extension = matches!(extension_of(pattern).as_str(), "" | "*");
        paths.retain(|path| path.is_file() && (!any_extension || extensions.contains(&extension_of(path).as_str())));
        if paths.is_empty() {
            return Err(Missing { text: format!("no file matches `{written}`"), near: None });
        }
        self.watched.extend(paths.iter().cloned());
        Ok(paths.into_iter().map(|path| self.found(path)).collect())
    }

    /// What one step of a glob matches in one folder. `**` is the folder and all below it, but not through links.
    fn matches(&mut self, folder: &Path, step: &str) -> Vec<PathBuf> {
        if !folder.join(".").is_dir() {
            return Vec::new();
        }
        self.watch(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
        let entries = self.list(folder);
        if step == "**" {
            let below = entries.iter().filter(|entry| !entry.is_link).map(|entry| folder.join(&entry.name));
            return [folder.to_owned()].into_iter().chain(below.flat_map(|path| self.matches(&path, step))).collect();
        }
        let matching = Glob::new(step).select(&entries, |entry| &entry.lower_case);
        matching.map(|entry| folder.join(&entry.name)).collect()
    }

    /// Hidden files are left out: macOS puts a `._` twin beside each file that it copies to another system.
    fn list(&mut self, folder: &Path) -> Arc<[Entry]> {
        let read = || {
            let mut entries = Vec::new();
            for entry in folder.join(".").read_dir().into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                entries.extend((!name.starts_with('.')).then(|| Entry {
                    lower_case: name.to_lowercase(),
                    name,
                    is_link,
                }));
            }
            entries.sort();
            entries.into()
        };
        self.listings.entry(folder.to_owned()).or_insert_with(read).clone()
    }

    fn found(&self, path: PathBuf) -> Found {
        let steps = path.strip_prefix(&self.folder).unwrap_or(&path).components();
        let relative: PathBuf = steps.filter(|step| *step != Component::CurDir).collect();
        Found { name: relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), path }
    }
}

/// In lower case, and empty if there is none.
pub(super) fn extension_of(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

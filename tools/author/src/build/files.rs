//! Finds the files that a project names, as Windows and macOS would: either slash, and any letter case.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use dalsegno_media::audio;
use dalsegno_media::text::{self, Entry};

use super::names::is_glob;
use super::omissions::{Omission, extension_of};
use crate::Message;
use crate::project::Document;
use crate::search::Search;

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
        let Some((typed, entries)) = &self.near else { return message };
        message.suggesting(typed, entries.iter().map(|entry| entry.text.as_str()).filter(|name| !name.starts_with('.')))
    }
}

pub(super) struct Files {
    pub folder: PathBuf,
    search: Search,
    adopted: HashMap<String, PathBuf>,
    watched: BTreeSet<PathBuf>,
    /// The files that the project takes in.
    used: HashSet<PathBuf>,
    /// Their names.
    used_names: HashSet<String>,
    /// The files that globs left out, by the glob and the reason.
    omitted: BTreeMap<(String, Omission), Vec<PathBuf>>,
}

impl Files {
    pub fn beside(input: &Path) -> Self {
        let (search, adopted, used, used_names, omitted) = Default::default();
        let folder = input.parent().unwrap_or(input).to_owned();
        Self { folder, search, adopted, watched: [input.to_owned()].into(), used, used_names, omitted }
    }

    pub fn watch(&mut self, path: &Path) {
        self.watched.insert(path.to_owned());
    }

    pub fn watched(&self) -> Vec<PathBuf> {
        self.watched.iter().chain(&self.search.searched).cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Gives a file from the command line a name that does not depend on where it lies.
    pub fn adopt(&mut self, path: &Path) -> String {
        let name = text::name_text(path.file_name().unwrap_or(path.as_os_str()));
        self.adopted.insert(name.clone(), path.to_owned());
        name
    }

    /// The one file at `written`.
    pub fn find(&mut self, written: &str) -> Result<Found, Missing> {
        let adopted = self.adopted.get(written).cloned();
        let path = adopted.clone().unwrap_or_else(|| self.search.folders.find(&self.folder, written));
        self.watch(&path);
        if path.is_dir() {
            Err(Missing { text: format!("`{written}` is a folder, not a file"), near: None })
        } else if !path.exists() {
            let typed = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let shown = adopted.map_or(written.to_owned(), |path| path.display().to_string());
            let near = self.search.folders.list(path.parent().unwrap_or(&path)).ok().map(|entries| (typed, entries));
            Err(Missing { text: format!("there is no file `{shown}`"), near })
        } else if adopted.is_some() {
            Ok(Found { name: written.to_owned(), path })
        } else {
            Ok(self.found(path))
        }
    }

    /// The files that a path or glob gives, in name order. A glob that names no ending gives only `endings`, and of
    /// those the secondary audio formats only if it finds no other.
    pub fn expand(&mut self, written: &str, endings: &[&str]) -> Result<Vec<Found>, Missing> {
        let mut omitted = Vec::new();
        let mut files = self.matches(written, endings, &mut omitted);
        let is_secondary = |file: &Found| audio::SECONDARY_EXTENSIONS.contains(&extension_of(&file.name).as_str());
        if let Ok(files) = &mut files
            && !names_ending(written)
            && !files.iter().all(is_secondary)
        {
            omitted
                .extend(files.extract_if(.., |file| is_secondary(file)).map(|file| (Omission::Secondary, file.path)));
        }
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        omitted.into_iter().for_each(|(why, path)| by_reason.entry((written.to_owned(), why)).or_default().push(path));
        self.omitted.extend(by_reason);
        self.used.extend(files.iter().flatten().map(|file| file.path.clone()));
        self.used_names.extend(files.iter().flatten().map(|file| file.name.clone()));
        files
    }

    /// The audio files that a glob of settings covers. It takes none in, so it leaves none out.
    pub fn covered(&mut self, written: &str) -> Result<Vec<Found>, Missing> {
        self.matches(written, audio::EXTENSIONS, &mut Vec::new())
    }

    /// Whether a glob or a list of paths has taken in the file of this name.
    pub fn takes_in(&self, name: &str) -> bool {
        self.used_names.contains(name)
    }

    /// What globs have passed over, unless another glob or path has taken it in.
    pub fn warnings(&mut self) -> Vec<Message> {
        let skipped = self.search.skipped.drain(..).map(|(folder, why)| Message::warning(folder.display(), why));
        let omitted = std::mem::take(&mut self.omitted).into_iter().filter_map(|((glob, why), mut paths)| {
            paths.retain(|path| !self.used.contains(path));
            let ((reason, help), first) = (why.words()?, paths.first()?);
            let others =
                if paths.len() > 1 { format!(", and {} more like it", paths.len() - 1) } else { String::new() };
            let text = format!("`{glob}` leaves out this file{others}, because {reason}");
            Some(Message::warning(first.display(), text).with_help(help))
        });
        skipped.chain(omitted).collect()
    }

    fn matches(
        &mut self,
        written: &str,
        endings: &[&str],
        omitted: &mut Vec<(Omission, PathBuf)>,
    ) -> Result<Vec<Found>, Missing> {
        // A name such as `theme [final].mid` only looks like a glob.
        if !is_glob(written)
            || self.adopted.contains_key(written)
            || self.search.folders.find(&self.folder, written).is_file()
        {
            return self.find(written).map(|file| vec![file]);
        }
        let fixed = written.find(['*', '?', '[']).and_then(|first| written[..first].rfind(['/', '\\']));
        let (start, glob) = written.split_at(fixed.map_or(0, |slash| slash + 1));
        let start = if start.is_empty() { self.folder.clone() } else { self.search.folders.find(&self.folder, start) };
        let mut files = Vec::new();
        for found in self.search.matches(&start, glob) {
            match Omission::of(&found, (!names_ending(written)).then_some(endings)) {
                Some(Omission::Unrelated) => {}
                Some(why) => omitted.push((why, found.path)),
                None => {
                    self.watch(&found.path);
                    files.push(self.found(found.path));
                }
            }
        }
        if files.is_empty() {
            Err(Missing { text: format!("no file matches `{written}`"), near: None })
        } else {
            Ok(files)
        }
    }

    fn found(&self, path: PathBuf) -> Found {
        let steps = path.strip_prefix(&self.folder).unwrap_or(&path).components();
        let relative: PathBuf =
            steps.filter(|step| *step != Component::CurDir).map(|step| text::name_text(step.as_os_str())).collect();
        Found { name: relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), path }
    }
}

fn names_ending(glob: &str) -> bool {
    !matches!(extension_of(glob.replace('\\', "/")).as_str(), "" | "*")
}

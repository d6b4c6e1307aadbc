//! Finds a job's files, and gives each an output that clashes with nothing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use dalsegno_media::output::destination;
use dalsegno_media::{audio, text};

use super::Job;
use super::ledger::Ledger;
use crate::Message;
use crate::search::Search;

/// One file to convert.
pub(super) struct Task {
    pub input: PathBuf,
    /// The output, from the job's folder.
    pub name: PathBuf,
    /// An earlier run wrote the input, in another format.
    is_derived: bool,
}

impl Task {
    fn is_secondary(&self) -> bool {
        ends_in(&self.input, audio::SECONDARY_EXTENSIONS)
    }
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    endings.iter().any(|known| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(known)))
}

fn is_glob(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '['])
}

/// The tasks in order, and an error for each input that cannot be one.
pub(super) fn tasks(job: &Job, ledger: &Ledger) -> (Vec<Task>, Vec<Message>) {
    let output = job.output.canonicalize().ok();
    let search = Search::following_links();
    let mut finder =
        Finder { job, ledger, output, search, seen: HashSet::new(), tasks: Vec::new(), errors: Vec::new() };
    job.inputs.iter().for_each(|input| finder.add_input(input));
    let Finder { seen, mut tasks, mut errors, .. } = finder;

    // Names that differ only in case or in Unicode form are one file on macOS.
    let key = |task: &Task| text::folded(&text::name_text(task.name.as_os_str()));
    let originals: HashSet<_> = tasks.iter().filter(|task| !task.is_derived).map(key).collect();
    tasks.retain(|task| !(task.is_derived && originals.contains(&key(task))));
    let primaries: HashSet<_> = tasks.iter().filter(|task| !task.is_secondary()).map(key).collect();
    let folder = destination(&job.output);
    let mut claims = HashMap::<_, Vec<_>>::new();
    // A copy in a secondary format is refused alone.
    let claimants = tasks.iter().filter(|task| !(task.is_secondary() && primaries.contains(&key(task))));
    claimants.for_each(|task| claims.entry(key(task)).or_default().push(task.input.clone()));
    tasks.retain(|task| {
        let output = job.output.join(&task.name);
        let fault = match claims[&key(task)].iter().find(|input| **input != task.input) {
            Some(other) => format!("this and {} would both be written to {}", other.display(), output.display()),
            None if folder.join(&task.name).canonicalize().is_ok_and(|real| seen.contains(&real) && real.is_file()) => {
                format!("{} is one of the inputs, so it will not be overwritten", output.display())
            }
            None => return true,
        };
        errors.push(Message::error(task.input.display(), fault));
        false
    });
    (tasks, errors)
}

struct Finder<'a> {
    job: &'a Job,
    ledger: &'a Ledger,
    /// The real path of the output folder, if it exists yet.
    output: Option<PathBuf>,
    search: Search,
    /// Real paths of files and folders, so that a file named twice is converted once and a cycle of links ends.
    seen: HashSet<PathBuf>,
    tasks: Vec<Task>,
    errors: Vec<Message>,
}

impl Finder<'_> {
    fn add_input(&mut self, input: &Path) {
        let found = if input.is_dir() {
            self.add_folder(input, Path::new(""))
        } else if input.exists() || !is_glob(input) {
            self.add_file(input, Path::new(""), false)
        } else {
            // The folders that a glob starts in mean themselves if they exist, though they be named like `SFX [v2]`.
            let fixed = input.ancestors().find(|folder| folder.is_dir() || !is_glob(folder)).unwrap_or(Path::new(""));
            let glob = input.strip_prefix(fixed).unwrap_or(input).to_string_lossy();
            if let Err(error) = glob::Pattern::new(&glob) {
                return self.fail(input, format!("this is no valid pattern: {}", error.msg));
            }
            let matches = self.search.matches(fixed, &glob);
            self.errors
                .extend(self.search.skipped.drain(..).map(|(folder, why)| Message::error(folder.display(), why)));
            matches.iter().map(|found| self.add_found(&found.path, Path::new(""))).sum()
        };
        if found == 0 {
            self.fail(input, "there are no audio files here".into());
        }
    }

    fn fail(&mut self, input: &Path, text: String) {
        self.errors.push(Message::error(input.display(), text));
    }

    /// Each of these returns how many files it met.
    fn add_folder(&mut self, folder: &Path, under: &Path) -> usize {
        if !self.is_new(folder) {
            return 1;
        }
        match folder.read_dir() {
            Ok(entries) => {
                let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
                paths.sort();
                paths.iter().map(|path| self.add_found(path, under)).sum()
            }
            Err(error) => {
                self.fail(folder, format!("cannot read this folder: {error}"));
                1
            }
        }
    }

    /// A search passes over hidden files, files that are not named as audio, and what this job wrote before.
    fn add_found(&mut self, path: &Path, under: &Path) -> usize {
        let (name, real) = (path.file_name().unwrap_or_default(), path.canonicalize().unwrap_or_default());
        let in_output = self.output.as_ref().and_then(|output| real.strip_prefix(output).ok());
        let ends_in = |endings: &[&str]| ends_in(path, endings);
        if name.as_encoded_bytes().starts_with(b".") {
            0
        } else if path.is_dir() {
            if in_output == Some(Path::new("")) { 0 } else { self.add_folder(path, &under.join(name)) }
        } else if ends_in(audio::FOREIGN_EXTENSIONS) {
            self.add_foreign(path, under)
        } else if ends_in(audio::EXTENSIONS) {
            let is_derived = in_output.is_some_and(|name| self.ledger.wrote(name, path));
            if is_derived && ends_in(&[self.job.to.ending()]) { 0 } else { self.add_file(path, under, is_derived) }
        } else {
            0
        }
    }

    /// It is refused at once, or it would clash with the copy of it that has been exported beside it.
    fn add_foreign(&mut self, file: &Path, under: &Path) -> usize {
        match audio::read(file, &mut Vec::new()) {
            Ok(_) => return self.add_file(file, under, false),
            Err(refusal) if self.is_new(file) => self.errors.push(refusal),
            Err(_) => {}
        }
        1
    }

    fn add_file(&mut self, file: &Path, under: &Path, is_derived: bool) -> usize {
        if self.is_new(file) {
            let name = under.join(file.file_name().unwrap_or_default()).with_extension(self.job.to.ending());
            self.tasks.push(Task { input: file.to_owned(), name, is_derived });
        }
        1
    }

    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(path.canonicalize().unwrap_or(path.to_owned()))
    }
}

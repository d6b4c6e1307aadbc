//! Watches the sources, and builds again when one is saved.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use dalsegno_author::Message;
use dalsegno_author::build::{Builder, Built, Options};

use crate::folders::Folders;

/// A save often comes as several writes, so a build waits until there has been none for this long.
const QUIET: Duration = Duration::from_millis(40);
/// How often it looks whether a folder has come, gone or been replaced.
const ROUND: Duration = Duration::from_millis(200);

/// How a build went.
pub struct Rebuilt {
    /// The bank, or the errors.
    pub outcome: Result<Built, Vec<Message>>,
    /// A file that seems to have been cut short.
    pub half_written: Option<PathBuf>,
    /// When it began. It has every change that was saved before then.
    pub began: Instant,
    /// How long it took.
    pub took: Duration,
}

enum Signal {
    Changed(notify::Event),
    Quit,
}

/// The thread that builds. It ends when this is dropped.
pub struct Rebuilder {
    /// Each build after the first.
    pub results: Receiver<Rebuilt>,
    signals: Sender<Signal>,
}

struct Worker {
    input: PathBuf,
    options: Options,
    builder: Builder,
    folders: Folders,
    /// As the watcher names them.
    files: HashSet<PathBuf>,
    /// The last build read from a folder that was not yet watched, and may have missed a change there.
    is_unsure: bool,
    /// Of each file in the last good build: its length, and the warnings about it.
    was: HashMap<PathBuf, (u64, usize)>,
}

/// A path as the watcher reports it, even if the file is missing.
fn resolved(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or(path.to_owned());
    let beside = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
    whole.canonicalize().ok().or_else(beside).unwrap_or_else(|| whole.clone())
}

impl Rebuilder {
    /// Builds once, and from then on whenever a source changes.
    pub fn start(input: &Path, options: &Options) -> Result<(Self, Built), Vec<Message>> {
        let ((signals, inbox), (sender, results)) = (channel(), channel());
        let changes = signals.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Building reads the files, and that is no change.
            if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                _ = changes.send(Signal::Changed(event));
            }
        });
        let (input, options, folders) = (input.to_owned(), options.clone(), Folders::new(watcher.ok()));
        let (builder, files, is_unsure, was) = Default::default();
        let mut worker = Worker { input, options, builder, folders, files, is_unsure, was };
        let built = worker.build().outcome?;
        worker.is_unsure = false;
        std::thread::spawn(move || while worker.wait(&inbox) && sender.send(worker.build()).is_ok() {});
        Ok((Self { results, signals }, built))
    }
}

impl Drop for Rebuilder {
    fn drop(&mut self) {
        _ = self.signals.send(Signal::Quit);
    }
}

impl Worker {
    /// Waits for a change and the quiet after it, and says whether to go on.
    fn wait(&mut self, inbox: &Receiver<Signal>) -> bool {
        // A glob's folder is listed too, and any file in it may be a new match.
        let matters =
            |path: &PathBuf| self.files.contains(path) || path.parent().is_some_and(|it| self.files.contains(it));
        let (mut has_changed, mut deadline) = (self.is_unsure, Instant::now() + QUIET);
        loop {
            match inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(Signal::Changed(event)) => {
                    let removed = event.paths.iter().filter(|_| event.kind.is_remove());
                    removed.for_each(|path| self.folders.note_removal(path));
                    if event.need_rescan() || event.paths.iter().any(matters) {
                        (has_changed, deadline) = (true, Instant::now() + QUIET);
                    }
                }
                Ok(Signal::Quit) | Err(RecvTimeoutError::Disconnected) => return false,
                Err(RecvTimeoutError::Timeout) if self.folders.refresh() => {
                    (has_changed, deadline) = (true, Instant::now() + QUIET);
                }
                Err(RecvTimeoutError::Timeout) if has_changed => return true,
                Err(RecvTimeoutError::Timeout) => deadline = Instant::now() + ROUND,
            }
        }
    }

    fn build(&mut self) -> Rebuilt {
        let began = Instant::now();
        let outcome = self.builder.build(&self.input, &self.options);
        // One that fails may not get as far as the file whose return would mend it.
        self.files.retain(|_| outcome.is_err());
        for file in self.builder.files() {
            let (written, real) = (std::path::absolute(file).unwrap_or_else(|_| file.clone()), resolved(file));
            let folder = |file: &Path| if file.is_dir() { Some(file) } else { file.parent() }.map(Path::to_owned);
            self.folders.add([folder(&written), folder(&real)].into_iter().flatten());
            self.files.insert(real);
        }
        self.is_unsure = self.folders.refresh();
        let half_written = outcome.as_ref().ok().and_then(|built| self.find_half_written(built));
        Rebuilt { outcome, half_written, began, took: began.elapsed() }
    }

    /// The readers forgive a file that is empty or cut short, so a build of one succeeds, and would stop the music.
    fn find_half_written(&mut self, built: &Built) -> Option<PathBuf> {
        let mut warnings = HashMap::<PathBuf, usize>::new();
        built.warnings.iter().for_each(|warning| *warnings.entry(resolved(Path::new(&warning.file))).or_default() += 1);
        let state = |file: &PathBuf| {
            let length = file.metadata().ok().filter(|it| it.is_file())?.len();
            Some((file.clone(), (length, warnings.get(file).copied().unwrap_or(0))))
        };
        let now: HashMap<_, _> = self.files.iter().filter_map(state).collect();
        let is_cut = |&(file, &(length, warnings)): &(&PathBuf, &(u64, usize))| {
            let is_text = file.extension().is_some_and(|it| it == "dsg" || it == "toml");
            self.was.get(file).is_some_and(|was| length < was.0 && (length == 0 || (warnings > was.1 && !is_text)))
        };
        let cut = now.iter().find(is_cut).map(|(file, _)| file.clone());
        if cut.is_none() {
            self.was = now;
        }
        cut
    }
}

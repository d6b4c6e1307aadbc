//! Watches the sources, and builds again when one is saved.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use dalsegno_author::Message;
use dalsegno_author::build::{Builder, Built};
use notify::{RecursiveMode, Watcher};

use crate::Options;

/// A save often comes as several writes, so a build waits until there has been none for this long.
const QUIET: Duration = Duration::from_millis(40);

pub struct Rebuilt {
    pub outcome: Result<Built, Vec<Message>>,
    /// A file that seems to have been cut short.
    pub half_written: Option<PathBuf>,
    pub took: Duration,
}

enum Signal {
    Changed(Vec<PathBuf>),
    Quit,
}

/// The thread that builds. It ends when this is dropped.
pub struct Rebuilder {
    pub results: Receiver<Rebuilt>,
    signals: Sender<Signal>,
}

struct Worker {
    options: Options,
    builder: Builder,
    watcher: Option<notify::RecommendedWatcher>,
    folders: HashSet<PathBuf>,
    files: HashSet<PathBuf>,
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
    pub fn start(options: &Options) -> Result<(Self, Built), Vec<Message>> {
        let ((signals, inbox), (sender, results)) = (channel(), channel());
        let changes = signals.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Building reads the files, and that is no change.
            if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                _ = changes.send(Signal::Changed(event.paths));
            }
        });
        let (builder, folders, files, was) = Default::default();
        let mut worker = Worker { options: options.clone(), builder, watcher: watcher.ok(), folders, files, was };
        let built = worker.build().outcome?;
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
    fn wait(&self, inbox: &Receiver<Signal>) -> bool {
        // A glob's folder is listed too, and any file in it may be a new match.
        let matters =
            |path: &PathBuf| self.files.contains(path) || path.parent().is_some_and(|it| self.files.contains(it));
        let mut deadline: Option<Instant> = None;
        loop {
            let signal = match deadline {
                Some(deadline) => inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
                None => Some(inbox.recv().unwrap_or(Signal::Quit)),
            };
            match signal {
                Some(Signal::Changed(paths)) if paths.iter().any(matters) => deadline = Some(Instant::now() + QUIET),
                Some(Signal::Changed(_)) => {}
                Some(Signal::Quit) => return false,
                None => return true,
            }
        }
    }

    fn build(&mut self) -> Rebuilt {
        let began = Instant::now();
        let outcome = self.builder.build(&self.options.input, &self.options.build);
        self.files = self.builder.files().iter().map(|file| resolved(file)).collect();
        for file in &self.files {
            let folder = if file.is_dir() { Some(file.as_path()) } else { file.parent() };
            if let (Some(watcher), Some(folder)) = (&mut self.watcher, folder.filter(|it| !self.folders.contains(*it)))
                && watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()
            {
                self.folders.insert(folder.to_owned());
            }
        }
        let half_written = outcome.as_ref().ok().and_then(|built| self.find_half_written(built));
        Rebuilt { outcome, half_written, took: began.elapsed() }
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

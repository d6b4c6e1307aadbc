//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::Message;

/// The drafts that are on disk. A process that a signal ends drops nothing, so they must be found another way.
static DRAFTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn drafts() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A draft's entry in [`DRAFTS`].
#[derive(Debug)]
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        drafts().remove(&self.0);
    }
}

/// Deletes every unfinished file, and calls `exit` before any thread can begin another.
pub fn abandon_all(exit: impl FnOnce()) {
    let drafts = drafts();
    drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
    exit();
}

/// A file in the making. Dropping it leaves whatever was at its path untouched.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    draft: NamedTempFile,
    _listed: Listed,
}

impl Output {
    /// Begins a file, making its folder if need be.
    pub fn create(path: &Path) -> Result<Self, Message> {
        if path.is_dir() {
            return Err(Message::error(path.display(), "this is a folder; give the name of a file to write"));
        }
        // What a link points to is replaced, and not the link.
        let target = if path.is_symlink() && path.is_file() { path.canonicalize().ok() } else { None };
        let path = target.unwrap_or(path.to_owned());
        let folder = if is_special(&path) { std::env::temp_dir() } else { path.with_file_name(".") };
        let open = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let begin = || tempfile::Builder::new().prefix(".dalsegno-").suffix(".part").make_in(&folder, open);
        let mut drafts = drafts();
        let draft = fs::create_dir_all(folder.components().as_path()).and_then(|()| begin());
        let draft = draft.map_err(|error| cannot_write(&path, &error))?;
        drafts.insert(draft.path().to_owned());
        Ok(Self { _listed: Listed(draft.path().to_owned()), draft, path })
    }

    /// Where to write.
    pub fn file(&mut self) -> &mut File {
        self.draft.as_file_mut()
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> Result<(), Message> {
        let outcome = if is_special(&self.path) {
            let copy = |draft: &mut File| io::copy(draft, &mut File::options().write(true).open(&self.path)?);
            self.draft.rewind().and_then(|()| copy(self.draft.as_file_mut())).map(drop)
        } else {
            // Otherwise a power cut could leave the new name on a file that is still empty.
            self.draft.as_file().sync_all().and_then(|()| self.draft.persist(&self.path).map(drop).map_err(Into::into))
        };
        outcome.map_err(|error| cannot_write(&self.path, &error))
    }

    /// Writes `bytes` and finishes.
    pub fn finish_with(mut self, bytes: &[u8]) -> Result<(), Message> {
        self.file().write_all(bytes).map_err(|error| cannot_write(&self.path, &error))?;
        self.finish()
    }
}

/// Writes a file whole or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Message> {
    Output::create(path)?.finish_with(bytes)
}

/// The one name of what `path` will lead to, with links followed, though it and its folders may be yet to be made.
pub fn destination(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => _ = real.pop(),
            _ => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// Fails if writing `path` would destroy one of `inputs`, by whatever link or spelling.
pub fn spare_inputs(path: &Path, inputs: &[PathBuf]) -> Result<(), Message> {
    let real = destination(path);
    match real.is_file() && inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
        true => Err(Message::error(path.display(), "this is one of the inputs, so it will not be overwritten")),
        false => Ok(()),
    }
}

/// Says why a file could not be written.
pub fn cannot_write(path: &Path, error: &io::Error) -> Message {
    Message::error(path.display(), format!("cannot write this file: {error}"))
}

/// A device or a pipe is written into, never replaced.
fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|existing| !existing.is_file())
}

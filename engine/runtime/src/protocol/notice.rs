//! How a tool finds a game: each that listens posts its address and token in a file that only its user can read.
//!
//! The game holds a lock on the file, which the system lifts if it dies. So a tool never calls a port that has passed to
//! another program.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

const EXTENSION: &str = "game";
/// Far more than a notice has.
const MAX_BYTES: u64 = 4096;

/// A game that is listening.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// What it calls itself.
    pub name: String,
    /// Where to call it.
    pub address: SocketAddr,
    /// What it wants to hear first.
    pub token: String,
}

/// `DALSEGNO_GAMES`, or else a folder of the user's own. It follows no other variable that a launcher might change.
pub fn usual_folder() -> Option<PathBuf> {
    let own = if cfg!(windows) { r"AppData\Local\Dalsegno\games" } else { ".cache/dalsegno/games" };
    let chosen = std::env::var_os("DALSEGNO_GAMES").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(own)))
}

/// A notice that is taken down when this is dropped.
pub(crate) struct Posted {
    path: PathBuf,
    _locked: File,
}

impl Drop for Posted {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

impl Notice {
    /// Those in a folder, in order of address. Any that a dead game has left are cleared away.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let files = folder.read_dir().into_iter().flatten().flatten();
        let files = files.filter(|it| it.file_type().is_ok_and(|kind| kind.is_file())).map(|it| it.path());
        let files = files.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        let mut notices: Vec<_> = files.filter_map(|path| Self::read(&path)).collect();
        notices.sort_by_key(|notice| notice.address);
        notices
    }

    fn read(path: &Path) -> Option<Self> {
        let (file, mut text) = (File::open(path).ok()?, String::new());
        (&file).take(MAX_BYTES).read_to_string(&mut text).ok()?;
        let field = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' '));
        let (name, token) = (field("name")?.to_owned(), field("token")?.to_owned());
        let notice = Self { name, address: field("address")?.parse().ok()?, token };
        match file.try_lock() {
            Ok(()) => fs::remove_file(path).ok().and(None),
            // Where there are no locks, it has to be believed.
            Err(TryLockError::WouldBlock | TryLockError::Error(_)) => Some(notice),
        }
    }

    pub(crate) fn post(&self, folder: &Path) -> io::Result<Posted> {
        let (mut builder, mut options) = (DirBuilder::new(), OpenOptions::new());
        #[cfg(unix)]
        {
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        builder.recursive(true).create(folder)?;
        // A game that is killed every time would otherwise fill the folder.
        Self::all_in(folder);
        let path = std::path::absolute(folder)?.join(format!("{}-{}.new", std::process::id(), self.address.port()));
        _ = fs::remove_file(&path);
        let mut file = options.read(true).write(true).create_new(true).open(&path)?;
        let written = write!(file, "name {}\naddress {}\ntoken {}\n", self.name, self.address, self.token);
        _ = file.lock_shared();
        let (mut posted, whole) = (Posted { path: path.clone(), _locked: file }, path.with_extension(EXTENSION));
        written.and_then(|()| fs::rename(&path, &whole))?;
        posted.path = whole;
        Ok(posted)
    }
}

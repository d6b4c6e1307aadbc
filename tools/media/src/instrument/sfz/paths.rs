//! The paths in an SFZ file.

use std::path::{Path, PathBuf};

use crate::text::Folders;

/// The file that `written` means. Libraries write `/s/a.wav` for a path from their own folder, and some keep the
/// absolute paths of their maker's disk, so the longest end of such a path that lies in `folder` is taken.
pub fn locate(folders: &mut Folders, folder: &Path, written: &str) -> PathBuf {
    let written = written.replace('\\', "/");
    let plain = folders.find(folder, &written);
    if plain.is_file() || !(written.starts_with('/') || written.get(1..3) == Some(":/")) {
        return plain;
    }
    let ends = written.match_indices('/').map(|(at, _)| written[at..].trim_start_matches('/'));
    ends.take(MAX_FOLDERS).map(|end| folders.find(folder, end)).find(|path| path.is_file()).unwrap_or(plain)
}

/// The folders that are tried without, since each try reads the disk.
const MAX_FOLDERS: usize = 32;

/// A sample's path after the prefixes that `<control>` gives. One with no `/` at its end may begin the file's name,
/// so that is tried before it is taken for a folder.
pub fn prefixed(listed: &mut Folders, folder: Option<&Path>, prefixes: [&str; 2], written: &str) -> String {
    let joined = [prefixes[0], prefixes[1], written].concat().replace('\\', "/");
    let folders =
        prefixes.iter().filter(|prefix| !prefix.is_empty()).map(|prefix| prefix.trim_end_matches(['/', '\\']));
    let in_folders = folders.chain([written]).collect::<Vec<_>>().join("/").replace('\\', "/");
    let mut exists = |name: &str| folder.is_some_and(|folder| locate(listed, folder, name).is_file());
    if joined != in_folders && !exists(&joined) && exists(&in_folders) { in_folders } else { joined }
}

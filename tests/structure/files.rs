//! The repository's files.

use std::path::{Path, PathBuf};

/// The root of the repository that the test runs in.
pub fn root() -> PathBuf {
    std::env::current_dir().unwrap().ancestors().find(|folder| folder.join("rustfmt.toml").exists()).unwrap().into()
}

/// The files with one of these names anywhere under a folder, in order, leaving out what is hidden or built.
pub fn named(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if names.contains(&name.as_str()) {
            found.push(entry.path());
        } else if entry.file_type().unwrap().is_dir()
            && !name.starts_with('.')
            && !["target", "node_modules"].contains(&&*name)
        {
            found.extend(named(&entry.path(), names));
        }
    }
    found.sort();
    found
}

/// A path as a message shows it.
pub fn shown(path: &Path) -> String {
    path.strip_prefix(root()).unwrap_or(path).display().to_string()
}

//! Builds a project in the game's folder with the `dalsegno` command, whenever its files have changed.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use godot::prelude::*;

use super::on_disk;
use crate::lock::lock;
use crate::settings;

/// What Godot writes beside the composer's files.
const GODOTS_OWN: [&str; 3] = ["import", "uid", "translation"];

/// The stamp of each project whose last build failed, so that its errors are told once. Builds take turns under this lock.
static FAILED: Mutex<BTreeMap<String, u64>> = Mutex::new(BTreeMap::new());

/// What `dalsegno build --json` prints, which is kept beside the banks.
#[derive(Default, Deserialize, Serialize)]
pub struct Build {
    /// The main one, and then one for each language.
    pub banks: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    /// Of the project's folder, as it was before the build.
    #[serde(default)]
    stamp: u64,
    /// Of the sources, some of which may lie outside that.
    #[serde(default)]
    sources_stamp: u64,
}

/// A `dalsegno.toml`, by Godot's path.
#[derive(Clone)]
pub struct Project(pub String);

impl Project {
    pub fn at(path: &str) -> Option<Self> {
        path.ends_with("/dalsegno.toml").then(|| Self(path.into()))
    }

    pub fn folder(&self) -> PathBuf {
        on_disk(self.0.trim_end_matches("dalsegno.toml"))
    }

    /// Godot's path of the main bank.
    pub fn bank(&self) -> String {
        format!("res://.godot/dalsegno/{}/bank.dsb", GString::from(&self.0).md5_text())
    }

    /// Builds it if need be, and gives `None` if it has errors. They go to Godot's output, and the last good bank stays.
    pub fn refresh(&self) -> Option<Build> {
        let (mut failed, command, bank) = (lock(&FAILED), command(), on_disk(&self.bank()));
        let notes = bank.with_extension("json");
        let last: Build =
            std::fs::read(&notes).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
        let (stamp, sources_stamp) = (stamp_of(self.files().chain([command.clone()])), stamp_of(&last.sources));
        if (last.stamp, last.sources_stamp) == (stamp, sources_stamp) && last.banks.iter().all(|bank| bank.exists()) {
            return Some(last);
        }
        if failed.get(&self.0) == Some(&(stamp ^ sources_stamp)) {
            return None;
        }
        let built = self.build(&command, &bank).and_then(|build| {
            let build = Build { stamp, sources_stamp: stamp_of(&build.sources), ..build };
            std::fs::write(&notes, serde_json::to_vec(&build)?)?;
            Ok(build)
        });
        if let Err(error) = &built {
            godot_error!("Dalsegno could not build {}\n{error}", self.0);
            failed.insert(self.0.clone(), stamp ^ sources_stamp);
        }
        built.ok()
    }

    fn build(&self, command: &Path, bank: &Path) -> Result<Build, Box<dyn std::error::Error>> {
        bank.parent().map(std::fs::create_dir_all).transpose()?;
        let mut process = Command::new(command);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut process, 0x0800_0000); // CREATE_NO_WINDOW
        #[cfg(unix)]
        make_executable(command);
        let output = process.arg("build").arg(self.folder()).arg("--json").arg("--output").arg(bank).output();
        let output = output.map_err(|error| {
            format!(
                "{} cannot be run: {error}. Name the command in the project setting {}",
                command.display(),
                settings::COMMAND
            )
        })?;
        let messages = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            return Err(messages.trim().into());
        }
        if !messages.trim().is_empty() {
            godot_warn!("Dalsegno has warnings for {}\n{}", self.0, messages.trim());
        }
        godot_print!("Dalsegno built {}", self.0);
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    /// All that is in its folder, since a new file may match one of the project's patterns.
    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let walk = WalkDir::new(self.folder()).follow_links(true).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b"."));
        let files = entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        files.filter(|path| !path.extension().is_some_and(|ending| GODOTS_OWN.iter().any(|own| ending == *own)))
    }
}

/// A number that changes when any of these files does.
pub fn stamp_of(files: impl IntoIterator<Item = impl AsRef<Path>>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for file in files {
        let about = file.as_ref().metadata().ok().map(|about| (about.len(), about.modified().ok()));
        (file.as_ref(), about).hash(&mut hasher);
    }
    hasher.finish()
}

fn command() -> PathBuf {
    use std::env::consts::{ARCH, EXE_SUFFIX, OS};
    let chosen = Some(settings::get::<String>(settings::COMMAND)).filter(|path| !path.is_empty());
    on_disk(&chosen.unwrap_or_else(|| format!("res://addons/dalsegno/bin/{OS}-{ARCH}/dalsegno{EXE_SUFFIX}")))
}

/// Godot's own installer of add-ons drops the permission.
#[cfg(unix)]
fn make_executable(command: &Path) {
    use std::os::unix::fs::PermissionsExt;
    if let Some(mode) = command.metadata().ok().map(|about| about.permissions().mode()).filter(|mode| mode & 0o100 == 0)
    {
        _ = std::fs::set_permissions(command, PermissionsExt::from_mode(mode | 0o111));
    }
}

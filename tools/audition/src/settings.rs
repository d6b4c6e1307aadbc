//! What the window remembers from one day to the next. It belongs to the user, and never to a project.

use std::path::{Path, PathBuf};

use dalsegno_media::output::write_atomically;
use serde::{Deserialize, Serialize};

const MOST_PROJECTS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    pub layout: Layout,
    /// The latest first.
    pub projects: Vec<Recent>,
}

/// Sizes are in points.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Layout {
    pub window: [u16; 2],
    /// As a percentage.
    pub zoom: u16,
    pub registers: u16,
    pub log: u16,
    pub tab: String,
    /// Those that the log shows.
    pub topics: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Recent {
    pub path: PathBuf,
    pub faders: Vec<Learnt>,
}

/// A hardware fader, and the register that it moves.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Learnt {
    pub register: String,
    /// From 1.
    pub channel: u8,
    pub controller: u8,
}

impl Default for Layout {
    fn default() -> Self {
        let topics = ["Music", "Sounds", "Steals", "Errors"].map(str::to_owned).into();
        Self { window: [1280, 720], zoom: 100, registers: 232, log: 136, tab: String::new(), topics }
    }
}

impl Settings {
    /// Where the system keeps a user's settings.
    pub fn usual_file() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("dalsegno").join("simulator.toml"))
    }

    /// A file that is missing or damaged gives the defaults.
    pub fn read(file: Option<&Path>) -> Self {
        file.and_then(|file| toml::from_str(&std::fs::read_to_string(file).ok()?).ok()).unwrap_or_default()
    }

    /// Stores one window's part over the file as it is now, since other windows write it too.
    pub fn store(&mut self, file: Option<&Path>, layout: &Layout, project: Option<&Recent>) {
        if file.is_some_and(Path::exists) {
            *self = Self::read(file);
        }
        self.layout = layout.clone();
        // TOML holds only Unicode.
        if let Some(project) = project.filter(|project| project.path.to_str().is_some()) {
            self.projects.retain(|other| other.path != project.path);
            self.projects.insert(0, project.clone());
            self.projects.truncate(MOST_PROJECTS);
        }
        if let Some((file, text)) = file.zip(toml::to_string(self).ok()) {
            // With nowhere to write, the window only forgets.
            _ = write_atomically(file, text.as_bytes());
        }
    }
}

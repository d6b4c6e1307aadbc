//! A job as a TOML file, whose paths are relative to it.

use std::path::{Component, Path, PathBuf};

use dalsegno_media::output::write_atomically;
use dalsegno_media::text;
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, Deserializer};

use super::effect::{self, Effect};
use super::{Format, Job, Settings};
use crate::Message;
use crate::project::value::At;
use crate::project::{Document, keys, syntax};

/// It rises only if an old reader would misread a new file.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Head {
    version: u32,
    inputs: Vec<String>,
    output: String,
    to: Format,
}

/// The effects again, with their places in the file.
#[derive(Deserialize)]
struct Placed {
    #[serde(default)]
    effects: Vec<At<keys::Effect>>,
}

impl Job {
    /// Reads a job file.
    pub fn read(path: &Path) -> Result<Self, Message> {
        let mut document =
            Document { name: path.display().to_string(), text: text::read(path)?, ..Document::default() };
        let mended = syntax::mend(&mut document);
        let root = DeTable::parse(&mended).map_err(|error| syntax::explain(&document, &error))?;
        let table = root.get_ref();
        let span_of = |key: &str| table.get(key).map(|value| value.span()).unwrap_or_default();
        let version = table.get("version").and_then(|value| value.get_ref().as_integer()).map(|n| n.as_str());
        if version.is_some_and(|version| version != VERSION.to_string()) {
            let text = format!("this release of Dalsegno reads only version {VERSION} of job files");
            return Err(document.error(&span_of("version"), text));
        }
        let settings = serde_json::json!(Settings::default());
        let known = settings.as_object().into_iter().flat_map(|keys| keys.keys()).map(String::as_str);
        let known: Vec<_> = known.chain(["version", "inputs", "output", "to"]).collect();
        if let Some(key) = table.keys().find(|key| !known.contains(&key.get_ref().as_ref())) {
            let text = format!("a job has no key `{}`", key.get_ref());
            return Err(document.error(&key.span(), text).suggesting(key.get_ref(), known));
        }
        let explain = |error: toml::de::Error| document.error(&error.span().unwrap_or_default(), error.message());
        let head = Head::deserialize(Deserializer::from(root.clone())).map_err(explain)?;
        let mut settings = Settings::deserialize(Deserializer::from(root.clone())).map_err(explain)?;
        for written in Placed::deserialize(Deserializer::from(root.clone())).map_err(explain)?.effects {
            effect::check(&written).map_err(|(span, fault)| document.error(&span, fault))?;
        }
        settings
            .check(Some(head.to))
            .map_err(|(key, fault)| document.error(&span_of(key), format!("`{key}` {fault}")))?;
        if head.inputs.is_empty() {
            return Err(document.error(&span_of("inputs"), "a job needs at least one input"));
        }

        let folder = path.parent().unwrap_or(Path::new(""));
        let mut folders = text::Folders::default();
        let mut locate = |written: &String| folders.find(folder, written);
        for file in settings.effects.iter_mut().flatten().filter_map(Effect::file) {
            *file = locate(file).display().to_string();
        }
        let output = locate(&head.output);
        Ok(Self { inputs: head.inputs.iter().map(locate).collect(), output, to: head.to, settings })
    }

    /// Writes a job file. It replaces an earlier job, but nothing else.
    pub fn save(&self, path: &Path) -> Result<(), Message> {
        if path.metadata().is_ok_and(|existing| existing.len() > 0) && Self::read(path).is_err() {
            return Err(Message::error(path.display(), "this exists and is not a job, so it will not be overwritten"));
        }
        let folder = resolve(path.parent().unwrap_or(Path::new("")));
        let written = |target: &PathBuf| relative(&resolve(target), &folder);
        let inputs = self.inputs.iter().map(written).collect();
        let head = Head { version: VERSION, inputs, output: written(&self.output), to: self.to };
        let mut settings = self.settings.clone();
        for file in settings.effects.iter_mut().flatten().filter_map(Effect::file) {
            *file = written(&PathBuf::from(&file));
        }
        let text = toml::to_string(&head).and_then(|head| Ok(head + &toml::to_string(&settings)?));
        let text = text.map_err(|error| Message::error(path.display(), error.to_string()))?;
        write_atomically(path, format!("# Run with `dalsegno convert --job THIS_FILE`.\n{text}").as_bytes())
    }
}

/// An absolute path, with links followed in those of its folders that exist.
fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or(path.to_owned());
    let mut folders = path.ancestors().filter(|folder| folder.is_dir());
    let real = folders.find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)));
    real.unwrap_or(path)
}

/// How to reach `path` from `folder`, with forward slashes. Paths that share only a root stay absolute.
fn relative(path: &Path, folder: &Path) -> String {
    let shared: Vec<_> = path.components().zip(folder.components()).take_while(|(a, b)| a == b).collect();
    if !shared.iter().any(|(part, _)| matches!(part, Component::Normal(_))) {
        return path.display().to_string();
    }
    let up = folder.components().skip(shared.len()).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        up.chain(path.components().skip(shared.len())).map(|p| p.as_os_str().to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

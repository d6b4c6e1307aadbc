//! Describes any file that we read, for people and for programs.

mod bank;

use std::fmt::Display;
use std::path::Path;

use dalsegno_author::Message;
use dalsegno_author::build::{self, InputKind};
use dalsegno_format::save::Save;
use dalsegno_media::{audio, instrument, midi, text};
use dalsegno_perform::Timeline;
use serde::Serialize;
use serde_json::{Value, json};

use crate::input::build_showing_progress;

/// What a file holds.
#[derive(Clone, Debug)]
pub struct Description {
    /// In lines.
    pub text: String,
    /// As an object, whose `kind` says what else it has.
    pub json: Value,
}

impl Description {
    fn of(described: impl Serialize + Display) -> Self {
        Self { text: described.to_string(), json: json!(described) }
    }
}

/// Describes a file or a project's folder.
pub fn describe(path: &Path, warnings: &mut Vec<Message>) -> Result<Description, Vec<Message>> {
    match InputKind::of(path) {
        Ok((InputKind::Midi, _)) => midi::read(path, warnings).map(|midi| Description::of(midi::describe(&midi))),
        Ok(_) => {
            let built = build_showing_progress(path, &build::Options::default())?;
            let description = bank::describe(&built);
            warnings.extend(built.warnings);
            Ok(description)
        }
        Err(message) if path.is_dir() => Err(message),
        Err(_) => return describe_other(path, warnings),
    }
    .map_err(|message| vec![message])
}

fn describe_other(path: &Path, warnings: &mut Vec<Message>) -> Result<Description, Vec<Message>> {
    let name = path.display().to_string();
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        extension if instrument::EXTENSIONS.contains(&extension) => {
            instrument::read(path, warnings).map(|library| bank::describe_library(&library))
        }
        "job" => dalsegno_author::convert::Job::read(path).map(|job| {
            let inputs = job.inputs.iter().map(|input| input.display().to_string()).collect();
            let mut settings = json!(job.settings).as_object().cloned().unwrap_or_default();
            settings.retain(|_, value| !value.is_null());
            let settings = settings.iter().map(|(key, value)| format!("{key} = {value}")).collect();
            let output = job.output.display().to_string().into();
            bank::outline(
                "job",
                &[("inputs", inputs), ("output", output), ("to", json!(job.to)), ("settings", settings)],
            )
        }),
        "dsg" => text::read(path).map(|text| lines_of("script", &text)),
        "timeline" | "txt" => {
            Timeline::read(path)?;
            text::read(path).map(|text| lines_of("timeline", &text))
        }
        _ => text::read_bytes(path, audio::MAX_BYTES).and_then(|bytes| describe_bytes(&name, bytes, warnings)),
    }
    .map_err(|message| vec![message])
}

fn describe_bytes(name: &str, bytes: Vec<u8>, warnings: &mut Vec<Message>) -> Result<Description, Message> {
    if bytes.starts_with(&Save::MAGIC) {
        Save::from_bytes(&bytes).map_err(|error| Message::error(name, error.to_string()))?;
        return Ok(bank::outline("save", &[("bytes", json!(bytes.len())), ("intact", json!(true))]));
    }
    if instrument::is_instrument(&bytes) {
        return instrument::parse(name, bytes, warnings).map(|library| bank::describe_library(&library));
    }
    audio::describe(name, &bytes, warnings).map(Description::of)
}

/// A text file as it was decoded, without its comments. What its names mean depends on a project, which `check` takes.
fn lines_of(kind: &str, text: &str) -> Description {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    bank::outline(kind, &[("lines", lines.collect())])
}

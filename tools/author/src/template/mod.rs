//! A new project: a small one that plays, or one made around a MIDI file.

mod example;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use dalsegno_media::output::write_atomically;
use dalsegno_media::{midi, text};

use crate::Message;
use crate::build::{self, InputKind};
use crate::project::{self, FILE_NAME};

/// The timeline in a new project.
pub const TIMELINE: &str = "demo.timeline";

const SCHEMA: &str = "dalsegno.schema.json";

/// The music that a project begins with.
struct Music {
    file: String,
    midi: Vec<u8>,
    script: Vec<u8>,
    timeline: &'static str,
    registers: Vec<String>,
}

/// Makes a project in `folder`, overwriting nothing, and gives what is wrong with the MIDI file that it is made from.
pub fn create(folder: &Path, from: Option<&Path>) -> Result<Vec<Message>, Message> {
    let mut messages = Vec::new();
    let music = match from {
        Some(path) => imported(path, &mut messages)?,
        None => Music {
            file: "main.mid".into(),
            midi: example::midi(),
            script: include_bytes!("example.dsg").into(),
            timeline: include_str!("example.timeline"),
            registers: Vec::new(),
        },
    };
    // The project file comes last, so that a run which is killed leaves only what the next will pass over.
    let project = project_file(folder, &music).into_bytes();
    let files = [
        (SCHEMA, project::json_schema().into_bytes()),
        (&music.file, music.midi),
        ("main.dsg", music.script),
        (TIMELINE, music.timeline.into()),
        ("sfx/ping.wav", example::ping()),
        (FILE_NAME, project),
    ];
    // A project may be made around a MIDI file in the folder where it already lies.
    let is_there =
        |name: &str, bytes: &[u8]| name != FILE_NAME && std::fs::read(folder.join(name)).is_ok_and(|own| own == bytes);
    let files: Vec<_> = files.into_iter().filter(|(name, bytes)| !is_there(name, bytes)).collect();
    if let Some(path) =
        files.iter().rev().map(|(name, _)| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Message::error(path.display(), "this exists already, and will not be overwritten"));
    }
    write_all(&files.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect::<Vec<_>>())?;
    Ok(messages)
}

/// Writes new files or, if one cannot be written, takes back the others and the folders that were made for them.
fn write_all(files: &[(PathBuf, Vec<u8>)]) -> Result<(), Message> {
    let is_new = |path: &&Path| path.symlink_metadata().is_err();
    let new: BTreeSet<_> = files.iter().flat_map(|(path, _)| path.ancestors().take_while(is_new)).collect();
    files.iter().try_for_each(|(path, bytes)| write_atomically(path, bytes)).inspect_err(|_| {
        new.iter().rev().for_each(|path| _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir(path)));
    })
}

fn imported(path: &Path, messages: &mut Vec<Message>) -> Result<Music, Message> {
    let bytes = text::read_bytes(path, midi::MAX_BYTES)?;
    midi::parse(&path.display().to_string(), &bytes, &mut Vec::new())?;
    if InputKind::of(path)?.0 != InputKind::Midi {
        return Err(Message::error(path.display(), "a MIDI file should not have this extension"));
    }
    // Its commands may name sounds and sequences that the composer has yet to declare, so errors do not stop us.
    let mut builder = build::Builder::default();
    *messages = match builder.build(path, &build::Options::default()) {
        Ok(built) => built.warnings,
        Err(errors) => errors.into_iter().map(Message::into_warning).collect(),
    };
    let beside = builder.files().iter().find(|file| *file != path && file.is_file());
    Ok(Music {
        file: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        midi: bytes,
        script: beside
            .map_or(Ok(include_bytes!("blank.dsg").into()), |script| text::read(script).map(String::into_bytes))?,
        timeline: "// What a game would do: a time in seconds, and a call.\n0     start main\n",
        registers: builder.registers().to_vec(),
    })
}

fn project_file(folder: &Path, music: &Music) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let key = |name: &str| {
        if name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') { name.into() } else { quoted(name) }
    };
    let registers = match &music.registers[..] {
        [] => "intensity = { default = 0, doc = \"How much is happening\" }\n".into(),
        used => used.iter().map(|name| format!("{} = {{ default = 0 }}\n", key(name))).collect::<String>(),
    };
    let whole = std::path::absolute(folder).unwrap_or_default();
    let name = whole.file_name().map_or("bank".into(), |name| name.to_string_lossy());
    format!(
        concat!("#:schema ./{schema}\n", include_str!("project.toml.in")),
        schema = SCHEMA,
        name = quoted(&name),
        registers = registers,
        midi = quoted(&music.file),
    )
}

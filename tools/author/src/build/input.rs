//! What a command's INPUT is, and the project that it stands for.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use dalsegno_media::{audio, instrument, midi, text};

use super::Options;
use super::files::Files;
use super::omissions::extension_of;
use crate::Message;
use crate::project::value::{At, Several, Text};
use crate::project::{self, Document, FILE_NAME, Section, keys};

/// The kinds of thing that can be built and played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// A project's file, or its folder.
    Project,
    /// A built bank.
    Bank,
    /// A MIDI file with no project.
    Midi,
}

impl InputKind {
    /// Tells by its name or else by its first bytes, and gives the file to read.
    pub fn of(input: &Path) -> Result<(Self, PathBuf), Message> {
        if input.is_dir() {
            let path = text::find_path(input, FILE_NAME);
            let missing = Message::error(input.display(), format!("this folder has no {FILE_NAME}"));
            let help = match text::find_path(input, "dalsegno.toml.txt").exists() {
                true => "rename dalsegno.toml.txt: an editor has added `.txt`",
                false => "`dalsegno new` makes a project",
            };
            return if path.exists() { Ok((Self::Project, path)) } else { Err(missing.with_help(help)) };
        }
        let mut head = Vec::new();
        File::open(input)
            .and_then(|file| file.take(4096).read_to_end(&mut head))
            .map_err(|error| text::unreadable(input, &error))?;
        let extension = extension_of(input);
        let kind = match extension.as_str() {
            "toml" => Self::Project,
            "dsb" => Self::Bank,
            _ if head.starts_with(&dalsegno_format::bank::Bank::MAGIC) => Self::Bank,
            _ if midi::EXTENSIONS.contains(&extension.as_str()) || midi::is_midi(&head) => Self::Midi,
            _ => return Err(unknown_kind(input, &extension)),
        };
        Ok((kind, input.to_owned()))
    }
}

fn unknown_kind(input: &Path, extension: &str) -> Message {
    let message = Message::error(input.display(), "this is not a project, a bank or a MIDI file");
    match extension {
        "dsg" => message.with_help("give the MIDI file, and this script with --script"),
        _ if instrument::EXTENSIONS.contains(&extension) => {
            message.with_help("give a MIDI file, and these instruments with --soundfont")
        }
        _ if audio::EXTENSIONS.contains(&extension) => message.with_help("name audio files in a project's [sounds]"),
        _ => message,
    }
}

pub(super) fn project(
    path: &Path,
    options: &Options,
    files: &mut Files,
) -> Result<(keys::File, Document), Vec<Message>> {
    if options.script.is_some() {
        return Err(vec![Message::error(path.display(), "a project names its own scripts")]);
    }
    let text = text::read(path).map_err(|message| vec![message])?;
    let playable: Vec<_> = midi::EXTENSIONS.iter().chain(audio::EXTENSIONS).copied().collect();
    let mut failures = 0;
    let (mut project, document) =
        project::parse(path.display().to_string(), text, &mut |document, section, pattern| {
            let endings = if section == Section::Sounds { audio::EXTENSIONS } else { &playable };
            let found = files.expand(pattern, endings).map_err(|missing| {
                failures += 1;
                // A place and a suggestion each take a search, which thousands of errors cannot afford.
                (failures <= project::MAX_ERRORS).then(|| missing.message(document, &pattern.span))
            })?;
            Ok(found
                .into_iter()
                .map(|file| (midi::EXTENSIONS.contains(&extension_of(&file.name).as_str()), file.name))
                .collect())
        })?;
    if let Some(soundfont) = &options.soundfont {
        project.bank.soundfont = Some(unplaced(files.adopt(soundfont)));
    }
    Ok((project, document))
}

/// A bank and a sequence named by the file's stem, with a player `main` for timelines that expect one.
pub(super) fn bare_midi(path: &Path, options: &Options, files: &mut Files) -> (keys::File, Document) {
    let stem = text::stem(path);
    let beside = text::find_path(&files.folder, &format!("{stem}.dsg"));
    files.watch(&beside);
    let script = options.script.clone().or(beside.is_file().then_some(beside));
    let sequence = keys::Sequence {
        midi: Several(vec![unplaced(files.adopt(path))]),
        script: Several(script.map(|script| unplaced(files.adopt(&script))).into_iter().collect()),
        ..Default::default()
    };
    let mut project = keys::File::default();
    project.bank.name.clone_from(&stem);
    project.bank.soundfont = options.soundfont.as_ref().map(|soundfont| unplaced(files.adopt(soundfont)));
    if !stem.eq_ignore_ascii_case("main") {
        let player = keys::Player { sequence: Some(unplaced(stem.clone())), ..Default::default() };
        project.players.0.push((unplaced("main".into()), player));
    }
    project.sequences.0.push((unplaced(stem), sequence));
    (project, Document { name: path.display().to_string(), ..Document::default() })
}

fn unplaced(value: String) -> Text {
    At { value, span: 0..0 }
}

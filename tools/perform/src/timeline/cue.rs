//! What a line does, and when.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dalsegno::timeline::{Call, Question, quoted};
use dalsegno::tools::Words;
use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;

use super::piece::Piece;
use crate::input::Input;

/// What one line does.
#[derive(Clone)]
pub enum Operation {
    /// Anything that the conductor does.
    Command(Command),
    /// The same, on a beat of a player.
    OnBeat(dalsegno_format::command::Cue),
    /// Asks about the music. Only a trace holds the answer.
    Ask(Question),
    /// Loads or reloads a bank.
    Load(Box<Input>),
    /// Unloads the bank of this name.
    Unload(String),
    /// Mixes for other speakers.
    Speakers(dalsegno::Layout),
    /// Saves under this name.
    Save(String),
    /// Restores what was saved under this name, but leaves these buses playing.
    Restore(String, Vec<NameId>),
    /// Restores a save that the line itself holds.
    RestoreBytes {
        /// Its file.
        save: Vec<u8>,
        /// Whether the game's own settings of buses are restored too.
        everything: bool,
        /// The buses that play on.
        keep: Vec<NameId>,
    },
}

impl Operation {
    /// Whether a save leaves out what it does: it holds neither banks, speakers nor the parts silenced for listening.
    pub fn outlasts_saves(&self) -> bool {
        matches!(self, Self::Load(_) | Self::Unload(_) | Self::Speakers(_) | Self::Command(Command::Silence { .. }))
    }
}

/// An operation on its frame.
#[derive(Clone)]
pub struct Cue {
    /// When.
    pub frame: u64,
    /// What.
    pub operation: Operation,
    pub(super) line: Option<(Arc<Piece>, Range<usize>)>,
    pub(super) source: Option<Arc<Source>>,
}

/// What a line that loads something leans on, and so must take along when it is written into another file.
pub(super) enum Source {
    /// Where its path is in the text, and the file that this led to.
    File(Range<usize>, PathBuf),
    /// The bytes of the `data` lines before it.
    Data(Vec<u8>),
}

/// Bytes on one `data` line.
const DATA_BYTES: usize = 16 << 10;

/// Relative if the file is in or beside the folder, so that the two can be moved together.
fn seen_from(folder: Option<&Path>, file: &Path) -> String {
    let real = |path: &Path| Path::new(".").join(path).canonicalize().ok();
    let relative = || {
        let (folder, file) = (real(folder?)?, real(file.parent()?)?.join(file.file_name()?));
        let beside = || Some(Path::new("..").join(file.strip_prefix(folder.parent()?).ok()?));
        file.strip_prefix(&folder).ok().map(Path::to_owned).or_else(beside)
    };
    let path = relative().or_else(|| std::path::absolute(file).ok()).unwrap_or_else(|| file.to_owned());
    path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Cue {
    /// One that comes from no line.
    pub fn new(frame: u64, operation: Operation) -> Self {
        Self { frame, operation, line: None, source: None }
    }

    /// The text of its line after the time, if it has a line.
    pub fn text(&self) -> Option<&str> {
        self.line.as_ref().map(|(piece, span)| piece.text[span.clone()].trim())
    }

    /// The lines, without their time, that do the same in a timeline in `folder`, or else in any.
    pub fn lines(&self, folder: Option<&Path>) -> Vec<String> {
        let Some((piece, span)) = &self.line else { return Vec::new() };
        let own = piece.text[span.clone()].trim().to_owned();
        match self.source.as_deref() {
            Some(Source::File(path, file)) => {
                let [before, after] = [span.start..path.start, path.end..span.end].map(|span| &piece.text[span]);
                vec![format!("{before}{}{after}", quoted(&seen_from(folder, file))).trim().to_owned()]
            }
            Some(Source::Data(bytes)) => {
                let lines = bytes.chunks(DATA_BYTES).map(|data| Call::Data(data.into()).print(&Words::default()));
                lines.chain([own]).collect()
            }
            None => vec![own],
        }
    }
}

//! What a line does, and when.

use std::ops::Range;
use std::sync::Arc;

use dalsegno::timeline::Question;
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
}

impl Cue {
    /// One that comes from no line.
    pub fn new(frame: u64, operation: Operation) -> Self {
        Self { frame, operation, line: None }
    }

    /// The text of its line after the time, if it has a line.
    pub fn text(&self) -> Option<&str> {
        self.line.as_ref().map(|(piece, span)| piece.text[span.clone()].trim())
    }
}

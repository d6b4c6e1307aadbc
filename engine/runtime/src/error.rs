//! Why a call was refused.

use std::fmt;

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A number is NaN, infinite or out of range.
    Argument,
    /// No loaded bank has that name as that kind of thing.
    UnknownName,
    /// The queue has no room until the renderer has run. The call may be made again.
    Full,
    /// A file cannot be read, or an address cannot be listened on.
    Io,
    /// The bank is damaged, too new, too large for this engine, or at odds with one that is loaded.
    Bank,
    /// The save is damaged or too new.
    Save,
    /// There is no such sound device, or this engine has none of its own.
    Device,
    /// No recording is being made, one is already, or it has a gap.
    Recording,
    /// An audio or MIDI file is damaged, of an unknown kind or past a limit, or this build reads none.
    File,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// What kind of trouble it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The result of a call that can be refused.
pub type Result<T> = std::result::Result<T, Error>;

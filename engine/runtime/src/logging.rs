//! Messages for a game's own log.

/// Messages that may wait for the callback. Any more are counted.
const WAITING: usize = 256;

/// How much a message to the log matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LogLevel {
    /// A bank came or went, or the device changed.
    Info,
    /// Part of a file was skipped or mended, or a stream was late.
    Warning,
    /// Something went wrong, and the rest plays on.
    Error,
}

/// Takes each message for the log.
pub type LogCallback = Box<dyn FnMut(LogLevel, &str) + Send>;

/// The messages that wait for the callback, which is never called under the game's lock.
#[derive(Default)]
pub(crate) struct Journal {
    /// Whether there is a callback.
    pub is_kept: bool,
    waiting: Vec<(LogLevel, String)>,
    lost: usize,
}

impl Journal {
    pub(crate) fn add(&mut self, level: LogLevel, text: impl FnOnce() -> String) {
        match self.waiting.len() {
            _ if !self.is_kept => {}
            ..WAITING => self.waiting.push((level, text())),
            _ => self.lost += 1,
        }
    }

    pub(crate) fn take(&mut self) -> Vec<(LogLevel, String)> {
        if let lost @ 1.. = std::mem::take(&mut self.lost) {
            self.waiting.push((LogLevel::Warning, format!("{lost} more messages were left out")));
        }
        std::mem::take(&mut self.waiting)
    }
}

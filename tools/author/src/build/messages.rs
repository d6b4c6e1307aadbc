//! The errors and warnings of one build, which goes on past an error to find more.

use std::collections::HashSet;
use std::ops::Range;

use crate::Message;
use crate::project::{Document, MAX_ERRORS};

pub(super) struct Messages<'a> {
    /// The project file, which spans point into.
    pub document: &'a Document,
    pub all: Vec<Message>,
    errors: usize,
}

impl<'a> Messages<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, all: Vec::new(), errors: 0 }
    }

    pub fn error(&mut self, span: &Range<usize>, text: impl Into<String>) {
        self.report(|document| document.error(span, text));
    }

    pub fn warn(&mut self, span: &Range<usize>, text: impl Into<String>) {
        self.all.push(self.document.warning(span, text));
    }

    /// Adds an error, which is not even made once there are too many.
    pub fn report(&mut self, error: impl FnOnce(&Document) -> Message) {
        self.errors += 1;
        if self.errors <= MAX_ERRORS {
            self.all.push(error(self.document));
        }
    }

    /// Keeps a value, or reports why there is none.
    pub fn keep<T>(&mut self, outcome: Result<T, Message>) -> Option<T> {
        outcome.map_err(|error| self.report(|_| error)).ok()
    }

    /// Ends the build if anything is wrong. What several things inherit or share is said once.
    pub fn stop_on_errors(&mut self) -> Result<(), Vec<Message>> {
        let mut seen = HashSet::new();
        self.all.retain(|message| seen.insert(message.clone()));
        if self.all.iter().any(Message::is_error) { Err(std::mem::take(&mut self.all)) } else { Ok(()) }
    }
}

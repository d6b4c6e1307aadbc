//! A call that is no command, as a recording and an attached tool are told of it.

use super::banks::Banks;
use super::opened::Opened;
use super::transcript::import_line;
#[cfg(feature = "attach")]
use crate::protocol::Topic;

/// One line of a recording. The bytes of an import are spelt out later, outside the lock.
#[derive(Clone)]
pub(super) struct Note {
    #[cfg(feature = "attach")]
    pub topic: Topic,
    pub line: String,
    pub import: Option<Opened>,
}

impl Note {
    pub(super) fn plain(line: String) -> Self {
        Self {
            #[cfg(feature = "attach")]
            topic: Topic::Other,
            line,
            import: None,
        }
    }

    pub(super) fn of_import(import: &Opened, banks: &Banks) -> Self {
        Self {
            #[cfg(feature = "attach")]
            topic: Topic::Import(import.bank.about.name.id()),
            line: import_line(import, &banks.words),
            import: Some(import.clone()),
        }
    }
}

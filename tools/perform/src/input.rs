//! The bank that is performed.

use std::path::Path;
use std::sync::Arc;

use dalsegno::tools::Opened;
use dalsegno_format::bank::Bank;
use dalsegno_lang::Message;

/// The bank to perform.
#[derive(Clone)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) opened: Opened,
}

impl Input {
    /// A bank that has just been built from the file or folder `name`.
    pub fn bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Message> {
        Self::new(name.to_owned(), Opened::bytes(Arc::new(bytes)))
    }

    /// A bank's file.
    pub fn file(path: &Path) -> Result<Self, Message> {
        Self::new(path.display().to_string(), Opened::file(path))
    }

    fn new(name: String, opened: dalsegno::Result<Opened>) -> Result<Self, Message> {
        Ok(Self { opened: opened.map_err(|error| Message::error(&name, error.to_string()))?, name })
    }

    /// The bank.
    pub fn bank(&self) -> &Arc<Bank> {
        self.opened.bank()
    }
}

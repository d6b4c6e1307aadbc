//! The bank that is performed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use dalsegno::tools::Opened;
use dalsegno_format::bank::{Bank, Dialogue};
use dalsegno_format::name::NameId;
use dalsegno_lang::Message;

/// The bank to perform.
#[derive(Clone)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) opened: Opened,
    /// What it was read from.
    pub(crate) file: Option<PathBuf>,
    /// The banks of its dialogue.
    pub(crate) languages: Vec<(NameId, Arc<Language>)>,
}

/// A language's bank is opened only if it is spoken, since that decodes it.
type Language = LazyLock<Result<Input, Message>, Box<dyn FnOnce() -> Result<Input, Message> + Send>>;

impl Input {
    /// A bank that has just been built from the file or folder `name`.
    pub fn bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Message> {
        Self::new(name.to_owned(), Opened::bytes(Arc::new(bytes)))
    }

    /// The same for a bank and those of its languages, without a copy of their bytes.
    pub fn built(name: &str, bank: &Bank, languages: &[Arc<Bank>]) -> Result<Self, Message> {
        let bytes = bank.bytes().cloned().unwrap_or_else(|| Arc::new([]));
        Self::new(name.to_owned(), Opened::bytes(bytes)).map(|input| input.with_languages(languages))
    }

    /// A bank's file. The banks of its languages lie beside it.
    pub fn file(path: &Path) -> Result<Self, Message> {
        let mut input = Self::new(path.display().to_string(), Opened::file(path))?;
        input.file = Some(path.to_owned());
        for language in input.bank().clone().dialogue.spoken() {
            let path = Dialogue::file_of(language, path);
            input.languages.push((language.id(), Arc::new(Language::new(Box::new(move || Self::file(&path))))));
        }
        Ok(input)
    }

    /// The same, with the banks that have just been built for its languages.
    pub fn with_languages(mut self, banks: &[Arc<Bank>]) -> Self {
        for (speech, bytes) in banks.iter().filter_map(|bank| bank.speech.as_ref().zip(bank.bytes().cloned())) {
            let name = self.name.clone();
            let open = move || Self::new(name, Opened::bytes(bytes));
            self.languages.push((speech.language.id(), Arc::new(Language::new(Box::new(open)))));
        }
        self
    }

    /// The bank of one of its languages, if that is spoken.
    pub fn language(&self, name: NameId) -> Option<Result<Self, Message>> {
        self.languages.iter().find(|(own, _)| *own == name).map(|(_, bank)| LazyLock::force(bank).clone())
    }

    fn new(name: String, opened: dalsegno::Result<Opened>) -> Result<Self, Message> {
        Ok(Self {
            opened: opened.map_err(|error| Message::error(&name, error.to_string()))?,
            name,
            file: None,
            languages: Vec::new(),
        })
    }

    /// The bank, with the means to read its streams.
    pub fn opened(&self) -> &Opened {
        &self.opened
    }

    /// The bank.
    pub fn bank(&self) -> &Arc<Bank> {
        self.opened.bank()
    }
}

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
    /// The bank as its builder gave it.
    pub(crate) built: Option<Arc<Bank>>,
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

    /// The same for a bank and those of its languages, without a copy of their bytes. What an `earlier` build has
    /// decoded is not decoded again.
    pub fn built(
        name: &str,
        bank: &Arc<Bank>,
        languages: &[Arc<Bank>],
        earlier: Option<&Self>,
    ) -> Result<Self, Message> {
        let bytes = bank.bytes().cloned().unwrap_or_else(|| Arc::new([]));
        let opened = match earlier.and_then(|it| Some((&it.opened, it.built.as_ref()?))) {
            Some((opened, built)) => opened.rebuilt(built, bytes),
            None => Opened::bytes(bytes),
        };
        let mut input = Self { built: Some(bank.clone()), ..Self::new(name.to_owned(), opened)? };
        input.add_languages(languages, earlier);
        Ok(input)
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
        self.add_languages(banks, None);
        self
    }

    fn add_languages(&mut self, banks: &[Arc<Bank>], earlier: Option<&Self>) {
        for (language, bank) in
            banks.iter().filter_map(|bank| Some((bank.speech.as_ref()?.language.id(), bank.clone())))
        {
            let earlier = earlier.into_iter().flat_map(|it| &it.languages).find(|(own, _)| *own == language);
            let opened = earlier.and_then(|(_, lazy)| Some((lazy, LazyLock::get(lazy)?.as_ref().ok()?)));
            let lazy = match opened {
                Some((lazy, opened)) if opened.bank().checksum() == bank.checksum() => lazy.clone(),
                _ => {
                    let (name, opened) = (self.name.clone(), opened.map(|(_, opened)| opened.clone()));
                    Arc::new(Language::new(Box::new(move || Self::built(&name, &bank, &[], opened.as_ref()))))
                }
            };
            self.languages.push((language, lazy));
        }
    }

    /// The bank of one of its languages, if that is spoken.
    pub fn language(&self, name: NameId) -> Option<Result<Self, Message>> {
        self.languages.iter().find(|(own, _)| *own == name).map(|(_, bank)| LazyLock::force(bank).clone())
    }

    fn new(name: String, opened: dalsegno::Result<Opened>) -> Result<Self, Message> {
        Ok(Self {
            opened: opened.map_err(|error| Message::error(&name, error.to_string()))?,
            name,
            built: None,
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

//! The banks that a timeline has loaded so far, and how a `load` line finds its file.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use dalsegno::timeline::{ImportKind, ImportLine, Problem, Supply, Word};
use dalsegno::tools::{Clip, Kind, Material, Opened, Spellings};
use dalsegno_format::bank::{self, Bank, Bus, Knob, Register, Sequence};
use dalsegno_format::name::NameId;
use dalsegno_media::{audio, text};

use super::file::Timeline;
use crate::input::Input;

/// The kinds of name that a call can take from a bank.
const KINDS: [Kind; 10] = [
    Kind::Register,
    Kind::Sound,
    Kind::Sequence,
    Kind::Player,
    Kind::Bus,
    Kind::Snapshot,
    Kind::Marker,
    Kind::Knob,
    Kind::Instrument,
    Kind::Language,
];

pub(super) struct Shelf<'a> {
    input: &'a Input,
    timeline: &'a Timeline,
    loaded: Vec<Arc<Bank>>,
    /// The sounds and sequences from outside a bank.
    imports: HashMap<NameId, Arc<Bank>>,
    names: HashSet<(Kind, NameId)>,
    spellings: Vec<Spellings>,
    /// The checksum of the recorded bank for which the input stands.
    played_by_input: Option<u32>,
    /// Recorded banks that have been opened, since a game may load one again and again.
    found: Vec<Input>,
}

impl<'a> Shelf<'a> {
    pub(super) fn new(input: &'a Input, timeline: &'a Timeline) -> Self {
        let checksum = input.bank().checksum();
        let played_by_input = timeline.checksums.contains(&checksum).then_some(checksum);
        let (loaded, imports, names, spellings, found) = Default::default();
        Self { input, timeline, loaded, imports, names, spellings, played_by_input, found }
    }

    /// Makes what a `load sound` or `load sequence` line loads. `data` is that of the lines before it.
    pub(super) fn import(&self, line: ImportLine, data: &[u8], warnings: &mut Vec<String>) -> Result<Input, Problem> {
        let ImportLine { kind, name, supply, options } = line;
        let file = match kind {
            ImportKind::Sound => Material::AudioFile,
            ImportKind::Sequence => Material::Midi,
            ImportKind::Feed => Material::FeedFile,
        };
        let frames = if kind == ImportKind::Feed { Material::Feed } else { Material::Clip };
        let read;
        let mut source = None;
        let (material, blamed) = match &supply {
            Supply::File(path) => {
                let found = source.insert(text::find_path(&self.timeline.folder, &path.text));
                let bytes = text::read_bytes(found, audio::MAX_BYTES);
                read = bytes.map_err(|error| path.problem(format!("cannot load {}: {}", error.file, error.text)))?;
                (file(&read), path)
            }
            Supply::Data => (file(data), &name),
            &Supply::Pcm { rate, channels, ref looped } => {
                (frames(Clip { rate, channels, looped: looped.clone(), bytes: data.to_vec() }), &name)
            }
        };
        let mut banks = self.loaded.clone();
        match kind {
            ImportKind::Sequence => {
                banks.extend(self.imports.iter().filter(|it| *it.0 != name.id()).map(|it| it.1.clone()))
            }
            _ => banks.extend(options.like.and_then(|like| self.imports.get(&like)).cloned()),
        }
        let opened = Opened::import(&name.text, material, options, &banks, warnings);
        Ok(Input {
            opened: opened.map_err(|error| blamed.problem(error.to_string()))?,
            name: blamed.text.to_string(),
            built: None,
            file: source,
            languages: Vec::new(),
        })
    }

    pub(super) fn put(&mut self, input: &Input) {
        if input.opened.is_import() {
            return drop(self.imports.insert(input.bank().about.name.id(), input.bank().clone()));
        }
        self.loaded.retain(|bank| bank.about.name.id() != input.bank().about.name.id());
        self.loaded.push(input.bank().clone());
        self.index();
    }

    pub(super) fn take_off(&mut self, name: &Word) -> Result<(), Problem> {
        if self.imports.remove(&name.id()).is_some() {
            return Ok(());
        }
        let Some(index) =
            self.loaded.iter().position(|bank| self.forms(name.id()).any(|id| id == bank.about.name.id()))
        else {
            let problem = name.problem(format!("no bank named `{}` is loaded", name.text));
            return Err(problem.suggesting(&name.text, self.loaded.iter().map(|bank| bank.about.name.text())));
        };
        self.loaded.remove(index);
        self.index();
        Ok(())
    }

    fn index(&mut self) {
        let of_kind =
            |kind: Kind| self.loaded.iter().flat_map(move |bank| kind.names(bank)).map(move |n| (kind, n.id()));
        self.names = KINDS.into_iter().flat_map(of_kind).collect();
        self.spellings = self.loaded.iter().map(|bank| Spellings::of(bank)).collect();
    }

    /// A name's hash, and then those that the banks hold for it in either Unicode form.
    pub(super) fn forms(&self, name: NameId) -> impl Iterator<Item = NameId> {
        std::iter::once(name).chain(self.spellings.iter().filter_map(move |spellings| spellings.get(name)))
    }

    pub(super) fn has(&self, kind: Kind, name: NameId) -> bool {
        let has = |import: &Arc<Bank>| kind.names(import).iter().any(|own| own.id() == name);
        self.names.contains(&(kind, name))
            || match kind {
                Kind::Marker => self.imports.values().any(has),
                Kind::Bus => Bus::standard().iter().any(|bus| bus.name.id() == name),
                _ => self.imports.get(&name).is_some_and(has),
            }
    }

    pub(super) fn names(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.loaded.iter().chain(self.imports.values()).flat_map(move |bank| kind.names(bank)).map(|name| name.text())
    }

    pub(super) fn register(&self, name: NameId) -> Option<&Register> {
        let registers = || self.loaded.iter().flat_map(|bank| &bank.registers);
        self.forms(name).find_map(|name| registers().find(|register| register.name.id() == name))
    }

    pub(super) fn knobs(&self, bus: NameId) -> impl Iterator<Item = &Knob> {
        self.loaded.iter().filter_map(move |it| it.indexes.knobs.get(it.find(bank::Kind::Bus, bus)? as usize)).flatten()
    }

    pub(super) fn sequence(&self, name: NameId) -> Option<&Sequence> {
        self.imports
            .get(&name)
            .into_iter()
            .chain(self.loaded.iter().rev())
            .flat_map(|bank| &bank.sequences)
            .find(|sequence| sequence.name.id() == name)
    }

    /// The input's bank for a language, unless one that speaks it is loaded.
    pub(super) fn language_to_load(&self, language: NameId) -> Result<Option<Input>, String> {
        if self.loaded.iter().flat_map(|bank| &bank.speech).any(|speech| speech.language.id() == language) {
            return Ok(None);
        }
        let bank =
            self.input.language(language).ok_or("no bank speaks this language; to show it, write `text` before it")?;
        bank.map(Some).map_err(|error| format!("cannot load {}: {}", error.file, error.text))
    }

    pub(super) fn open(&self, path: &Word) -> Result<Input, Problem> {
        open(&text::find_path(&self.timeline.folder, &path.text), path)
    }

    /// The bank that a game loaded or, failing that, another build of it.
    pub(super) fn find(&mut self, path: &Word, name: &Word, checksum: u32) -> Result<Input, Problem> {
        // The input stands for the first bank of its name, so that a composer can hear a game played on a new score.
        if name.id() == self.input.bank().about.name.id() && *self.played_by_input.get_or_insert(checksum) == checksum {
            return Ok(self.input.clone());
        }
        let languages = self.input.bank().dialogue.spoken().iter();
        let mut own = languages.filter(|it| NameId::of(&format!("{}.{it}", self.input.bank().about.name)) == name.id());
        let own = own.next().and_then(|language| self.input.language(language.id())?.ok());
        let is_exact = |input: &Input| input.bank().checksum() == checksum;
        if let Some(found) = own.iter().chain(&self.found).find(|input| is_exact(input)) {
            return Ok(found.clone());
        }
        let in_home = path.text.strip_prefix("~/").zip(std::env::home_dir());
        let written = match in_home {
            Some((rest, home)) => text::find_path(&home, rest),
            None => text::find_path(&self.timeline.folder, &path.text),
        };
        let folders = [self.timeline.folder.join("."), Path::new(&self.input.name).with_file_name(".")];
        let beside = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let beside = beside.map(|entry| entry.path()).filter(|file| file.extension().is_some_and(|e| e == "dsb"));
        let exact =
            std::iter::once(written.clone()).chain(beside).filter_map(|file| open(&file, path).ok()).find(is_exact);
        self.found.extend(exact.clone());
        let help = "put the bank that the game loaded beside this timeline";
        exact.or(own).map_or_else(|| open(&written, path).map_err(|problem| problem.with_help(help)), Ok)
    }
}

fn open(file: &Path, word: &Word) -> Result<Input, Problem> {
    Input::file(file).map_err(|error| word.problem(format!("cannot load {}: {}", error.file, error.text)))
}

//! Sources to a bank. The same sources give the same bytes, wherever they lie.

mod about;
mod budget;
mod cache;
mod checks;
mod commands;
mod compress;
mod dialogue;
mod disk_cache;
mod embedded;
mod encode;
mod files;
mod finish;
mod idle;
mod input;
mod instruments;
mod key_switches;
mod layout;
mod messages;
mod mix;
mod names;
mod omissions;
mod original;
mod pitch;
mod presets;
mod progress;
mod reach;
mod recordings;
mod request;
mod resolver;
mod routing;
mod samples;
mod sequences;
mod sounds;
mod storage;
mod tables;
mod transitions;
mod tuning;
mod unanswered;
mod zones;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dalsegno_format::bank::{Bank, Bus, Contents, Dialogue};
use dalsegno_format::name::NameId;
use dalsegno_lang::{Checks, Registers};

use self::cache::Cache;
pub use self::dialogue::Lack;
use self::dialogue::Lines;
use self::files::Files;
pub use self::input::InputKind;
use self::messages::Messages;
use self::progress::{Listener, Progress};
use self::resolver::Resolver;
use self::samples::Samples;
use self::storage::Storage;
use crate::Message;
use crate::project::value::{Table, Text};
use crate::project::{Document, keys};

/// What a bare MIDI file cannot say for itself.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Serves its programs, in place of the starter set. With a project, it replaces the project's own.
    pub soundfont: Option<PathBuf>,
    /// Its commands, in place of a `.dsg` file of the same stem beside it.
    pub script: Option<PathBuf>,
}

/// A bank, and what was learnt in building it.
#[derive(Debug)]
pub struct Built {
    /// The bank, validated.
    pub bank: Arc<Bank>,
    /// The bank of each language that its dialogue is spoken in.
    pub languages: Vec<Arc<Bank>>,
    /// What those languages lack.
    pub lacks: Vec<Lack>,
    /// What the user should be told.
    pub warnings: Vec<Message>,
    /// See [`Builder::files`].
    pub files: Vec<PathBuf>,
    /// The folder that the bank's file names are relative to.
    pub folder: PathBuf,
    /// The project file, MIDI file or bank, as messages name it.
    pub name: String,
    /// What the project asks of the score checker.
    pub checks: Checks,
}

impl Built {
    /// What a `.dsb` file holds.
    pub fn bytes(&self) -> &[u8] {
        self.bank.bytes().map_or(&[], |bytes| (**bytes).as_ref())
    }
}

/// Builds a project folder, a project file or a bare MIDI file; or loads a built bank.
pub fn build(input: &Path, options: &Options) -> Result<Built, Vec<Message>> {
    Builder::default().build(input, options)
}

/// Builds again and again, decoding only what has changed.
#[derive(Default)]
pub struct Builder {
    cache: Cache,
    listener: Option<Box<Listener>>,
    files: Vec<PathBuf>,
    registers: Vec<String>,
}

impl Builder {
    /// Has `listener` told, from any thread, how many samples are done and how many are known of so far.
    pub fn with_progress(self, listener: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Box::new(listener)), ..self }
    }

    /// As [`build`]. A failure holds at least one error, with the warnings so far.
    pub fn build(&mut self, input: &Path, options: &Options) -> Result<Built, Vec<Message>> {
        self.files = vec![input.to_owned()];
        self.registers.clear();
        let (kind, path) = InputKind::of(input).map_err(|message| vec![message])?;
        let mut files = Files::beside(&path);
        self.cache.disk.move_to((kind == InputKind::Project).then_some(&files.folder));
        let outcome = match kind {
            InputKind::Bank => load_with_languages(&path, &mut files).map_err(|message| vec![message]),
            InputKind::Project => input::project(&path, options, &mut files)
                .and_then(|(project, document)| assemble(project, &document, Registers::Declared, &mut files, self)),
            InputKind::Midi => {
                let (project, document) = input::bare_midi(&path, options, &mut files);
                assemble(project, &document, Registers::ByUse, &mut files, self)
            }
        };
        self.files = files.watched();
        let Assembled { bank, languages, lacks, warnings, checks } = outcome?;
        self.cache.forget_unused();
        Ok(Built {
            bank: Arc::new(bank),
            languages: languages.into_iter().map(Arc::new).collect(),
            lacks,
            warnings,
            files: self.files.clone(),
            folder: files.folder,
            name: path.display().to_string(),
            checks,
        })
    }

    /// What to watch: each file that the last build read or missed, even if it failed, and each folder that a glob
    /// searched.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The registers that the last build found, even if it then failed.
    pub fn registers(&self) -> &[String] {
        &self.registers
    }
}

struct Assembled {
    bank: Bank,
    languages: Vec<Bank>,
    lacks: Vec<Lack>,
    warnings: Vec<Message>,
    checks: Checks,
}

/// A bank, and those of its languages' banks that lie beside it.
fn load_with_languages(path: &Path, files: &mut Files) -> Result<Assembled, Message> {
    let bank = load(path)?;
    let paths: Vec<_> = bank.dialogue.spoken().iter().map(|language| Dialogue::file_of(language, path)).collect();
    paths.iter().for_each(|path| files.watch(path));
    let languages = paths.iter().filter(|path| path.exists()).map(|path| load(path)).collect::<Result<_, _>>()?;
    Ok(Assembled { bank, languages, lacks: Vec::new(), warnings: Vec::new(), checks: Checks::default() })
}

fn load(path: &Path) -> Result<Bank, Message> {
    let bytes = dalsegno_media::text::read_bytes(path, u64::MAX)?;
    Bank::from_bytes(Arc::new(bytes)).map_err(|error| Message::error(path.display(), error.to_string()))
}

fn assemble(
    mut project: keys::File,
    document: &Document,
    registers: Registers,
    files: &mut Files,
    builder: &mut Builder,
) -> Result<Assembled, Vec<Message>> {
    let (mut messages, cache) = (Messages::new(document), &builder.cache);
    let template = dialogue::take_template(&mut messages, &mut project);
    drop_templates(&mut project.sounds, |sound| &sound.extends, keys::Sound::is_empty);
    drop_templates(&mut project.sequences, |sequence| &sequence.extends, keys::Sequence::is_empty);
    drop_templates(&mut project.instruments, |instrument| &instrument.extends, keys::Instrument::is_incomplete);
    mix::order_buses(&mut messages, &mut project.buses, Bus::standard());
    let resolver = &mut Resolver::new(&project, messages, files);

    let contents = &mut Contents { about: about::about(&mut resolver.messages, &project.bank), ..Contents::default() };
    let budgets = [project.bank.budget.as_ref(), project.dialogue.as_ref().and_then(|it| it.budget.as_ref())];
    let [budget, of_languages] = budgets.map(|written| budget::allowance(&mut resolver.messages, written?));
    let lines = Lines::read(resolver, &project).unwrap_or_default();
    let (storage, progress) = (Storage::new(resolver, &project), Progress::new(builder.listener.as_deref()));
    let (samples, programs) = (&mut Samples::new(cache, &storage, progress), &mut Vec::new());
    let mut checks = Checks::default();
    tables::add_tables(resolver, contents, &mut checks, &project);
    mix::add_mix(resolver, contents, &project);
    sounds::add_sounds(resolver, samples, contents, programs, &project.sounds, &lines.sounds());
    let like = template.as_ref().map(|(name, written)| sounds::build_sound(resolver, samples, contents, name, written));
    lines.add_to(contents, &like.unwrap_or_default());
    let embedded = sequences::add_sequences(resolver, samples, contents, programs, &project.sequences);
    transitions::add_players(resolver, contents, programs, &project.players);
    transitions::add_transitions(resolver, contents, &project.transitions);
    let mut available = instruments::gather_instruments(resolver, cache, &project);
    embedded::adopt(&mut resolver.messages, cache, &embedded, &mut contents.sequences, &mut available.declared);
    resolver.messages.all.extend(resolver.files.warnings());
    resolver.messages.stop_on_errors()?;

    let compiled = dalsegno_lang::compile(contents, programs, registers);
    builder.registers = contents.registers.iter().map(|register| register.name.text().to_owned()).collect();
    let folder = &resolver.files.folder;
    let said = compiled.messages.into_iter().map(|message| resolver.commands.show_in_place(message).in_folder(folder));
    resolver.messages.all.extend(said);
    transitions::check_entry_labels(resolver, contents, &project.transitions);
    resolver.messages.stop_on_errors()?;
    checks::add_checks(resolver, contents, &mut checks, &project.check);
    let messages = &mut resolver.messages;
    messages.stop_on_errors()?;

    instruments::add_reached_instruments(messages, cache, samples, contents, &available, &compiled.reach);
    unanswered::warn(messages, contents, &project.sequences);
    let languages = dialogue::build_languages(messages, &lines, (contents, samples), of_languages.as_ref())?;
    let encoded = samples.encode(&contents.sequences, messages);
    messages.stop_on_errors()?;

    instruments::fit_zones(samples, contents, &encoded);
    let audio = samples.lay_out(&encoded, contents, messages);
    let bank = finish::into_bank(messages, contents, audio, budget.as_ref())?;
    sounds::warn_of_late_offsets(messages, contents, &project.sounds);
    idle::warn(messages, (&project, template.as_ref()), contents, (&storage, resolver.files));
    Ok(Assembled { bank, languages, lacks: lines.lacks, warnings: std::mem::take(&mut messages.all), checks })
}

/// Leaves out what is there only to be extended.
fn drop_templates<T>(table: &mut Table<T>, extends: fn(&T) -> &Option<Text>, is_incomplete: fn(&T) -> bool) {
    let extended: HashSet<_> =
        table.iter().flat_map(|(_, entry)| extends(entry)).map(|name| NameId::of(name)).collect();
    table.0.retain(|(name, entry)| !(is_incomplete(entry) && extended.contains(&NameId::of(name))));
}

//! Sources to a bank. The same sources give the same bytes, wherever they lie.

mod cache;
mod draft;
mod encode;
mod files;
mod input;
mod instruments;
mod mix;
mod names;
mod reach;
mod samples;
mod sequences;
mod sounds;
mod tables;
mod transitions;
mod zones;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dalsegno_format::bank::Bank;
use dalsegno_lang::{Checks, Registers};

use self::cache::Cache;
use self::draft::Draft;
use self::files::Files;
pub use self::input::InputKind;
use crate::Message;
use crate::project::{Source, keys};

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
    files: Vec<PathBuf>,
    registers: Vec<String>,
}

impl Builder {
    /// As [`build`]. A failure holds at least one error, with the warnings so far.
    pub fn build(&mut self, input: &Path, options: &Options) -> Result<Built, Vec<Message>> {
        self.files = vec![input.to_owned()];
        self.registers.clear();
        let (kind, path) = InputKind::of(input).map_err(|message| vec![message])?;
        let mut files = Files::beside(&path);
        let outcome = match kind {
            InputKind::Bank => {
                load(&path).map_err(|message| vec![message]).map(|bank| (bank, Vec::new(), Checks::default()))
            }
            InputKind::Project => input::project(&path, options, &mut files)
                .and_then(|(project, source)| assemble(project, &source, Registers::Declared, &mut files, self)),
            InputKind::Midi => {
                let (project, source) = input::bare_midi(&path, options, &mut files);
                assemble(project, &source, Registers::ByUse, &mut files, self)
            }
        };
        self.files = files.watched();
        let (bank, warnings, checks) = outcome?;
        self.cache.forget_unused();
        Ok(Built {
            bank: Arc::new(bank),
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

fn load(path: &Path) -> Result<Bank, Message> {
    let bytes = dalsegno_media::text::read_bytes(path, u64::MAX)?;
    Bank::from_bytes(Arc::new(bytes)).map_err(|error| Message::error(path.display(), error.to_string()))
}

fn assemble(
    mut project: keys::File,
    source: &Source,
    registers: Registers,
    files: &mut Files,
    builder: &mut Builder,
) -> Result<(Bank, Vec<Message>, Checks), Vec<Message>> {
    let mut draft = Draft::new(source, files, &builder.cache);
    draft.declare(&mut project);
    draft.add_about(&project.bank);
    draft.add_tables(&project);
    draft.add_mix(&project);
    draft.add_sample_options(&project.samples);
    draft.add_sounds(&project.sounds);
    draft.add_sequences(&project.sequences);
    draft.add_players(&project.players);
    draft.add_transitions(&project.transitions);
    let orchestra = draft.gather_instruments(&project);
    draft.stop_on_errors()?;

    let compiled = dalsegno_lang::compile(&mut draft.contents, &draft.programs, registers);
    builder.registers = draft.contents.registers.iter().map(|register| register.name.text().to_owned()).collect();
    let folder = &draft.files.folder;
    draft.messages.extend(compiled.messages.into_iter().map(|message| message.in_folder(folder)));
    draft.check_entry_labels(&project.transitions);
    draft.stop_on_errors()?;

    draft.add_reached_instruments(&orchestra, &compiled.reach);
    let encoded = draft.encode_samples();
    draft.stop_on_errors()?;

    draft.fit_zones(&encoded);
    let (resident, streamed) = draft.lay_out_samples(&encoded);
    draft.stop_on_errors()?;

    let bytes = draft.contents.to_file(&resident, &streamed);
    match Bank::from_bytes(Arc::new(bytes)) {
        Ok(bank) => Ok((bank, draft.messages, draft.checks)),
        Err(error) => Err(vec![Message::error(&source.name, format!("this makes no valid bank: {error}"))]),
    }
}

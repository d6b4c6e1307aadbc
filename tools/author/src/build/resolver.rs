//! Turns what a project writes into what it means: a name into an index, a path into a file, words into a time.

use dalsegno_format::bank::{Duration, Index};
use dalsegno_lang::{Owner, Program, ScriptFile};
use dalsegno_media::text;

use super::commands::Commands;
use super::files::{Files, Found, Missing};
use super::messages::Messages;
use super::names::{Kind, Names};
use crate::project::keys;
use crate::project::value::{At, Several, Table, Text, TextOr};

/// The longest fade or wait, in seconds.
const LONGEST: f64 = 3600.0;

pub(super) struct Resolver<'a> {
    pub messages: Messages<'a>,
    pub files: &'a mut Files,
    pub commands: Commands<'a>,
    names: [Names; Kind::COUNT],
}

impl<'a> Resolver<'a> {
    /// Learns every table's names, so that anything can refer to anything. The tables are in the bank's order.
    pub fn new(project: &keys::File, messages: Messages<'a>, files: &'a mut Files) -> Self {
        let commands = Commands::new(messages.document);
        let mut resolver = Self { messages, files, commands, names: Default::default() };
        resolver.declare(Kind::Register, &project.registers);
        resolver.declare(Kind::Sound, &project.sounds);
        resolver.declare(Kind::Bus, &project.buses);
        resolver.declare(Kind::Snapshot, &project.snapshots);
        resolver.declare(Kind::Instrument, &project.instruments);
        resolver.declare(Kind::PitchMap, &project.pitchmaps);
        resolver.declare(Kind::Curve, &project.curves);
        resolver.declare(Kind::List, &project.lists);
        resolver.declare(Kind::Sequence, &project.sequences);
        resolver.declare(Kind::Player, &project.players);
        resolver
    }

    fn declare<T>(&mut self, kind: Kind, table: &Table<T>) {
        self.names[kind as usize] = self.names_of(table);
    }

    /// A table's names, with an error for each that is not distinct.
    pub fn names_of<T>(&mut self, table: &Table<T>) -> Names {
        let mut names = Names::default();
        for (name, _) in table.iter() {
            if let Err(fault) = names.add(name) {
                self.messages.error(&name.span, fault);
            }
        }
        names
    }

    /// Adds a name that no table of the project file has, and gives its index.
    pub fn add_name(&mut self, kind: Kind, name: &str) -> Result<Index, String> {
        let names = &mut self.names[kind as usize];
        names.add(name).map(|()| names.index_of(name).unwrap_or_default())
    }

    pub fn names(&self, kind: Kind) -> &Names {
        &self.names[kind as usize]
    }

    /// The index of what `name` refers to; or an error, and an index that is never used.
    pub fn index(&mut self, kind: Kind, name: &Text) -> Index {
        let names = &self.names[kind as usize];
        names.index_of(name).unwrap_or_else(|| {
            self.messages.report(|document| {
                let message = document.error(&name.span, format!("there is no {kind} called `{}`", name.value));
                message.suggesting(name, names.iter())
            });
            Index::MAX
        })
    }

    pub fn optional_index(&mut self, kind: Kind, name: &Option<Text>) -> Option<Index> {
        name.as_ref().map(|name| self.index(kind, name))
    }

    pub fn find(&mut self, written: &Text) -> Option<Found> {
        self.files.find(written).map_err(|missing| self.missing(written, &missing)).ok()
    }

    pub fn expand(&mut self, written: &Text, extensions: &[&str]) -> Vec<Found> {
        self.files.expand(written, extensions).map_err(|missing| self.missing(written, &missing)).unwrap_or_default()
    }

    fn missing(&mut self, written: &Text, missing: &Missing) {
        self.messages.report(|document| missing.message(document, &written.span));
    }

    /// Seconds, or a time in the language's words.
    pub fn duration(&mut self, written: &At<TextOr<f64>>) -> Option<Duration> {
        let outcome = match &written.value {
            TextOr::Value(seconds) if (0.0..=LONGEST).contains(seconds) => Ok(Duration::from_seconds(*seconds)),
            TextOr::Value(seconds) => Err(format!("a time is 0 to {LONGEST} seconds, not {seconds}")),
            TextOr::Text(text) => dalsegno_lang::parse_time(text),
        };
        outcome.map_err(|fault| self.messages.error(&written.span, fault)).ok()
    }

    /// Reads the `.dsg` files of one owner, and its commands in the project file.
    pub fn program(&mut self, owner: Owner, scripts: &Several<String>, commands: &Option<Text>) -> Program {
        let mut program = Program::new(owner);
        for written in scripts.iter() {
            for Found { name, path } in self.expand(written, &["dsg"]) {
                program.files.extend(
                    self.messages.keep(text::read(&path)).map(|text| ScriptFile::whole(name, text::composed(&text))),
                );
            }
        }
        program.files.extend(commands.iter().map(|written| self.commands.script(written)));
        program
    }
}

//! A bank in the making. Each kind of table adds itself in a file of its own, and goes on past errors to find more.

use std::collections::HashSet;
use std::ops::Range;

use dalsegno_format::bank::{About, Bus, Contents, Index, Profile};
use dalsegno_format::name::NameId;
use dalsegno_lang::{Checks, Owner, Program, ScriptFile};
use dalsegno_media::text;

use super::cache::Cache;
use super::files::{Files, Found, Missing};
use super::mix;
use super::names::{Kind, Names};
use super::samples::Samples;
use crate::Message;
use crate::project::value::{Several, Table, Text};
use crate::project::{MAX_ERRORS, Source, keys};

/// The PlayStation's sound chip has this many voices.
const PS1_VOICES: u32 = 24;

pub(super) struct Draft<'a> {
    pub source: &'a Source,
    pub files: &'a mut Files,
    pub cache: &'a Cache,
    pub contents: Contents,
    pub programs: Vec<Program>,
    pub samples: Samples,
    pub checks: Checks,
    pub messages: Vec<Message>,
    names: [Names; Kind::COUNT],
    errors: usize,
}

impl<'a> Draft<'a> {
    pub fn new(source: &'a Source, files: &'a mut Files, cache: &'a Cache) -> Self {
        let (contents, programs, samples, checks, messages, names, errors) = Default::default();
        Self { source, files, cache, contents, programs, samples, checks, messages, names, errors }
    }

    /// Puts every table in the bank's order and learns its names, so that anything can refer to anything.
    pub fn declare(&mut self, project: &mut keys::File) {
        drop_templates(&mut project.sounds, |sound| &sound.extends, keys::Sound::is_empty);
        drop_templates(&mut project.sequences, |sequence| &sequence.extends, keys::Sequence::is_empty);
        drop_templates(&mut project.instruments, |instrument| &instrument.extends, keys::Instrument::is_incomplete);
        self.order_buses(&mut project.buses, Bus::standard());
        self.declare_all(Kind::Register, &project.registers);
        self.declare_all(Kind::Sound, &project.sounds);
        self.declare_all(Kind::Bus, &project.buses);
        self.declare_all(Kind::Snapshot, &project.snapshots);
        self.declare_all(Kind::Instrument, &project.instruments);
        self.declare_all(Kind::PitchMap, &project.pitchmaps);
        self.declare_all(Kind::Curve, &project.curves);
        self.declare_all(Kind::List, &project.lists);
        self.declare_all(Kind::Sequence, &project.sequences);
        self.declare_all(Kind::Player, &project.players);
    }

    fn declare_all<T>(&mut self, kind: Kind, table: &Table<T>) {
        self.names[kind as usize] = self.names_of(table);
    }

    /// A table's names, with an error for each that is not distinct.
    pub fn names_of<T>(&mut self, table: &Table<T>) -> Names {
        let mut names = Names::default();
        for (name, _) in table.iter() {
            if let Err(fault) = names.add(name) {
                self.error(&name.span, fault);
            }
        }
        names
    }

    pub fn add_about(&mut self, bank: &keys::Bank) {
        let (profile, usual) = match bank.profile {
            keys::Profile::Modern => (Profile::Modern, About::default().voices),
            keys::Profile::Ps1 => (Profile::Ps1, PS1_VOICES),
        };
        if let Some(voices) = bank.voices.as_ref().filter(|voices| profile == Profile::Ps1 && voices.value > usual) {
            self.error(&voices.span, format!("the `ps1` profile has {PS1_VOICES} voices at most"));
        }
        let voices = bank.voices.as_ref().map_or(usual, |voices| voices.value);
        if let Some(reserved) = bank.music_voices.as_ref().filter(|reserved| reserved.value > voices) {
            self.error(&reserved.span, format!("`music_voices` is more than the bank's {voices} voices"));
        }
        let music_voices = bank.music_voices.as_ref().map_or(voices / 2, |reserved| reserved.value);
        let room = bank.room.as_ref().map(mix::room);
        self.contents.about = About { name: bank.name.as_str().into(), voices, music_voices, profile, room };
    }

    pub fn names(&self, kind: Kind) -> &Names {
        &self.names[kind as usize]
    }

    /// The index of what `name` refers to; or an error, and an index that is never used.
    pub fn index(&mut self, kind: Kind, name: &Text) -> Index {
        self.names(kind).index_of(name).unwrap_or_else(|| {
            self.report(|draft| {
                let message = draft.source.error(&name.span, format!("there is no {kind} called `{}`", name.value));
                message.suggesting(name, draft.names(kind).iter())
            });
            Index::MAX
        })
    }

    pub fn optional_index(&mut self, kind: Kind, name: &Option<Text>) -> Option<Index> {
        name.as_ref().map(|name| self.index(kind, name))
    }

    pub fn error(&mut self, span: &Range<usize>, text: impl Into<String>) {
        self.report(|draft| draft.source.error(span, text));
    }

    pub fn warn(&mut self, span: &Range<usize>, text: impl Into<String>) {
        self.messages.push(self.source.warning(span, text));
    }

    /// Adds an error, which is not even made once there are too many.
    pub fn report(&mut self, error: impl FnOnce(&Self) -> Message) {
        self.errors += 1;
        if self.errors <= MAX_ERRORS {
            self.messages.push(error(self));
        }
    }

    /// Keeps a value, or reports why there is none.
    pub fn keep<T>(&mut self, outcome: Result<T, Message>) -> Option<T> {
        outcome.map_err(|error| self.report(|_| error)).ok()
    }

    /// Ends the build if anything is wrong. What several things inherit or share is said once.
    pub fn stop_on_errors(&mut self) -> Result<(), Vec<Message>> {
        let mut seen = HashSet::new();
        self.messages.retain(|message| seen.insert(message.clone()));
        if self.messages.iter().any(Message::is_error) { Err(std::mem::take(&mut self.messages)) } else { Ok(()) }
    }

    pub fn find(&mut self, written: &Text) -> Option<Found> {
        self.files.find(written).map_err(|missing| self.missing(written, &missing)).ok()
    }

    pub fn expand(&mut self, written: &Text, extensions: &[&str]) -> Vec<Found> {
        self.files.expand(written, extensions).map_err(|missing| self.missing(written, &missing)).unwrap_or_default()
    }

    fn missing(&mut self, written: &Text, missing: &Missing) {
        self.report(|draft| missing.message(draft.source, &written.span));
    }

    /// Reads the `.dsg` files of one owner.
    pub fn program(&mut self, owner: Owner, scripts: &Several<String>) -> Program {
        let mut program = Program::new(owner);
        for written in scripts.iter() {
            for Found { name, path } in self.expand(written, &["dsg"]) {
                program.files.extend(self.keep(text::read(&path)).map(|text| ScriptFile { name, text }));
            }
        }
        program
    }
}

/// Leaves out what is there only to be extended.
fn drop_templates<T>(table: &mut Table<T>, extends: fn(&T) -> &Option<Text>, is_incomplete: fn(&T) -> bool) {
    let extended: HashSet<_> =
        table.iter().flat_map(|(_, entry)| extends(entry)).map(|name| NameId::of(name)).collect();
    table.0.retain(|(name, entry)| !(is_incomplete(entry) && extended.contains(&NameId::of(name))));
}

//! The calls that are no commands, kept for an attached tool until the renderer says when they landed.

use std::sync::{Arc, OnceLock};

use super::banks::{Banks, Loaded};
use super::note::Note;
use super::outbox::Outbox;
use super::record::load_line;
use crate::protocol::Topic;
use crate::render::{Change, Job};
use crate::timeline::Call;

pub(super) enum Overheard {
    Call(Note),
    /// What a new engine would have to be given before this save.
    Opening(Vec<Note>, Arc<OnceLock<Vec<u8>>>),
}

impl Note {
    /// All that a save leaves out.
    pub(super) fn opening(banks: &Banks, outbox: &Outbox) -> Vec<Self> {
        let load =
            |it: &Loaded| Self { line: load_line(it), topic: Topic::Load(it.linked.about.name.id()), import: None };
        let imports = banks.imports.current().into_iter().map(|it| Self::of_import(&it.opened, banks));
        let silences = outbox.silences().map(|command| Self::plain(Call::Command(command).print(&banks.words)));
        banks.current().map(load).chain(imports).chain(silences).collect()
    }
}

pub(super) fn topic_of(change: &Change, banks: &Banks) -> Topic {
    match change {
        Change::Install(linked, _) => Topic::Load(linked.about.name.id()),
        Change::Feed(linked, _) => Topic::Import(linked.about.name.id()),
        Change::RemoveImport(name) => Topic::Unload(*name),
        Change::Remove(serial, _) => {
            banks.words.bank(*serial).map_or(Topic::Other, |it| Topic::Unload(it.about.name.id()))
        }
        Change::Job(job) => match &**job {
            Job::Reload { bank: Some(linked), .. } => Topic::Load(linked.about.name.id()),
            _ => Topic::Other,
        },
        _ => Topic::Other,
    }
}

//! The project file, `dalsegno.toml`: read, checked against its schema, and with every `extends` carried out.

mod conform;
mod extends;
pub(crate) mod keys;
#[cfg(test)]
mod manual;
mod patterns;
pub(crate) mod scales;
mod schema;
pub(crate) mod syntax;
pub(crate) mod value;
mod written;

use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(crate) use self::extends::parents_first;
pub(crate) use self::patterns::{Section, specificity};
pub use self::schema::json_schema;
pub(crate) use self::written::Written;
use crate::Message;

/// What a project's file is called.
pub const FILE_NAME: &str = "dalsegno.toml";

/// Errors reported at once. Past this they mostly repeat one mistake, and each costs a search for its line.
pub(crate) const MAX_ERRORS: usize = 100;

/// A project file's text, for messages that show a line of it.
#[derive(Debug, Default)]
pub(crate) struct Document {
    pub name: String,
    pub text: String,
    /// Its keys, once it has been read as a project.
    pub written: Written,
}

impl Document {
    pub fn error(&self, span: &Range<usize>, text: impl Into<String>) -> Message {
        self.place(Message::error(&self.name, text), span)
    }

    pub fn warning(&self, span: &Range<usize>, text: impl Into<String>) -> Message {
        self.place(Message::warning(&self.name, text), span)
    }

    /// A bare MIDI file stands for a project that has no text.
    fn place(&self, message: Message, span: &Range<usize>) -> Message {
        if self.text.is_empty() { message } else { message.showing(&self.text, span.clone()) }
    }
}

/// Reads a project file. Types and ranges are checked here; what names and paths refer to is not.
pub(crate) fn parse(
    name: String,
    text: String,
    files: &mut patterns::Expand<'_>,
) -> Result<(keys::File, Document), Vec<Message>> {
    let mut document = Document { name, text: dalsegno_media::text::composed(&text), ..Document::default() };
    let mended = syntax::mend(&mut document);
    let mut root = DeTable::parse(&mended).map_err(|error| vec![syntax::explain(&document, &error)])?;
    claim_snapshot_keys_for_buses(root.get_mut());
    let pass = |errors: Vec<Message>| if errors.is_empty() { Ok(()) } else { Err(errors) };
    pass(conform::check(&document, root.get_mut()))?;
    let mut errors = Vec::new();
    let patterns = [Section::Sounds, Section::Sequences].map(|section| {
        let table = root.get_mut().get_mut(section.key()).and_then(table_mut);
        (section, table.map(|table| patterns::expand(&document, (section, table), files, &mut errors)))
    });
    pass(errors)?;
    pass(extends::resolve(&document, root.get_mut()))?;
    for (section, patterns) in patterns {
        if let Some(table) = root.get_mut().get_mut(section.key()).and_then(table_mut) {
            patterns.iter().flatten().for_each(|pattern| drop(table.remove(pattern.as_str())));
        }
    }
    document.written = Written::of(root.get_ref());
    gather_snapshot_buses(root.get_mut());
    match keys::File::deserialize(toml::de::Deserializer::from(root)) {
        Ok(file) => Ok((file, document)),
        Err(error) => Err(vec![document.error(&error.span().unwrap_or_default(), error.message())]),
    }
}

/// A snapshot's own keys; the rest name buses.
const SNAPSHOT_KEYS: [&str; 2] = ["fade", "room"];

fn table_mut<'a, 'text>(value: &'a mut Spanned<DeValue<'text>>) -> Option<&'a mut DeTable<'text>> {
    match value.get_mut() {
        DeValue::Table(table) => Some(table),
        _ => None,
    }
}

fn snapshots<'a, 'text>(root: &'a mut DeTable<'text>) -> impl Iterator<Item = &'a mut DeTable<'text>> {
    let section = root.get_mut("snapshots").and_then(table_mut);
    section.into_iter().flat_map(|section| section.iter_mut()).filter_map(|(_, snapshot)| table_mut(snapshot))
}

/// Where a bus is called `room` or `fade`, a table under that key means the bus. Names ignore case and keys do not.
fn claim_snapshot_keys_for_buses(root: &mut DeTable<'_>) {
    for key in SNAPSHOT_KEYS {
        if root.get("buses").and_then(|buses| buses.get_ref().get(key)).is_none() {
            continue;
        }
        for snapshot in snapshots(root).filter(|snapshot| snapshot.get(key).is_some_and(|v| v.get_ref().is_table())) {
            if let Some((old, value)) = snapshot.remove_entry(key) {
                snapshot.insert(Spanned::new(old.span(), key.to_uppercase().into()), value);
            }
        }
    }
}

/// Does what `#[serde(flatten)]` would, which loses spans.
fn gather_snapshot_buses(root: &mut DeTable<'_>) {
    for snapshot in snapshots(root) {
        gather(snapshot, "buses", |key, _| !SNAPSHOT_KEYS.contains(&key));
        let buses = snapshot.get_mut("buses").and_then(table_mut).into_iter().flat_map(|buses| buses.iter_mut());
        for change in buses.filter_map(|(_, change)| table_mut(change)) {
            gather(change, "effects", |key, value| key != "sends" && value.is_table());
        }
    }
}

/// Moves some of a table's entries into a table of their own inside it.
fn gather(table: &mut DeTable<'_>, under: &'static str, goes: fn(&str, &DeValue<'_>) -> bool) {
    let (gathered, own) =
        std::mem::take(table).into_iter().partition::<Vec<_>, _>(|(key, value)| goes(key.get_ref(), value.get_ref()));
    table.extend(own);
    table.insert(Spanned::new(0..0, under.into()), Spanned::new(0..0, DeValue::Table(gathered.into_iter().collect())));
}

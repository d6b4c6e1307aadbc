//! Turns `[sequences."seg/*.mid"]` into a sequence for each file, and likewise for sounds. It comes before `extends`, so
//! that those can be extended too.

use std::collections::HashMap;

use dalsegno_format::name::NameId;
use dalsegno_media::audio;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::extends::inherit;
use super::value::{At, Text};
use super::{Document, table_mut};
use crate::Message;

/// Gives the files that a path or glob matches: whether each is MIDI, and its path in the project. Past the limit
/// on errors, a failure has no message.
pub(crate) type Expand<'a> = dyn FnMut(&Document, Section, &Text) -> Result<Vec<(bool, String)>, Option<Message>> + 'a;

/// A table whose keys may stand for files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    Sounds,
    Sequences,
}

impl Section {
    pub fn key(self) -> &'static str {
        match self {
            Self::Sounds => "sounds",
            Self::Sequences => "sequences",
        }
    }
}

/// Orders paths and globs: a plain path is the most specific, and then the glob that spells out the most.
pub(crate) fn specificity(pattern: &str) -> (bool, usize) {
    (!pattern.contains(['*', '?']), pattern.chars().filter(|letter| !matches!(letter, '*' | '?')).count())
}

/// Whether an entry's key stands for files rather than being its name.
fn is_pattern(section: Section, name: &str, entry: &Spanned<DeValue<'_>>) -> bool {
    let has = |key: &str| entry.get_ref().get(key).is_some();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let names_a_file = extension.len() >= 3 && extension.starts_with(|letter: char| letter.is_ascii_alphabetic());
    let is_glob = name.contains(['*', '?']);
    match section {
        // Such names as `ui/click`, `door.open` and `what?` are those of sounds and of lines.
        Section::Sounds => {
            let names_audio = audio::EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
            let plays_others = ["script", "layers", "blend", "scatter"].into_iter().any(has);
            (name.contains('*') || names_audio && !plays_others) && !has("samples")
        }
        Section::Sequences => {
            is_glob || ((names_a_file || name.contains('/')) && !["midi", "stems", "bars"].into_iter().any(has))
        }
    }
}

/// Gives the patterns, whose own tables stay for others to extend. Where an entry is also declared by name, its keys win.
pub(super) fn expand(
    document: &Document,
    (section, entries): (Section, &mut DeTable<'_>),
    files: &mut Expand<'_>,
    errors: &mut Vec<Message>,
) -> Vec<String> {
    let mut patterns: Vec<_> =
        entries.iter().filter(|(key, value)| is_pattern(section, key.get_ref(), value)).collect();
    patterns.sort_by_key(|(key, _)| (std::cmp::Reverse(specificity(key.get_ref())), key.span().start));
    let patterns: Vec<_> = patterns.into_iter().map(|(key, value)| (key.clone(), value.clone())).collect();
    let mut spellings: HashMap<_, _> = entries.keys().map(|key| (NameId::of(key.get_ref()), key.clone())).collect();
    let mut taken = HashMap::<NameId, String>::new();
    for (key, options) in &patterns {
        let pattern = At { value: key.get_ref().to_string(), span: key.span() };
        for (is_midi, path) in
            files(document, section, &pattern).map_err(|error| errors.extend(error)).unwrap_or_default()
        {
            let stem = dalsegno_media::text::stem(&path);
            let id = NameId::of(&stem);
            if let Some(other) = taken.insert(id, path.clone()).filter(|other| *other != path) {
                let error =
                    document.error(&pattern.span, format!("`{path}` and `{other}` would both be called `{stem}`"));
                errors
                    .push(error.with_help("rename one of the files, or narrow the pattern so that it finds only one"));
                continue;
            }
            let text = |text: &str| Spanned::new(key.span(), text.to_owned().into());
            let value = |value| Spanned::new(key.span(), value);
            let file = value(DeValue::String(path.into()));
            let content = match is_midi {
                _ if section == Section::Sounds => (text("samples"), file),
                true => (text("midi"), file),
                false => (text("stems"), value(DeValue::Table([(text(&stem), file)].into_iter().collect()))),
            };
            let name = spellings.entry(id).or_insert_with(|| text(&stem)).clone();
            let own = entries.entry(name).or_insert_with(|| value(DeValue::Table(DeTable::new())));
            if let (Some(own), Some(options)) = (table_mut(own), options.get_ref().as_table()) {
                inherit(own, [content].into_iter().collect());
                inherit(own, options.clone());
            }
        }
    }
    patterns.into_iter().map(|(key, _)| key.into_inner().into_owned()).collect()
}

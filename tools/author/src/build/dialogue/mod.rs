//! Dialogue: a sound in the main bank for each line of a table, and a bank of recordings for each language.

mod banks;
mod lacks;
mod table;
mod takes;

use std::collections::HashSet;

use dalsegno_format::bank::{Bus, Contents, Dialogue, DialogueLine, Index, MAX_LANGUAGES, Repeat, Sound};
use dalsegno_format::name::NameId;
use dalsegno_media::text;

pub(super) use self::banks::build_languages;
pub use self::lacks::Lack;
use self::table::Row;
use self::takes::{KEY, Keys, LANGUAGE};
use super::files::Found;
use super::messages::Messages;
use super::names::Kind;
use super::resolver::Resolver;
use crate::Message;
use crate::project::value::{Table, Text};
use crate::project::{Document, keys};

/// A project's lines.
#[derive(Default)]
pub(super) struct Lines {
    languages: Vec<String>,
    /// Each with the index of its sound.
    rows: Vec<(Index, Row)>,
    /// For each language that is spoken, each line's files.
    takes: Vec<Vec<Vec<Found>>>,
    pub lacks: Vec<Lack>,
}

/// Takes out the sound that lines extend, which is no sound of the bank's.
pub(super) fn take_template(messages: &mut Messages, project: &mut keys::File) -> Option<(Text, keys::Sound)> {
    let name = project.dialogue.as_ref()?.extends.as_ref()?;
    let Some(at) = project.sounds.iter().position(|(own, _)| NameId::of(own) == NameId::of(name)) else {
        let known = project.sounds.iter().map(|(own, _)| own.as_str());
        let fault = format!("there is no sound called `{}`", name.value);
        messages.report(|document| document.error(&name.span, fault).suggesting(name, known));
        return None;
    };
    let template = &project.sounds[at].1;
    if !template.is_empty() || template.chain || template.tail.is_some() {
        messages
            .error(&name.span, "the sound that lines extend holds only settings: it cannot play anything, or chain");
    }
    Some(project.sounds.0.remove(at))
}

impl Lines {
    /// Reads the table and finds the files. Each key becomes the name of a sound.
    pub fn read(resolver: &mut Resolver, project: &keys::File) -> Option<Self> {
        let written = project.dialogue.as_ref()?;
        let languages = languages(resolver, written)?;
        let file = resolver.find(&written.lines)?;
        let table = Document {
            text: resolver.messages.keep(text::read(&file.path))?,
            name: file.path.display().to_string(),
            ..Document::default()
        };
        let mut lines =
            Self { languages: languages.iter().map(|&language| language.into()).collect(), ..Self::default() };
        for row in table::read(&table, &languages, &mut resolver.messages) {
            match sound_for(resolver, &project.sounds, &row.key) {
                Ok(sound) => lines.rows.push((sound, row)),
                Err(fault) => resolver.messages.report(|_| table.error(&row.span, fault)),
            }
        }
        let keys = Keys::new(lines.rows.iter().map(|(_, row)| row.key.as_str()));
        for language in written.languages.iter() {
            let found = keys.find(resolver.files, &written.audio.replace(LANGUAGE, language));
            let strays: Vec<_> = found.strays.into_iter().map(|file| file.name).collect();
            if !strays.is_empty() {
                let text =
                    format!("these files of `{}` belong to no line: {}", language.value, lacks::some_of(&strays));
                resolver.messages.all.push(Message::warning(&table.name, text));
            }
            lines.takes.push(found.by_line);
        }
        lines.lacks = lines.find_lacks();
        let warnings = lines.lacks.iter().map(|lack| lack.warning(&table.name, lines.rows.len(), languages[0]));
        resolver.messages.all.extend(warnings);
        Some(lines)
    }

    /// A line that has text in no language, such as a grunt, lacks none.
    fn find_lacks(&self) -> Vec<Lack> {
        let mut lacks = Vec::new();
        for (at, language) in self.languages.iter().enumerate() {
            let mut add = |kind, is_lacking: &dyn Fn(usize, &Row) -> bool| {
                let rows = self.rows.iter().enumerate().filter(|(line, (_, row))| is_lacking(*line, row));
                let keys: Vec<_> = rows.map(|(_, (_, row))| row.key.clone()).collect();
                lacks.extend((!keys.is_empty()).then(|| Lack { language: language.clone(), kind, keys }));
            };
            add("audio", &|line, _| self.takes.get(at).is_some_and(|takes| takes[line].is_empty()));
            add("text", &|_, row| row.texts[at].is_empty() && row.texts.iter().any(|text| !text.is_empty()));
        }
        lacks
    }

    /// The sounds that are lines.
    pub fn sounds(&self) -> HashSet<Index> {
        self.rows.iter().map(|(sound, _)| *sound).collect()
    }

    /// Adds the lines, and a sound like `template` for each that has no entry of its own. They have no samples yet.
    pub fn add_to(&self, contents: &mut Contents, template: &Sound) {
        let mut lines = Vec::new();
        for (index, Row { key, speaker, texts, .. }) in &self.rows {
            if *index as usize == contents.sounds.len() {
                contents.sounds.push(Sound { name: key.as_str().into(), repeat: Repeat::Once, ..template.clone() });
            }
            contents
                .sounds
                .get_mut(*index as usize)
                .into_iter()
                .for_each(|sound| _ = sound.bus.get_or_insert(Bus::VOICE));
            lines.push(DialogueLine { sound: *index, speaker: speaker.clone(), texts: texts.clone() });
        }
        lines.sort_by_key(|line| line.sound);
        let languages = self.languages.iter().map(|language| language.as_str().into()).collect();
        contents.dialogue = Dialogue { languages, spoken: self.takes.len() as u8, lines };
    }
}

/// Those that are spoken and then the rest, if the keys make sense.
fn languages<'a>(resolver: &mut Resolver, written: &'a keys::Dialogue) -> Option<Vec<&'a str>> {
    let all: Vec<_> = written.languages.iter().chain(written.subtitles.iter()).collect();
    let mut seen = HashSet::from(["key".to_owned(), "speaker".to_owned()]);
    let is_wrong = |name: &&&Text| !Dialogue::is_language(name) || !seen.insert(name.to_lowercase().replace('_', "-"));
    let (span, fault) = if let Some(name) = all.iter().find(is_wrong) {
        (
            &name.span,
            "each language needs a name of its own, of up to 32 letters, digits and dashes, such as `pt-BR`".into(),
        )
    } else if written.languages.is_empty() || all.len() > MAX_LANGUAGES {
        (&written.lines.span, format!("dialogue needs 1 to {MAX_LANGUAGES} `languages`"))
    } else if written.audio.matches(KEY).count() != 1 {
        (&written.audio.span, format!("this needs `{KEY}` once, as in \"vo/{LANGUAGE}/{KEY}.*\""))
    } else if written.languages.len() > 1 && !written.audio.contains(LANGUAGE) {
        (&written.audio.span, format!("this needs `{LANGUAGE}`, or every language would have the same files"))
    } else {
        return Some(all.into_iter().map(|name| name.as_str()).collect());
    };
    resolver.messages.error(span, fault);
    None
}

/// The index of the sound that a line is: its entry in `[sounds]`, or else a new one.
fn sound_for(resolver: &mut Resolver, sounds: &Table<keys::Sound>, key: &str) -> Result<Index, String> {
    let Some(index) = resolver.names(Kind::Sound).index_of(key) else { return resolver.add_name(Kind::Sound, key) };
    match sounds.get(index as usize) {
        Some((_, own)) if own.samples.is_empty() && !own.chain => Ok(index),
        _ => Err(format!("`{key}` is also a sound with `samples` or `chain`; a line's entry in [sounds] has neither")),
    }
}

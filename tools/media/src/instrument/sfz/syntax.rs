//! SFZ text as headers and opcodes, with its comments, defines and includes resolved.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::paths::locate;
use crate::{Message, text};

/// Includes inside includes. Libraries use three or four; a file that includes itself stops here.
const MAX_INCLUDE_DEPTH: usize = 32;
/// Includes in all. Libraries that include a file for each key and layer have a few thousand.
const MAX_INCLUDES: usize = 20_000;
/// The bytes in a name or a value, after its defines are filled in: the longest path.
const MAX_WORD: usize = 4096;
/// The bytes in the name of a define.
const MAX_DEFINE_NAME: usize = 128;

/// Before any other word, a `<` that is not closed is only prose.
const HEADERS: [&str; 7] = ["control", "global", "master", "group", "region", "curve", "effect"];

/// Where something is written.
#[derive(Clone)]
pub struct Place<'a> {
    file: &'a str,
    source: &'a str,
    span: Range<usize>,
}

impl Place<'_> {
    pub fn warning(&self, text: impl Into<String>) -> Message {
        Message::warning(self.file, text).showing(self.source, self.span.clone())
    }

    pub fn error(&self, text: impl Into<String>) -> Message {
        Message::error(self.file, text).showing(self.source, self.span.clone())
    }
}

pub enum Item {
    /// In lower case, without its brackets.
    Header(String),
    /// A name in lower case, and its value.
    Opcode(String, String),
    /// A word that is neither.
    Stray,
}

/// Takes each item as it is read.
pub type Sink<'a> = dyn FnMut(Item, &Place) -> Result<(), Message> + 'a;

/// The state that runs on from a file into its includes.
#[derive(Default)]
pub struct Scanner<'a> {
    /// Includes are found from the first file's folder, however deep they lie.
    folder: Option<&'a Path>,
    defines: HashMap<String, String>,
    /// Each include by the name that it was given.
    folders: text::Folders,
    found: HashMap<String, PathBuf>,
    includes: usize,
    /// All that has been read or filled in.
    bytes: usize,
}

impl<'a> Scanner<'a> {
    /// Reads `source`, and returns the files that it included.
    pub fn run(file: &str, source: &str, folder: Option<&'a Path>, sink: &mut Sink) -> Result<Vec<PathBuf>, Message> {
        let mut scanner = Self { folder, bytes: source.len(), ..Self::default() };
        scanner.scan(file, source, 0, sink)?;
        Ok(scanner.found.into_values().collect())
    }

    fn scan(&mut self, file: &str, source: &str, depth: usize, sink: &mut Sink) -> Result<(), Message> {
        let mut rest = source.trim_start();
        while !rest.is_empty() {
            let start = source.len() - rest.len();
            let place = |length| Place { file, source, span: start..start + length };
            let word = &rest[..rest.find(|c: char| c.is_whitespace() || c == '=' || c == '<').unwrap_or(rest.len())];
            let length = if rest.starts_with("/*") {
                rest.find("*/").ok_or_else(|| place(2).error("this comment is never closed"))? + 2
            } else if rest.starts_with('/') {
                rest.find('\n').unwrap_or(rest.len())
            } else if let Some(header) = rest.strip_prefix('<') {
                let end = header.find(['>', '<', '\n']).map(|end| end + 1).filter(|end| rest[*end..].starts_with('>'));
                let name = header.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
                let (item, length) = match end {
                    Some(end) => (Item::Header(rest[1..end].trim().to_lowercase()), end + 1),
                    None if HEADERS.iter().any(|known| name.eq_ignore_ascii_case(known)) => {
                        return Err(place(1).error("this header lacks its `>`"));
                    }
                    None => (Item::Stray, 1),
                };
                sink(item, &place(length))?;
                length
            } else if word.eq_ignore_ascii_case("#define") {
                let length = word.len() + value_length(&rest[word.len()..]);
                self.define(rest[word.len()..length].trim(), &place(length))?;
                length
            } else if rest.get(..8).is_some_and(|directive| directive.eq_ignore_ascii_case("#include")) {
                let (name, length) =
                    quoted(&rest[8..]).ok_or_else(|| place(8).error("the file's name needs quotes"))?;
                self.include(name, &place(8 + length), depth, sink)?;
                8 + length
            } else if let Some(after) = rest[word.len()..].trim_start_matches([' ', '\t']).strip_prefix('=') {
                let value = after[..value_length(after)].trim_end();
                let place = place(rest.len() - after.len() + value.len());
                let name = self.fill_in(word, &place)?.to_lowercase();
                sink(Item::Opcode(name, self.fill_in(value.trim_start(), &place)?), &place)?;
                place.span.len()
            } else {
                sink(Item::Stray, &place(word.len()))?;
                word.len()
            };
            rest = rest[length..].trim_start();
        }
        Ok(())
    }

    fn define(&mut self, definition: &str, place: &Place) -> Result<(), Message> {
        let (name, value) = definition.split_once(char::is_whitespace).unwrap_or((definition, ""));
        if !name.starts_with('$') || !(2..=MAX_DEFINE_NAME).contains(&name.len()) {
            let rule = format!("a define needs a name that starts with `$` and has at most {MAX_DEFINE_NAME} letters");
            return Err(place.error(rule));
        }
        let value = self.fill_in(value.trim(), place)?;
        self.defines.insert(name.to_owned(), value);
        Ok(())
    }

    fn include(&mut self, name: &str, place: &Place, depth: usize, sink: &mut Sink) -> Result<(), Message> {
        self.includes += 1;
        if depth >= MAX_INCLUDE_DEPTH {
            let excess = place.error(format!("includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}"));
            return Err(excess.with_help("see whether a file includes itself"));
        } else if self.includes > MAX_INCLUDES {
            return Err(place.error(format!("there are more than the limit of {MAX_INCLUDES} includes")));
        }
        let folder = self.folder.ok_or_else(|| place.error("text that is not in a file can include no other"))?;
        let name = self.fill_in(name, place)?;
        let path = self.found.entry(name).or_insert_with_key(|name| locate(&mut self.folders, folder, name)).clone();
        let source = text::read(&path).map_err(|error| cannot_use(&error, place))?;
        self.count(source.len(), place)?;
        self.scan(&path.display().to_string(), &source, depth + 1, sink)
    }

    /// Replaces each `$NAME` by its value. The longest name wins, so `$KEY_b.wav` can mean `$KEY`.
    fn fill_in(&mut self, written: &str, place: &Place) -> Result<String, Message> {
        let (mut filled, mut rest) = (String::new(), written);
        while let Some(start) = rest.find('$').filter(|_| filled.len() <= MAX_WORD) {
            filled.push_str(&rest[..start]);
            rest = &rest[start..];
            let longest = rest.bytes().take(MAX_DEFINE_NAME).skip(1).take_while(|byte| *byte != b'$').count() + 1;
            let known = (2..=longest).rev().find_map(|length| Some((length, self.defines.get(rest.get(..length)?)?)));
            let (length, value) = known.map_or((1, "$"), |(length, value)| (length, value));
            filled.push_str(value);
            rest = &rest[length..];
        }
        filled.push_str(rest);
        if filled.len() > MAX_WORD {
            return Err(place.error(format!("this is longer than the limit of {MAX_WORD} bytes")));
        }
        self.count(filled.len().saturating_sub(written.len()), place)?;
        Ok(filled)
    }

    fn count(&mut self, bytes: usize, place: &Place) -> Result<(), Message> {
        self.bytes += bytes;
        if self.bytes as u64 > text::MAX_TEXT_BYTES {
            let limit = text::MAX_TEXT_BYTES >> 20;
            return Err(place.error(format!("with its includes and defines the text passes the limit of {limit} MiB")));
        }
        Ok(())
    }
}

/// Restates an error about another file at the place that names it.
pub fn cannot_use(error: &Message, place: &Place) -> Message {
    let restated = place.error(format!("{}: {}", error.location(), error.text));
    error.help.iter().fold(restated, Message::with_help)
}

/// A value may hold spaces, so it runs to the next opcode, header, directive or comment, or to the end of the line.
fn value_length(text: &str) -> usize {
    let (mut word_start, mut after_space) = (None, false);
    for (at, letter) in text.char_indices() {
        let next = &text[at..];
        let directive = after_space && (next.starts_with("#define") || next.starts_with("#include"));
        let comment = next.starts_with("/*") || next.starts_with("//");
        match (letter, word_start) {
            ('\n' | '<', _) => return at,
            _ if directive || comment => return at,
            ('=', Some(start)) => return start,
            _ if after_space && !letter.is_whitespace() => word_start = Some(at),
            _ => {}
        }
        after_space = letter.is_whitespace();
    }
    text.len()
}

/// The name in quotes at the start of `text`, and the length up to its closing quote.
fn quoted(text: &str) -> Option<(&str, usize)> {
    let inside = text.trim_start_matches([' ', '\t', '\u{a0}']).strip_prefix(['"', '“'])?;
    let (end, quote) = inside.match_indices(['"', '”', '\n']).next().filter(|(_, quote)| *quote != "\n")?;
    Some((&inside[..end], text.len() - inside.len() + end + quote.len()))
}

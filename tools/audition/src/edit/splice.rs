//! Changes one value of a TOML text, and no other byte.
//!
//! `toml_edit` says where things lie and spells the keys. The text is then spliced, since printing a whole document
//! would change its line ends and gather its dotted keys.

use std::ops::Range;

use dalsegno_format::name::NameId;
use dalsegno_media::text::composed;
use toml_edit::{Document, Item, Key};

/// One step from a table or an array to what it holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    /// The effect that goes by this name.
    Effect(String),
    Item(usize),
}

/// Why a text was left as it is.
pub type Refusal = &'static str;

const OTHER_SHAPE: Refusal = "it is written in a way that cannot be edited here";

pub fn parse(text: &str) -> Result<Document<String>, Refusal> {
    // A project may hold Windows paths, which TOML takes for escapes. No byte moves.
    let parsed = Document::parse(text.to_owned()).or_else(|_| Document::parse(text.replace('\\', "/")));
    parsed.map_err(|_| "the file is not valid TOML just now")
}

fn is_same(written: &str, name: &str) -> bool {
    NameId::of(&composed(written)) == NameId::of(name)
}

/// With its key, as that is written.
fn child<'a>(item: &'a Item, step: &Step) -> Option<(&'a str, &'a Item)> {
    match step {
        Step::Key(name) => item.as_table_like()?.iter().find(|(key, _)| is_same(key, name)),
        Step::Item(index) => Some(("", item.get(*index)?)),
        Step::Effect(name) => {
            let mut effects = (0..).map_while(|index| item.get(index)).chain([item]);
            let goes_by = |effect: &'a Item| effect.get("name").or(effect.get("type"))?.as_str();
            effects.find(|effect| goes_by(effect).is_some_and(|it| is_same(it, name))).map(|effect| ("", effect))
        }
    }
}

/// The root, and as much of the path as the text has.
fn walk<'a>(root: &'a Item, path: &[Step]) -> Vec<(&'a str, &'a Item)> {
    let mut steps = path.iter();
    std::iter::successors(Some(("", root)), |(_, item)| child(item, steps.next()?)).collect()
}

fn is_dotted(item: &Item) -> bool {
    item.as_table_like().is_some_and(|table| table.is_dotted())
}

fn span_of(item: &Item) -> Option<Range<usize>> {
    item.as_value().filter(|_| !is_dotted(item))?.span()
}

/// Where a table's last value ends. With `sections`, those under headers of their own count too.
fn last_end(item: &Item, sections: bool) -> Option<usize> {
    let end = |item: &Item| match span_of(item) {
        Some(span) => Some(span.end),
        None if is_dotted(item) => last_end(item, sections),
        None => last_end(item, sections).or(item.span().map(|span| span.end)).filter(|_| sections),
    };
    let listed = (0..).map_while(|index| item.get(index));
    listed.chain(item.as_table_like().into_iter().flat_map(|it| it.iter().map(|(_, item)| item))).filter_map(end).max()
}

fn spliced(text: &str, range: Range<usize>, with: &str) -> String {
    [&text[..range.start], with, &text[range.end..]].concat()
}

/// Adds lines after the one that holds `at`, indented as that is.
fn with_lines(text: &str, at: usize, lines: &[&str]) -> String {
    let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..];
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    let end = text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let line = |line: &&str| [newline, if line.is_empty() { "" } else { indent }, line].concat();
    spliced(text, end..end, &lines.iter().map(line).collect::<String>())
}

fn dotted(keys: &[&str]) -> String {
    keys.iter().map(|key| Key::new(*key).display_repr().into_owned()).collect::<Vec<_>>().join(".")
}

/// `a = { b = value }`
fn entry(keys: &[&str], value: &str) -> String {
    match keys {
        [first, rest @ ..] if !rest.is_empty() => format!("{} = {{ {} }}", dotted(&[first]), entry(rest, value)),
        _ => format!("{} = {value}", dotted(keys)),
    }
}

fn insert(text: &str, found: &[(&str, &Item)], rest: &[Step], value: &str) -> Option<String> {
    let rest = rest.iter().map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None });
    let (rest, (_, table)) = (rest.collect::<Option<Vec<_>>>()?, *found.last()?);
    let keys: Vec<_> = found.iter().map(|(key, _)| *key).collect();
    table.as_table_like()?;
    // Dotted keys are written out from the table that has braces or a header.
    let host = found.iter().rposition(|(_, item)| !is_dotted(item))?;
    let prefix: String = keys[host + 1..].iter().map(|key| dotted(&[key]) + ".").collect();
    let (line, end) = (prefix + &entry(&rest, value), last_end(table, false));
    let has_no_header = !is_dotted(table) && (found.len() == 1 || table.as_table().is_some_and(|it| it.is_implicit()));
    Some(match (found[host].1.is_inline_table(), end) {
        (true, Some(end)) => spliced(text, end..end, &format!(", {line}")),
        (true, None) => spliced(text, table.span()?, &format!("{{ {line} }}")),
        (false, _) if has_no_header => {
            let all = [&keys[1..], &rest].concat();
            let (header, rest) = all.split_at((found.len() - 1).max(2).min(all.len() - 1));
            let at = last_end(table, true).filter(|_| found.len() > 1).unwrap_or(text.trim_end().len());
            with_lines(text, at, &["", &format!("[{}]", dotted(header)), &entry(rest, value)])
        }
        (false, end) => with_lines(text, end.or(table.span().map(|span| span.end))?, &[&line]),
    })
}

/// Takes out a key or an item with its comma, or its whole line if that has nothing else.
fn remove(text: &str, (key, item): (&str, &Item), holder: &Item) -> Option<String> {
    let span = span_of(item)?;
    let key = holder.as_table_like().and_then(|table| table.get_key_value(key)?.0.span());
    let start = text[..key.unwrap_or(span.clone()).start].rfind(['{', '[', ',', '\n']).map_or(0, |at| at + 1);
    let past_blanks = |at: usize| text.len() - text[at..].trim_start_matches([' ', '\t']).len();
    let after = past_blanks(span.end);
    let next = if text[after..].starts_with(',') { past_blanks(after + 1) } else { after };
    let line_end = ["\r\n", "\n"].into_iter().find(|end| text[next..].starts_with(end));
    let range = match (text[..start].chars().next_back(), line_end) {
        (Some(','), _) => start - 1..span.end,
        (None | Some('\n'), Some(end)) => start..next + end.len(),
        _ => past_blanks(start)..next,
    };
    Some(spliced(text, range, ""))
}

/// Whether there is anything at a path.
pub fn has(text: &str, path: &[Step]) -> bool {
    parse(text).is_ok_and(|document| walk(document.as_item(), path).len() > path.len())
}

/// A value as it is written.
pub fn get<'a>(text: &'a str, path: &[Step]) -> Option<&'a str> {
    Some(&text[span_of(walk(parse(text).ok()?.as_item(), path).get(path.len())?.1)?])
}

/// Writes a value, with the tables that lead to it, or takes it out.
pub fn set(text: &str, path: &[Step], value: Option<&str>) -> Result<String, Refusal> {
    let document = parse(text)?;
    let found = walk(document.as_item(), path);
    let edited = match (found.get(path.len()), value) {
        (None, None) => return Ok(text.to_owned()),
        (None, Some(value)) => insert(text, &found, &path[found.len() - 1..], value),
        // In a snapshot, `lowpass` and `reverb` may be an effect's table or the bus's own number.
        (Some((_, old)), Some(value)) if old.is_table_like() && !value.starts_with(['{', '[']) => None,
        (Some((_, old)), Some(value)) => span_of(old).map(|span| spliced(text, span, value)),
        (Some(old), None) => remove(text, *old, found[found.len() - 2].1),
    };
    edited.filter(|edited| parse(edited).is_ok() && get(edited, path) == value).ok_or(OTHER_SHAPE)
}

/// Adds an item to the end of an array, which may be missing or be one table alone.
pub fn push(text: &str, path: &[Step], value: &str) -> Result<String, Refusal> {
    let document = parse(text)?;
    let Some(&(_, array)) = walk(document.as_item(), path).get(path.len()) else {
        return set(text, path, Some(&format!("[{value}]")));
    };
    let span = span_of(array).ok_or(OTHER_SHAPE)?;
    let edited = match array.as_array().map(|items| (last_end(array, false), items.trailing_comma())) {
        None => spliced(text, span.clone(), &format!("[{}, {value}]", &text[span])),
        Some((None, _)) => spliced(text, span.start + 1..span.start + 1, value),
        Some((Some(end), true)) if text[end..span.end].contains('\n') => with_lines(text, end, &[&format!("{value},")]),
        Some((Some(end), _)) => spliced(text, end..end, &format!(", {value}")),
    };
    parse(&edited).map_err(|_| OTHER_SHAPE).map(|_| edited)
}

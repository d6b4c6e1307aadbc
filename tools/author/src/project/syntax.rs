//! TOML as people type it.

use dalsegno_media::text;
use toml::de::DeTable;

use super::Document;
use crate::Message;

/// The text to parse. A word processor's quotes and dashes are mended only if it will not parse with them, since a
/// file's name may hold one.
pub(crate) fn mend(document: &mut Document) -> String {
    if !document.text.is_ascii() && DeTable::parse(&forward_slashes(&document.text)).is_err() {
        document.text = text::tidy(&document.text);
    }
    forward_slashes(&document.text)
}

/// Names the likely cause of a syntax error.
pub(crate) fn explain(document: &Document, error: &toml::de::Error) -> Message {
    let span = error.span().unwrap_or_default();
    let (before, after) = document.text.split_at(document.text.floor_char_boundary(span.start));
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    let line = &document.text[line_start..before.len() + after.find('\n').unwrap_or(after.len())];
    for (equals, _) in line.match_indices('=') {
        let value = line[equals + 1..].trim_start();
        if let Some(number) = with_decimal_comma(value) {
            let start = line_start + line.len() - value.len();
            return document
                .error(&(start..start + number.len()), format!("`{number}` has a decimal comma"))
                .with_help(format!("write `{}`", number.replace(',', ".")));
        }
    }
    let message = document.error(&span, error.message());
    if line.starts_with("```") {
        message.with_help("this line is Markdown: leave it out")
    } else if error.message().contains("must be quoted") {
        message.with_help("put text in quotes; write numbers with no unit, and with a digit on each side of a point")
    } else {
        message
    }
}

/// The number that `text` begins with, if it is written like `-0,5`.
pub(super) fn with_decimal_comma(text: &str) -> Option<&str> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let unsigned = text.trim_start_matches(['-', '+']);
    let whole = digits(unsigned);
    let fraction = digits(unsigned[whole..].strip_prefix(',')?);
    (whole > 0 && fraction > 0).then(|| &text[..text.len() - unsigned.len() + whole + 1 + fraction])
}

/// The keys whose text is no path, and keeps TOML's escapes.
const PROSE_KEYS: [&str; 3] = ["commands", "doc", "name"];

/// Turns the backslashes of Windows paths into slashes, so that `"sfx\new"` holds no line end. No byte moves.
fn forward_slashes(text: &str) -> String {
    let mended = mend_strings(text, false);
    if !text.contains("\\\"") {
        return mended;
    }
    // `\"` is either a quote or the end of a folder's path. Only parsing tells which.
    let with_folders = mend_strings(text, true);
    if DeTable::parse(&with_folders).is_ok() { with_folders } else { mended }
}

fn mend_strings(text: &str, may_end_in_backslash: bool) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['"', '\'', '#']) {
        mended.push_str(&rest[..start]);
        let key = key_at_end(&rest[..start]).unwrap_or_default();
        let is_prose = PROSE_KEYS.contains(&key);
        let (token, after) = rest[start..].split_at(token_length(&rest[start..], is_prose || !may_end_in_backslash));
        match token.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).filter(|inner| !inner.contains('"')) {
            Some(inner) if !is_prose || key != "commands" && names_a_file(inner) => mended.push_str(&mend_path(token)),
            _ => mended.push_str(token),
        }
        rest = after;
    }
    mended + rest
}

/// The bare key whose value comes next.
fn key_at_end(text: &str) -> Option<&str> {
    let key = text.trim_end().strip_suffix('=')?.trim_end();
    key.rsplit(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-')).next()
}

/// The length of the string or comment that `text` begins with.
fn token_length(text: &str, escapes_quotes: bool) -> usize {
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| text.starts_with(quote)).unwrap_or("\n");
    let escapes = quote == "\"\"\"" || (quote == "\"" && escapes_quotes);
    let mut at = quote.len();
    while let Some(rest) = text.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        if rest.starts_with(quote.as_bytes()) || (quote.len() == 1 && rest[0] == b'\n') {
            return at + quote.len();
        }
        at += if rest[0] == b'\\' && escapes { 2 } else { 1 };
    }
    text.len()
}

fn names_a_file(text: &str) -> bool {
    let is_extension = |end: &str| (2..=5).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_alphanumeric());
    text.ends_with('*') || text.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}

/// `\\` and `\u00e9` are escapes that someone meant, but for the two backslashes that begin a network path.
fn mend_path(token: &str) -> String {
    let mut mended = String::with_capacity(token.len());
    let mut rest = token;
    if let Some(share) = token.strip_prefix(r#""\\"#).filter(|share| !share.contains(r"\\")) {
        mended.push_str("\"//");
        rest = share;
    }
    while let Some((before, after)) = rest.split_once('\\') {
        let is_hex = |count: usize| after.get(1..=count).is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()));
        let meant =
            after.starts_with('\\') || (after.starts_with('u') && is_hex(4)) || (after.starts_with('U') && is_hex(8));
        mended.push_str(before);
        mended.push(if meant { '\\' } else { '/' });
        mended.push_str(&after[..usize::from(meant)]);
        rest = &after[usize::from(meant)..];
    }
    mended + rest
}

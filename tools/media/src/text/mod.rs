//! Files and text as people and their programs really save them.

mod encoding;
mod path;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

pub use self::path::{Entry, Folders, find_path, folded, name_text, unreadable};
use crate::Message;

/// The largest text file. An hour of recorded play is under a tenth of it.
pub const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Reads a text file in any common encoding. Every line end becomes `\n`.
pub fn read(path: &Path) -> Result<String, Message> {
    let bytes = read_bytes(path, MAX_TEXT_BYTES)?;
    let refuse = |what| Message::error(path.display(), what).with_help("save it as plain text");
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(refuse("this is a word processor's document or a ZIP archive, not plain text"));
    }
    let text = decode(&bytes);
    if text.starts_with("{\\rtf") {
        Err(refuse("this is rich text (RTF), not plain text"))
    } else if text.contains('\0') {
        Err(refuse("this is a binary file, not plain text"))
    } else {
        Ok(text)
    }
}

/// Reads a whole file, unless it has more than `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Message> {
    let unreadable = |error| path::unreadable(path, &error);
    let metadata = path.metadata().map_err(unreadable)?;
    if metadata.is_dir() {
        return Err(unreadable(io::ErrorKind::IsADirectory.into()));
    }
    check_size(path.display(), metadata.len(), limit)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    // A pipe has no size until it has been read.
    File::open(path).and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut bytes)).map_err(unreadable)?;
    check_size(path.display(), bytes.len() as u64, limit)?;
    if bytes.starts_with(b"version https://git-lfs.") {
        let pointer = Message::error(path.display(), "this is a Git LFS pointer, not the file that it stands for");
        return Err(pointer.with_help("run `git lfs pull`"));
    }
    Ok(bytes)
}

pub(crate) fn check_size(name: impl std::fmt::Display, size: u64, limit: u64) -> Result<(), Message> {
    if size <= limit {
        return Ok(());
    }
    let limit = if limit.is_multiple_of(1 << 20) { format!("{} MiB", limit >> 20) } else { format!("{limit} bytes") };
    Err(Message::error(name, format!("the file is larger than the limit of {limit}")))
}

/// Decodes the bytes of a text file. Every line end becomes `\n`.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding::decode(bytes).replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
    // Files joined end to end keep a byte order mark each, and DOS ended a file with Ctrl-Z.
    text.trim_end_matches(['\0', '\u{1a}']).replace('\u{feff}', "")
}

/// Decodes a name or a command from inside a binary file, and [tidies](tidy) it. It ends at its first NUL.
pub fn decode_field(bytes: &[u8]) -> String {
    let text = encoding::decode_field(bytes).replace("\r\n", "\n").replace('\r', "\n");
    tidy(text.split('\0').next().unwrap_or_default()).trim().to_owned()
}

/// Joins each accent to its letter, which a Mac keeps apart in file names. Unlike NFC it changes nothing else, so the
/// engine can tell from a name which hash its other form has.
pub fn composed(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for letter in text.chars() {
        let last = joined.chars().next_back().filter(|_| !letter.is_ascii());
        let whole = last.and_then(|last| unicode_normalization::char::compose(last, letter));
        if whole.is_some() {
            joined.pop();
        }
        joined.push(whole.unwrap_or(letter));
    }
    joined
}

/// The name that a file gives to what is made of it.
pub fn stem(path: impl AsRef<Path>) -> String {
    composed(&name_text(path.as_ref().file_stem().unwrap_or_default()))
}

/// Undoes what autocorrection and input methods do to commands: typographic quotes, dashes, spaces and full-width forms.
pub fn tidy(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let mut plain = String::with_capacity(text.len());
    for letter in text.nfc() {
        match letter {
            '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {}
            '“' | '”' | '„' | '‟' | '«' | '»' | '″' => plain.push('"'),
            '‘' | '’' | '‚' | '‛' | '′' => plain.push('\''),
            '\u{2010}'..='\u{2015}' | '−' => plain.push('-'),
            '≤' => plain.push_str("<="),
            '≥' => plain.push_str(">="),
            '≠' => plain.push_str("!="),
            '×' => plain.push('*'),
            '\u{ff01}'..='\u{ff5e}' => plain.push(char::from((u32::from(letter) - 0xfee0) as u8)),
            _ if letter.is_whitespace() && !letter.is_ascii() => plain.push(' '),
            _ => plain.push(letter),
        }
    }
    plain
}

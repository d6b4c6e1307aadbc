//! What each language lacks.

use serde::Serialize;

use crate::Message;

/// How many a warning names.
const NAMED: usize = 10;

/// The lines that one language has no audio for, or no text.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lack {
    /// The language.
    pub language: String,
    /// `audio` or `text`.
    pub kind: &'static str,
    /// In the order of the table.
    pub keys: Vec<String>,
}

impl Lack {
    pub(super) fn warning(&self, table: &str, lines: usize, first_language: &str) -> Message {
        let Self { language, kind, keys } = self;
        let text = format!("`{language}` lacks {kind} for {} of {lines} lines: {}", keys.len(), some_of(keys));
        let help = match (language == first_language, *kind) {
            (true, "audio") => "such a line is silent, and lasts as long as its text takes to read".into(),
            (true, _) => "such a line has an empty subtitle".into(),
            (false, _) => format!("`{first_language}` stands in"),
        };
        let more = if keys.len() > NAMED { "; `dalsegno check` lists them all" } else { "" };
        Message::warning(table, text).with_help(format!("{help}{more}"))
    }
}

/// The first few of many names.
pub(super) fn some_of(names: &[String]) -> String {
    let rest = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
    names[..names.len().min(NAMED)].join(", ") + &rest
}

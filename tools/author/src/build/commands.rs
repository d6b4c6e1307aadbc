//! Scripts that stand in the project file. Messages about them show its lines.

use std::path::Path;

use dalsegno_lang::ScriptFile;

use crate::Message;
use crate::project::Document;
use crate::project::value::Text;

pub(super) struct Commands<'a> {
    document: &'a Document,
    /// The project file's name in its folder.
    name: String,
    line_starts: Vec<usize>,
}

impl<'a> Commands<'a> {
    pub fn new(document: &'a Document) -> Self {
        let name = Path::new(&document.name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let ends = document.text.match_indices('\n').map(|(at, _)| at + 1);
        Self { document, name, line_starts: std::iter::once(0).chain(ends).collect() }
    }

    fn line_of(&self, byte: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= byte)
    }

    /// The value of a `commands` key, indented to its own column.
    pub fn script(&self, written: &Text) -> ScriptFile {
        let raw = self.document.text.get(written.span.clone()).unwrap_or_default();
        let inside = raw.strip_prefix("\"\"\"").or(raw.strip_prefix("'''"));
        // TOML drops a line's end that follows the opening quotes.
        let inside = inside.map(|text| text.strip_prefix("\r\n").or(text.strip_prefix('\n')).unwrap_or(text));
        let start = written.span.end - inside.map_or(raw.len().saturating_sub(1), str::len);
        let first = self.line_of(start);
        let indent = self.document.text[self.line_starts[first - 1]..start].chars().take(256).count();
        let (text, lines) = (" ".repeat(indent) + &written.value, first..=self.line_of(written.span.end - 1));
        ScriptFile { name: self.name.clone(), text, lines }
    }

    /// What a `tail` key stands for.
    pub fn for_tail(&self, tail: &Text) -> ScriptFile {
        let (quote, line) = (if tail.contains('"') { '\'' } else { '"' }, self.line_of(tail.span.start));
        let text = format!("on stop do play {quote}{}{quote}", tail.value);
        ScriptFile { name: self.name.clone(), text, lines: line..=line }
    }

    /// Shows the whole line of the project file, with its key and its quotes, where the compiler knew only a part.
    pub fn show_in_place(&self, message: Message) -> Message {
        let place = || {
            let ((part, span), (number, _)) = message.excerpt.as_ref().zip(message.line_column)?;
            let start = *self.line_starts.get(number - 1).filter(|_| message.file == self.name)?;
            let (line, indent) = (self.document.text[start..].lines().next()?, part.len() - part.trim_start().len());
            // What follows the fault may have been written with escapes.
            let lead = part.get(indent..span.end).filter(|_| line.contains('\\'));
            let found = line.rfind(part.trim()).or_else(|| line.find(lead?))?;
            Some((line, found + span.start.checked_sub(indent)?..found + span.end - indent, number))
        };
        match place() {
            Some((line, span, number)) => message.showing(line, span).on_line(number),
            None => message,
        }
    }
}

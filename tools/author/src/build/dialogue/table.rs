//! The table of lines: CSV, as spreadsheets save it.

use std::collections::HashMap;
use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};
use dalsegno_format::name::NameId;
use dalsegno_media::text;

use crate::Message;
use crate::build::messages::Messages;
use crate::project::Document;

/// A spreadsheet chooses by the user's region.
const DELIMITERS: [u8; 4] = *b",;\t|";

/// A title, notes and Excel's `sep=` line may stand above the header, in so many rows.
const ROWS_ABOVE: usize = 50;

pub(super) struct Row {
    pub key: String,
    pub speaker: String,
    /// One for each language.
    pub texts: Vec<String>,
    /// Where its key is written.
    pub span: Range<usize>,
}

struct Header {
    delimiter: u8,
    /// How many rows lie above the lines.
    rows: usize,
    /// Each column's name, as it is compared.
    names: Vec<String>,
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader =
        ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // With text in memory and rows of any length, nothing can fail.
    reader.into_records().flatten()
}

fn plain(name: &str) -> String {
    text::tidy(name).trim().to_lowercase().replace('_', "-")
}

impl Header {
    /// The first row that names `key` and the first language.
    fn find(text: &str, language: &str) -> Option<Self> {
        let with = |delimiter| {
            let rows = records(text, delimiter).take(ROWS_ABOVE).map(|row| row.iter().map(plain).collect::<Vec<_>>());
            let mut rows = rows.zip(1..).map(|(names, rows)| Self { delimiter, rows, names });
            rows.find(|header| header.column("key").and(header.column(language)).is_some())
        };
        DELIMITERS.into_iter().filter_map(with).min_by_key(|header| header.rows)
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| *own == plain(name))
    }

    /// Where each cell of a row is written. The csv crate makes the best of stray quotes and delimiters, which would
    /// silently change a line or swallow the rows after it, so those are faults here.
    fn places(&self, text: &str, record: &StringRecord) -> Result<Vec<Range<usize>>, (Range<usize>, String)> {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let (mut at, mut places) = (text.len() - text[start..].trim_start_matches('\n').len(), Vec::new());
        for cell in record {
            let rest = text.get(at..).unwrap_or_default();
            let written =
                if rest.starts_with('"') { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.into() };
            if !rest.starts_with(&written) {
                let fault = "this quote does not close at the end of its cell; inside quotes, write a quote twice";
                return Err((at..at + 1, fault.into()));
            }
            if !rest.starts_with('"') && cell.trim_start().starts_with('"') {
                return Err((at..at + 1, "take out the space before this quote, or it does not open the cell".into()));
            }
            places.push(at..at + written.len());
            at += written.len() + 1;
        }
        // Some programs end each row but the header with a delimiter.
        let is_split = record.iter().any(|cell| cell.starts_with(' ') && !cell.trim().is_empty());
        let mut extra = record.iter().zip(&places).skip(self.names.len());
        if let Some((_, place)) = extra.find(|(cell, _)| is_split || !cell.trim().is_empty()) {
            let (cells, columns, delimiter) = (record.len(), self.names.len(), char::from(self.delimiter));
            let fault = format!(
                "this row has {cells} cells for {columns} columns; put text that holds {delimiter:?} in quotes"
            );
            return Err((place.clone(), fault));
        }
        Ok(places)
    }
}

/// The lines, with their texts in each of `languages`, of which there is at least one.
pub(super) fn read(table: &Document, languages: &[&str], messages: &mut Messages) -> Vec<Row> {
    let Some(header) = Header::find(&table.text, languages[0]) else {
        let fault = format!("no row is a header with the columns `key` and `{}`", languages[0]);
        let help = format!("begin the table with the row key,speaker,{}", languages.join(","));
        messages.report(|_| Message::error(&table.name, fault).with_help(help));
        return Vec::new();
    };
    let wanted: Vec<_> = ["key", "speaker"].iter().chain(languages).copied().collect();
    for name in &wanted {
        match header.names.iter().filter(|own| **own == plain(name)).count() {
            0 => {
                let warning = Message::warning(&table.name, format!("the table has no column `{name}`"));
                messages.all.push(warning.suggesting(name, header.names.iter().map(String::as_str)));
            }
            1 => {}
            _ => messages.report(|_| Message::error(&table.name, format!("several columns are called `{name}`"))),
        }
    }
    let columns: Vec<_> = wanted.iter().map(|name| header.column(name)).collect();
    let (mut rows, mut seen) = (Vec::<Row>::new(), HashMap::new());
    for record in records(&table.text, header.delimiter).skip(header.rows) {
        let places = match header.places(&table.text, &record) {
            Ok(places) => places,
            Err((span, fault)) => {
                messages.report(|_| table.error(&span, fault));
                continue;
            }
        };
        let cell = |at: usize| columns[at].and_then(|column| record.get(column)).unwrap_or_default().trim();
        let row = Row {
            key: text::composed(cell(0)),
            speaker: cell(1).into(),
            texts: (2..columns.len()).map(|at| cell(at).into()).collect(),
            span: columns[0].and_then(|column| places.get(column)).unwrap_or(&places[0]).clone(),
        };
        let has_text = row.texts.iter().any(|text| !text.is_empty());
        let is_header_again = plain(&row.key) == "key" && plain(&row.texts[0]) == plain(languages[0]);
        if is_header_again || row.key.starts_with('#') || (row.key.is_empty() && !has_text) {
            continue;
        }
        if row.key.is_empty() {
            messages.report(|_| table.error(&row.span, "this line has text but no key"));
        } else if let Some(&earlier) = seen.get(&NameId::of(&row.key)) {
            messages.report(|_| {
                let Row { span, .. }: &Row = &rows[earlier];
                let line = table.text[..span.start].matches('\n').count() + 1;
                table.error(&row.span, format!("the key `{}` is already on line {line}", row.key))
            });
        } else {
            seen.insert(NameId::of(&row.key), rows.len());
            rows.push(row);
        }
    }
    rows
}

//! Checks a parsed file against the schema. Unlike serde's errors, these come all at once and know every range.

use std::ops::Range;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::schema::{SCHEMA, alternatives, describe, words};
use super::syntax::with_decimal_comma;
use super::{Document, MAX_ERRORS};
use crate::Message;

/// What other tools call our keys.
const SYNONYMS: &[(&str, &str)] = &[
    ("volume", "gain"),
    ("level", "gain"),
    ("bpm", "tempo"),
    ("metre", "meter"),
    ("time_signature", "meter"),
    ("file", "samples"),
    ("file", "midi"),
    ("file", "sample"),
    ("files", "samples"),
    ("looped", "loop"),
    ("tune", "pitch"),
    ("cutoff", "lowpass"),
    ("cutoff", "hz"),
    ("freq", "hz"),
    ("frequency", "hz"),
    ("wet", "mix"),
];

/// Every unknown key, wrong type and number out of range, in the order of the file. Fixed words such as `"ADPCM"` are
/// put in lower case.
pub(super) fn check(document: &Document, root: &mut DeTable<'_>) -> Vec<Message> {
    let mut checker = Checker { document, errors: Vec::new() };
    checker.table(root, &(0..0), &SCHEMA, "");
    checker.errors.sort_by_key(|error| error.line_column);
    checker.errors
}

struct Checker<'a> {
    document: &'a Document,
    errors: Vec<Message>,
}

impl Checker<'_> {
    fn table(&mut self, table: &mut DeTable<'_>, span: &Range<usize>, schema: &Value, path: &str) {
        let errors_before = self.errors.len();
        for (key, value) in table.iter_mut() {
            let name = key.get_ref().as_ref();
            let inner = schema["properties"].get(name).or(schema.get("additionalProperties"));
            // Beside keys that name tables, a plain value under a key like a fixed one is a slip for that.
            let is_slip = || !value.get_ref().is_table() && nearest_key(name, schema).is_some_and(|key| key != name);
            match inner.filter(|inner| **inner != false && !(inner.get("title").is_some() && is_slip())) {
                _ if self.errors.len() >= MAX_ERRORS => return,
                Some(inner) if path.is_empty() => self.value(value, inner, name),
                Some(inner) => self.value(value, inner, &format!("{path}.{name}")),
                None => self.errors.push(self.unknown_key(name, &key.span(), schema, path)),
            }
        }
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        if let Some(key) = required.find(|key| !table.contains_key(*key)).filter(|_| self.errors.len() == errors_before)
        {
            self.errors.push(self.document.error(span, format!("`{path}` needs the key `{key}`")));
        }
    }

    fn unknown_key(&self, name: &str, span: &Range<usize>, schema: &Value, path: &str) -> Message {
        let place = if path.is_empty() { String::new() } else { format!(" in `{path}`") };
        let known = fixed_keys(schema);
        self.document
            .error(span, format!("unknown key `{name}`{place}"))
            .with_help(format!("the keys here are {}", known.join(", ")))
            .suggesting(nearest_key(name, schema).unwrap_or(name), known)
    }

    fn value(&mut self, spanned: &mut Spanned<DeValue<'_>>, schema: &Value, path: &str) {
        let (span, value) = (spanned.span(), spanned.get_mut());
        let form = alternatives(schema).into_iter().find(|form| has_type(value, form));
        match (form.filter(|form| is_in_range(value, form)), value) {
            (None, value) => self.errors.push(self.mismatch(value, &span, schema, path)),
            (Some(form), DeValue::String(word)) if form.get("enum").is_some() => word.to_mut().make_ascii_lowercase(),
            (Some(form), DeValue::Table(table)) => self.table(table, &span, form, path),
            (Some(form), DeValue::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if self.errors.len() < MAX_ERRORS {
                        self.value(item, &form["items"], &format!("{path}[{index}]"));
                    }
                }
            }
            _ => {}
        }
    }

    fn mismatch(&self, value: &DeValue<'_>, span: &Range<usize>, schema: &Value, path: &str) -> Message {
        let forms = alternatives(schema);
        let wants = |name: &str| forms.iter().any(|form| form["type"] == name);
        let found = match value {
            DeValue::String(text) => format!("the text `\"{}\"`", text.chars().take(40).collect::<String>()),
            DeValue::Array(items) if items.is_empty() => "an empty list".into(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table".into(),
            DeValue::Datetime(_) => "a date".into(),
            _ => self.document.text.get(span.clone()).unwrap_or_default().into(),
        };
        let message = self.document.error(span, format!("`{path}` must be {}, not {found}", describe(schema)));
        let written = self.document.text.get(span.clone()).unwrap_or_default();
        let has_comma = written.split(['[', ' ', '"', '\'']).any(|word| with_decimal_comma(word).is_some());
        match value {
            DeValue::String(_) | DeValue::Array(_) if has_comma => {
                message.with_help("if that is a decimal comma, write a point: 0.5")
            }
            DeValue::String(text) if text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok() => {
                message.with_help("leave out the quotes")
            }
            DeValue::String(text) => message.suggesting(text, forms.iter().flat_map(|form| words(form))),
            DeValue::Table(_) if wants("array") => message.with_help(format!("begin each with `[[{path}]]`")),
            _ => message,
        }
    }
}

fn fixed_keys(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys()).map(String::as_str).collect()
}

fn nearest_key<'a>(name: &str, schema: &'a Value) -> Option<&'a str> {
    let known = fixed_keys(schema);
    let synonym = SYNONYMS.iter().find(|(theirs, ours)| name.eq_ignore_ascii_case(theirs) && known.contains(ours));
    synonym.map(|(_, ours)| *ours).or_else(|| dalsegno_lang::suggest(name, known))
}

fn has_type(value: &DeValue<'_>, form: &Value) -> bool {
    matches!(
        (value, form["type"].as_str().unwrap_or_default()),
        (DeValue::String(_), "string")
            | (DeValue::Integer(_), "integer" | "number")
            | (DeValue::Float(_), "number")
            | (DeValue::Boolean(_), "boolean")
            | (DeValue::Array(_), "array")
            | (DeValue::Table(_), "object")
    )
}

fn is_in_range(value: &DeValue<'_>, form: &Value) -> bool {
    // A number with no bounds of its own must still fit in 32 bits, and NaN lies within none.
    let within = |number: f64, low: &str, high: &str| {
        let bound = |key: &str, otherwise: i32| form[key].as_f64().unwrap_or(otherwise.into());
        (bound(low, i32::MIN)..=bound(high, i32::MAX)).contains(&number)
    };
    match value {
        DeValue::String(text) if form.get("enum").is_some() => words(form).any(|word| word.eq_ignore_ascii_case(text)),
        DeValue::String(text) => within(text.len() as f64, "minLength", "maxLength"),
        DeValue::Array(items) => within(items.len() as f64, "minItems", "maxItems"),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .is_ok_and(|number| within(number as f64, "minimum", "maximum")),
        DeValue::Float(number) => number.as_str().parse().is_ok_and(|number| within(number, "minimum", "maximum")),
        _ => true,
    }
}

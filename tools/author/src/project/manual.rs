//! Keeps the manual's tables of keys, and the shipped schema, true to the structs. `UPDATE_DOCS=1` rewrites them.

use std::path::Path;

use serde_json::Value;

use super::scales::SCALES;
use super::schema::{SCHEMA, alternatives, describe, json_schema};

const BEGIN: &str = "<!-- generated: ";
const END: &str = "<!-- end -->";

#[test]
fn the_shipped_schema_is_current() {
    assert_current("dalsegno.schema.json", |_| json_schema());
}

#[test]
fn the_manual_is_current() {
    assert_current("project-file.md", |page| {
        for section in SCHEMA["properties"].as_object().unwrap().keys() {
            assert!(page.contains(&format!("{BEGIN}{section} -->")), "the manual has no place for [{section}]");
        }
        let mut pieces = page.split(BEGIN);
        let (mut fresh, mut shown) = (pieces.next().unwrap().to_owned(), Vec::new());
        for piece in pieces {
            let (name, after) = (piece.split_once(" -->").unwrap().0, piece.split_once(END).unwrap().1);
            let body = if name == "scales" { scales() } else { section(&SCHEMA["properties"][name], &mut shown) };
            fresh += &format!("{BEGIN}{name} -->\n{body}{END}{after}");
        }
        fresh
    });
}

fn assert_current(name: &str, refresh: impl FnOnce(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name);
    let old = dalsegno_media::text::read(&path).unwrap_or_default();
    let fresh = refresh(&old);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, fresh).unwrap();
    } else {
        assert!(old == fresh, "docs/{name} is stale: run `UPDATE_DOCS=1 cargo test -p dalsegno-author manual`");
    }
}

fn scales() -> String {
    let row = |(name, tones): &(&str, &[u8])| {
        format!("| `{name}` | {} |\n", format!("{tones:?}").replace(['[', ',', ']'], ""))
    };
    format!("| Scale | Semitones above the root |\n|---|---|\n{}", SCALES.iter().map(row).collect::<String>())
}

fn section<'a>(schema: &'a Value, shown: &mut Vec<&'a Value>) -> String {
    let entry = if schema["additionalProperties"].is_object() { &schema["additionalProperties"] } else { schema };
    let keys = table_in(entry).map(|table| rows(table, "", shown));
    let table = keys.map(|rows| format!("\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n{rows}"));
    format!("{}\n{}", schema["description"].as_str().unwrap(), table.unwrap_or_default())
}

/// The table with fixed keys that a value, or each element of it, may be.
fn table_in(schema: &Value) -> Option<&Value> {
    alternatives(schema).into_iter().flat_map(|form| [form, &form["items"]]).find(|form| form["properties"].is_object())
}

/// A table that several keys share, such as the envelope, is spelt out under the first.
fn rows<'a>(table: &'a Value, prefix: &str, shown: &mut Vec<&'a Value>) -> String {
    shown.push(&table["properties"]);
    let named = table["properties"].as_object().unwrap().iter().map(|(key, schema)| (key.as_str(), schema));
    let others = Some(&table["additionalProperties"]).filter(|schema| schema.is_object());
    let others = others.and_then(|schema| Some((schema["title"].as_str()?, schema)));
    let mut text = String::new();
    for (key, schema) in named.chain(others) {
        let default = match schema.get("default") {
            _ if table["required"].as_array().is_some_and(|keys| keys.contains(&key.into())) => "required".into(),
            default => default.map(|value| format!("`{value}`")).unwrap_or_default(),
        };
        let meaning = schema["description"].as_str().unwrap_or_else(|| panic!("`{prefix}{key}` has no description"));
        text += &format!("| `{prefix}{key}` | {} | {default} | {meaning} |\n", describe(schema));
        if let Some(inner) = table_in(schema).filter(|inner| !shown.contains(&&inner["properties"])) {
            text += &rows(inner, &format!("{prefix}{key}."), shown);
        }
    }
    text
}

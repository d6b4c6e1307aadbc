//! The JSON Schema of the project file, and how its parts read in words.

use std::sync::LazyLock;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::keys::File;

/// With no references and no nulls, so that a walk over it needs only `anyOf`.
pub(super) static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.with_transform(RecursiveTransform(fit_to_toml)).into_generator().into_root_schema_for::<File>().to_value()
});

/// The JSON Schema of `dalsegno.toml`, which gives editors completion and checks.
pub fn json_schema() -> String {
    format!("{:#}\n", *SCHEMA)
}

/// TOML has no null: a key is there or it is not.
fn fit_to_toml(schema: &mut Schema) {
    let Some(keys) = schema.as_object_mut() else { return };
    if let Some(Value::Array(options)) = keys.get_mut("anyOf") {
        options.retain(|option| option["type"] != "null");
        if let [Value::Object(only)] = &mut options[..] {
            let mut only = std::mem::take(only);
            keys.remove("anyOf");
            only.append(keys);
            *keys = only;
        }
    }
    // An enum whose variants are documented comes as one schema for each word.
    if let Some(Value::Array(variants)) = keys.remove("oneOf") {
        let spellings =
            |variant: &Value| words(variant).chain(variant["const"].as_str()).map(Value::from).collect::<Vec<_>>();
        keys.insert("enum".into(), variants.iter().flat_map(spellings).collect());
        keys.insert("type".into(), "string".into());
    }
    if let Some(Value::Array(types)) = keys.get("type") {
        keys["type"] = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
    }
    if let Some(Value::Array(values)) = keys.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    keys.retain(|key, value| key != "format" && !value.is_null() && *value != "");
    if let Some(Value::String(text)) = keys.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    // The defaults are 32-bit, and 0.1 would print as 0.10000000149011612.
    if let Some(default) = keys.get_mut("default").filter(|default| default.is_f64()) {
        *default = default.as_f64().and_then(|wide| (wide as f32).to_string().parse::<f64>().ok()).into();
    }
}

/// The forms that a value may take.
pub(super) fn alternatives(schema: &Value) -> Vec<&Value> {
    match schema["anyOf"].as_array() {
        Some(options) => options.iter().flat_map(alternatives).collect(),
        None => vec![schema],
    }
}

/// The words that a text may be, if they are fixed.
pub(super) fn words(schema: &Value) -> impl Iterator<Item = &str> {
    schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Says what a value must be, such as "a number from 0 to 1".
pub(super) fn describe(schema: &Value) -> String {
    let forms: Vec<_> = alternatives(schema).into_iter().map(describe_form).collect();
    forms.join(", or ")
}

fn describe_form(schema: &Value) -> String {
    let range = match (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
        (Some(low), Some(high)) => format!(" from {low} to {high}"),
        (Some(low), None) => format!(" from {low}"),
        _ => String::new(),
    };
    let quoted: Vec<_> = words(schema).map(|word| format!("`\"{word}\"`")).collect();
    match schema["type"].as_str().unwrap_or_default() {
        "string" => match quoted.split_last() {
            None => "text".into(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        },
        "integer" => format!("a whole number{range}"),
        "number" => format!("a number{range}"),
        "boolean" => "`true` or `false`".into(),
        "array" => match ["minItems", "maxItems"].map(|key| schema[key].as_u64()) {
            [Some(least), Some(most)] if least + 1 == most => format!("a list of {least} or {most}"),
            [_, Some(count)] => format!("a list of {count}"),
            _ => "a list".into(),
        },
        _ => "a table".into(),
    }
}

//! An effect as a job holds it: the keys of a bus's effect in a project.

use std::str::FromStr;

use dalsegno_format::bank::EffectKind;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::effects::{self, Fault, Written};
use crate::project::keys;
use crate::project::value::At;

/// One effect, as it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Effect(Table);

impl Effect {
    pub(super) fn read(&self) -> Result<Written, String> {
        let value = toml::from_str(&self.0.to_string()).map_err(|_| "an effect's values are numbers and text")?;
        check(&At { value, span: 0..0 }).map_err(|(_, text)| text)
    }

    /// The path of its recorded response.
    pub(super) fn file(&mut self) -> Option<&mut String> {
        match self.0.get_mut("file")? {
            Value::String(path) => Some(path),
            _ => None,
        }
    }
}

/// Also refuses what needs a game to be playing.
pub(super) fn check(written: &At<keys::Effect>) -> Result<Written, Fault> {
    let read = effects::read(written)?;
    if let Some(bus) = &read.sidechain {
        return Err((bus.span.clone(), "a file has no buses, so there is no `sidechain`".into()));
    }
    let mut settings = read.effect.kind.settings().iter().zip(&read.effect.values);
    if settings.any(|(setting, value)| setting.name == "beats" && *value > 0.0) {
        return Err((written.span.clone(), "a file has no tempo, so give the delay's `time` in seconds".into()));
    }
    Ok(read)
}

/// Takes `highpass hz=300 q=1`, or a table as a project writes it.
impl FromStr for Effect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let effect = match text.trim().parse() {
            Ok(Value::Table(table)) => Self(table),
            Err(error) if text.trim().starts_with('{') => return Err(error.message().into()),
            _ => Self(from_words(text)?),
        };
        effect.read().map(|_| effect)
    }
}

fn from_words(text: &str) -> Result<Table, String> {
    let mut words = text.split_whitespace();
    let kind = words.next().unwrap_or_default();
    if !EffectKind::NAMED.iter().any(|(name, _)| name.eq_ignore_ascii_case(kind)) {
        let types = EffectKind::NAMED.map(|(name, _)| name).join(", ");
        return Err(format!("write a type and then its settings, such as \"highpass hz=300\"; the types are {types}"));
    }
    let mut pairs = Vec::<(&str, String)>::new();
    for word in words {
        match (word.split_once('='), pairs.last_mut()) {
            (Some((key, value)), _) => pairs.push((key, value.into())),
            // A path or a time may have spaces.
            (None, Some((_, value))) => *value = format!("{value} {word}"),
            (None, None) => return Err(format!("write each setting as KEY=VALUE, which `{word}` is not")),
        }
    }
    let value = |text: String| text.parse().map_or(Value::String(text), Value::Float);
    let settings = pairs.into_iter().map(|(key, text)| (key.into(), value(text)));
    Ok(settings.chain([("type".into(), kind.into())]).collect())
}

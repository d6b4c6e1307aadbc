//! The keys of dialogue.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::project::value::{At, Several, Text, TextOr};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dialogue {
    /// A CSV file with the columns `key`, `speaker`, and one for each language's text.
    pub lines: Text,
    /// The recordings, as a path or glob containing `{language}` and `{key}`. Several files for one key are alternative
    /// takes.
    pub audio: Text,
    /// The spoken languages, each of which gets its own bank. The first fills in any lines that another lacks.
    pub languages: Several<String>,
    /// Extra languages that have text but no audio.
    #[serde(default)]
    pub subtitles: Several<String>,
    /// A sound with no samples. Each line inherits its keys, unless the line has its own entry in `[sounds]`.
    pub extends: Option<Text>,
    /// The memory limit for each language's bank, written like the main bank's `budget`.
    pub budget: Option<At<TextOr<u64>>>,
}

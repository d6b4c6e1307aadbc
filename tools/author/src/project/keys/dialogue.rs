//! The keys of dialogue.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::project::value::{At, Several, Text, TextOr};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dialogue {
    /// A CSV file with the columns `key`, `speaker`, and one for each language's text.
    pub lines: Text,
    /// Where the recordings are: a path or glob with `{language}` and `{key}`. Several files for one key are its takes.
    pub audio: Text,
    /// Those that are spoken, each of which builds to a bank. The first stands in for what another lacks.
    pub languages: Several<String>,
    /// Further languages, which have only text.
    #[serde(default)]
    pub subtitles: Several<String>,
    /// A sound with no samples, whose keys each line takes unless it has an entry of its own in `[sounds]`.
    pub extends: Option<Text>,
    /// As the bank's `budget`, for each language's bank.
    pub budget: Option<At<TextOr<u64>>>,
}

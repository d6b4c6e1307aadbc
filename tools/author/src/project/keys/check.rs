//! The keys under `[check]`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::project::value::{At, Several, Text, TextOr};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Check {
    /// Findings not to report: their names, or globs of names.
    pub allow: Several<String>,
    /// The players and sequences that the game starts, beside `main`. By default, all that nothing else names.
    pub start: Several<String>,
    /// The sequences that the game itself switches `main` to: names or globs of names.
    pub switch: Several<String>,
    /// The sequences that it calls, written as for `switch`.
    pub call: Several<String>,
    /// The labels that it jumps to, written as for `switch`.
    pub goto: Several<String>,
    /// The players, sequences and buses that it pauses and resumes, written as for `switch`.
    pub pause: Several<String>,
    /// What must hold in every play. Each has `never`, or else `when`, `playing` and `within`.
    pub expect: Vec<At<Expect>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Expect {
    /// What its finding is called. By default, the words of its condition.
    pub name: Option<Text>,
    /// A condition on registers and `playing`, as scripts write it, that never holds.
    pub never: Option<Text>,
    /// A condition of the same kind. From any state, if it comes to hold and goes on holding, `playing` follows.
    pub when: Option<Text>,
    /// The sequence or player that is then playing.
    pub playing: Option<Text>,
    /// The longest that this may take: seconds, or a time as scripts write it, such as `"2 bars"`.
    pub within: Option<At<TextOr<f64>>>,
}

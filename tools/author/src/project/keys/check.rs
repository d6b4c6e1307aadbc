//! The keys under `[check]`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::project::value::{At, Several, Text, TextOr};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Check {
    /// Findings to leave out of the report, as names or globs.
    pub allow: Several<String>,
    /// The players and sequences that the game starts, besides `main`. The default is all those that nothing else
    /// refers to.
    pub start: Several<String>,
    /// The sequences that the game itself switches `main` to, as names or globs.
    pub switch: Several<String>,
    /// The sequences that the game calls, as names or globs.
    pub call: Several<String>,
    /// The labels that the game jumps to, as names or globs.
    pub goto: Several<String>,
    /// The players, sequences and buses that the game pauses and resumes, as names or globs.
    pub pause: Several<String>,
    /// Rules that must hold however the game is played. Each has either `never`, or all of `when`, `playing` and
    /// `within`.
    pub expect: Vec<At<Expect>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Expect {
    /// The name to report if the rule is broken. The default is the text of its condition.
    pub name: Option<Text>,
    /// A condition that must never be true. Write it as in a script, using registers and `playing`.
    pub never: Option<Text>,
    /// A condition, written like `never`. Whenever it becomes true and stays true, `playing` must start in time.
    pub when: Option<Text>,
    /// The sequence or player that must be playing in response to `when`.
    pub playing: Option<Text>,
    /// The time allowed for the response: seconds, or a time such as `"2 bars"`.
    pub within: Option<At<TextOr<f64>>>,
}

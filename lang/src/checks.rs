//! What a project asks of the score checker. The builder fills it in and the checker reads it.

use dalsegno_format::bank::{Duration, Op};
use dalsegno_format::name::Name;

use crate::Message;

/// What a project asks of the score checker. None of it is stored in the bank.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    /// Findings not to report.
    pub allow: Vec<String>,
    /// The players and sequences that the game starts, if the project says.
    pub start: Vec<String>,
    /// The sequences that the game itself switches to.
    pub switch: Vec<String>,
    /// The sequences that it calls.
    pub call: Vec<String>,
    /// The labels that it jumps to.
    pub goto: Vec<String>,
    /// What it pauses and resumes.
    pub pause: Vec<String>,
    /// For some registers, the longest that the music may take to answer a change.
    pub max_wait: Vec<(String, Duration)>,
    /// What must hold in every play.
    pub expect: Vec<Expectation>,
    /// The bank's symbols, and then those that only expectations use. Empty if there are no expectations.
    pub symbols: Vec<Name>,
}

/// A promise that a project makes about its music.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// What findings call it.
    pub name: String,
    /// An expression over registers and what is playing.
    pub condition: Vec<Op>,
    /// The same, as written.
    pub text: String,
    /// The sequence that is playing once the condition has held for so long. With none, the condition never holds.
    pub then: Option<(String, Duration)>,
    /// A message that points to where it is written.
    pub place: Message,
}

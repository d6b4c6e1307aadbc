//! What a project asks of the score checker. The builder fills it in and the checker reads it.

use dalsegno_format::bank::Duration;

/// What a project asks of the score checker. None of it is stored in the bank.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    /// Findings not to report.
    pub allow: Vec<String>,
    /// The players and sequences that the game starts, if the project says.
    pub start: Vec<String>,
    /// For some registers, the longest that the music may take to answer a change.
    pub max_wait: Vec<(String, Duration)>,
}

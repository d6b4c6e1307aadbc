//! Warnings and errors in tests.

use dalsegno_author::Message;

/// The value, or else fails the test with the messages as they would be printed.
#[track_caller]
pub fn or_fail<T>(outcome: Result<T, Vec<Message>>) -> T {
    match outcome {
        Ok(value) => value,
        Err(messages) => panic!("\n{}", shown(&messages)),
    }
}

/// Messages as they would be printed.
pub fn shown(messages: &[Message]) -> String {
    messages.iter().map(|message| format!("{message}\n")).collect()
}

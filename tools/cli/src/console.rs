//! Printing and exit statuses. `println!` would panic when the reader of a pipe has gone.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use dalsegno_author::Message;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// How a subcommand ends.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a subcommand did not finish.
pub enum Failure {
    /// The input has errors. These are yet to be printed; there are none if the subcommand has printed them itself.
    Input(Vec<Message>),
    /// The call is wrong.
    Usage(String),
}

impl Failure {
    pub fn report(self) -> ExitCode {
        match self {
            Self::Input(messages) => {
                tell(&messages);
                ExitCode::from(1)
            }
            Self::Usage(text) => {
                say(format_args!("error: {text}"));
                ExitCode::from(2)
            }
        }
    }
}

impl From<Vec<Message>> for Failure {
    fn from(messages: Vec<Message>) -> Self {
        Self::Input(messages)
    }
}

impl From<Message> for Failure {
    fn from(message: Message) -> Self {
        Self::Input(vec![message])
    }
}

/// A line of the result, on standard output. A reader that has seen enough is no failure.
pub fn print(text: impl Display) -> Outcome {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match writeln!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Message::error("standard output", format!("cannot write: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// A line of progress, on standard error.
pub fn say(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// A count of things done, on standard error if that is a terminal. It goes when it is dropped.
pub fn progress_bar(total: usize, things: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left"));
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Warnings and errors, on standard error.
pub fn tell(messages: &[Message]) {
    messages.iter().for_each(|message| say(format_args!("{message}\n")));
}

//! `dalsegno check`

use dalsegno_author::{Message, build};
use serde_json::{Value, json};

use crate::console::{Failure, Outcome, print, say, tell};
use crate::source::Source;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print the findings as JSON, on standard output
    #[arg(long)]
    json: bool,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let outcome = build::build(&arguments.source.input, &arguments.source.options()?);
    let messages = outcome.map_or_else(|messages| messages, |built| built.warnings);
    let errors = messages.iter().filter(|message| message.is_error()).count();
    let warnings = messages.len() - errors;
    if arguments.json {
        let messages: Vec<_> = messages.iter().map(as_json).collect();
        print(format_args!("{:#}", json!({ "errors": errors, "warnings": warnings, "messages": messages })))?;
    } else {
        tell(&messages);
        say(format_args!("errors: {errors}, warnings: {warnings}"));
    }
    if errors > 0 || (arguments.deny_warnings && warnings > 0) { Err(Failure::Input(Vec::new())) } else { Ok(()) }
}

fn as_json(message: &Message) -> Value {
    json!({
        "severity": if message.is_error() { "error" } else { "warning" },
        "file": message.file,
        "line": message.line_column.map(|(line, _)| line),
        "column": message.line_column.map(|(_, column)| column),
        "place": message.place,
        "message": message.text,
        "source": message.excerpt.as_ref().map(|(line, _)| line),
        "help": message.help,
    })
}

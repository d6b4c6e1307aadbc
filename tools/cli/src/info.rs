//! `dalsegno info`

use std::path::PathBuf;

use crate::console::{Outcome, print, tell};
use crate::describe::describe;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project, or any file that Dalsegno reads
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut warnings = Vec::new();
    let description = describe(&arguments.file, &mut warnings);
    tell(&warnings);
    let description = description?;
    if arguments.json { print(format_args!("{:#}", description.json)) } else { print(description.text.trim_end()) }
}

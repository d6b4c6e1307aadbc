//! `dalsegno build`

use std::path::PathBuf;

use dalsegno_author::header;
use dalsegno_author::sizes::Sizes;
use dalsegno_media::output::{Output, write_atomically};
use indicatif::HumanBytes;

use crate::console::{Outcome, say};
use crate::input::{InputArguments, check_outputs};

/// How many of the largest things are named. `info` names more.
const LARGEST: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// The bank to write
    #[arg(short, long, value_name = "FILE.dsb")]
    output: PathBuf,
    /// Also write a C header with the bank's names
    #[arg(long, value_name = "FILE.h")]
    header: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let built = arguments.input.build()?;
    check_outputs(arguments.header.as_deref().into_iter().chain([&*arguments.output]), &built.files)?;
    // Opened first, so that a header that cannot be written leaves the old bank beside the old header.
    let header = arguments.header.as_deref().map(Output::create).transpose()?;
    write_atomically(&arguments.output, built.bytes())?;
    if let Some(file) = header {
        file.finish_with(header::generate(&built.bank).as_bytes())?;
    }
    say(format_args!("wrote {} ({})", arguments.output.display(), HumanBytes(built.bytes().len() as u64)));
    say(Sizes::of(&built.bank).table(LARGEST).trim_end());
    Ok(())
}

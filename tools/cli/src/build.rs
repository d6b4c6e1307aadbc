//! `dalsegno build`

use std::path::PathBuf;

use dalsegno_author::header;
use dalsegno_author::sizes::Sizes;
use dalsegno_format::bank::Dialogue;
use dalsegno_media::output::Output;
use indicatif::HumanBytes;
use serde_json::json;

use crate::console::{Outcome, print, say};
use crate::input::{InputArguments, check_outputs};

/// How many of the largest things are named. `info` names more.
const LARGEST: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// The bank to write; each language of its dialogue goes beside it, in FILE.LANGUAGE.dsb
    #[arg(short, long, value_name = "FILE.dsb")]
    output: PathBuf,
    /// Also write a C header with the bank's names
    #[arg(long, value_name = "FILE.h")]
    header: Option<PathBuf>,
    /// Print the banks that were written and the files that were read as JSON, for a build system
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let built = arguments.input.build()?;
    let mut banks = vec![(arguments.output.clone(), &*built.bank)];
    // Nothing lies beside a device or a pipe.
    if !arguments.output.metadata().is_ok_and(|existing| !existing.is_file()) {
        let spoken = built.languages.iter().filter_map(|bank| Some((&bank.speech.as_ref()?.language, &**bank)));
        banks.extend(spoken.map(|(language, bank)| (Dialogue::file_of(language, &arguments.output), bank)));
    }
    check_outputs(arguments.header.as_deref().into_iter().chain(banks.iter().map(|(path, _)| &**path)), &built.files)?;
    // All are opened first, so that one that cannot be written leaves the old files together.
    let header = arguments.header.as_deref().map(Output::create).transpose()?;
    let files = banks.iter().map(|(path, _)| Output::create(path)).collect::<Result<Vec<_>, _>>()?;
    for (file, (path, bank)) in files.into_iter().zip(&banks) {
        let bytes = bank.bytes().map_or(&[][..], |bytes| (**bytes).as_ref());
        file.finish_with(bytes)?;
        if !arguments.json {
            say(format_args!("wrote {} ({})", path.display(), HumanBytes(bytes.len() as u64)));
            say(Sizes::of(bank).table(LARGEST).trim_end());
        }
    }
    if let Some(file) = header {
        file.finish_with(header::generate(&built.bank).as_bytes())?;
    }
    if arguments.json {
        let banks: Vec<_> = banks.iter().map(|(path, _)| path.to_string_lossy()).collect();
        let sources: Vec<_> = built.files.iter().map(|path| path.to_string_lossy()).collect();
        print(format_args!("{:#}", json!({ "banks": banks, "sources": sources })))?;
    }
    Ok(())
}

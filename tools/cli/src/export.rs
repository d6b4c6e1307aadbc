//! `dalsegno export`

use std::path::PathBuf;

use dalsegno_media::export::export;
use dalsegno_media::output::write_atomically;
use dalsegno_perform::Input;
use indicatif::HumanBytes;

use crate::console::{Outcome, say, tell};
use crate::input::{InputArguments, check_outputs};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// The folder to write a PlayStation VAB and SEQ files in
    #[arg(long, value_name = "DIR")]
    psx: PathBuf,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let built = arguments.input.build()?;
    let name = arguments.input.path.display().to_string();
    // Loading it decodes any Vorbis.
    let export = export(&name, Input::bytes(&name, built.bytes().to_vec())?.bank())?;
    let paths: Vec<_> = export.files.iter().map(|(name, _)| arguments.psx.join(name)).collect();
    check_outputs(paths.iter().map(PathBuf::as_path), &built.files)?;
    tell(&export.warnings);
    for (path, (_, bytes)) in paths.iter().zip(&export.files) {
        write_atomically(path, bytes)?;
        say(format_args!("wrote {} ({})", path.display(), HumanBytes(bytes.len() as u64)));
    }
    Ok(())
}

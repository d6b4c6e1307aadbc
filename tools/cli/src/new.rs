//! `dalsegno new`

use std::path::PathBuf;

use dalsegno_author::template;

use crate::console::{Outcome, say, tell};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to make it in; nothing that is there already is overwritten
    dir: PathBuf,
    /// Begin with a copy of this MIDI file, and declare the registers that it uses
    #[arg(long, value_name = "FILE.mid")]
    from: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    tell(&template::create(&arguments.dir, arguments.from.as_deref())?);
    let quoted = |path: &PathBuf| match path.display().to_string() {
        text if text.contains(' ') => format!("\"{text}\""),
        text => text,
    };
    let (folder, timeline) = (quoted(&arguments.dir), quoted(&arguments.dir.join(template::TIMELINE)));
    say(format_args!("made {folder}; hear it with\n\n    dalsegno play {folder} --timeline {timeline}"));
    Ok(())
}

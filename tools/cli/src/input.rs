//! The INPUT that most subcommands take, and the outputs that must not replace any of its files.

use std::path::{Path, PathBuf};

use dalsegno_author::Message;
use dalsegno_author::build::{self, Builder, Built, InputKind};
use dalsegno_media::output::{destination, spare_inputs};

use crate::console::{Failure, Outcome, progress_bar, tell};

#[derive(clap::Args)]
pub struct InputArguments {
    /// A project folder, its dalsegno.toml, a built bank (.dsb) or a bare MIDI file
    #[arg(value_name = "INPUT")]
    pub path: PathBuf,
    /// The instruments for a bare MIDI file, in place of the starter set (SF2, SF3, DLS or VAB)
    #[arg(long, value_name = "FILE")]
    soundfont: Option<PathBuf>,
    /// The commands for a bare MIDI file [default: the .dsg file of the same name beside it]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
}

impl InputArguments {
    /// The options for building it, if they suit its kind.
    pub fn options(&self) -> Outcome<build::Options> {
        let refuse = |text: &str| Err(Failure::Usage(text.into()));
        match InputKind::of(&self.path) {
            Ok((InputKind::Project | InputKind::Bank, _)) if self.script.is_some() => {
                refuse("--script is for a bare MIDI file; a project names its scripts in dalsegno.toml")
            }
            Ok((InputKind::Bank, _)) if self.soundfont.is_some() => refuse("a built bank cannot take a --soundfont"),
            _ => Ok(build::Options { soundfont: self.soundfont.clone(), script: self.script.clone() }),
        }
    }

    /// Builds it, and prints the warnings.
    pub fn build(&self) -> Outcome<Built> {
        let built = build_showing_progress(&self.path, &self.options()?)?;
        tell(&built.warnings);
        Ok(built)
    }
}

pub fn build_showing_progress(input: &Path, options: &build::Options) -> Result<Built, Vec<Message>> {
    let bar = progress_bar(0, "samples");
    let show = move |done: usize, total: usize| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    Builder::default().with_progress(show).build(input, options)
}

/// Refuses outputs that would replace an input, or one another.
pub fn check_outputs<'a>(outputs: impl IntoIterator<Item = &'a Path>, inputs: &[PathBuf]) -> Outcome {
    let mut taken = Vec::new();
    for path in outputs {
        spare_inputs(path, inputs).map_err(|refusal| Failure::Usage(format!("{}: {}", refusal.file, refusal.text)))?;
        let whole = destination(path);
        if taken.contains(&whole) {
            return Err(Failure::Usage(format!("{} is given for two outputs", path.display())));
        }
        taken.push(whole);
    }
    Ok(())
}

//! `dalsegno audition`

use std::path::PathBuf;

use crate::console::Outcome;
use crate::input::InputArguments;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// A timeline or a game's recording to play [default: start `main`, or the only sequence]
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// The output to play through [default: the system's; with none, it runs silently]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Arguments { input, timeline, device } = arguments;
    let (input, build) = (input.path.clone(), input.options()?);
    Ok(dalsegno_audition::open(&dalsegno_audition::Options {
        input,
        build,
        timeline: timeline.clone(),
        device: device.clone(),
    })?)
}

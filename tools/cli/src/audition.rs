//! `dalsegno audition`

use std::path::PathBuf;

use crate::attach::GameArguments;
use crate::console::Outcome;
use crate::input::InputArguments;

#[derive(clap::Args)]
#[command(mut_arg("path", |input| input.required(false)))]
pub struct Arguments {
    #[command(flatten)]
    input: Option<InputArguments>,
    /// A timeline or a game's recording to play [default: start `main`, or the only sequence]
    #[arg(long, value_name = "FILE", requires = "path")]
    timeline: Option<PathBuf>,
    /// The output to play through [default: the system's; with none, it runs silently]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// Show and change the running game, in place of the simulator's own engine
    #[arg(long, conflicts_with = "timeline")]
    attach: bool,
    #[command(flatten)]
    game: GameArguments,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Arguments { input, timeline, device, attach, game } = arguments;
    let (input, build) = match input {
        Some(input) => (input.path.clone(), input.options()?),
        None => Default::default(),
    };
    Ok(dalsegno_audition::open(&dalsegno_audition::Options {
        input,
        build,
        timeline: timeline.clone(),
        device: device.clone(),
        attach: Some(game.target()).filter(|target| *attach || target.game.is_some()),
    })?)
}

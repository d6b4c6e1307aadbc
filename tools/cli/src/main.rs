//! The `dalsegno` command: arguments and printing. The work is done in the crates beside it.

mod attach;
#[cfg(feature = "audition")]
mod audition;
mod build;
mod check;
mod completions;
mod console;
mod convert;
mod describe;
mod export;
mod info;
mod input;
mod interrupt;
mod loudness;
mod new;
mod number;
mod performance;
mod play;
mod reel;
mod render;

use std::process::ExitCode;

use clap::Parser;

/// Adaptive audio for games: build, check and hear scores that follow the game's state.
#[derive(Parser)]
#[command(name = "dalsegno", bin_name = "dalsegno", version)]
#[command(after_help = "Exit status: 0 done, 1 the input has errors, 2 the call is wrong.")]
enum Command {
    /// Make a small project that plays
    New(new::Arguments),
    /// Build a bank for a game to load
    Build(build::Arguments),
    /// Compile a project and report what is wrong with it
    Check(check::Arguments),
    /// Render a few seconds round every transition, jump and loop seam, and rank them on a page
    Reel(reel::Arguments),
    /// Render to a WAV file
    Render(render::Arguments),
    /// Play through the sound device
    Play(play::Arguments),
    /// Open the simulator: move registers, send commands, and see and hear what happens
    #[cfg(feature = "audition")]
    Audition(audition::Arguments),
    /// Attach to a running game with no window: send it each rebuild, make calls and write its trace
    Attach(attach::Arguments),
    /// Convert audio files to VAG, WAV, Ogg Vorbis or FLAC, with clean loops
    Convert(convert::Arguments),
    /// Write a project as PlayStation VAB and SEQ files
    Export(export::Arguments),
    /// Describe a project, bank, MIDI, audio or instrument file
    Info(info::Arguments),
    /// Print the JSON Schema of dalsegno.toml, for completion in editors
    Schema,
    /// Print a script that completes this command in a shell
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|error| number::explain(error).exit());
    let interrupt = interrupt::Interrupt::watch();
    let outcome = match command {
        Command::New(arguments) => new::run(&arguments),
        Command::Build(arguments) => build::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Reel(arguments) => reel::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Play(arguments) => play::run(&arguments),
        #[cfg(feature = "audition")]
        Command::Audition(arguments) => audition::run(&arguments),
        Command::Attach(arguments) => attach::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Schema => console::print(dalsegno_author::project::json_schema().trim_end()),
        Command::Completions(arguments) => completions::run(&arguments),
    };
    interrupt.obey();
    outcome.map_or_else(console::Failure::report, |()| ExitCode::SUCCESS)
}

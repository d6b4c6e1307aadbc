//! `dalsegno completions`

use clap::CommandFactory;

use crate::console::{Outcome, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell to write for
    shell: clap_complete::Shell,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut crate::Command::command(), "dalsegno", &mut script);
    print(String::from_utf8_lossy(&script).trim_end())
}

//! Tests of the real binary. They are one binary themselves, because linking takes longer than they do.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail it by panicking")]

mod attach;
mod commands;
mod convert;
mod dialogue;
mod failures;
mod manual;
mod mastering;
mod reel;
mod release_1;
mod release_2;
mod speakers;
mod stored;

use std::process::Command;

use dalsegno_tests::Project;

/// How a run of the command went.
struct Run {
    status: Option<i32>,
    out: String,
    errors: String,
}

/// The command, to be run in the project's folder, with no sound device to be found.
fn command(project: &Project, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dalsegno"));
    command.current_dir(project.folder()).args(arguments.split_whitespace());
    command.env("ALSA_CONFIG_PATH", project.path("no-alsa.conf")).env("TMPDIR", project.folder());
    command.env("DALSEGNO_GAMES", project.path("games"));
    command
}

fn run(project: &Project, arguments: &str) -> Run {
    let output = command(project, arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), out: text(output.stdout), errors: text(output.stderr) }
}

/// Runs a command that must work.
#[track_caller]
fn succeed(project: &Project, arguments: &str) -> Run {
    let run = run(project, arguments);
    assert_eq!(run.status, Some(0), "dalsegno {arguments}\n{}", run.errors);
    run
}

/// Runs a command that must fail with this status, say these words, and leave the folder as it was.
#[track_caller]
fn fail(project: &Project, arguments: &str, status: i32, words: &[&str]) {
    let contents = || {
        let paths = project.folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = contents();
    let run = run(project, arguments);
    let said = words.iter().all(|word| run.errors.contains(word));
    assert!(run.status == Some(status) && said, "dalsegno {arguments} gave {:?}:\n{}", run.status, run.errors);
    assert!(before == contents(), "dalsegno {arguments} changed a file");
}

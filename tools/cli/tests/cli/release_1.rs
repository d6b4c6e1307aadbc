//! The files that release 1 left in `tests/release-1` open whole, and give what it gave, which is in `heard` there.

use dalsegno_tests::Project;

use crate::stored::{assert_same_audio, copy_of, events, restoring};
use crate::succeed;

const SILENCE_CAVE: &str = "\n0f bus cave gain -144 over 0 s";

fn stored() -> Project {
    copy_of("tests/release-1")
}

/// Release 1 lost a channel of the stereo sample that is scattered on this bus, so `heard` is its output without it.
fn without_cave(timeline: &str) -> Project {
    let project = stored();
    let timeline = std::fs::read_to_string(project.path(timeline)).unwrap();
    project.file("now.timeline", timeline + SILENCE_CAVE)
}

#[test]
fn its_bank_and_its_project_play_the_same() {
    let project = without_cave("game.timeline");
    for input in ["every.dsb", "project"] {
        let run = succeed(&project, &format!("render {input} --timeline now.timeline -o now.wav --trace now.jsonl"));
        assert!(!run.errors.contains("warning"), "{}", run.errors);
        assert_eq!(events(&project, "now.jsonl"), events(&project, "heard/game.jsonl"));
        assert_same_audio(&project, "now.wav", "heard/game.wav");
    }
}

#[test]
fn its_save_goes_on_the_same() {
    let project = stored();
    let timeline = restoring(&project, "every.save") + SILENCE_CAVE;
    let project = project.file("save.timeline", timeline);
    succeed(&project, "render every.dsb --timeline save.timeline --rate 8000 --seconds 2.5 -o now.wav");
    assert_same_audio(&project, "now.wav", "heard/save.wav");
}

#[test]
fn its_recording_replays_the_same() {
    let project = without_cave("recording.timeline");
    let run = succeed(&project, "render every.dsb --timeline now.timeline -o now.wav");
    assert!(!run.errors.contains("warning"), "{}", run.errors);
    assert_same_audio(&project, "now.wav", "heard/recording.wav");
}

#[test]
fn its_jobs_convert_the_same() {
    let project = stored();
    for (job, output) in [("level", "hit2.wav"), ("stream", "line.vag"), ("voice", "tone.vag")] {
        succeed(&project, &format!("convert --job jobs/{job}.job"));
        assert_same_audio(&project, &format!("out/{job}/{output}"), &format!("heard/{output}"));
    }
}

#[test]
fn its_commands_keep_their_options() {
    let project = stored();
    for line in std::fs::read_to_string(project.path("commands.txt")).unwrap().lines() {
        let mut words = line.split(' ');
        let command = words.next().unwrap();
        let help = succeed(&project, &format!("{command} --help")).out;
        for option in words {
            assert!(help.split([' ', ',', '\n']).any(|word| word == option), "{command} has lost {option}");
        }
    }
}

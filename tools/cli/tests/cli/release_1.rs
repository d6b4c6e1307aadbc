//! The files that release 1 left in `tests/release-1` open whole, and give what it gave, which is in `heard` there.

use std::path::Path;

use dalsegno_tests::{Audio, Project, assert_sounds_alike, files_in, in_repository};
use serde_json::Value;

use crate::succeed;

const SILENCE_CAVE: &str = "\n0f bus cave gain -144 over 0 s";

fn stored() -> Project {
    let folder = in_repository("tests/release-1");
    let copy = |project: Project, file: &Path| {
        project.file(file.strip_prefix(&folder).unwrap().to_str().unwrap(), std::fs::read(file).unwrap())
    };
    files_in(&folder, &[]).iter().fold(Project::empty(), |project, file| copy(project, file))
}

/// Release 1 lost a channel of the stereo sample that is scattered on this bus, so `heard` is its output without it.
fn without_cave(timeline: &str) -> Project {
    let project = stored();
    let timeline = std::fs::read_to_string(project.path(timeline)).unwrap();
    project.file("now.timeline", timeline + SILENCE_CAVE)
}

#[track_caller]
fn assert_same_audio(project: &Project, now: &str, then: &str) {
    let read = |name| dalsegno_media::audio::read(&project.path(name), &mut Vec::new()).unwrap();
    let facts = |audio: &Audio| (audio.rate, audio.channels.len(), audio.looped.clone(), audio.root);
    let (heard, expected) = (read(now), read(then));
    assert_eq!(facts(&heard), facts(&expected));
    heard
        .channels
        .iter()
        .zip(&expected.channels)
        .for_each(|(heard, expected)| assert_sounds_alike(heard, expected, then));
}

/// What happened and when, without the wording and the fields that a later version may change or add.
fn events(project: &Project, trace: &str) -> Vec<String> {
    let brief = |line| {
        let mut event: Value = serde_json::from_str(line).unwrap();
        // Release 1 named the sample only when it started.
        if event["event"] != "sound_start" {
            event["sample"] = Value::Null;
        }
        ["frame", "event", "name", "sound", "sample", "key", "value"].map(|field| event[field].to_string()).join(" ")
    };
    let mut events: Vec<_> = std::fs::read_to_string(project.path(trace)).unwrap().lines().map(brief).collect();
    events.sort();
    events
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
    let hex: String =
        std::fs::read(project.path("every.save")).unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
    let project = project.file("save.timeline", format!("0 restore bytes {hex}{SILENCE_CAVE}"));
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

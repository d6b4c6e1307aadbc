//! Compares what the files of an earlier release give now with what they gave then.

use std::path::Path;

use dalsegno_tests::{Audio, Project, assert_sounds_alike, files_in, in_repository};
use serde_json::Value;

/// A copy of what a release left in this folder of the repository.
pub fn copy_of(folder: &str) -> Project {
    let folder = in_repository(folder);
    let copy = |project: Project, file: &Path| {
        project.file(file.strip_prefix(&folder).unwrap().to_str().unwrap(), std::fs::read(file).unwrap())
    };
    files_in(&folder, &[]).iter().fold(Project::empty(), |project, file| copy(project, file))
}

/// The line of a timeline that starts from this save.
pub fn restoring(project: &Project, save: &str) -> String {
    let hex: String = std::fs::read(project.path(save)).unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
    format!("0 restore bytes {hex}")
}

#[track_caller]
pub fn assert_same_audio(project: &Project, now: &str, then: &str) {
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
pub fn events(project: &Project, trace: &str) -> Vec<String> {
    let brief = |line| {
        let mut event: Value = serde_json::from_str(line).unwrap();
        // Release 1 named the sample only when it started.
        if event["event"] != "sound_start" {
            event["sample"] = Value::Null;
        }
        let fields = ["frame", "event", "name", "sound", "sample", "key", "value", "speaker", "text"];
        fields.map(|field| event[field].to_string()).join(" ")
    };
    let mut events: Vec<_> = std::fs::read_to_string(project.path(trace)).unwrap().lines().map(brief).collect();
    events.sort();
    events
}

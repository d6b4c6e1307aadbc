//! The cue points of a WAV file, as events.

use std::io::Cursor;

use dalsegno_media::audio::{Depth, write_wav};
use dalsegno_tests::*;

fn marked(audio: &Audio, cues: &[(u32, &str)]) -> Vec<u8> {
    let chunk =
        |id: &[u8], body: Vec<u8>| [id, &(body.len() as u32).to_le_bytes(), &body, &[0][..body.len() % 2]].concat();
    let (mut points, mut labels) = ((cues.len() as u32).to_le_bytes().to_vec(), b"adtl".to_vec());
    for (id, (frame, label)) in (1_u32..).zip(cues) {
        points.extend([id, *frame, u32::from_le_bytes(*b"data"), 0, 0, *frame].map(u32::to_le_bytes).concat());
        labels.extend(chunk(b"labl", [&id.to_le_bytes(), label.as_bytes(), &[0]].concat()));
    }
    let mut file = Cursor::new(Vec::new());
    write_wav(&mut file, audio, Depth::Int16).unwrap();
    chunk(b"RIFF", [&file.get_ref()[8..], &chunk(b"cue ", points), &chunk(b"LIST", labels)].concat())
}

fn project(toml: &str) -> Project {
    let file =
        marked(&tone_at(24e3, 200.0, 0.5), &[(6000, "o"), (0, "M"), (2400, "O"), (12_000, "rest"), (99_999, "gone")]);
    Project::new(&format!("sounds.a.samples = 'a.wav'\n{toml}")).file("a.wav", file)
}

#[track_caller]
fn assert_markers(project: &Project, timeline: &str, expected: &[(f64, &str)]) {
    let heard = project.render(timeline, 1.2);
    let markers = heard.texts("marker", "name");
    let is_on_time = |(&(frame, name), &(seconds, own))| name == own && heard.frame(seconds).abs_diff(frame) <= 2;
    assert!(markers.len() == expected.len() && markers.iter().zip(expected).all(is_on_time), "{timeline}: {markers:?}");
}

#[test]
fn markers_come_on_their_frames_however_the_sound_is_played_or_stored() {
    let plain = [(0.0, "M"), (0.1, "O"), (0.25, "o"), (0.5, "rest")];
    for keys in ["", "bank.codec = 'vorbis'", "samples.'a.wav' = { rate = 32000, stream = true }"] {
        assert_markers(&project(keys), "0 play a", &plain);
    }
    let project = project("");
    assert_markers(&project, "0 move far 999 0 0\n0 play a on far", &plain);
    assert_markers(&project, "0 play a pitch -12", &plain.map(|(seconds, name)| (2.0 * seconds, name)));
    assert_markers(&project, "0 play a from 0.2\n0.1 stop a", &[(0.05, "o")]);
    assert_markers(&project, "0 play a as h\n0.05 seek h 0.45", &[(0.0, "M"), (0.1, "rest")]);
    assert_markers(
        &project,
        "0 play a\n0.15 save s\n0.3 restore s\n0.5 stop a",
        &[(0.0, "M"), (0.1, "O"), (0.25, "o"), (0.4, "o")],
    );
    let paused = project.render("0 play a\n0.05 pause a\n0.55 resume a", 0.7);
    assert_near(paused.frames("marker")[1] as f64, 0.6 * 48e3, 1.0);
}

#[test]
fn a_loop_and_a_chain_report_theirs_on_every_pass() {
    let project = Project::empty().file("a.wav", marked(&tone(200.0, 0.5), &[(0, "step")]));
    for repeat in ["chain", "loop"] {
        std::fs::write(project.path("dalsegno.toml"), format!("sounds.a = {{ samples = 'a.wav', {repeat} = true }}"))
            .unwrap();
        assert_markers(&project, "0 play a", &[(0.0, "step"), (0.5, "step"), (1.0, "step")]);
    }
}

#[test]
fn cue_points_that_make_a_loop_are_no_markers() {
    for labels in [["Loop Start", "Loop End"], ["", ""]] {
        let file = marked(&tone(200.0, 0.5), &[(4800, labels[0]), (9600, labels[1])]);
        assert_markers(
            &Project::new("sounds.a = { samples = 'a.wav', loop = true }").file("a.wav", file),
            "0 play a",
            &[],
        );
    }
}

#[test]
fn a_lines_markers_are_its_languages_and_name_its_emitter() {
    let project = super::project("").file("vo/fr/hello.wav", marked(&tone(600.0, 0.5), &[(480, "é")]));
    let heard = project.render("0 play hello\n1 language fr\n1 play hello on anna", 1.1);
    assert_eq!(
        [heard.texts("marker", "name"), heard.texts("marker", "emitter")],
        [[(48_480, "é")], [(48_480, "anna")]]
    );
}

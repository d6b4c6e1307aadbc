//! RMID files that carry instruments.

use super::*;

/// Key 60 after `first`, and later as a drum.
fn music(first: Vec<Vec<u8>>) -> Vec<u8> {
    let notes = [(0, on(60)), (500, off(60)), (1000, vec![0x99, 60, 100]), (1500, vec![0x89, 60, 0])];
    file_of(&[&[at(0, first), notes.to_vec()].concat()])
}

/// With a program 0 and a kit that are `semitones` and one more above ours.
fn rmid(first: Vec<Vec<u8>>, semitones: i32, bank_offset: Option<u8>) -> Vec<u8> {
    let info = list("LIST", "INFO", &Vec::from_iter(bank_offset.map(|offset| chunk("DBNK", &[offset, 0]))));
    let font = font_of(&[[0, 0, semitones, -8000], [128, 0, semitones + 1, -8000]]);
    list("RIFF", "RMID", &[chunk("data", &music(first)), info, font])
}

fn project() -> Project {
    Project::new("bank.soundfont = 'sines.sf2'\n[sequences.'*.rmi']").file("sines.sf2", font())
}

fn keys(project: &Project, sequence: &str) -> [f64; 2] {
    let heard = dry(project, &format!("0 start {sequence}"), 1.5);
    [0.1, 1.1].map(|from| (key_heard(heard.during(from..from + 0.3)) * 10.0).round() / 10.0)
}

#[test]
fn each_file_plays_its_own_instruments_and_no_other_does() {
    let project = (project().file("a.rmi", rmid(vec![], 7, None)).file("b.rmi", rmid(vec![], -2, Some(0))))
        .file("lacking.rmi", rmid(vec![program_change(1)], 7, None))
        .file("plain.rmi", list("RIFF", "RMID", &[chunk("data", &music(vec![]))]));
    assert_eq!(project.build().warnings, []);
    let heard = ["a", "b", "lacking", "plain"].map(|name| keys(&project, name));
    assert_eq!(heard, [[67.0, 68.0], [58.0, 59.0], [63.0, 68.0], [60.0, 72.0]]);
}

#[test]
fn its_banks_are_numbered_as_it_says() {
    for (bank, offset, key) in [(1, Some(1), 67.0), (0, Some(1), 60.0), (1, None, 67.0), (8, Some(3), 65.0)] {
        let project = project().file("a.rmi", rmid(vec![cc(0, bank), program_change(0)], 7, offset));
        assert_eq!(keys(&project, "a")[0], key, "bank {bank}, offset {offset:?}");
    }
}

#[test]
fn damaged_instruments_are_warned_of_and_the_music_still_plays() {
    let broken = list("RIFF", "RMID", &[chunk("data", &music(vec![])), list("RIFF", "DLS ", &[])]);
    let project = project().file("a.rmi", broken);
    assert!(project.messages().contains("played without its own instruments"));
    assert_eq!(keys(&project, "a"), [60.0, 72.0]);
}

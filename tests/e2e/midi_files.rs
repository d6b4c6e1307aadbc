//! Real MIDI files give the notes that midicsv finds in them, and those that their own text promises.

use std::path::Path;
use std::process::Command;

use dalsegno_author::Message;
use dalsegno_format::bank::{Control, DRUM_BANK, Note, PartSource, Sequence};
use dalsegno_format::time::QUARTER;
use dalsegno_media::midi::{self, Arrangement};
use dalsegno_tests::*;

const C_MAJOR: [u8; 8] = [60, 62, 64, 65, 67, 69, 71, 72];

fn arranged(path: &Path) -> Result<(Arrangement, Vec<Message>), Message> {
    let mut warnings = Vec::new();
    let arrangement = midi::arrange(&[midi::read(path, &mut warnings)?], &midi::Options::default(), &mut warnings)?;
    Ok((arrangement, warnings))
}

fn source(sequence: &Sequence, note: &Note) -> (u8, u16) {
    let PartSource::Midi { channel, lane } = sequence.parts[usize::from(note.part)].source else { panic!("a stem") };
    (channel, lane)
}

/// The value that a control has under each note, if it has been set.
fn under_notes(sequence: &Sequence, control: Control) -> Vec<Option<i32>> {
    let latest = |note: &Note| {
        let own = sequence
            .controls
            .iter()
            .filter(|change| (change.lane, change.control) == (source(sequence, note).1, control));
        own.take_while(|change| change.tick <= note.tick).last().map(|change| change.value)
    };
    sequence.notes.iter().map(latest).collect()
}

/// The pitch of each note, in cents.
fn pitches(sequence: &Sequence) -> Vec<i32> {
    let tuned = sequence.notes.iter().zip(under_notes(sequence, Control::Tuning));
    tuned
        .map(|(note, tuning)| i32::from(note.key) * 100 + (f64::from(tuning.unwrap_or(0)) / 100.0).round() as i32)
        .collect()
}

/// Each note's tick, channel, key and velocity, unless midicsv refuses the file.
fn notes_by_midicsv(midicsv: &Path, file: &Path) -> Option<Vec<[i64; 4]>> {
    let output = Command::new(midicsv).arg(file).output().unwrap();
    let (mut notes, mut division) = (Vec::new(), 0);
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let fields: Vec<_> = line.split(", ").collect();
        let number = |index: usize| fields[index].parse::<i64>().unwrap();
        match fields.get(2).copied() {
            Some("Header") => division = number(5),
            Some("Note_on_c") if number(5) > 0 => {
                notes.push([number(1) * QUARTER / division, number(3), number(4), number(5)])
            }
            _ => {}
        }
    }
    notes.sort_unstable();
    output.status.success().then_some(notes)
}

#[test]
fn every_note_agrees_with_midicsv() {
    let (Some(conformance), Some(game), Some(midicsv)) =
        (corpus("test-midi-files"), installed(OPENMSX), program("midicsv"))
    else {
        return;
    };
    // midicsv takes the data of these messages for times, and does not play format 2 in turn.
    let misread = ["message-all", "message-f1", "message-f2", "message-f3", "type-2"];
    let mut compared = 0;
    for file in [conformance, game].iter().flat_map(|folder| files_in(folder, &["mid"])) {
        let is_misread = misread.iter().any(|name| file.to_string_lossy().contains(name));
        let Some(expected) = notes_by_midicsv(&midicsv, &file).filter(|_| !is_misread) else { continue };
        let sequence = arranged(&file).unwrap().0.sequence;
        let row =
            |note: &Note| [note.tick, (source(&sequence, note).0 % 16).into(), note.key.into(), note.velocity.into()];
        let mut notes: Vec<_> = sequence.notes.iter().map(row).collect();
        notes.sort_unstable();
        assert!(notes == expected, "{}", file.display());
        compared += 1;
    }
    assert_eq!(compared, 64 + 31);
}

#[test]
fn each_file_that_promises_a_c_major_scale_plays_one() {
    let Some(folder) = corpus("test-midi-files") else { return };
    let (mut scales, mut refused) = (0, Vec::new());
    for file in files_in(&folder, &["mid"]) {
        let Ok((Arrangement { sequence, texts, .. }, warnings)) = arranged(&file) else {
            refused.push(file.file_name().unwrap().to_owned());
            continue;
        };
        // The test of velocity inherited the promise from the scale's file, and plays one key.
        if texts.iter().any(|text| text.text.contains("hear a C-Major scale"))
            && !file.ends_with("test-note-on-velocity.mid")
        {
            assert_eq!(pitches(&sequence), C_MAJOR.map(|key| i32::from(key) * 100), "{}", file.display());
            assert!(
                sequence
                    .notes
                    .iter()
                    .zip(0..)
                    .all(|(note, beat)| (note.tick, note.length) == (beat * QUARTER, QUARTER))
            );
            let is_damaged = ["illegal", "missing-byte"].iter().any(|name| file.to_string_lossy().contains(name));
            assert_eq!(warnings.len(), usize::from(is_damaged), "{warnings:?}");
            scales += 1;
        }
    }
    assert_eq!(scales, 25);
    assert_eq!(refused, ["test-empty-file.mid", "test-not-a-midi-file.mid"]);
}

#[test]
fn the_other_conformance_files_keep_their_promises() {
    let Some(folder) = corpus("test-midi-files") else { return };
    let read = |name: &str| arranged(&folder.join(format!("test-{name}.mid"))).unwrap();
    let sequence = |name: &str| read(name).0.sequence;
    let drums = Some(i32::from(DRUM_BANK) * 128);

    assert_eq!(sequence("2-tracks-type-2").end, 2 * sequence("2-tracks-type-1").end);
    assert_eq!(pitches(&sequence("sysex-7f-04-03-master-fine-tuning")), [5900, 5950, 6000, 6050, 6100]);
    assert!(pitches(&sequence("rpn-00-01-fine-tuning")).windows(2).all(|pair| (pair[1] - pair[0]).abs() == 50));
    let ranges = under_notes(&sequence("rpn-00-00-pitch-bend-range"), Control::BendRange);
    assert_eq!(ranges, [200, 64, 1200, 2400, 3600].map(Some));
    for name in ["control-00-20-bank-select", "sysex-gs-40-1x-15-drum-part-change"] {
        assert_eq!(under_notes(&sequence(name), Control::Program), [[drums; 4], [Some(0); 4]].concat(), "{name}");
    }
    let dogs = [
        ("gs-doggy-01-00-7b", 1, 123),
        ("gm2-doggy-79-01-7b", 1, 123),
        ("gm2-doggy-78-00-38-4c", 128, 56),
        ("xg-doggy-40-00-30", 64, 48),
    ];
    for (name, bank, program) in dogs {
        assert_eq!(under_notes(&sequence(name), Control::Program), [Some(bank * 128 + program); 3], "{name}");
    }
    for name in ["silence-all-notes-off", "silence-end-of-track", "silence-text-metaevent"] {
        let silent = sequence(name);
        assert_eq!((silent.notes.len(), silent.time.seconds_at(silent.end)), (0, 5.0));
    }
    let ranges = under_notes(&sequence("rpn-00-05-modulation-depth-range"), Control::VibratoRange);
    assert_eq!(ranges, [50, 25, 200, 1200, 2400].map(Some));
    assert_eq!(
        under_notes(&sequence("sysex-gs-40-1x-4x-scale-tuning"), Control::ScaleTuning(0)),
        [63, -64, 63].map(Some)
    );
    let scales = sequence("sysex-7x-08-0x-scale-tuning");
    let of_d_flat = under_notes(&scales, Control::ScaleTuning(1));
    assert_eq!(
        of_d_flat.into_iter().step_by(13).collect::<Vec<_>>(),
        [None, Some(-62), Some(-62), Some(-62), Some(-62)]
    );
}

#[test]
fn each_oddity_keeps_its_notes_or_is_refused_with_the_cause() {
    let Some(folder) = corpus("made-here") else { return };
    for file in files_in(&folder, midi::EXTENSIONS) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        if name.starts_with("division") {
            assert_eq!(arranged(&file).unwrap_err().place.as_deref(), Some("byte 12"));
            continue;
        }
        let (Arrangement { sequence, texts, .. }, warnings) = arranged(&file).unwrap();
        assert_eq!(sequence.notes.len(), if name == "cut-mid-track" { 3 } else { 4 }, "{name}");
        let is_sound = ["plain", "rmid", "macbinary", "running", "smpte", "bad-smpte", "text"]
            .iter()
            .any(|kind| name.starts_with(kind));
        assert_eq!(warnings.is_empty(), is_sound, "{name}: {warnings:?}");
        if name == "text-encodings" {
            let labels: Vec<_> = texts.iter().map(|text| text.text.as_str()).collect();
            assert_eq!(labels[..5], ["label 表ソ", "label café", "label a", "label b", "label c"]);
        }
    }
}

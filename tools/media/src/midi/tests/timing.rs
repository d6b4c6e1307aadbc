use dalsegno_format::time::{Meter, SECOND};

use super::*;

#[test]
fn timecode_keeps_its_seconds_under_any_tempo() {
    // 25 frames of 40 ticks are a millisecond each.
    let track = "8768 ff51030f4240 8768 903c64 8374 3c00";
    let (Arrangement { sequence, .. }, _) = arranged(&file_of(0, 0xe728, &[track]));
    let note = sequence.notes[0];
    assert_eq!((note.tick, note.length), (3 * QUARTER, QUARTER / 2));
    assert_eq!(sequence.time.time_at(note.tick), 2 * SECOND);

    let (Arrangement { sequence, .. }, _) = arranged(&file_of(0, 0xe301, &["1e 903c64 01 3c00"]));
    assert!((sequence.time.seconds_at(sequence.notes[0].tick) - 1.001).abs() < 1e-8);
}

#[test]
fn the_tracks_of_format_2_play_in_turn() {
    assert_eq!(spans(&arranged(&file_of(2, 96, &[NOTE, NOTE])).0), [(0, 96), (96, 96)]);
}

#[test]
fn files_of_different_resolutions_share_the_first_tempo_map() {
    let bare = file_of(0, 960, &["8740 903c64 8740 3c00"]);
    let [slow, fast] = ["0f4240", "03d090"].map(|tempo| file(&[format!("00 ff5103{tempo} {NOTE}")]));
    let (arrangement, warnings) = try_arranging(&[bare, slow, fast], &Options::default()).unwrap();
    assert_eq!(spans(&arrangement), [(0, 96), (0, 96), (96, 96)]);
    assert_eq!(arrangement.sequence.time.time_at(arrangement.end_of_track), 2 * SECOND);
    assert!(warnings.len() == 1 && warnings[0].file == "song/f2.mid" && warnings[0].text.contains("f1.mid"));
}

#[test]
fn a_pickup_written_as_a_short_bar_gives_way_to_bar_1() {
    let files = [file(&["00 ff580401021808 60 ff580403021808 8220 ff580406031808"])];
    let (arrangement, _) = try_arranging(&files, &Options { pickup_beats: 1.0, ..Options::default() }).unwrap();
    let meter = |quarters, numerator, denominator| Meter { tick: quarters * QUARTER, numerator, denominator };
    assert_eq!(arrangement.sequence.time.meters().collect::<Vec<_>>(), [meter(1, 3, 4), meter(4, 6, 8)]);
}

#[test]
fn the_project_overrides_tempo_and_metre_with_or_without_files() {
    let options = Options { pickup_beats: 1.5, tempo: Some(60.0), meter: Some((6, 8)), ..Options::default() };
    for files in [vec![], vec![file(&["10 ff510303d090 00 ff580403021808"])]] {
        let time = try_arranging(&files, &options).unwrap().0.sequence.time;
        assert_eq!((time.origin(), time.time_at(4 * QUARTER)), (QUARTER * 3 / 4, 4 * SECOND));
        assert_eq!(time.meter_at(QUARTER).numerator, 6);
    }
    let wrong = [
        Options { tempo: Some(0.0), ..options },
        Options { tempo: Some(f64::NAN), ..options },
        Options { meter: Some((4, 3)), ..options },
        Options { pickup_beats: -1.0, ..options },
    ];
    assert!(wrong.iter().all(|options| try_arranging(&[], options).is_err()));
}

#[test]
fn a_description_shows_text_as_text() {
    let tracks = ["00 ff510307a120 8300 ff0603'a' 1b 'c'", "00 ff0304'lead' 00 c149 00 913c64 60 3c00"];
    let description = describe(&parse("a.mid", &file(&tracks), &mut Vec::new()).unwrap());
    let expected = "MIDI format 1, 96 ticks a quarter note\nlength: 2.000 s, 1 bar, 1 note\ntempo: 120\nmetre: 4/4\n\
        track 1 \"\": 0 notes\ntrack 2 \"lead\": 1 note; channel 2; program 73\n2:1 in track 1: \"a\\u{1b}c\"";
    assert_eq!(description.to_string(), expected);
}

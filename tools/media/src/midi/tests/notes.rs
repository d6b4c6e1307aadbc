use dalsegno_format::bank::PartSource;

use super::*;

#[test]
fn overlapping_notes_keep_their_written_lengths() {
    assert_eq!(spans(&clean(&["00 903c64 10 3c64 10 3c00 20 3c00"])), [(0, 32), (16, 48)]);
    // The second note-on is written before the first note-off of the same tick.
    assert_eq!(spans(&clean(&["00 903c64 10 3c64 00 3c00 10 3c00"])), [(0, 16), (16, 16)]);
}

#[test]
fn a_note_of_no_length_is_kept() {
    assert_eq!(spans(&clean(&["00 903c64 00 3c00 10 3c64 10 3c00"])), [(0, 0), (16, 16)]);
}

#[test]
fn a_missing_note_off_does_not_lengthen_later_notes() {
    assert_eq!(spans(&clean(&["00 903c64 20 3c64 08 3c00 18 3c64 08 3c00"])), [(0, 32), (32, 8), (64, 8)]);
    // Two strikes share one note-off.
    assert_eq!(spans(&clean(&["00 903c64 00 3c64 10 3c00"])), [(0, 16), (0, 16)]);
}

#[test]
fn a_note_that_never_ends_lasts_to_the_end_and_is_reported() {
    let (arrangement, warnings) = arranged(&file(&["8300 ff0100", "60 903c64 00 992464"]));
    assert_eq!(spans(&arrangement), [(96, 288), (96, 288)]);
    assert_eq!(warnings.len(), 1);
    assert_eq!(warnings[0].location(), "song/f0.mid, track 2, 1:2");
}

#[test]
fn tracks_on_one_channel_end_their_own_notes_first() {
    assert_eq!(spans(&clean(&["00 903c64 60 3c00", "10 903c64 10 3c00"])), [(0, 96), (16, 16)]);
    assert_eq!(spans(&clean(&["00 903c64", "20 803c00 20 ff0100"])), [(0, 32)]);
}

#[test]
fn channel_modes_and_resets_end_notes_but_not_those_of_their_own_tick() {
    for ending in ["b07b00", "b07800", "b07c00", "f0057e7f0901f7"] {
        let arrangement = clean(&["00 903c64 20 3e64 20 3e00", &format!("20 {ending}")]);
        assert_eq!(spans(&arrangement), [(0, 32), (32, 32)], "{ending}");
    }
    assert_eq!(spans(&clean(&["00 b07e01 00 903c64 10 3e64 10 3c00 10 3e00"])), [(0, 16), (16, 32)]);
}

#[test]
fn parts_follow_tracks_ports_and_files() {
    let first = file(&[
        format!("00 ff2101 02 00 ff0305'Bass' 00 {NOTE} 00 913c64 10 3c00"),
        format!("00 ff2101 02 {NOTE}"),
        format!("00 ff2101 07 {NOTE}"),
    ]);
    let named_devices = file(&[format!("00 ff0901'A' {NOTE}"), format!("00 ff0901'B' {NOTE}")]);
    let (arrangement, _) = try_arranging(&[first, named_devices], &Options::default()).unwrap();
    let parts: Vec<_> = arrangement.sequence.parts.iter().map(|part| (part.name.text(), part.source)).collect();
    let expected = [("Bass", 0, 0), ("Bass", 1, 1), ("f0", 0, 0), ("f0", 16, 2), ("f1", 0, 3), ("f1", 16, 4)];
    assert_eq!(parts, expected.map(|(name, channel, lane)| (name, PartSource::Midi { channel, lane })));
}

#[test]
fn text_comes_in_a_stable_order_and_lyrics_stay_out() {
    let arrangement = clean(&["10 ff0601'b' 00 ff0702'c' 00 00 ff0503'#if'", "00 ff0101'a' 10 ff0601'd' 00 ff060100"]);
    let texts: Vec<_> = arrangement.texts.iter().map(|text| (text.text.as_str(), text.track, text.kind)).collect();
    use TextKind::*;
    assert_eq!(texts, [("a", 2, Text), ("b", 1, Marker), ("c", 1, Cue), ("d", 2, Marker)]);
}

use proptest::prelude::*;

use super::*;

#[test]
fn running_status_outlives_meta_and_system_events() {
    let arrangement = clean(&["00 903c64 00 ff0604'#end' 60 3c00 00 f0057e7f0601f7 00 3e64 60 3e00"]);
    assert_eq!(spans(&arrangement), [(0, 96), (96, 96)]);
    assert_eq!(arrangement.texts[0].text, "#end");
}

#[test]
fn an_oddity_costs_no_note_and_is_reported_with_its_place() {
    let oddities = [
        ("00 f27f7f", "MIDI cable"),
        ("00 fe", "MIDI cable"),
        ("00 b00780", "above 127"),
        ("00 ff5103000000", "tempo"),
        ("00 ff51020102", "tempo"),
        ("00 ff580400021808", "time signature"),
        ("8080808000 b00740", "four bytes"),
        (END, "follow the End of Track"),
    ];
    for (oddity, cause) in oddities {
        let (arrangement, warnings) = arranged(&file(&[NOTE.to_owned(), format!("{NOTE} {oddity} {NOTE}")]));
        assert_eq!(spans(&arrangement), [(0, 96), (0, 96), (96, 96)], "{oddity}");
        let [warning] = &warnings[..] else { panic!("{oddity}: {warnings:?}") };
        assert!(warning.text.contains(cause), "{warning}");
        assert_eq!(warning.place.as_deref(), Some(if oddity == END { "track 2, byte 54" } else { "track 2, byte 50" }));
    }
}

#[test]
fn any_wrong_track_length_keeps_both_tracks() {
    let whole = file(&[format!("{NOTE} {NOTE}"), NOTE.to_owned()]);
    for length in (0..60).chain([u32::MAX]).filter(|&length| length != 20) {
        let mut damaged = whole.clone();
        damaged[18..22].copy_from_slice(&length.to_be_bytes());
        let (arrangement, warnings) = arranged(&damaged);
        assert_eq!(spans(&arrangement), [(0, 96), (0, 96), (96, 96)], "{length}");
        assert!(warnings.len() == 1 && warnings[0].text.contains("but it has 20"), "{length}: {warnings:?}");
    }
}

#[test]
fn wrappers_foreign_chunks_and_padding_change_nothing() {
    let plain = file(&[NOTE]);
    let length = (plain.len() as u32).to_le_bytes();
    let forms = [
        [&[0; 128], plain.as_slice(), &[0x1a; 40]].concat(),
        [&bytes("'RIFF' 00000000 'RMIDdata'"), length.as_slice(), &plain, &bytes("'LIST' 06000000 'INFO' 0102")]
            .concat(),
        [&plain[..14], &bytes("'XFIH' 00000003 010203"), &plain[14..]].concat(),
    ];
    for form in forms {
        assert!(is_midi(&form));
        assert_eq!(arranged(&form), arranged(&plain));
    }
}

#[test]
fn what_cannot_be_timed_is_refused_with_the_cause() {
    assert_eq!(refusal(Vec::new()), "the file is empty");
    assert!(refusal(b"RIFF....WAVEfmt ".to_vec()).contains("not a MIDI file"));
    assert!(refusal(file_of(1, 0, &[NOTE])).contains("0 ticks"));
    assert!(refusal(file_of(1, 0x8000, &[NOTE])).contains("SMPTE"));
    assert!(refusal(file(&[""; 0])).contains("no tracks"));
}

#[test]
fn limits_hold_on_both_sides() {
    let on_ports =
        |count: usize| file(&(0..count).map(|port| format!("00 ff2101{port:02x} {NOTE}")).collect::<Vec<_>>());
    // These deltas fall 9 ticks short of six million quarter notes.
    let long = |extra: &str| file(&[format!("{} {extra} ff0100", "8d8a8d5b ff0100 ".repeat(21))]);
    let prefixed = |length: usize| [vec![0; length], file(&[NOTE])].concat();
    let sides = [
        (file(&[""; MAX_TRACKS]), file(&[""; MAX_TRACKS + 1]), "4096 tracks"),
        (file(&[NOTE; 256]), file(&[NOTE; 257]), "257 parts"),
        (on_ports(MAX_PORTS), on_ports(MAX_PORTS + 1), "17 ports"),
        (long("09"), long("0a"), "6000000 quarter notes"),
        (prefixed(4096), prefixed(4097), "not a MIDI file"),
    ];
    for (inside, outside, cause) in sides {
        arranged(&inside);
        assert!(refusal(outside).contains(cause), "{cause}");
    }
    assert!(refusal(vec![0; MAX_BYTES as usize + 1]).contains("64 MiB"));
}

fn sample_file() -> Vec<u8> {
    let conductor = "00 ff510307a120 00 ff580403021808 00 f0057e7f0901f7 30 ff0605'intro'".to_owned();
    file(&[conductor, format!("00 ff0304'lead' 00 b06500 00 6400 00 060c {NOTE} {NOTE}"), format!("{NOTE} 00 c105")])
}

#[test]
fn a_file_cut_anywhere_never_loses_a_note_in_silence() {
    let whole = sample_file();
    for length in 0..whole.len() {
        if let Ok((_, warnings)) = try_arranging(&[whole[..length].to_vec()], &Options::default()) {
            assert!(!warnings.is_empty(), "cut at {length}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_gives_an_orderly_sequence_or_a_message(damage in prop::collection::vec(any::<(u8, u8)>(), 1..6)) {
        let mut file = sample_file();
        let length = file.len();
        damage.into_iter().for_each(|(at, byte)| file[usize::from(at) % length] = byte);
        if let Ok((Arrangement { sequence, .. }, _)) = try_arranging(&[file], &Options::default()) {
            prop_assert!(sequence.notes.len() + sequence.controls.len() < length);
            prop_assert!(sequence.notes.is_sorted_by_key(|note| note.tick));
            for note in &sequence.notes {
                prop_assert!(note.length >= 0 && note.tick + note.length <= sequence.end);
                prop_assert!(usize::from(note.part) < sequence.parts.len() && note.velocity > 0);
            }
        }
    }
}

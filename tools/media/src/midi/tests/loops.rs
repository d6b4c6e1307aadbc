use super::*;
use LoopControllers::*;

fn under(loops: LoopControllers, tracks: &[&str]) -> (Arrangement, String, Vec<Message>) {
    let (arrangement, warnings) = try_arranging(&[file(tracks)], &Options { loops, ..Options::default() }).unwrap();
    let texts: Vec<_> = arrangement.texts.iter().map(|text| format!("{} {}", text.tick / TICK, text.text)).collect();
    (arrangement, texts.join(", "), warnings)
}

#[test]
fn controllers_mark_loops_only_by_the_chosen_convention() {
    let cases = [
        (None, "10 b06f00", ""),
        (RpgMaker, "10 b06f00", "16 loopStart, 96 loopEnd"),
        (Hmi, "10 b06e00 10 6f00", "16 loopStart, 32 loopEnd"),
        (Xmi, "00 b07400 10 7403 10 757f 10 757f", "0 loopStart, 16 loopStart=3, 32 loopEnd, 48 loopEnd"),
        (Xmi, "00 b07400 10 7500", "0 loopStart, 16 #break, 16 loopEnd"),
        (Emidi, "10 b07600 20 777f", "16 loopStart, 48 loopEnd"),
        (Emidi, "10 b07402 20 757f", "16 loopStart=2, 48 loopEnd"),
        (Touhou, "00 b00240 10 0200 10 0400", "16 loopStart, 32 loopEnd"),
    ];
    for (loops, track, expected) in cases {
        let (arrangement, texts, warnings) = under(loops, &[NOTE, track, track]);
        assert_eq!((texts.as_str(), warnings), (expected, vec![]), "{loops:?}");
        assert_eq!(arrangement.sequence.controls.len(), usize::from(matches!(loops, None | Touhou)), "{loops:?}");
    }
    assert_eq!(under(Xmi, &[NOTE, "10 b07400", "20 b0757f"]).1, "16 loopStart, 32 loopEnd");
}

#[test]
fn half_a_loop_or_a_bad_one_is_warned_of() {
    let cases = [
        (RpgMaker, "60 b06f00", "", "plays once"),
        (RpgMaker, "10 b06f00 10 6f00", "32 loopStart, 96 loopEnd", "controller 111 here"),
        (Hmi, "10 b06e00", "16 loopStart, 96 loopEnd", "no end"),
        (Hmi, "10 b06f00", "16 loopStart, 96 loopEnd", "as in RPG Maker"),
        (Hmi, "10 b06f00 10 6e00", "", "does not end after its start"),
        (Touhou, "10 b00400", "", "controller 4 here"),
        (Xmi, "10 b07402", "16 loopStart=2, 96 loopEnd", "no end"),
        (Xmi, "10 b0757f", "", "controller 117 here"),
        (Xmi, "10 b07400 10 7402 00 757f 10 757f", "16 loopStart, 48 loopEnd", "does not end after its start"),
        (Emidi, "00 b07400 10 7600 10 757f 10 777f", "16 loopStart, 48 loopEnd", "controller 116 here"),
    ];
    for (loops, track, expected, cause) in cases {
        let (_, texts, warnings) = under(loops, &[NOTE, track]);
        assert_eq!(texts, expected, "{loops:?} {track}");
        assert!(warnings.len() == 1 && warnings[0].text.contains(cause), "{loops:?} {track}: {warnings:?}");
    }
    let (_, _, warnings) = under(Emidi, &[NOTE, "10 b07400 10 757f", "10 b17400 20 757f"]);
    assert_eq!(warnings[0].place.as_deref(), Some("track 3, 1:1"));
}

#[test]
fn an_emidi_file_plays_as_on_a_general_midi_card() {
    let cards = [("", true), ("6e00", true), ("6e07", false), ("6e07 00 6e7f", true), ("6f00", false), ("6f07", true)];
    for (designation, plays) in cards {
        let track = if designation.is_empty() { NOTE.into() } else { format!("00 b0{designation} {NOTE}") };
        assert_eq!(under(Emidi, &[&track]).0.sequence.notes.len(), usize::from(plays), "{designation}");
    }
    let replaced = under(Emidi, &[&format!("00 c005 00 b00720 00 7009 00 7150 {NOTE}")]).0;
    assert_eq!(replaced.sequence, clean(&[&format!("00 c009 00 b00750 {NOTE}")]).sequence);
}

use dalsegno_format::bank::Control::{self, *};

use super::*;

const GM_ON: &str = "f005 7e7f0901 f7";
const XG_ON: &str = "f008 43104c00007e00 f7";
const DRUMS: i32 = 128 * 128;

/// The changes that a track makes, with notes on channels 1 and 10 as lanes 0 and 1.
fn changes(track: &str) -> Vec<(u16, Control, i32)> {
    let controls = clean(&["7f 903c64 00 3c00 00 993c64 00 3c00", track]).sequence.controls;
    controls.iter().map(|change| (change.lane, change.control, change.value)).collect()
}

#[test]
fn registered_parameters_become_plain_values() {
    assert_eq!(changes("00 b06500 00 6400 00 060c 00 2632"), [(0, BendRange, 1200), (0, BendRange, 1250)]);
    assert_eq!(changes("00 b06500 00 6400 00 2632 00 0600").last(), Some(&(0, BendRange, 50)));
    assert_eq!(changes("00 b06500 00 6400 00 6100"), [(0, BendRange, 199)]);
    assert_eq!(changes("00 b06500 00 6401 00 0660 00 6402 00 063e"), [(0, Tuning, 5000), (0, Tuning, -15_000)]);
    assert_eq!(changes("00 b0657f 00 647f 00 060c"), []);
}

#[test]
fn master_tuning_and_volume_reach_every_channel_but_drums_are_not_transposed() {
    assert_eq!(changes("00 f007 7f7f0404 0042 f7"), [(0, Tuning, 20_000)]);
    assert_eq!(changes("00 f007 7f7f0403 0020 f7"), [(0, Tuning, -5000), (1, Tuning, -5000)]);
    assert_eq!(changes("00 f00d 41104212 400000 0004040f 29 f7")[0], (0, Tuning, 790));
    assert_eq!(changes("00 f007 7f7f0401 0040 f7 00 b0077f")[2], (0, Controller(7), 64));
}

#[test]
fn a_bank_select_waits_for_its_program_and_follows_the_standard_in_force() {
    assert_eq!(changes("00 b00008"), []);
    assert_eq!(changes("00 b00008 00 2001 00 c005"), [(0, Program, (8 + 256) * 128 + 5)]);
    assert_eq!(changes("00 b90000 00 c919"), [(1, Program, DRUMS + 25)]);
    assert_eq!(changes("00 b00078 00 c000 00 b90079 00 2001 00 c902"), [(0, Program, DRUMS), (1, Program, 130)]);
    assert_eq!(changes(&format!("00 {XG_ON} 00 b0007f 00 c008")), [(0, Program, DRUMS + 8)]);
    assert_eq!(
        changes(&format!("00 {XG_ON} 00 b00000 00 2003 00 c008 00 c900")),
        [(0, Program, 392), (1, Program, DRUMS)]
    );
}

#[test]
fn gs_and_xg_choose_drum_parts() {
    let gs = "00 f00a 41104212 401115 02 18 f7 00 f00a 41104212 401015 00 1b f7";
    assert_eq!(changes(gs), [(0, Program, DRUMS), (1, Program, 0)]);
    assert_eq!(changes("00 f008 43104c 080007 01 f7 00 c010"), [(0, Program, DRUMS), (0, Program, DRUMS + 16)]);
    // One message in two packets.
    assert_eq!(changes("00 f003 43104c 00 f705 080007 01 f7"), [(0, Program, DRUMS)]);
}

#[test]
fn resets_put_back_what_was_set() {
    let set = "00 b00750 00 0b10 00 407f 00 e00060 00 c005";
    let by_controller = [(0, Controller(11), 127), (0, Controller(64), 0), (0, Bend, 0)];
    assert_eq!(changes(&format!("{set} 10 b07900"))[5..], by_controller);
    let by_system =
        [(0, Controller(7), 100), (0, Controller(11), 127), (0, Controller(64), 0), (0, Program, 0), (0, Bend, 0)];
    for reset in [GM_ON, XG_ON, "f00a 41104212 40007f 00 41 f7"] {
        assert_eq!(changes(&format!("{set} 10 {reset}"))[5..], by_system);
    }
}

#[test]
fn a_reset_does_not_undo_another_track_on_its_tick() {
    let controls = clean(&[&format!("00 c005 {NOTE}"), &format!("00 {GM_ON}")]).sequence.controls;
    assert_eq!(controls.iter().map(|change| change.value).collect::<Vec<_>>(), [5]);
}

#[test]
fn pedals_and_portamento_pass_through() {
    let expected =
        [(66, 127), (65, 127), (5, 32), (84, 48), (84, 48)].map(|(number, value)| (0, Controller(number), value));
    assert_eq!(changes("00 b0427f 00 417f 00 417f 00 0520 00 5430 10 5430"), expected);
}

#[test]
fn what_cannot_be_played_is_named_once() {
    let (_, warnings) =
        arranged(&file(&[format!("00 b06305 00 6208 00 0640 00 0641 00 f002 42f7 00 f002 42f7 {NOTE}")]));
    assert!(warnings.len() == 2 && warnings[0].text.contains("system exclusive") && warnings[1].text.contains("NRPN"));
}

#[test]
fn only_an_order_that_would_be_heard_is_marked() {
    let controls = |track: &str| clean(&[track]).sequence.controls.iter().map(|it| it.control).collect::<Vec<_>>();
    assert_eq!(controls("00 903c64 00 b0407f 10 4000 00 803c00 00 b0407f"), [Controller(64); 3]);
    assert_eq!(controls("00 b07800 00 903c64 10 b0407f 00 803c00"), [Controller(64), NoteOff(60)]);
    assert_eq!(controls("00 903c64 00 b0427f 00 c001 10 b07800"), [Program, NoteOn, Controller(66), SoundOff]);
}

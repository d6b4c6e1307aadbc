//! What a jump must leave in order, and scripts that run away.

use super::*;

fn piece(main: &Midi, script: &str) -> Project {
    score("[registers]\nx = {}\ny = {}\n[sequences.main]\nmidi = 'main.mid'\nscript = 'main.dsg'")
        .midi("main.mid", main)
        .file("main.dsg", script)
}

#[test]
fn a_jump_lets_notes_finish_and_lifts_the_pedal() {
    let main =
        Midi::new().note(0.0, 6.0, 60).track("piano", 2).control(0.0, 64, 127).note(0.0, 1.0, 72).control(7.0, 64, 0);
    let heard = piece(&main.marker(8.0, "coda").end(12.0), "at 1:3\ngoto coda").render("", 4.0);
    assert_eq!(heard.numbers("note_off", "key"), [(2 * BEAT, 72), (6 * BEAT, 60)]);
    assert_eq!(clicks(&heard.left), [0; 0]);
}

#[test]
fn after_a_jump_the_audio_is_that_of_playing_straight_to_there() {
    let main =
        Midi::new().control(1.0, 7, 60).bend(2.0, 3000).control(2.5, 10, 20).tempo(3.0, 100.0).marker(4.0, "there");
    let main = main.notes(4.0, 1.0, [60, 64]).control(7.0, 7, 127).bend(7.0, -8000).control(7.0, 11, 30).end(9.0);
    let project = piece(&main, "");
    let straight = project.render("", 4.0);
    let from = straight.frames("marker")[0];
    // Forwards over the changes, and backwards from after later ones. Both land on the same place in a quantum.
    for jump in [from % 128 + 1280, from + 128 * 800] {
        let jumped = project.render(&format!("0 start main\n{jump}f goto there"), 6.0);
        assert!(jumped.left[jump..][..50_000] == straight.left[from..][..50_000]);
        assert!(jumped.right[jump..][..50_000] == straight.right[from..][..50_000]);
    }
}

#[test]
fn a_mute_ramps_sounding_notes_out_and_back() {
    let heard =
        piece(&Midi::new().note(0.0, 4.0, 69), "bind mute 1 to x").render("0 start main\n0.5 set x 1\n1 set x 0", 2.5);
    assert_eq!(peak(heard.during(0.51..1.0)), 0.0);
    assert_near(level(heard.during(1.1..1.9)), level(heard.during(0.1..0.4)), 0.05);
    assert_eq!(clicks(&heard.left), [0; 0]);
}

#[test]
fn binds_that_chase_each_other_are_stopped_and_the_music_goes_on() {
    let heard = piece(&pulse(60, 4), "at 1:2\nbind x to 1 - y\nbind y to x").render("", 2.0);
    assert_eq!(heard.frames("error"), [BEAT]);
    assert_eq!(keys(&heard), on_beats(0, &[60; 4]));
}

#[test]
fn sequences_that_hand_on_in_no_time_are_stopped_and_other_players_go_on() {
    let toml = "[registers]\nx = {}\n[sequences.'*.mid']";
    let hand_on = |to: &str| pulse(70, 4).marker(0.0, &format!("#if x then switch {to}"));
    let project = score(toml).midi("main.mid", &pulse(60, 4)).midi("a.mid", &hand_on("b")).midi("b.mid", &hand_on("a"));
    let heard = project.render("0 start main\n0.5 set x 1\n0.5 start a", 2.0);
    assert_eq!(heard.frames("error"), [BEAT]);
    assert_eq!(keys(&heard), on_beats(0, &[60; 4]));
}

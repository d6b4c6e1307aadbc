//! Grids, tempo and lengths of time.

use super::*;

fn with_other(main: &Midi, script: &str) -> Project {
    score(
        "[registers]\nx = {}\n[sounds.tick]\nsamples = 'tick.wav'
        [sequences.main]\nmidi = 'main.mid'\nscript = 'main.dsg'\n[sequences.other]\nmidi = 'other.mid'",
    )
    .midi("main.mid", main)
    .midi("other.mid", &pulse(80, 4))
    .file("main.dsg", script)
}

/// The frame on which `other` starts when the game asks for it.
fn switch_lands(main: &Midi, frame: usize, grid: &str) -> usize {
    starts(&with_other(main, "").render(&format!("0 start main\n{frame}f switch other {grid}"), 12.0))[1].0
}

#[test]
fn each_grid_has_its_lines() {
    let main = pulse(60, 20).marker(2.5, "a").marker(6.5, "b");
    let grids = [
        ("on now", 30_000),
        ("on beat", 2 * BEAT),
        ("", BAR),
        ("on 3 beats", 3 * BEAT),
        ("on 2 bars", 2 * BAR),
        ("on marker", 60_000),
        ("on marker b", 156_000),
        ("on end", 5 * BAR),
    ];
    for (grid, expected) in grids {
        assert_eq!(switch_lands(&main, 30_000, grid), expected, "{grid}");
    }
}

#[test]
fn a_request_made_on_a_line_is_carried_out_on_it() {
    assert_eq!([BAR - 1, BAR, BAR + 1].map(|frame| switch_lands(&pulse(60, 12), frame, "")), [BAR, BAR, 2 * BAR]);
}

#[test]
fn the_next_bar_is_right_after_a_bar_that_drops_a_beat() {
    let written = pulse(60, 20).meter(4.0, 3, 4).meter(7.0, 4, 4);
    let cut_short = pulse(60, 20).meter(7.0, 4, 4);
    for main in [written, cut_short] {
        assert_eq!([5, 8, 12].map(|beat| switch_lands(&main, beat * BEAT, "")), [7 * BEAT, 11 * BEAT, 15 * BEAT]);
    }
    assert_eq!(switch_lands(&pulse(60, 12).meter(0.0, 6, 8), 1, "on beat"), BEAT / 2);
}

#[test]
fn the_next_bar_is_right_across_changes_of_tempo() {
    let main = pulse(60, 12).tempo(2.0, 60.0).tempo(3.0, 240.0);
    assert_eq!(switch_lands(&main, 100, ""), 2 * BEAT + RATE + RATE / 4);
}

#[test]
fn a_scripts_tempo_survives_a_loop_while_the_files_own_starts_again() {
    let main = pulse(60, 4).tempo(2.0, 60.0);
    let heard = with_other(&main, "tempo 200\nat 1:1\nloop\nat 2:1\nloop end").render("0 start main", 3.0);
    let pass = [0, 12_000, 24_000, 48_000];
    assert_eq!(heard.frames("note_on"), [pass, pass.map(|frame| frame + 72_000)].concat());
}

#[test]
fn waits_are_exact_and_carry_their_remainders() {
    let script = "when x do\nloop 60\nplay tick\nwait 1/3 beat\nloop end\nendwhen";
    let heard = with_other(&Midi::new().tempo(0.0, 131.0).end(40.0), script).render("0 start main\n0 set x 1", 10.0);
    let third = 458_015.0 * 0.048 / 3.0;
    assert_eq!(
        onsets(&heard.left),
        (0..60).map(|count| (f64::from(count) * third).round() as usize).collect::<Vec<_>>()
    );
}

#[test]
fn a_musical_wait_follows_the_tempo_and_a_pause() {
    let script = "when x do wait 1 bar; emit done";
    let project = with_other(&pulse(60, 12).tempo(2.0, 60.0), script);
    let heard = project.render("0 start main\n0 set x 1\n1 pause main\n1.5 resume main", 5.0);
    assert_eq!(heard.frames("emit"), [3 * RATE + RATE / 2]);
}

#[test]
fn a_sweep_of_a_register_takes_each_step_on_its_frame() {
    let heard = with_other(&pulse(60, 8), "at 1:2\nsweep x to 4 over 2 beats").render("0 start main", 3.0);
    assert_eq!(heard.numbers("register", "value"), [1, 2, 3, 4].map(|step| (BEAT + step * BEAT / 2, step as i64)));
}

#[test]
fn on_one_frame_the_game_comes_first_then_statements_then_handlers_then_notes() {
    let script = "when x do emit handler; transpose all 2\nat 1:2\nif x then emit statement; transpose all 1";
    let heard = with_other(&pulse(60, 2), script).render("0 start main\n0.5 set x 1", 1.0);
    assert_eq!(heard.texts("emit", "name"), [(BEAT, "statement"), (BEAT, "handler")]);
    assert_eq!(keys(&heard), on_beats(0, &[60, 62]));
}

#[test]
fn a_loops_pass_is_an_end() {
    let project = with_other(&pulse(60, 16), "at 2:1\nloop\nemit pass\nat 3:1\nloop end");
    let heard = project.render("0 start main\n4.5 switch other on end", 8.0);
    assert_eq!(starts(&heard)[1], (3 * BAR, "other"));
    assert_eq!(heard.frames("emit"), [BAR, 2 * BAR], "the pass that is never played does not begin");
}

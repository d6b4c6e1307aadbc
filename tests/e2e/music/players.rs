//! Players, switches and calls, and what their scripts carry along.

use super::*;

/// `a`, `b` and `c` loop a bar of keys 60, 62 and 64; `short` is two beats of 80; `main` plays `a` under `script`.
fn player(script: &str) -> Project {
    score(
        "[registers]\nx = {}\ny = {}\n[sequences.'loops/*.mid']\nloop = true\n[sequences.short]\nmidi = 'short.mid'
        [sounds.hum]\nsamples = 'hum.wav'\nloop = true\n[sounds.ring]\nsamples = 'ring.wav'
        [players.main]\nsequence = 'a'\nscript = 'main.dsg'",
    )
    .midi("loops/a.mid", &pulse(60, 4))
    .midi("loops/b.mid", &pulse(62, 4).marker(2.0, "half"))
    .midi("loops/c.mid", &pulse(64, 4))
    .midi("short.mid", &pulse(80, 2))
    .wav("hum.wav", &tone(100.0, 0.1))
    .wav("ring.wav", &tone(1000.0, 1.0))
    .file("main.dsg", script)
}

fn timeline(script: &str, lines: &str, seconds: f64) -> Rendering {
    player(script).render(&format!("0 start main\n{lines}"), seconds)
}

#[test]
fn the_latest_switch_wins_and_one_to_what_is_playing_cancels() {
    assert_eq!(starts(&timeline("", "0.1 switch b\n0.2 switch c", 3.0)), [(0, "a"), (BAR, "c")]);
    assert_eq!(starts(&timeline("", "0.1 switch b\n0.2 switch a", 3.0)), [(0, "a")]);
    assert_eq!(starts(&timeline("", "0.1 switch a on end", 3.0)), [(0, "a"), (BAR, "a")]);
    assert_eq!(
        starts(&timeline("", "0.1 switch b via short\n2.1 switch b", 5.0)),
        [(0, "a"), (BAR, "short"), (6 * BEAT, "b")]
    );
}

#[test]
fn a_switch_enters_at_a_label() {
    let heard = timeline("", "0.1 switch b at half", 3.2);
    assert_eq!(heard.numbers("beat", "beat"), on_beats(0, &[1, 2, 3, 4, 3, 4, 1]));
    assert_eq!(heard.texts("marker", "name"), [(BAR, "half")]);
}

#[test]
fn starting_a_player_that_runs_does_nothing_and_another_starts_on_the_grid() {
    let heard = timeline("when x do start b on bar", "0.3 start main\n0.7 set x 1\n0.8 start c on beat", 2.5);
    assert_eq!(starts(&heard), [(0, "a"), (2 * BEAT, "c"), (BAR, "b")]);
}

#[test]
fn a_caller_counts_as_playing_and_a_switch_elsewhere_drops_the_call() {
    let script = "when x do call short\nwhen y do set y playing(a) + 10 * playing(short) + 100";
    let heard = timeline(script, "0.5 set x 1\n0.6 set y 1\n0.7 switch a on now", 3.0);
    assert_eq!(heard.numbers("register", "value").last(), Some(&(28_800, 111)));
    assert_eq!(keys(&heard), on_beats(0, &[60, 80, 80, 60, 60, 60]));
    let heard = timeline(script, "0.5 set x 1\n0.7 switch b on beat", 3.0);
    assert_eq!(keys(&heard), on_beats(0, &[60, 80, 62, 62, 62, 62]));
}

#[test]
fn a_sequences_handlers_count_the_line_that_it_comes_back_to() {
    let count = "#every beat do set x beat";
    let caller = pulse(60, 8).marker(0.0, count).marker(0.0, "#every bar do if bar == 2 then call short");
    let project = player("").midi("loops/a.mid", &caller).midi("short.mid", &pulse(80, 2).marker(0.0, count));
    assert_eq!(project.render("", 4.0).numbers("register", "value"), on_beats(0, &[1, 2, 3, 4, 1, 2, 1, 2]));
}

#[test]
fn a_switch_that_was_waiting_before_a_call_waits_for_the_callers_bar() {
    let heard = timeline("", "0.1 switch b\n0.5 call short", 4.0);
    assert_eq!(keys(&heard), on_beats(0, &[60, 80, 80, 60, 60, 60, 62, 62]));
}

#[test]
fn what_a_players_script_sets_holds_for_every_sequence_that_it_plays() {
    let heard = timeline("tempo 200; bind transpose 1 to x", "0 set x 1\n0.1 switch b\n1.4 set x 5", 2.0);
    let expected = [61, 61, 61, 61, 63, 63, 67, 67].into_iter().enumerate().map(|(beat, key)| (beat * BEAT / 2, key));
    assert_eq!(keys(&heard), expected.collect::<Vec<_>>());
}

#[test]
fn a_bind_holds_until_its_target_is_set() {
    let heard =
        timeline("bind transpose 1 to x\nwhen y do transpose 1 12", "0.4 set x 1\n0.9 set y 1\n1.4 set x 2", 2.0);
    assert_eq!(keys(&heard), on_beats(0, &[60, 61, 72, 72]));
}

#[test]
fn a_sweep_by_a_player_goes_on_across_a_switch() {
    let heard = timeline("sweep volume all to 0 over 2 bars", "0.1 switch b", 4.0);
    let level_of = |beat: usize| level(&heard.left[beat * BEAT + 1000..][..10_000]);
    for beat in 1..7 {
        let left = |beat: usize| 1.0 - (beat as f64 + 0.25) / 8.0;
        assert_near(level_of(beat) - level_of(0), 40.0 * (left(beat) / left(0)).log10(), 0.3);
    }
}

#[test]
fn what_a_script_plays_or_starts_pauses_fades_and_stops_with_it() {
    let heard = timeline("play hum; start b", "1.1 pause main\n2.1 resume main\n3 stop main fade 1 s", 4.5);
    assert_eq!(peak(heard.during(1.11..2.1)), 0.0);
    assert_near(level_at(heard.during(2.3..2.9), 100.0), -9.03, 0.05);
    assert_near(level_at(heard.during(3.4..3.6), 100.0), -15.05, 0.2);
    assert_eq!(peak(heard.during(4.02..4.5)), 0.0);
    let second = keys(&heard).into_iter().filter(|note| note.1 == 62).map(|note| note.0 / BEAT);
    assert_eq!(second.collect::<Vec<_>>(), [0, 1, 2, 5, 6, 7]);
    assert_eq!(clicks(&heard.left[10..]), [0; 0]);
}

#[test]
fn a_players_script_runs_through_its_own_pause() {
    let heard = timeline("when x do pause main; play ring and wait; resume main", "0.9 set x 1", 3.0);
    assert_near(level_at(heard.during(1.0..1.8), 1000.0), -9.03, 0.05);
    assert_eq!(heard.frames("note_on"), [0, BEAT, 4 * BEAT, 5 * BEAT]);
}

#[test]
fn a_stop_runs_its_handler_first_and_ends_when_the_sweeps_have() {
    let heard = timeline("on stop do emit bye; sweep volume all to 0 over 1 bar", "1 stop main", 4.0);
    assert_eq!((heard.frames("emit"), heard.frames("sequence_end")), (vec![RATE], vec![3 * RATE]));
    let heard = timeline("on stop do call short", "1 stop main", 4.0);
    assert_eq!(keys(&heard), on_beats(0, &[60, 60, 80, 80]));
}

#[test]
fn a_condition_fires_each_time_it_becomes_true_and_only_on_its_grid() {
    let script = "when x > 1 do emit free\nwhen x > 1 on beat do emit gridded";
    let heard = timeline(script, "0 set x 2\n0.1 set x 3\n0.2 set x 0\n0.3 set x 2\n0.9 set x 0\n1.1 set x 9", 2.0);
    let expected = [(0, "free"), (0, "gridded"), (14_400, "free"), (52_800, "free"), (3 * BEAT, "gridded")];
    assert_eq!(heard.texts("emit", "name"), expected);
}

#[test]
fn a_layer_that_a_sequence_started_ends_at_a_switch_and_its_tail_rings() {
    let toml = "[sequences.main]\nbars = 1\nscript = 'main.dsg'\n[sequences.next]\nbars = 1
        [sequences.layer]\nbars = 1\nloop = true\nstems = { all = 'a.wav' }";
    let project =
        Project::new(toml).file("main.dsg", "start layer; switch next on end").wav("a.wav", &tone(500.0, 2.5));
    let heard = project.render("", 4.0);
    assert_near(level(heard.during(2.1..2.4)), -9.03, 0.05);
    assert_eq!(peak(heard.during(2.51..4.0)), 0.0);
}

#[test]
fn pieces_that_each_start_the_next_can_go_on_for_ever() {
    let toml = "[sequences.main]\nmidi = 'main.mid'\n[sequences.'*p.mid']";
    let piece = |next: &str| pulse(60, 1).tempo(0.0, 1200.0).marker(1.0, &format!("#start {next}"));
    let project =
        score(toml).midi("main.mid", &piece("hip")).midi("hip.mid", &piece("hop")).midi("hop.mid", &piece("hip"));
    let heard = project.render("0 start main", 10.0);
    assert_eq!(heard.frames("note_on"), (0..200).map(|count| count * 2400).collect::<Vec<_>>());
}

#[test]
fn a_call_that_is_under_way_is_not_made_again() {
    let heard = timeline("when x do call short", "0.25 set x 1\n0.3 set x 0\n0.4 set x 1\n0.5 call short", 3.0);
    assert_eq!(starts(&heard), [(0, "a"), (BEAT / 2, "short")]);
}

/// `main` loops under `script`, and can call the two bars of `sting`.
fn caller(script: &str) -> Project {
    let toml = "[registers]\nx = {}\n[sequences.sting]\nmidi = 'sting.mid'\n[sequences.other]\nbars = 4
        [sequences.main]\nmidi = 'main.mid'\nloop = true\nscript = 'main.dsg'";
    score(toml).midi("main.mid", &pulse(60, 16)).midi("sting.mid", &pulse(80, 8)).file("main.dsg", script)
}

#[test]
fn a_stop_during_a_call_runs_the_callers_handler_to_its_end() {
    let project = caller("on stop do emit bye; wait 1 beat; sweep bus music to 0 over 1 beat");
    let heard = project.render("0 start main\n0.5 call sting\n1 stop main", 3.0);
    assert_eq!(heard.texts("emit", "name"), [(2 * BEAT, "bye")]);
    assert_eq!(heard.frames("sequence_end"), [4 * BEAT; 2]);
    assert_near(level(heard.during(1.70..1.74)) - level(heard.during(1.1..1.2)), 40.0 * 0.56_f64.log10(), 1.0);
}

#[test]
fn a_stop_during_a_pause_runs_the_handler_until_it_waits() {
    let project = caller("on stop do emit bye; wait 1 beat; emit late");
    let heard = project.render("0 start main\n0.5 pause main\n1 stop main", 3.0);
    assert_eq!(heard.texts("emit", "name"), [(2 * BEAT, "bye")]);
    assert_eq!(heard.frames("sequence_end"), [2 * BEAT]);
}

#[test]
fn joining_in_the_middle_of_an_if_decides_it_and_skips_what_lies_behind() {
    let project = caller("at 1:1\nif x then\nemit early\nat 2:3\nemit fight\nelse\nat 3:1\nemit calm\nendif");
    for (value, expected) in [(1, (6 * BEAT, "fight")), (0, (8 * BEAT, "calm"))] {
        let heard = project.render(&format!("0 start other\n1 set x {value}\n1 switch main at same"), 5.0);
        assert_eq!(heard.texts("emit", "name"), [expected]);
    }
}

#[test]
fn a_player_that_waits_to_start_first_plays_what_it_is_asked_to_call() {
    let heard = player("").render("0 start b\n1.5 start main on bar\n1.6 call short in main", 5.0);
    assert_eq!(starts(&heard), [(0, "b"), (76_800, "short"), (2 * BAR, "a")]);
}

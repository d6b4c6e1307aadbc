//! What only a game that writes between the beats, or makes calls of its own, can bring about.

use super::*;

/// The kinds of the findings, once each error's witness has been seen to fail in the renderer.
fn kinds(text: &str) -> Vec<String> {
    let project = score(text).wav("blip.wav", &tone(440.0, 0.1));
    let report = checked(&project);
    for finding in report.findings.iter().filter(|it| ["spin", "missing"].contains(&it.kind())) {
        let timeline = finding.witness.as_ref().unwrap_or_else(|| panic!("{}", finding.message));
        assert!(!replay(&project, timeline).events("error").is_empty(), "{text}\n{timeline}");
    }
    let happens = |kind| ["overflow", "pile-up"].contains(&kind);
    assert!(report.findings.iter().all(|it| !happens(it.kind()) || it.witness.is_some()), "{text}");
    report.findings.iter().map(|finding| finding.kind().to_owned()).collect()
}

#[test]
fn a_handler_can_run_many_times_in_one_beat() {
    let combo =
        "registers.x = {}\n--- loop main\nvar combo\nwhen x == 1 do set combo combo + 1\nevery beat do set combo 0\n";
    let report = checked(&score(&format!("{combo}when combo == 3 do emit triple")));
    assert!(report.proven && report.findings.is_empty() && report.is_exhaustive, "{:?}", names(&report));
    assert_eq!(kinds(&format!("{combo}when combo == 9 do\nlabel a\nif combo then goto a\nendwhen")), ["spin"]);
}

#[test]
fn a_register_can_change_during_a_short_wait() {
    let script = "when x do\nwait 5 ms\nlabel a\nif not x then goto a\nendwhen";
    assert_eq!(kinds(&format!("registers.x = {{}}\n--- loop main\n{script}")), ["spin"]);
}

#[test]
fn a_witness_holds_a_write_for_as_long_as_its_register_needs() {
    let scripts = "--- loop main\nwhen x do switch other\n--- loop other\nat 2:1\nlabel a\nif y then goto a";
    assert_eq!(kinds(&format!("registers = {{ x = {{ hold = 0.7 }}, y = {{}} }}\n{scripts}")), ["spin"]);
}

#[test]
fn whatever_a_script_can_read_is_part_of_a_state() {
    let tables = "registers.x = {}\nbuses.radio.effects = [{ type = 'lowpass', hz = 127 }]
snapshots.dry.music = { reverb = 0.0 }\nbuses.music.reverb = 1.0";
    for (high, low, target) in [
        ("bus music 127", "bus music 60", "bus music"),
        ("bus music lowpass 127", "bus music lowpass 60", "bus music lowpass"),
        ("bus radio lowpass.hz 127", "bus radio lowpass.hz 60", "bus radio lowpass.hz"),
        ("release dry", "snapshot dry", "bus music reverb"),
        ("tempo 127", "tempo 60", "tempo"),
        ("volume 1 127", "volume 1 60", "volume 1"),
    ] {
        for test in ["<", ">"] {
            let script = format!(
                "var v\nat 1:1\nif x then {low} else {high}\nat 3:1\nget v {target}\nlabel a\nif v {test} 100 then goto a"
            );
            assert_eq!(kinds(&format!("{tables}\n--- loop main\n{script}")), ["spin"], "{script}");
        }
    }
}

#[test]
fn what_fills_the_engine_is_found_however_it_is_made_endless() {
    let wind = "sounds.wind = { samples = 'tone.wav', loop = true }";
    let by_script = "sounds.hum.script = 'hum.dsg'\nsounds.blip.samples = 'blip.wav'";
    for (tables, scripts, kind) in [
        ("", "when x do\nloop\nwait 1 beat\nloop end\nendwhen", "overflow"),
        ("", "when x do\nloop\nwait 1 bar\nif not x then break\nloop end\nendwhen", "overflow"),
        ("", "bind pan 1 to x\nevery bar do wait 100000 bars", "overflow"),
        (wind, "when x do play wind and wait", "pile-up"),
        (wind, "every beat do play wind; wait 10 ms; stop wind fade 3000 s", "pile-up"),
        (&wind.replace("loop", "fade_out = 3000.0, loop"), "when x do stop wind; play wind", "pile-up"),
        (
            "",
            "at 1:2\nswitch other on beat fade 200 s\n--- loop other\nat 1:2\nswitch main on beat fade 200 s",
            "overflow",
        ),
        (wind, "when x == 1 do play wind\nwhen x == 2 do stop wind", "pile-up"),
        (
            &format!("{by_script}\nsounds.gun = {{ samples = 'tone.wav', loop = true, tail = 'blip' }}"),
            "when x do play gun\n--- hum\nwait 1 s",
            "pile-up",
        ),
        (by_script, "when x do play hum\n--- hum\nloop\nplay blip and wait\nloop end", "pile-up"),
        (by_script, "when x do play hum\n--- hum\nwhen x == 9 do play blip", "pile-up"),
        (by_script, "when x do play blip; play hum; pause hum\n--- hum\nwait 1 s", "pile-up"),
        (by_script, "when x do play blip; play hum\n--- hum\nwait 1 s\nplay hum; play hum", "pile-up"),
        (&format!("{wind}\nsounds.hum.script = 'hum.dsg'"), "when x do play hum\n--- hum\nplay wind", "pile-up"),
        (
            "",
            "when x do start layer\nwhen not x do stop layer\n--- loop layer\non stop do\nloop\nwait 1 bar\nloop end\nendon",
            "overflow",
        ),
    ] {
        let found = kinds(&format!("registers.x = {{}}\n{tables}\n--- loop main\n{scripts}"));
        assert!(found.iter().any(|it| it == kind), "{scripts}\n{found:?}");
    }
}

#[test]
fn what_is_guarded_does_not_fill_the_engine() {
    for script in [
        "var busy\nwhen x and not busy do\nset busy 1\nloop\nwait 1 bar\nif not x then break\nloop end\nset busy 0\nendwhen",
        "when x and not playing(wind) do play wind",
        "when x do stop wind; play wind",
    ] {
        let text = format!(
            "registers.x = {{}}\nsounds.wind = {{ samples = 'tone.wav', loop = true }}\n--- loop main\n{script}"
        );
        assert_eq!(kinds(&text), [""; 0], "{script}");
    }
}

#[test]
fn the_games_own_calls_are_explored_where_the_project_states_them() {
    let spin = "label a\nif x then goto a";
    for (stated, scripts) in [
        ("switch = 'oth*'", format!("--- loop main\nwhen playing(other) do emit a\n--- loop other\nat 2:1\n{spin}")),
        ("call = 'other'", format!("--- loop main\n--- other\nat 2:1\nif playing(main) then\n{spin}\nendif")),
        ("goto = 'four'", format!("--- main\nat 3:1\ngoto one\nat 4:2\n{spin}")),
    ] {
        let text = |keys: &str| format!("registers.x = {{}}\ncheck = {{ start = 'main'{keys} }}\n{scripts}");
        assert!(kinds(&text(&format!(", {stated}"))).contains(&"spin".into()), "{stated}");
        let report = checked(&score(&text("")));
        assert!(
            report.proven && report.assumes[0].contains("makes no `switch`, `call`, `goto` or `pause`"),
            "{stated}"
        );
    }
    // The player's clock runs on while the music stands.
    let paused = "players.main = { sequence = 'tune', script = 'logic.dsg' }\n--- logic
wait 3 s\nlabel a\nif bar == 1 then goto a\n--- loop tune\n";
    assert!(!kinds(paused).contains(&"spin".into()));
    assert!(kinds(&format!("check.pause = 'music'\n{paused}")).contains(&"spin".into()));
}

#[test]
fn a_claim_that_rests_on_an_assumption_names_it() {
    let script = "var v\nwhen x and v == 0 do set v 1; wait 300 ms; set v 2; wait 1 beat; set v 0\nwhen v == 1 and v * v == 4 do emit a";
    let report = checked(&score(&format!("registers.x = {{}}\n--- loop main\n{script}")));
    let finding = report.findings.iter().find(|it| it.kind() == "always-false").unwrap();
    assert!(finding.message.text.contains("provided that in `main`, where several clocks run"), "{}", finding.message);

    let report = checked(&score("registers.x = {}\n--- loop main\nwhen x > 3 do emit a; wait 2 bars"));
    assert!(report.proven && report.findings.is_empty(), "{:?}", names(&report));
    assert!(report.assumes[1].starts_with("`when x > 3` is not set off dozens of times"), "{:?}", report.assumes);
}

#[test]
fn a_bank_that_an_engine_refuses_is_not_clean() {
    let buses: String = (0..100).map(|n| format!("buses.b{n} = {{}}\n")).collect();
    assert_eq!(names(&checked(&Project::new(&buses))), ["unloadable:bank"]);
}

#[test]
fn a_pause_that_another_player_may_take_is_not_counted_on() {
    let report =
        checked(&score("registers.x = {}\n--- loop main\nat 1:1\npause main\n--- loop layer\nwhen x do switch main"));
    let unheard = report.findings.iter().find(|it| it.kind() == "unheard").unwrap();
    assert!(unheard.message.text.contains("provided that `main` is not playing twice"), "{}", unheard.message);
}

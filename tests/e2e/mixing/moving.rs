//! Settings are moved by the game, scripts and snapshots, and kept in saves.

use super::*;

/// Seconds by which the mixer's smoothing trails a sweep.
const LAG: f64 = 0.02;

#[test]
fn the_game_moves_a_setting_and_a_frequency_moves_by_octaves() {
    let timeline = "0 play hum\n0.2013 bus radio presence.gain 3\n0.4 bus radio presence.gain -9 over 0.4 s
        1 bus radio presence.hz 225\n1.2 bus radio presence.hz 3600 over 4 s";
    let heard = project(RADIO).render(timeline, 3.3);
    assert_gains(&heard, [(0.1, -6.0), (0.35, 3.0), (0.6 + LAG, -3.0), (0.9, -9.0), (1.15, -0.2), (3.2 + LAG, -9.0)]);
}

#[test]
fn a_script_sets_sweeps_binds_and_reads_in_the_projects_units() {
    let script = "bus radio presence.gain -1.5
        when x == 1 do sweep bus radio presence.gain to -9.5 over 400 ms
        when x == 2 do bind bus radio presence.gain to -x / 4
        when x == 20 do\nvar hz\nget hz bus radio presence.hz\nbus radio presence.hz hz * 20\nendwhen";
    let project = project(&format!("{RADIO}[sounds.knob]\nscript = 'knob.dsg'")).file("knob.dsg", script);
    let heard = project.render("0 play hum\n0 play knob\n0.2 set x 1\n0.8 set x 2\n1.0013 set x 15\n1.2 set x 20", 1.5);
    assert_gains(&heard, [(0.1, -1.5), (0.4 + LAG, -5.5), (0.75, -9.5), (0.95, -0.5), (1.1, -3.75), (1.4, 0.0)]);
}

#[test]
fn a_snapshot_lies_over_what_was_set_and_gives_it_back() {
    let project = project(&format!("{RADIO}[snapshots.flat]\nradio = {{ presence = {{ gain = 0.0 }} }}"));
    let timeline = "0 play hum\n0 bus radio presence.gain -12\n0.2 snapshot flat over 0.4 s\n0.8013 release flat";
    assert_gains(&project.render(timeline, 1.0), [(0.1, -12.0), (0.4 + LAG, -6.0), (0.75, 0.0), (0.95, -12.0)]);
}

#[test]
fn a_snapshot_tells_an_effect_from_the_buss_own_setting_of_that_name() {
    let project = project(
        "[buses.radio]\neffects = { type = 'lowpass', hz = 900, q = 1.0 }\nsends = { sfx = -144.0 }
        [snapshots.own]\nradio = { lowpass = 900 }\n[snapshots.effect]\nradio = { lowpass = { q = 0.5 } }
        [snapshots.sent]\nradio = { sends = { sfx = 0.0 } }",
    );
    let timeline = "0 play hum\n0.2 snapshot own\n0.4 snapshot effect\n0.6 snapshot sent over 50 ms";
    assert_gains(&project.render(timeline, 0.8), [(0.1, 0.0), (0.3, -3.01), (0.5, -9.03), (0.75, -3.01)]);
}

#[test]
fn a_save_keeps_settings_and_sweeps_under_way() {
    let timeline = "0 play hum\n0.1 save before\n0.2 bus radio presence.gain -16 over 1 s\n0.7 save during
        1.4 restore before\n1.7 restore during";
    assert_gains(&project(RADIO).render(timeline, 2.4), [(1.3, -16.0), (1.6, -6.0), (1.9 + LAG, -13.0), (2.3, -16.0)]);
}

#[test]
fn a_reload_takes_back_what_no_script_sets_any_longer() {
    let project = project(&format!("{RADIO}[sounds.knob]\nscript = 'knob.dsg'"));
    let before = project.file("knob.dsg", "bus radio presence.gain -20");
    let built = before.build();
    let after = before.file("knob.dsg", "bus radio presence.q 3");
    std::fs::write(after.path("after.dsb"), after.build().bytes()).unwrap();
    let timeline = format!("0 play hum\n0 play knob\n0.2013 load \"{}\"", after.path("after.dsb").display());
    let heard = Rendering::of(&built, &timeline, Options { seconds: Some(0.5), ..Options::default() });
    assert_gains(&heard, [(0.1, -20.0), (0.4, -6.0)]);
}

#[test]
fn a_level_with_a_dot_in_its_name_is_still_a_level() {
    let toml = format!("{RADIO}[registers.mood]\nvalues = {{ low = 64 }}\n[sounds.knob]\nscript = 'knob.dsg'");
    let project = Project::new(&format!("{toml}\n[sounds.hum]\nsamples = '900.wav'\nloop = true\nbus = 'radio'"));
    let project = project.wav("900.wav", &tone(900.0, 0.1)).file("knob.dsg", "bus radio mood.low");
    assert_gains(&project.render("0 play hum\n0 play knob", 0.2), [(0.1, -17.9)]);
}

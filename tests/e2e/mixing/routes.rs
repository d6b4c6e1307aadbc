//! Sends, parents and relative snapshots.

use super::*;

/// A bus that turns the hum over, so that what is sent to it takes away from the dry sound.
const CAVE: &str = "[buses.cave]\neffects = [{ type = 'convolution', file = 'inverse.wav' }]\n";

fn with_cave(toml: &str) -> Project {
    project(&format!("{CAVE}{toml}")).wav("inverse.wav", &mono([-1.0]))
}

#[test]
fn a_bus_sends_after_its_gain_and_in_step_with_the_dry_sound() {
    let project = with_cave("[buses.radio]\nparent = 'sfx'\ngain = -3.0\nsends = { cave = -6.02 }");
    let timeline = "0 play hum\n0.3013 bus sfx gain -10\n0.6007 bus radio sends.cave -inf";
    assert_gains(&project.render(timeline, 1.0), [(0.2, -9.02), (0.5, -19.02), (0.9, -13.0)]);
}

#[test]
fn a_sound_sends_and_so_does_what_it_plays() {
    let toml = "[buses.radio]\n[sounds.near]\nextends = 'hum'\nsends = { cave = -6.02, music = -144.0 }
        [sounds.bed]\nscript = 'bed.dsg'\nsends = { cave = -12.04 }";
    let project = with_cave(toml).file("bed.dsg", "play hum");
    for (sound, expected) in [("hum", 0.0), ("near", -6.02), ("bed", -2.5)] {
        let timeline = format!("0 play {sound}\n0.2013 save a\n0.2013 restore a\n0.4 bus radio gain -6");
        assert_gains(&project.render(&timeline, 0.6), [(0.1, expected), (0.3, expected), (0.5, expected - 6.0)]);
    }
}

#[test]
fn a_standard_bus_can_lie_under_another() {
    let project = project(
        "[buses.radio]\nparent = 'sfx'\n[buses.sfx]\nparent = 'world'\n[buses.voice]\nparent = 'world'
        [buses.world]\ngain = -4.0\n[buses.music]\nduck = { by = 'world', gain = -6.0, attack = 0.0 }
        [sounds.theme]\nextends = 'line'\nbus = 'music'",
    );
    let heard = project.render("0 play hum\n0 play theme\n0.3013 pause world\n0.6 resume world", 1.0);
    assert_gains(&heard, [(0.2, -4.0), (0.8, -4.0)]);
    assert!(gain_at(&heard, 0.5) < -80.0);
    assert_near(level_at(heard.during(0.1..0.3), 200.0), CENTRED - 6.0, 0.05);
}

#[test]
fn a_trim_adds_to_what_lies_under_it() {
    let project = project(
        "[buses.radio]\ngain = -1.0\n[snapshots.water]\nradio = { gain = -26.0 }
        [snapshots.pause]\nradio = { trim = -6.0 }",
    );
    let timeline =
        "0 play hum\n0.2 snapshot water\n0.4013 snapshot pause\n0.6 release water\n0.8 release pause over 0.4 s";
    assert_gains(&project.render(timeline, 1.4), [(0.3, -26.0), (0.5, -32.0), (0.7, -7.0), (1.0, -4.0), (1.3, -1.0)]);
}

//! Scripts that place and move their sounds.

use super::*;

fn scripted(keys: &str, script: &str) -> Project {
    hum(&format!("script = 'hum.dsg'\n{keys}")).file("hum.dsg", script)
}

#[test]
fn a_script_places_a_sound_from_its_emitter_or_else_from_the_listeners_head() {
    let project = scripted("", "move -2 0 0");
    assert_sides(&project, "", [-3.01, -99.0]);
    assert_sides(&project, "engine axes left z-up\n0 listener 90 0 0 forward 0 1 0 up 0 0 1", [-3.01, -99.0]);
    assert_sides(&project, "0 move e 6 0 0", [-99.0, -9.03]);
    assert_sides(&scripted("", "move (x + 1) / 2, 0, min(x, 0)"), "0 set x 4", [-99.0, -4.95]);
    assert_sides(&scripted("", "move 0 0 -2.5"), "", [-7.96; 2]);
}

#[test]
fn a_fly_by_bends_its_pitch_and_changes_sides_through_a_save() {
    let project = scripted("distance = { near = 50, far = 500 }", "move -34.3 0 0\nmove 34.3 0 0 over 2 s");
    let heard = project.render("0 play hum\n0.1013 save a\n0.1013 restore a", 2.5);
    let right = |from, to| &heard.right[heard.frame(from)..heard.frame(to)];
    assert_near(cents(pitch(heard.during(0.2..0.9)), 1000.0 / 0.9), 0.0, 0.1);
    assert_near(cents(pitch(right(1.1, 1.9)), 1000.0 / 1.1), 0.0, 0.1);
    assert_near(cents(pitch(right(2.1, 2.5)), 1000.0), 0.0, 0.1);
    assert_eq!([peak(right(0.0, 0.95)), peak(heard.during(1.05..2.5))], [0.0; 2]);
    assert_smooth(&heard);
}

#[test]
fn what_a_moving_sound_plays_goes_with_it_and_a_pause_holds_both() {
    let project = hum("doppler = 0.0\n[sounds.car]\nscript = 'car.dsg'");
    let project = project.file("car.dsg", "move 0 0 -2; play hum; move 0 0 -12 over 1 s; wait 9 s");
    let heard = project.render("0 play car\n0.3 pause car\n0.8 resume car", 1.7);
    assert_sides_at(&heard, 1.105, [-18.06; 2]);
    assert_sides_at(&heard, 1.6, [-21.58; 2]);
}

#[test]
fn a_place_that_is_miswritten_is_explained() {
    for (script, words) in
        [("move 1 2", "x, y and z"), ("move x * 2 0 0", "with commas"), ("move 1, 2 3", "with commas")]
    {
        let said = scripted("", script).messages();
        assert!(said.contains(words) && said.contains("hum.dsg:1:"), "{said}");
    }
    let said = hum("[players.p]\nscript = 'p.dsg'").file("p.dsg", "move 1 2 3").messages();
    assert!(said.contains("only a sound has a place"), "{said}");
}

//! Occlusion, and the rooms that emitters send to.

use super::*;

const WALL: &str = "occlusion = { gain = -20.0, lowpass = 20000, sends = 0.0 }\n";

#[test]
fn occlusion_comes_and_goes_smoothly_even_on_an_emitter_with_no_place() {
    let heard = hum(WALL).render("0 play hum on e\n0.2 occlude e 1\n0.5013 occlude e 0.25\n0.8 occlude e 0", 1.0);
    for (at, expected) in [(0.1, 0.0), (0.45, -20.0), (0.75, -5.0), (0.95, 0.0)] {
        assert_sides_at(&heard, at, [expected; 2]);
    }
    assert_near(sides_at(&heard, 0.275)[0], -10.0, 1.0);
    assert_smooth(&heard);

    let flicker: String = (0..60).map(|step| format!("{}f occlude e {}\n", 800 * step + 800, step % 2)).collect();
    let heard = hum("").render(&format!("0 play hum on e\n{flicker}"), 1.0);
    assert!(sides_at(&heard, 0.9)[0] > -4.0);
    assert_smooth(&heard);
}

#[test]
fn a_sound_that_starts_behind_a_wall_is_never_heard_in_the_open() {
    for lines in ["0 occlude e 1\n0 play hum on e", "0 play hum on e\n0 occlude e 1"] {
        assert_sides_at(&hum(WALL).render(lines, 0.05), 0.01, [-20.0; 2]);
    }
    // The usual wall takes 12 dB, and has a cutoff of 800 Hz.
    assert_sides(&hum(""), "0 occlude e 1", [-17.37; 2]);
}

#[test]
fn a_room_is_heard_round_a_corner_and_not_through_a_wall() {
    let lines = "0 send e left 0\n0 occlude e 1";
    assert_sides(&hum(WALL), lines, [0.04, -20.0]);
    assert_sides(&hum(&WALL.replace("sends = 0.0", "sends = -20.0")), lines, [-16.99, -20.0]);
}

#[test]
fn each_emitter_sends_to_its_own_rooms_beside_the_sounds() {
    let project = hum("sends = { left = 0.0 }");
    let timeline = "0 play hum on e\n0 send other right 12\n0.2013 send e right 0\n0.4 save a\n0.4 send e left -20
        0.6007 send e right -inf\n0.8 restore a";
    let heard = project.render(timeline, 1.0);
    for (at, expected) in
        [(0.1, [3.01, 0.0]), (0.3, [3.01; 2]), (0.5, [0.04, 3.01]), (0.7, [0.04, 0.0]), (0.9, [3.01; 2])]
    {
        assert_sides_at(&heard, at, expected);
    }
    assert_smooth(&heard);
}

#[test]
fn a_fifth_send_is_reported_and_a_removed_emitter_forgets_its_surroundings() {
    let sends: String =
        ["music", "voice", "ambience", "left", "right"].map(|bus| format!("0 send e {bus} -100\n")).concat();
    let heard = hum("").render(&format!("{sends}0 occlude e 1\n0 remove e\n0 play hum on e"), 0.1);
    assert_eq!(heard.texts("error", "message"), [(0, "the engine has no room for more sends from one emitter")]);
    assert_sides_at(&heard, 0.07, [0.0; 2]);
}

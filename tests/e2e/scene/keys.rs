//! What a sound's keys make of its place.

use super::*;

const NEAR: &str = "distance = { near = 10 }\n";

#[test]
fn a_cone_turns_a_sound_down_and_dulls_it_away_from_where_its_emitter_points() {
    let project = hum(&format!("{NEAR}cone = {{ inner = 90, outer = 270, gain = -20.0 }}"));
    for (forward, expected) in [
        ("", 0.0),
        ("forward 0 0 3", 0.0),
        ("forward 1 0 1", 0.0),
        ("forward 0 -1 0", -10.0),
        ("forward 0 0 -1e-30", -20.0),
    ] {
        assert_sides(&project, &format!("0 move e 0 0 -5 {forward}"), [expected; 2]);
    }
    let dull = hum(&format!("{NEAR}cone = {{ gain = 0.0, lowpass = 1000 }}"));
    assert_sides(&dull, "0 aim e 0 0 -1\n0 move e 0 0 -5", [-3.01; 2]);

    let turns = (0..60).map(|step| (step * 800, (f64::from(step) * 0.2).sin_cos()));
    let turns: String = turns.map(|(frame, (x, z))| format!("{frame}f aim e {x:.4} 0 {z:.4}\n")).collect();
    assert_smooth(&project.render(&format!("0 move e 0 0 -5\n{turns}0 play hum on e"), 1.0));
}

#[test]
fn a_large_sound_surrounds_a_listener_who_is_near_and_keeps_its_power() {
    let project = hum("distance = { near = 100, far = 1000 }\nspread = 4.0");
    // At its radius the pan is a half.
    assert_sides(&project, "0 move e 4 0 0", [-5.33, 2.32]);
    assert_sides(&project, "0 move e 0 0 0", [0.0; 2]);
    let [left, right] = sides_at(&project.render("0 move e 80 0 0\n0 play hum on e", 0.1), 0.07);
    assert!(left < -45.0 && (right - 3.01).abs() < 0.05);
}

#[test]
fn on_four_speakers_a_sound_behind_is_heard_there_and_spreads_to_the_front_as_it_nears() {
    let built = hum("distance = { near = 100, far = 1000 }\nspread = 4.0").build();
    let levels = |lines: &str| {
        let timeline =
            dalsegno_perform::Timeline::parse("t", &format!("engine speakers quad\n{lines}\n0 play hum on e"));
        let options = Options { timeline: Some(or_fail(timeline)), seconds: Some(0.1), ..Options::default() };
        let input = dalsegno_perform::Input::bytes("b", built.bytes().to_vec()).unwrap();
        let samples = or_fail(dalsegno_perform::render(&input, &options)).samples;
        [0, 1, 2, 3].map(|channel| level(&samples[channel..].iter().copied().step_by(4).collect::<Vec<_>>()))
    };
    let [far, near, within] = ["80", "4", "0"].map(|z| levels(&format!("0 move e 0 0 {z}")));
    assert!(far[2] > far[0] + 20.0 && near[2] > near[0] + 2.0 && near[0] > far[0] + 10.0, "{far:?} {near:?}");
    within.into_iter().for_each(|level| assert_near(level, CENTRED - 3.01, 0.1));
    let turned = levels("0 move e 0 0 80\n0 listener 0 0 0 forward 0 0 1");
    assert_near(turned[0], far[2], 0.1);
}

#[test]
fn highs_fall_with_distance_by_the_same_ratio_for_each_doubling() {
    let project = hum("distance = { near = 1, far = 100, lowpass = 50 }");
    assert_sides(&project, "0 move e 0 0 -1", [0.0; 2]);
    // Half of the way from 20 kHz to 50 Hz.
    assert_sides(&project, "0 move e 0 0 -10", [-23.01; 2]);
}

#[test]
fn the_share_of_reverb_grows_with_distance() {
    let share = |keys: &str, metres: f64| {
        let project = Project::new(&format!("[sounds.s]\nsamples = 'tick.wav'\ndistance = {{ {keys} }}"));
        let heard = project.wav("tick.wav", &impulse()).render(&format!("0 move e 0 0 -{metres}\n0 play s on e"), 0.3);
        level(heard.during(0.01..0.3)) - level(heard.during(0.0..0.001))
    };
    assert_eq!(share("reverb = 0.8", 1.0), f64::NEG_INFINITY);
    assert_near(share("reverb = 0.8", 64.0) - share("reverb = 0.8", 8.0), 6.02, 0.1);
    assert_near(share("reverb = [0.2, 0.6]", 10.0) - share("reverb = [0.2, 0.6]", 0.5), 6.02, 0.1);
    // By 10 m it has gained half of the 12 dB, and is as loud as the dry sound.
    assert_sides(&hum("sends = { left = -6.0 }\ndistance = { sends = 12.0 }"), "0 move e 0 0 -10", [-16.99, -20.0]);
}

#[test]
fn what_a_sound_plays_is_heard_as_it_is() {
    let keys = format!(
        "[sounds.horn]\nscript = 'horn.dsg'\n{NEAR}cone = {{ gain = -6.0 }}\nspread = 4.0\nocclusion = {{ gain = -4.0, lowpass = 20000 }}"
    );
    let project = hum(&keys).file("horn.dsg", "play hum");
    assert_sides_at(
        &project.render("0 move e 4 0 0 forward 1 0 0\n0 occlude e 1\n0 play horn on e", 0.1),
        0.07,
        [-15.33, -7.68],
    );
}

#[test]
fn mistakes_are_refused_with_their_place() {
    for (keys, words) in [
        ("cone = { inner = 200, outer = 100 }", "`outer` (100) must be no less than `inner` (200)"),
        ("spread = -1.0", "from 0 to 1000000"),
        ("occlusion = { cutoff = 500 }", "did you mean `lowpass`"),
        ("distance = { reverb = 2.0 }", "from 0 to 1"),
    ] {
        let said = hum(keys).messages();
        assert!(said.contains(words) && said.contains("dalsegno.toml:10:"), "{said}");
    }
}

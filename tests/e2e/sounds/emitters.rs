//! Emitters and the listener.

use super::*;

fn hum(keys: &str) -> Project {
    sounds(&format!("[curves]\nfall = [[0, 127], [20, 0]]\n[sounds.hum]\nsamples = '500.wav'\nloop = true\n{keys}"))
}

/// The levels of the left and right channels, over that of the sound in the middle and near.
fn sides(project: &Project, lines: &str) -> [f64; 2] {
    let heard = project.render(&format!("{lines}\n0 play hum on e"), 0.2);
    [&heard.left, &heard.right].map(|side| level(side).max(-200.0) - CENTRED)
}

#[test]
fn level_falls_with_distance_by_each_curve() {
    let cases = [
        ("", 0.5, 0.0),
        ("", 4.0, -12.04),
        ("distance = { near = 2, far = 50 }", 4.0, -6.02),
        ("distance = { near = 10, far = 30, rolloff = 'linear' }", 20.0, -6.02),
        ("distance = { curve = 'fall' }", 10.0, -12.04),
    ];
    for (keys, metres, expected) in cases {
        sides(&hum(keys), &format!("0 move e 0 0 -{metres}"))
            .into_iter()
            .for_each(|side| assert_near(side, expected, 0.02));
    }
    assert!(sides(&hum(""), "0 move e 0 0 -100")[0] < -150.0);
}

#[test]
fn pan_follows_the_direction_from_the_listener() {
    let project = hum("distance = { near = 10 }");
    let [left, right] = sides(&project, "0 move e 4 0 0");
    assert!(left < -80.0 && (right - 3.01).abs() < 0.02, "{left} {right}");
    let [left, right] = sides(&project, "0 move e 4 0 0\n0 listener 0 0 0 forward 0 0 1");
    assert!(right < -80.0 && left > 3.0);
    let [left, right] = sides(&project, "0 move e 4 0 0\n0 listener 4 0 5");
    assert_near(left, right, 0.01);
}

#[test]
fn doppler_follows_from_successive_positions() {
    let moves: String =
        (0..120).map(|step| format!("{}f move e 0 0 {}\n", step * 800, f64::from(step - 60) * 34.3 / 60.0)).collect();
    for (doppler, speed) in [(1.0, 0.1), (0.5, 0.05), (0.0, 0.0)] {
        let project = hum(&format!("doppler = {doppler:?}\ndistance = {{ near = 50, far = 500 }}"));
        let heard = project.render(&format!("0 play hum on e\n{moves}"), 3.0);
        assert_near(cents(pitch(heard.during(0.3..0.9)), 500.0 / (1.0 - speed)), 0.0, 0.5);
        assert_near(cents(pitch(heard.during(1.2..1.9)), 500.0 / (1.0 + speed)), 0.0, 0.5);
        assert_near(cents(pitch(heard.during(2.5..3.0)), 500.0), 0.0, 0.1);
        assert_smooth(&heard);
    }
}

fn trolls() -> Project {
    let toml = "[registers]\npokes = { local = true }\n[lists]\nmoods = ['calm', 'calm', 'cross', 'furious']
        [sounds.click]\nscript = 'click.dsg'
        [sounds.calm]\nsamples = '100.wav'\nbus = 'voice'\ngain = -6.0\n[sounds.cross]\nextends = 'calm'\nsamples = '200.wav'
        [sounds.furious]\nextends = 'calm'\nsamples = '300.wav'\npriority = 100\n[sounds.step]\nsamples = '900.wav'\ngain = -6.0";
    sounds(toml).file("click.dsg", "play moods[pokes]; set pokes pokes + 1")
}

#[test]
fn a_troll_that_is_clicked_again_and_again_grows_annoyed_alone() {
    let heard = trolls()
        .render(&(repeated("play click on troll7", 5, 9600) + "1 play click on troll8\n1.2 play click on troll7"), 1.5);
    let lines: Vec<_> = samples(&heard).into_iter().filter(|sample| !sample.is_empty()).map(|it| &it[..1]).collect();
    assert_eq!(lines.concat(), "1123313");
}

#[test]
fn a_character_speaks_one_line_at_a_time() {
    let timeline =
        "0 play calm on a\n0 play step on a\n0 play calm on b\n0.0213 play furious on a\n0.05 play calm on a";
    let heard = trolls().render(timeline, 0.3);
    assert_eq!(heard.texts("sound_stolen", "sound"), [(1022, "calm")]);
    assert_eq!(heard.texts("sound_blocked", "sound"), [(2400, "calm")]);
    assert_eq!(heard.texts("sound_end", "sound"), [(1262, "calm"), (4800, "calm"), (4800, "step"), (5822, "furious")]);
}

#[test]
fn a_removed_emitter_ends_its_loops_and_forgets_its_registers() {
    let heard = hum("").render("0 play hum on e\n0.5 remove e", 1.0);
    assert_eq!(heard.frames("sound_end"), [24_240]);
    let heard = trolls().render(&(repeated("play click on t", 3, 9600) + "0.45 remove t\n0.6 play click on t"), 1.0);
    assert_eq!(samples(&heard).last(), Some(&"100.wav"));
    assert!(heard.texts("sound_end", "sound").contains(&(24_000, "cross")), "a one-shot plays out");
}

#[test]
fn a_camera_cut_bends_no_pitch() {
    for metres in [2, 5, 20, 40] {
        let moves: String =
            (0..60).map(|step| format!("{}f listener 0 0 -{}\n", step * 800, metres * (step / 33))).collect();
        let heard = hum("distance = { near = 60 }").render(&format!("0 move e 0 0 -50\n0 play hum on e\n{moves}"), 1.0);
        assert_near(cents(pitch(heard.during(0.55..0.75)), 500.0), 0.0, 0.1);
    }
}

#[test]
fn a_stereo_sample_keeps_both_channels_wherever_it_stands() {
    let project = hum("distance = { near = 10 }").wav("500.wav", &stereo(&tone(300.0, 0.1), &tone(700.0, 0.1)));
    // The level of each channel's tone in each speaker, over that of the sample itself.
    let heard_from = |lines: &str| {
        let heard = project.render(&format!("{lines}\n0 play hum on e"), 0.2);
        let over =
            |side: &[f32], hz| (level_at(side, hz) - level_at(&tone(hz, 0.2).channels[0], hz)).max(-60.0).round();
        [&heard.left, &heard.right].map(|side| [300.0, 700.0].map(|hz| over(side, hz)))
    };
    assert_eq!(heard_from("0 move e 0 0 -3"), [[0.0, -60.0], [-60.0, 0.0]]);
    assert_eq!(heard_from("0 move e 3 0 0"), [[-60.0, -60.0], [-3.0, -3.0]]);
    assert_eq!(heard_from("0 move e -3 0 0"), [[-3.0, -3.0], [-60.0, -60.0]]);
    let circle = (0..60).map(|step| (step * 800, (f64::from(step) * 0.2).sin_cos()));
    let moves: String =
        circle.map(|(frame, (x, z))| format!("{frame}f move e {x:.4} 0 {z:.4} velocity 0 0 0\n")).collect();
    assert_smooth(&project.render(&format!("{moves}0 play hum on e"), 1.0));
}

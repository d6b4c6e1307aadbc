//! The tree of buses, ducking, snapshots and the room.

use super::*;

fn mix(toml: &str) -> Project {
    sounds(&format!(
        "[registers]\nx = {{}}\n[sounds.hum]\nsamples = '900.wav'\nloop = true\nbus = 'cave'
        [sounds.line]\nsamples = '200.wav'\nloop = true\nbus = 'voice'\ngain = -12.0\n{toml}"
    ))
}

const CAVE: &str = "[buses.cave]\nparent = 'sfx'\n";

/// The hum's gain in dB around each of these times.
fn gains<const N: usize>(heard: &Rendering, times: [f64; N]) -> [f64; N] {
    times.map(|at| level_at(heard.during(at - 0.02..at + 0.02), 900.0) - CENTRED)
}

#[track_caller]
fn assert_gains<const N: usize>(heard: &Rendering, expected: [(f64, f64); N]) {
    for (gain, (_, expected)) in gains(heard, expected.map(|it| it.0)).into_iter().zip(expected) {
        assert_near(gain, expected, 0.15);
    }
    assert_smooth(heard);
}

#[test]
fn gains_add_up_the_tree_and_reach_what_is_playing() {
    let project = mix(&format!("{CAVE}gain = -3.0\n[buses.sfx]\ngain = -2.0"));
    let heard = project.render("0 play hum\n0.5013 bus sfx gain -10\n1 bus master gain -20 over 1 s", 2.5);
    assert_gains(&heard, [(0.02, -5.0), (0.7, -15.0), (1.5, -25.0), (2.3, -35.0)]);
}

#[test]
fn scripts_automate_a_bus_beside_the_game() {
    let project = mix(&format!("{CAVE}[sounds.knob]\nscript = 'knob.dsg'"));
    let project = project.file("knob.dsg", "when x == 1 do bus sfx 64\nwhen x == 2 do sweep bus sfx to 127 over 1 s");
    let heard = project.render("0 play hum\n0 play knob\n0 bus sfx gain -1\n0.5013 set x 1\n1 set x 2", 2.5);
    assert_gains(&heard, [(0.3, -1.0), (0.7, -12.9), (1.5, -5.95), (2.3, -1.0)]);
}

#[test]
fn a_low_pass_filters_all_that_is_below_it() {
    let heard = mix(&format!("{CAVE}[buses.sfx]\nlowpass = 900")).render("0 play hum\n0.5013 bus sfx lowpass 225", 1.0);
    assert_gains(&heard, [(0.3, -3.01), (0.8, -24.1)]);
}

#[test]
fn a_snapshot_that_shuts_and_opens_a_low_pass_does_not_click() {
    let project = mix(&format!("{CAVE}[snapshots.underwater]\nsfx = {{ gain = -6.0, lowpass = 225 }}"));
    let heard = project.render("0 play hum\n0.3013 snapshot underwater\n0.6007 release underwater", 1.0);
    assert_gains(&heard, [(0.2, 0.0), (0.5, -30.1), (0.9, 0.0)]);
}

#[test]
fn a_paused_bus_holds_its_sounds_and_no_others() {
    let heard = mix(CAVE).render("0 play hum\n0 play line\n0.3013 pause sfx\n0.6 resume sfx\n0.8013 stop sfx", 1.2);
    assert!(gains(&heard, [0.45, 1.0]).iter().all(|gain| *gain < -80.0));
    assert_gains(&heard, [(0.2, 0.0), (0.7, 0.0)]);
    assert_near(level_at(heard.during(0.35..0.55), 200.0), CENTRED - 12.0, 0.05);
}

#[test]
fn a_bus_ducks_while_another_sounds() {
    let project = mix(&format!("{CAVE}duck = {{ by = 'voice', gain = -12.0, attack = 0.2, release = 1.0 }}"));
    let heard = project.render("0 play hum\n0.5 play line as l\n1 stop l", 2.5);
    assert_gains(&heard, [(0.4, 0.0), (0.6, -6.0), (0.9, -12.0), (1.5, -6.0), (2.2, 0.0)]);
}

#[test]
fn snapshots_stack_fade_and_give_back_what_lies_under_them() {
    let project = mix(&format!(
        "{CAVE}[snapshots.low]\nsfx = {{ gain = -6.0 }}\n[snapshots.lower]\nfade = 1.0\nsfx = {{ gain = -20.0 }}"
    ));
    let timeline = "0 play hum\n0.5013 snapshot low\n1 snapshot lower\n2.5013 release lower over 0 s
        3 snapshot lower over 100 ms\n3.5 release low\n4 release lower";
    let expected = [
        (0.3, 0.0),
        (0.9, -6.0),
        (1.5, -13.0),
        (2.3, -20.0),
        (2.8, -6.0),
        (3.3, -20.0),
        (3.9, -20.0),
        (4.5, -10.0),
        (5.2, 0.0),
    ];
    assert_gains(&project.render(timeline, 5.5), expected);
}

#[test]
fn a_scene_shares_one_room_whose_tail_returns_to_exact_zero() {
    let tail = |room: &str, dry| {
        let toml = format!("[bank]\nroom = '{room}'\n[buses.sfx]\nreverb = 0.5\n[sounds.s]\nsamples = '500.wav'");
        sounds(&toml).render_with("0 play s", Options { seconds: Some(12.0), dry, ..Options::default() })
    };
    let (room, hall) = (tail("room", false), tail("hall", false));
    assert!(level(hall.during(0.6..0.9)) > level(room.during(0.6..0.9)) + 20.0);
    assert!(hall.left != hall.right && peak(hall.during(0.6..0.9)) > 1e-3);
    assert_eq!((peak(hall.during(11.0..12.0)), peak(tail("hall", true).during(0.11..12.0))), (0.0, 0.0));
}

#[test]
fn a_chorus_makes_a_steady_tone_move() {
    let heard = mix(&format!("{CAVE}chorus = 1.0")).render("0 play hum", 4.0);
    let gains = gains(&heard, std::array::from_fn::<_, 38, _>(|step| 0.2 + step as f64 / 10.0));
    assert!(gains.into_iter().fold(f64::MIN, f64::max) - gains.into_iter().fold(f64::MAX, f64::min) > 2.0);
    assert!(heard.left != heard.right);
}

#[test]
fn a_pile_of_loud_sounds_is_held_to_full_scale() {
    let heard = sounds("[sounds.s]\nsamples = '*00.wav'\ngain = 24.0").render(&repeated("play s", 200, 31), 1.0);
    assert!((0.9..=1.0).contains(&peak(&heard.left)));
    assert_eq!(peak(heard.during(0.3..1.0)), 0.0);
}

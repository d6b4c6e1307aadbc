//! Several listeners, a camera, other coordinates, and numbers that mean nothing.

use dalsegno::{Config, Engine, ErrorKind, Listener};

use super::*;

const RIGHT: [f64; 2] = [-99.0, 3.01];

#[test]
fn the_nearest_listener_hears_a_sound_and_it_crosses_over_smoothly() {
    let project = hum("doppler = 0.0");
    let lines = "0 move e 48 0 0\n0 listener 1 50 0 0\n0 listener 3 0 0 -90";
    assert_sides(&project, lines, [-3.01, -99.0]);
    assert_sides(&project, &format!("{lines}\n0 listener 1 off"), [-99.0, -30.61]);
    assert_sides(
        &project,
        &format!("{lines}\n0 save a\n0 listener 1 off\n0 listener 2 48 0 0\n0 restore a"),
        [-3.01, -99.0],
    );

    let walk: String =
        (0..=60).map(|step| format!("{}f move e {} 0 0\n", step * 800, 2.0 + f64::from(step) / 10.0)).collect();
    let heard = project.render(&format!("0 listener 1 10 0 0\n{walk}0 play hum on e"), 1.1);
    let [left, right] = sides_at(&heard, 0.508);
    assert!((left - right).abs() < 3.0 && (left + 14.0).abs() < 2.0, "{left} {right}");
    assert_sides_at(&heard, 1.05, [-3.01, -99.0]);
    assert_smooth(&heard);
}

#[test]
fn a_camera_gives_the_direction_and_its_character_the_distance() {
    assert_sides(&hum(""), "0 move e 0 0 0\n0 listener -20 0 0 from 2 0 0", [-99.0, -3.01]);
    let swing: String =
        (0..60).map(|step| format!("{}f listener 0 0 {} from 0 0 0\n", step * 800, f64::from(step) / 2.0)).collect();
    let heard = hum("").render(&format!("0 move e 0 0 -2\n{swing}0 play hum on e"), 1.0);
    assert_near(pitch(heard.during(0.5..0.9)), 1000.0, 0.01);
    assert_sides_at(&heard, 0.9, [-6.02; 2]);
}

#[test]
fn each_engines_coordinates_put_a_sound_on_the_right() {
    let project = hum("");
    for (settings, at_rest, turned, then) in [
        ("engine axes right", "1 0 0", "forward 1 0 0 up 0 1 0", "0 0 1"),
        ("engine axes left", "1 0 0", "forward 1 0 0 up 0 1 0", "0 0 -1"),
        ("engine axes right z-up", "1 0 0", "forward 1 0 0 up 0 0 1", "0 -1 0"),
        ("engine axes left z-up\nengine unit 0.01", "0 100 0", "forward 0 1 0 up 0 0 1", "-100 0 0"),
    ] {
        assert_sides(&project, &format!("{settings}\n0 move e {at_rest}"), RIGHT);
        assert_sides(&project, &format!("{settings}\n0 listener 0 0 0\n0 move e {at_rest}"), RIGHT);
        assert_sides(&project, &format!("{settings}\n0 listener 0 0 0 {turned}\n0 move e {then}"), RIGHT);
    }
    let heard = project.render("engine unit 0.01\n0 move e 0 0 -400 velocity 0 0 3430\n0 play hum on e", 0.2);
    assert_near(pitch(heard.during(0.05..0.2)), 1000.0 / 0.9, 0.1);
    assert_near(level(heard.during(0.05..0.2)) - CENTRED, -12.04, 0.1);
}

#[test]
fn a_recording_keeps_the_coordinates_and_every_call() {
    let project = hum("cone = {}\nspread = 1.0");
    let mut config = Config::default();
    (config.axes, config.unit) = (dalsegno::Axes::LeftZUp, 0.01);
    let (engine, mut renderer) = Engine::new(&config).unwrap();
    engine.load_bytes(project.build().bytes().to_vec()).and(engine.record()).unwrap();
    let mut heard = vec![0.0; 2 * 9600];
    for (step, buffer) in heard.chunks_mut(2 * 800).enumerate() {
        let x = step as f32;
        engine.move_emitter("e", [300.0, 20.0 * x, 0.0]).and(engine.aim_emitter("e", [x - 6.0, 1.0, 0.0])).unwrap();
        engine.occlude("e", x / 12.0).and(engine.send("e", "left", -x)).unwrap();
        let listener =
            Listener::new([500.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]).measuring_from([450.0, 0.0, 0.0]);
        if step < 8 { engine.place_listener(2, listener) } else { engine.remove_listener(2) }.unwrap();
        if step == 0 {
            engine.play_on("hum", "e").unwrap();
        }
        assert_no_alloc::assert_no_alloc(|| renderer.render(buffer));
    }
    let replayed = project.render_with(&engine.stop_recording().unwrap(), Options::default());
    let heard: Vec<_> = heard.into_iter().step_by(2).skip(renderer.latency() as usize).collect();
    assert!(peak(&heard) > 0.01 && heard == replayed.left[..heard.len()]);
}

#[test]
fn numbers_that_mean_nothing_are_refused() {
    let (engine, _renderer) = Engine::new(&Config::default()).unwrap();
    engine.load_bytes(hum("").build().bytes().to_vec()).unwrap();
    let (ahead, up, nan) = ([0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [0.0, f32::NAN, 0.0]);
    let listener = Listener::new([0.0; 3], ahead, up);
    for (case, outcome) in [
        engine.move_emitter("e", nan),
        engine.aim_emitter("e", nan),
        engine.aim_emitter("e", [0.0, -0.0, 0.0]),
        engine.occlude("e", f32::NAN),
        engine.occlude("e", 1.5),
        engine.send("e", "left", f32::NAN),
        engine.send("e", "left", f32::INFINITY),
        engine.move_listener([0.0; 3], [0.0; 3], up),
        engine.move_listener([0.0; 3], up, up),
        engine.place_listener(4, listener),
        engine.place_listener(1, listener.measuring_from(nan)),
        engine.remove_listener(0),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(outcome.map_err(|error| error.kind()), Err(ErrorKind::Argument), "case {case}");
    }
    assert_eq!(engine.send("e", "nowhere", 0.0).unwrap_err().kind(), ErrorKind::UnknownName);
    assert!(
        (0..5000).all(|_| engine
            .occlude("e", 0.5)
            .and(engine.aim_emitter("e", up))
            .and(engine.send("e", "left", 0.0))
            .is_ok())
    );
    for unit in [0.0, -1.0, f32::NAN] {
        let mut config = Config::default();
        config.unit = unit;
        assert_eq!(Engine::new(&config).unwrap_err().kind(), ErrorKind::Argument);
    }
}

#[test]
fn a_sound_on_the_listener_or_at_the_edge_of_the_numbers_is_sane() {
    let project = hum(
        "cone = { inner = 0, outer = 0, gain = -144.0 }\nspread = 1e-30\ndistance = { lowpass = 10, sends = 24.0 }",
    );
    for lines in [
        "0 move e 0 0 0 forward 1 0 0 velocity 1e12 0 0",
        "0 move e 1e-40 0 0 forward 1e12 1e12 0\n0 listener 0 0 0 forward 1e-40 0 0 up 0 1e-40 0\n0 listener 1 0 0 0",
        "engine unit 1000000\n0 move e 1e12 1e12 1e12\n0 listener 1e12 1e12 1e12 forward 1 1e-20 0 up 1 0 0",
    ] {
        assert_sides(&project, lines, [0.0; 2]);
    }
    let through: String = (0..60)
        .map(|step| format!("{}f move e {} 0 0 forward 1 0 0\n", step * 800, f64::from(step - 30) / 20.0))
        .collect();
    assert_smooth(&hum("cone = {}").render(&format!("{through}0 play hum on e"), 1.0));
}

//! The window attached to a game, and takes that load files.

use dalsegno::{Config, Engine, ListenOptions, Renderer};
use dalsegno_live::Target;
use egui_kittest::kittest::NodeT;

use super::*;

/// Lets the game play and the window look, until something is so.
#[track_caller]
fn play_until(window: &mut Window, renderer: &mut Renderer, is_so: impl Fn(&Window, &[f32]) -> bool) {
    let (began, mut samples) = (Instant::now(), [0.0; 4096]);
    loop {
        renderer.render(&mut samples);
        std::thread::sleep(Duration::from_millis(30));
        window.harness.run_steps(1);
        if is_so(window, &samples.iter().copied().step_by(2).collect::<Vec<_>>()) {
            return;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "it never came to pass");
    }
}

#[test]
fn the_window_shows_and_changes_a_game_and_takes_its_recording() {
    let (project, mut options) = (game(), ListenOptions::default());
    (options.folder, options.name) = (Some(project.path("games")), Some("Fireflies".into()));
    let attach = Some(Target { folder: options.folder.clone(), ..Target::default() });
    let simulator = or_fail(Simulator::new(&Options { input: project.folder().into(), attach, ..Options::default() }));
    let builder = Harness::builder().with_size([1280.0, 720.0]);
    let harness = builder.build_ui_state(|ui, simulator: &mut Simulator| simulator.show(ui), simulator);
    let mut window = Window { harness, project };
    window.wait_for("Waiting: no game");

    let (engine, mut renderer) = Engine::new(&Config::default()).unwrap();
    engine.load_bytes(window.project.build().bytes().to_vec()).unwrap();
    engine.listen(&options).unwrap();
    play_until(&mut window, &mut renderer, |window, _| window.shows("Attached to Fireflies"));
    assert_eq!(peak(&window.harness.state_mut().render(1024)), 0.0, "its own engine stands still");
    engine.play("motor").unwrap();
    play_until(&mut window, &mut renderer, |window, _| window.shows("motor played hit.wav"));
    window.enter("Command", "set numberofenemies swarm");
    play_until(&mut window, &mut renderer, |_, _| engine.get("numberofenemies") == Some(9));
    window.write("motor.dsg", "bind pitch to 1200");
    play_until(&mut window, &mut renderer, |_, heard| level_at(heard, 2000.0) > -20.0);

    // A fader is heard in the game though the file cannot be built, and the profiler knows of it.
    window.write("main.dsg", "goto nowhere");
    window.press("Mixer");
    window.set("sfx gain", "-30");
    play_until(&mut window, &mut renderer, |_, heard| (level_at(heard, 2000.0) + 39.03).abs() < 0.1);
    window.press("Profiler");
    play_until(&mut window, &mut renderer, |window, _| window.shows("sfx, Fader: -30.0 dB"));

    let can_save = |window: &Window| !window.harness.get_by_label("Save a WAV").accesskit_node().is_disabled();
    assert!(!can_save(&window));
    window.press("Take the recording");
    assert!(can_save(&window));
    assert!(window.shows("Playing the game's recording") && window.shows("Attach"));
    let timeline = window.harness.state().timeline();
    let played = timeline.lines().find_map(|line| line.split_once("f play motor")).unwrap().0.parse::<f64>().unwrap();
    // It is heard on the changed score from its first sound.
    window.hears(played / RATE as f64 + 0.3, 2000.0);
}

#[test]
fn a_take_that_loads_files_or_data_can_be_saved_elsewhere() {
    let other = Project::new("bank.name = 'vo'\nsounds.hello.samples = 'a.wav'").wav("a.wav", &tone(700.0, 0.5));
    let lines =
        "engine version 1\n0 load vo.dsb\n0 load sound beep \"a b.wav\" bus voice\n0 data 00400040004000c000c000c0
        0 load sound buzz pcm 9000 1 loop\n0 play hello\n0 play beep\n0 play buzz\n0 play gone";
    let project = game().file("old/vo.dsb", other.build().bytes()).wav("old/a b.wav", &tone(1000.0, 0.5));
    let open = |project: &Project, name: &str| {
        let (input, timeline) = (project.folder().into(), Some(project.path(name)));
        or_fail(Simulator::new(&Options { input, timeline, ..Options::default() }))
    };
    let project = project.file("old/first.timeline", lines);
    let mut first = open(&project, "old/first.timeline");
    let heard = first.render(4800);
    let left: Vec<_> = heard.iter().copied().step_by(2).collect();
    assert!([700.0, 1000.0, 1500.0].iter().all(|hz| level_at(&left, *hz) > -30.0));
    let project = project.file("new/again.timeline", first.timeline());
    assert!(open(&project, "new/again.timeline").render(4800) == heard);

    let builder = Harness::builder().with_size([1280.0, 720.0]);
    let harness = builder.build_ui_state(|ui, simulator: &mut Simulator| simulator.show(ui), first);
    let mut window = Window { harness, project };
    window.press("Save the timeline");
    window.key(Key::Enter);
    assert!(std::fs::read_to_string(window.project.path("take.timeline")).unwrap().contains(r#"0f load "old/vo.dsb""#));
    assert!(open(&window.project, "take.timeline").render(4800) == heard);
}

//! Drives the real widgets with no display, and checks the audio that results.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail it by panicking")]

mod attach;
mod desk;
mod ease;
mod large;
mod layout;
mod profiler;
mod reel;

use std::time::{Duration, Instant};

use dalsegno_audition::{Options, Simulator};
use dalsegno_tests::*;
use eframe::egui::accesskit::Role;
use eframe::egui::{Event, Key, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

const TOML: &str = "# A small game.
[registers]
numberofenemies = { doc = 'Enemies on screen', values = { none = 0, swarm = 9 } }
beats = { out = true }
rpm = { local = true }
[curves]
rise = [[0, 0], [100, 100]] # cents
[instruments.sine]
program = 0
envelope = { attack = 0.005, release = 0.005 }
zones = [{ sample = 'sine.wav', root = 69, loop = true }]
[sequences.main]
midi = 'main.mid'
script = 'main.dsg'
[sequences.other]
midi = 'other.mid'
[sounds.hit]
samples = 'hit.wav'
polyphony = 2
gain = -12.0
[sounds.motor]
samples = 'hit.wav'
loop = true
script = 'motor.dsg'
distance = { near = 30 }
";

const SCRIPT: &str = "every beat do set beats beat
at 2:1
if numberofenemies <= 3 then goto calm else goto battle
at 3:1
goto battle";

/// A calm bar of 440 Hz and a battle bar of 880 Hz, each two seconds, over a bass of 110 Hz.
fn game() -> Project {
    let lead =
        Midi::new().marker(0.0, "calm").marker(4.0, "battle").track("lead", 1).note(0.0, 4.0, 69).note(4.0, 4.0, 81);
    Project::new(TOML)
        .midi("main.mid", &lead.track("bass", 2).velocity(60).note(0.0, 4.0, 45).note(4.0, 4.0, 45))
        .midi("other.mid", &Midi::new().note(0.0, 16.0, 57))
        .file("main.dsg", SCRIPT)
        .file("motor.dsg", "bind pitch to rise(rpm) * 12")
        .wav("sine.wav", &tone(440.0, 0.1))
        .wav("hit.wav", &tone(1000.0, 1.0))
}

struct Window {
    harness: Harness<'static, Simulator>,
    project: Project,
}

fn enter<T>(harness: &mut Harness<T>, role: Role, label: &str, text: &str) {
    harness.get_by_role_and_label(role, label).focus();
    harness.run_steps(2);
    harness.key_press_modifiers(eframe::egui::Modifiers::COMMAND, Key::A);
    harness.get_by_role_and_label(role, label).type_text(text);
    harness.key_press(Key::Enter);
    harness.run_steps(3);
}

/// The limit only keeps a failure from hanging.
#[track_caller]
fn wait_until<T>(harness: &mut Harness<T>, what: &str, is_done: impl Fn(&Harness<T>) -> bool) {
    let began = Instant::now();
    while !is_done(harness) {
        assert!(began.elapsed() < Duration::from_secs(120), "the window never came to {what}");
        std::thread::sleep(Duration::from_millis(20));
        harness.step();
    }
}

#[track_caller]
fn wait_for<T>(harness: &mut Harness<T>, text: &str) {
    wait_until(harness, &format!("show `{text}`"), |it| it.query_all_by_label_contains(text).next().is_some());
}

impl Window {
    fn open() -> Self {
        Self::on(game())
    }

    fn on(project: Project) -> Self {
        let simulator = or_fail(Simulator::new(&Options { input: project.folder().into(), ..Options::default() }));
        let builder = Harness::builder().with_size([1280.0, 720.0]);
        Self { harness: builder.build_ui_state(|ui, simulator: &mut Simulator| simulator.show(ui), simulator), project }
    }

    fn press(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.harness.run_steps(3);
    }

    fn click(&mut self, at: Pos2) {
        let button = |pressed| Event::PointerButton {
            pos: at,
            button: PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        };
        [Event::PointerMoved(at), button(true), button(false)].into_iter().for_each(|event| self.harness.event(event));
        self.harness.run_steps(3);
    }

    /// Presses something that has other controls over its middle.
    fn press_top(&mut self, label: &str) {
        self.click(self.harness.get_by_label(label).rect().center_top() + vec2(0.0, 10.0));
    }

    fn key(&mut self, key: Key) {
        self.harness.key_press(key);
        self.harness.run_steps(2);
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        self.harness.hover_at(from.lerp(to, 0.5));
        self.harness.hover_at(to);
        self.harness.drop_at(to);
        self.harness.run_steps(3);
    }

    /// Drags a slider to a share of its length.
    fn slide(&mut self, label: &str, share: f32) {
        let rect = self.harness.get_by_role_and_label(Role::Slider, label).rect();
        self.drag(rect.left_center() + vec2(2.0, 0.0), rect.left_center() + vec2(rect.width() * share, 0.0));
    }

    fn enter(&mut self, label: &str, text: &str) {
        enter(&mut self.harness, Role::TextInput, label, text);
    }

    /// Types a number in the field of a control.
    fn set(&mut self, label: &str, number: &str) {
        enter(&mut self.harness, Role::SpinButton, label, number);
    }

    #[track_caller]
    fn number_after(&self, start: &str) -> f64 {
        let texts = self.harness.query_all_by_label_contains(start).filter_map(|node| node.accesskit_node().value());
        let mut numbers = texts.filter_map(|text| text.strip_prefix(start)?.split(' ').next()?.parse().ok());
        numbers.next().unwrap_or_else(|| panic!("the window has no number after `{start}`"))
    }

    fn toml(&self) -> String {
        std::fs::read_to_string(self.project.path("dalsegno.toml")).unwrap()
    }

    /// Saves the project file as a text editor would, and waits until that is playing.
    fn rebuild_with(&mut self, toml: &str) {
        self.write("dalsegno.toml", toml);
        let checksum = self.project.build().bank.checksum();
        wait_until(&mut self.harness, "play the new bank", |it| it.state().bank_checksum() == checksum);
        self.harness.run_steps(2);
    }

    /// Lets time pass, and gives both channels of its last quarter of a second.
    fn listen_to_both(&mut self, seconds: f64) -> [Vec<f32>; 2] {
        let samples = self.harness.state_mut().render((seconds * RATE as f64) as usize);
        self.harness.run_steps(2);
        [0, 1].map(|side| samples[samples.len() - RATE / 2 + side..].iter().copied().step_by(2).collect())
    }

    fn listen(&mut self, seconds: f64) -> Vec<f32> {
        let [left, _] = self.listen_to_both(seconds);
        left
    }

    #[track_caller]
    fn hears(&mut self, seconds: f64, hz: f64) {
        assert_near(pitch(&self.listen(seconds)), hz, 0.5);
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        wait_for(&mut self.harness, text);
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.project.path(name), contents).unwrap();
    }
}

#[test]
fn a_slider_decides_a_branch_and_the_log_says_why_and_where() {
    let mut window = Window::open();
    window.hears(2.5, 440.0);
    assert!(window.shows("if numberofenemies <= 3 then (yes)"));
    window.slide("numberofenemies", 1.0);
    window.hears(2.0, 880.0);
    window.press("jumped to battle at 2:1 because numberofenemies = 127");
    assert!(window.shows("main.dsg, line 3  2:1: goto battle (shown)"));
    window.press("Graph");
    assert!(window.shows("Playing: 2:1 battle"));
}

#[test]
fn named_values_keys_and_a_learnt_fader_all_move_a_register() {
    let mut window = Window::open();
    window.press("swarm");
    window.harness.get_by_role_and_label(Role::Slider, "numberofenemies").focus();
    window.harness.run_steps(2);
    window.key(Key::ArrowRight);
    window.press("Learn a fader for numberofenemies");
    [[0xb2, 21, 50], [0xb2, 22, 60], [0x92, 21, 61], [0xb2, 21, 70]]
        .into_iter()
        .for_each(|message| window.harness.state().hear_midi(message));
    window.harness.step();
    let timeline = window.harness.state().timeline();
    let values: Vec<_> = timeline.lines().filter_map(|line| line.strip_prefix("0f set numberofenemies ")).collect();
    assert_eq!(values, ["9", "10", "50", "70"]);
    window.hears(2.5, 880.0);
}

#[test]
fn a_pad_steals_past_its_polyphony() {
    let mut window = Window::open();
    window.press("Stop main");
    window.press("Sounds");
    for _ in 0..3 {
        window.press("Play hit");
    }
    assert_near(level(&window.listen(0.5)), -9.03 - 12.0 + 6.02, 0.05);
    assert!(window.shows("Just now: hit stolen: polyphony 2"));
    assert_eq!(window.harness.query_all_by_label("Voice: hit").count(), 2);
}

#[test]
fn a_pads_sound_follows_its_local_register_and_its_emitter() {
    let mut window = Window::open();
    ["Stop main", "Sounds", "Add an emitter", "Play motor"].into_iter().for_each(|label| window.press(label));
    window.hears(0.5, 1000.0);
    window.slide("rpm", 1.0);
    window.hears(0.5, 2000.0);
    let emitter = window.harness.get_by_label("Emitter emitter1").rect().center();
    window.drag(emitter, emitter + vec2(70.0, 15.0));
    let [left, right] = window.listen_to_both(1.0);
    assert!(level(&right) > level(&left) + 20.0);
    window.slide("Occlusion", 1.0);
    window.listen(0.3);
    assert!(level(&window.listen_to_both(0.3)[1]) < level(&right) - 20.0);
}

#[test]
fn the_transport_pauses_jumps_switches_mutes_and_solos() {
    let mut window = Window::open();
    window.press("Solo bass");
    window.hears(0.3, 110.0);
    window.press("Solo bass");
    window.press("Mute bass");
    assert!(sinad(&window.listen(0.3)) > 70.0);
    window.press("Pause main");
    assert_eq!(peak(&window.listen(0.3)), 0.0);
    ["Resume main", "Jump", "battle"].into_iter().for_each(|label| window.press(label));
    assert!(level_at(&window.listen(0.5), 880.0) > -20.0);
    window.press("Switch");
    window.press("other");
    window.listen(0.3);
    assert!(window.shows("Switching to other on bar in 1.2 s"));
    window.hears(2.0, 220.0);
}

#[test]
fn a_typed_command_acts_and_a_mistake_is_explained() {
    let mut window = Window::open();
    for line in ["stop main", "play motor as m", "set m.rpm 100"] {
        window.enter("Command", line);
    }
    window.hears(0.5, 2000.0);
    window.enter("Command", "play hitt");
    assert!(window.shows("there is no sound named `hitt`; did you mean `hit`?"));
}

#[test]
fn a_rewind_gives_the_other_outcome_and_the_take_saves_as_it_was_heard() {
    let mut window = Window::open();
    window.hears(3.0, 440.0);
    window.slide("Time", 0.33);
    window.press("swarm");
    window.hears(1.5, 880.0);
    assert!(!window.shows("jumped to calm"));

    window.press("Save a WAV");
    window.key(Key::Enter);
    window.wait_for("Saved");
    let saved =
        or_fail(dalsegno_media::audio::read(&window.project.path("take.wav"), &mut Vec::new()).map_err(|it| vec![it]));
    assert_near(saved.frames() as f64 / RATE as f64, 2.5, 0.1);
    assert_near(pitch(&saved.channels[0][100_000..115_000]), 880.0, 0.5);
    window.press("Save the timeline");
    window.key(Key::Enter);
    let timeline = std::fs::read_to_string(window.project.path("take.timeline")).unwrap();
    assert!(window.project.render_with(&timeline, Default::default()).left == saved.channels[0]);
}

#[test]
fn a_games_recording_plays_sample_for_sample() {
    let mut window = Window::open();
    let (engine, mut renderer) = dalsegno::Engine::new(&dalsegno::Config::default()).unwrap();
    engine.load_bytes(window.project.build().bytes().to_vec()).unwrap();
    engine.record().unwrap();
    engine.start("main").unwrap();
    let mut heard = vec![0.0; 2 * 128 * 1000];
    let (before, after) = heard.split_at_mut(2 * 128 * 300);
    renderer.render(before);
    engine.set("numberofenemies", 5);
    engine.play("hit").unwrap();
    renderer.render(after);
    window.write("game.timeline", engine.stop_recording().unwrap());
    window.press("Open a recording");
    window.enter("Path", &window.project.path("game.timeline").display().to_string());
    assert!(window.harness.state_mut().render(128 * 1000) == heard);
}

#[test]
fn a_saved_script_is_heard_from_the_same_bar() {
    let mut window = Window::open();
    window.press("swarm");
    window.hears(2.5, 880.0);
    window.write("main.dsg", format!("pitch lead -1200\n{SCRIPT}"));
    window.wait_for("Rebuilt");
    window.hears(0.4, 440.0);
    assert!(window.shows("  2:2"));
}

#[test]
fn a_broken_script_is_shown_while_the_last_good_bank_plays_on() {
    let mut window = Window::open();
    window.write("main.dsg", "at 2:1\ngoto clam");
    window.wait_for("did you mean `calm`?");
    window.hears(2.5, 440.0);
    window.write("main.dsg", "at 2:1\ntranspose lead -24");
    window.wait_for("Rebuilt");
    assert!(!window.shows("did you mean"));
    window.hears(2.0, 220.0);
}

#[test]
fn a_half_written_file_does_no_harm() {
    for name in ["main.mid", "dalsegno.toml"] {
        let mut window = Window::open();
        let whole = std::fs::read(window.project.path(name)).unwrap();
        window.write(name, &whole[..if name == "main.mid" { whole.len() - 12 } else { 0 }]);
        window.wait_for("the last good bank plays on");
        let heard = window.listen(2.5);
        assert!(level_at(&heard, 440.0) > -20.0 && level_at(&heard, 110.0) > -35.0, "{name}");
    }
}

#[test]
fn a_dragged_curve_is_written_back_with_its_comments_and_heard() {
    let mut window = Window::open();
    for line in ["stop main", "play motor as m", "set m.rpm 127"] {
        window.enter("Command", line);
    }
    window.press("Curves");
    let [first, second] = ["Point 1", "Point 2"].map(|label| window.harness.get_by_label(label).rect().center());
    window.drag(second, Pos2::new(second.x, (first.y + second.y) / 2.0));
    window.wait_for("Rebuilt");
    assert_eq!(
        std::fs::read_to_string(window.project.path("dalsegno.toml")).unwrap(),
        TOML.replace("[100, 100]", "[100, 50]")
    );
    window.hears(0.5, 1000.0 * 2_f64.sqrt());
}

#[test]
fn a_samples_seam_is_heard_alone_in_both_codecs() {
    let mut window = Window::open();
    window.press("Samples");
    window.harness.get_all_by_label_contains("hit.wav").next().unwrap().click();
    window.harness.run_steps(2);
    window.press("Seam in PCM");
    let pcm = window.listen(0.9);
    window.press("Seam in ADPCM");
    let adpcm = window.listen(0.9);
    [&pcm, &adpcm].into_iter().for_each(|heard| assert_near(cents(pitch(heard), 1000.0), 0.0, 0.5));
    assert!(sinad(&pcm) > 85.0 && (35.0..75.0).contains(&sinad(&adpcm)), "{} {}", sinad(&pcm), sinad(&adpcm));
}

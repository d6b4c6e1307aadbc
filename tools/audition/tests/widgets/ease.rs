//! Getting about: seeking, the controls of registers, the script, the log, and the window's memory.

use dalsegno_audition::{Options, Simulator};
use dalsegno_tests::*;
use eframe::egui::accesskit::Role;
use eframe::egui::{Key, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::Window;

const SINE: &str = "[instruments.sine]
program = 0
envelope = { attack = 0.005, release = 0.005 }
zones = [{ sample = 'sine.wav', root = 69, loop = true }]
";

fn project(toml: &str) -> Project {
    Project::new(&format!("{toml}\n{SINE}")).wav("sine.wav", &tone(440.0, 0.1))
}

/// A bar of two seconds on each octave of A, from 110 Hz.
fn octaves() -> Midi {
    (0..4).fold(Midi::new(), |midi, bar| midi.note(4.0 * f64::from(bar), 4.0, 45 + 12 * bar))
}

/// A second of 300 Hz, and then one of 500.
fn two_tones() -> dalsegno_media::audio::Audio {
    mono([300.0, 500.0].into_iter().flat_map(|hz| tone(hz, 1.0).channels.remove(0)))
}

fn click_along(window: &mut Window, label: &str, share: f32) {
    let rect = window.harness.get_by_label(label).rect();
    window.click(rect.left_center() + vec2(rect.width() * share, 0.0));
}

#[test]
fn a_click_on_the_ruler_goes_there_and_one_button_plays_into_the_seam() {
    let mut window = Window::on(project("[sequences.main]\nmidi = 'a.mid'\nloop = true").midi("a.mid", &octaves()));
    click_along(&mut window, "Ruler", 0.51);
    window.hears(0.4, 440.0);
    click_along(&mut window, "Overview", 0.27);
    window.hears(0.4, 220.0);
    window.press("Play into the seam of main");
    window.hears(1.9, 880.0);
    let heard = window.listen(0.5);
    assert_near(pitch(&heard), 110.0, 0.5);
    let again = window.project.render_with(&window.harness.state().timeline(), Default::default()).left;
    assert_near(pitch(&again[again.len() - heard.len()..again.len() - 1000]), 110.0, 0.5);
}

#[test]
fn a_click_on_a_waveform_goes_there_and_each_stem_lies_beside_its_name() {
    let toml = "[sequences.main]\nmidi = 'a.mid'\nstems = { quiet = 'quiet.wav', tones = 'tones.wav' }";
    let project = project(toml).midi("a.mid", &Midi::new().velocity(1).note(0.0, 0.1, 60).end(4.0));
    let mut window = Window::on(project.wav("quiet.wav", &steady(0.0, 2.0)).wav("tones.wav", &two_tones()));
    for stem in ["quiet", "tones"] {
        let [name, lane] =
            ["Mute", "Waveform of"].map(|it| window.harness.get_by_label(&format!("{it} {stem}")).rect());
        assert_near(name.center().y, lane.center().y.into(), 1.0);
    }
    click_along(&mut window, "Waveform of tones", 0.6);
    window.hears(0.3, 500.0);
    ["Samples", "tones.wav"].into_iter().for_each(|label| window.press(label));
    for (share, hz) in [(0.6, 500.0), (0.1, 300.0)] {
        click_along(&mut window, "Waveform", share);
        window.hears(0.3, hz);
    }
}

#[test]
fn one_click_plays_a_transition_from_the_bar_before_it() {
    let toml = "transitions = [{ from = 'a', to = 'b', via = 'fill', on = 'end' }, { from = 'main', to = 'b' }]
        sequences = { main.midi = 'a.mid', a.midi = 'a.mid', b.midi = 'b.mid', fill.midi = 'fill.mid' }";
    let project = project(toml).midi("a.mid", &octaves()).midi("b.mid", &Midi::new().note(0.0, 8.0, 93));
    let mut window = Window::on(project.midi("fill.mid", &Midi::new().note(0.0, 4.0, 57)));
    for (way, pitches) in [("main to b", &[220.0, 1760.0][..]), ("a to b", &[880.0, 220.0, 1760.0])] {
        ["Play a transition", way].into_iter().for_each(|label| window.press(label));
        for (bar, hz) in pitches.iter().enumerate() {
            window.hears(if bar == 0 { 0.4 } else { 2.0 }, *hz);
        }
    }
}

#[test]
fn a_flag_is_a_switch_named_values_are_buttons_and_a_held_register_stays() {
    let toml = "registers = { boss = {}, count = {}, place = { values = { field = 0, cave = 1 } } }
        sequences.main = { midi = 'a.mid', script = 'a.dsg' }";
    let script = "when boss == 1 and count < 5 do pitch all 1200\nwhen place == 1 do pitch all 2400";
    let mut window = Window::on(project(toml).midi("a.mid", &Midi::new().note(0.0, 16.0, 57)).file("a.dsg", script));
    let has_slider = |name| window.harness.query_by_role_and_label(Role::Slider, name).is_some();
    assert_eq!(["boss", "count", "place"].map(has_slider), [false, true, false]);
    window.harness.get_by_role_and_label(Role::CheckBox, "boss").click();
    window.harness.run_steps(2);
    window.hears(0.8, 440.0);
    ["Hold place", "cave"].into_iter().for_each(|label| window.press(label));
    window.hears(0.8, 880.0);
    assert!(!window.harness.state().timeline().contains("set place"));
}

#[test]
fn a_curve_of_frequencies_is_logarithmic_and_shows_its_live_value() {
    let toml = "registers.open = { default = 32 }\ncurves.door = [[0, 100], [64, 1000], [127, 10000]]
        sequences.main = { midi = 'a.mid', script = 'a.dsg' }";
    let mut window =
        Window::on(project(toml).midi("a.mid", &octaves()).file("a.dsg", "bind lowpass all to door(open * 2)"));
    window.press("Curves");
    let [low, middle, high] =
        [1, 2, 3].map(|point| window.harness.get_by_label(&format!("Point {point}")).rect().center().y);
    assert_near(low - middle, (middle - high).into(), 1.0);
    assert!(window.shows("Now 64 gives 1000 Hz"));
}

#[test]
fn two_markers_on_one_beat_keep_their_statements_together() {
    let midi = octaves().marker(0.0, "#set x 1; set x 2").marker(0.0, "#set x 3; bind pitch all to x; set x 4");
    let window = Window::on(project("registers.x = {}\nsequences.main.midi = 'a.mid'").midi("a.mid", &midi));
    let lines =
        window.harness.query_all_by_label_contains("a.mid  1:1: ").filter_map(|line| line.accesskit_node().value());
    let lines: Vec<_> = lines.map(|line| line.replace("a.mid  1:1: ", "")).collect();
    assert_eq!(lines, ["set x 1", "set x 2", "set x 3", "bind pitch all to x", "set x 4"]);
}

#[test]
fn ambience_leaves_the_musics_decisions_in_sight() {
    let toml = "sequences.main.midi = 'a.mid'\nsounds.rain.scatter = { sound = 'drop', density = 100 }
        sounds.drop = { samples = 'sine.wav', polyphony = 2 }";
    let mut window = Window::on(project(toml).midi("a.mid", &octaves()));
    window.enter("Command", "play rain");
    window.listen(1.0);
    assert!(window.shows("main started") && window.shows("rain played") && !window.shows("drop played"));
    window.press("Log Ambience");
    window.harness.run_steps(3);
    assert!(window.shows("drop played"));
}

#[test]
fn a_languages_bank_has_a_pad_for_each_line_and_a_line_keeps_what_it_extends() {
    let toml =
        "[dialogue]\nlines = 'lines.csv'\naudio = '{language}/{key}.*'\nlanguages = ['en', 'fr']\nextends = 'line'
[sounds.line]\npitch = 12\n";
    let lines = Project::new(toml).file("lines.csv", "key,speaker,en,fr\nhello,Anna,Hello.,Salut.\n");
    let mut window = Window::on(lines.wav("en/hello.wav", &tone(300.0, 2.0)).wav("fr/hello.wav", &tone(500.0, 2.0)));
    ["Sounds", "Play hello"].into_iter().for_each(|label| window.press(label));
    window.hears(0.3, 600.0);
    window.set("hello gain", "-3");
    assert_eq!(window.toml(), format!("{toml}\n[sounds.hello]\nextends = 'line'\ngain = -3.0\n"));

    let built = window.project.build();
    window.write("game.dsb", built.bytes());
    for (bank, name) in built.languages.iter().zip(["game.en.dsb", "game.fr.dsb"]) {
        window.write(name, (**bank.bytes().unwrap()).as_ref());
    }
    let options = Options { input: window.project.path("game.fr.dsb"), ..Options::default() };
    *window.harness.state_mut() = or_fail(Simulator::new(&options));
    window.harness.run_steps(2);
    ["Sounds", "Play hello"].into_iter().for_each(|label| window.press(label));
    window.hears(0.3, 1000.0);
}

#[test]
fn an_empty_window_makes_a_project_and_remembers_it_with_its_faders_and_layout() {
    let home = Project::empty();
    let open = || {
        let window =
            or_fail(dalsegno_audition::Window::new(&Options::default(), Some(home.path("settings/simulator.toml"))));
        let mut harness = Harness::builder()
            .with_size([1280.0, 720.0])
            .build_ui_state(|ui, it: &mut dalsegno_audition::Window| it.show(ui), window);
        harness.run_steps(2);
        harness
    };
    let press = |harness: &mut Harness<_>, label: &str| {
        crate::wait_for(harness, label);
        harness.get_by_label(label).click();
        harness.run_steps(3);
    };
    let mut harness = open();
    press(&mut harness, "Make a new project");
    crate::enter(&mut harness, Role::TextInput, "Path", &home.path("forest").display().to_string());
    press(&mut harness, "Learn a fader for intensity");
    assert!(peak(&harness.state_mut().simulator().unwrap().render(RATE)) > 0.01);
    harness.state_mut().simulator().unwrap().hear_midi([0xb1, 21, 5]);
    harness.key_press(Key::F6);
    harness.run_steps(2);
    drop(harness);

    let mut harness = open();
    press(&mut harness, &format!("Open {}", home.path("forest").canonicalize().unwrap().display()));
    crate::wait_for(&mut harness, "Bus master");
    harness.state_mut().simulator().unwrap().hear_midi([0xb1, 21, 77]);
    harness.step();
    assert!(harness.state_mut().simulator().unwrap().timeline().contains("set intensity 77"));

    // What cannot be opened is explained, and the project that is open stays.
    ["Projects", "Open a project"].into_iter().for_each(|label| press(&mut harness, label));
    crate::enter(&mut harness, Role::TextInput, "Path", &home.path("settings").display().to_string());
    crate::wait_for(&mut harness, "this folder has no dalsegno.toml");
    assert!(harness.state_mut().simulator().is_some());
}

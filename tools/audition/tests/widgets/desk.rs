//! The mixing desk: what is heard, and what is written.

use dalsegno_tests::*;
use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use crate::Window;

const TOML: &str = "# The mix.\r
[buses.sfx] # all the noise\r
gain   = -6.0   # leave room\r
sends = { echo = -144.0 }\r
effects = [\r
  { type = 'bell', name = 'presence', hz = 1000 }, # for the radio\r
]\r
\r
[buses.echo]\r
\r
[snapshots.pause]\r
music = { trim = -6.0 }\r
\r
[sounds.hum]\r
samples = 'hum.wav'\r
loop = true\r
[sounds.pad]\r
samples = 'pad.wav'\r
loop = true\r
bus = 'music'\r
";

/// A hum of 1 kHz on `sfx`, and its level.
fn desk() -> (Window, f64) {
    let mut window =
        Window::on(Project::new(TOML).wav("hum.wav", &tone(1000.0, 0.1)).wav("pad.wav", &tone(300.0, 0.1)));
    ["Sounds", "Play hum", "Mixer"].into_iter().for_each(|label| window.press(label));
    let level = hum(&mut window);
    (window, level)
}

fn hum(window: &mut Window) -> f64 {
    level_at(&window.listen(0.35), 1000.0)
}

fn undo(window: &mut Window) {
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    window.harness.run_steps(3);
}

#[test]
fn a_fader_is_heard_while_it_is_held_and_written_when_it_is_let_go() {
    let (mut window, before) = desk();
    let (timeline, fader) =
        (window.harness.state().timeline(), window.harness.get_by_role_and_label(Role::Slider, "sfx gain").rect());
    let to = fader.center() + vec2(0.0, (fader.height() - 12.0) * 0.11);
    window.harness.hover_at(fader.center());
    window.harness.drag_at(fader.center());
    window.harness.hover_at(to);
    window.harness.run_steps(2);
    assert_near(hum(&mut window), before - 6.0, 0.05);
    assert_eq!(window.toml(), TOML);
    window.harness.drop_at(to);
    window.harness.run_steps(2);
    assert_eq!(window.toml(), TOML.replace("-6.0   #", "-12.0   #"));
    window.wait_for("Rebuilt");
    assert_near(hum(&mut window), before - 6.0, 0.05);
    assert_eq!(
        window.harness.state().timeline().lines().count(),
        timeline.lines().count(),
        "an edit is no part of the take"
    );

    // The file has the last word.
    window.rebuild_with(&TOML.replace("-6.0   #", "-3.0   #"));
    assert_near(hum(&mut window), before + 3.0, 0.05);
}

#[test]
fn undo_and_redo_are_heard_at_once_and_give_back_every_byte() {
    let (mut window, before) = desk();
    window.set("master gain", "-4");
    let edited = TOML.replace("[buses.echo]\r\n", "[buses.echo]\r\n\r\n[buses.master]\r\ngain = -4.0\r\n");
    assert_eq!(window.toml(), edited);
    assert_near(hum(&mut window), before - 4.0, 0.05);
    window.press("Undo");
    assert_eq!(window.toml(), TOML);
    assert_near(hum(&mut window), before, 0.05);
    window.press("Redo");
    assert_eq!(window.toml(), edited);
    assert_near(hum(&mut window), before - 4.0, 0.05);
}

#[test]
fn an_undo_that_meets_an_unfinished_file_can_be_tried_again() {
    let (mut window, _) = desk();
    window.set("sfx gain", "-9");
    let edited = window.toml();
    for unfinished in ["", "[buses.sfx\r\n"] {
        window.write("dalsegno.toml", unfinished);
        undo(&mut window);
        assert_eq!(window.toml(), unfinished);
    }
    window.write("dalsegno.toml", &edited);
    undo(&mut window);
    assert_eq!(window.toml(), TOML);
}

#[test]
fn what_a_text_editor_has_saved_is_never_lost() {
    let (mut window, _) = desk();
    let theirs = TOML.replace("# The mix.", "# The final mix.");
    window.write("dalsegno.toml", &theirs);
    window.set("sfx gain", "-9");
    assert_eq!(window.toml(), theirs.replace("-6.0   #", "-9.0   #"));
    window.write("dalsegno.toml", window.toml() + "pan = 0.5\r\n");
    undo(&mut window);
    assert_eq!(window.toml(), theirs.clone() + "pan = 0.5\r\n");

    window.set("sfx gain", "-9");
    let theirs = theirs.replace("-6.0   #", "-1.0   #");
    window.rebuild_with(&theirs);
    undo(&mut window);
    assert!(window.shows("it has since been changed in the file"));
    assert_eq!(window.toml(), theirs);

    for unfinished in ["", "[buses.sfx\r\n"] {
        window.write("dalsegno.toml", unfinished);
        window.set("sfx gain", "-20");
        assert_eq!(window.toml(), unfinished);
    }
}

#[test]
fn mute_and_solo_are_heard_and_never_written() {
    let (mut window, before) = desk();
    ["Sounds", "Play pad", "Mixer", "Solo music"].into_iter().for_each(|label| window.press(label));
    let heard = window.listen(0.35);
    assert!(level_at(&heard, 1000.0) < -80.0 && level_at(&heard, 300.0) > -15.0);
    ["Solo music", "Mute music"].into_iter().for_each(|label| window.press(label));
    let heard = window.listen(0.35);
    assert!(level_at(&heard, 300.0) < -80.0 && (level_at(&heard, 1000.0) - before).abs() < 0.05);
    assert_eq!(window.toml(), TOML);
}

#[test]
fn an_effect_sounds_as_its_curve_says_and_a_send_adds_to_it() {
    let (mut window, before) = desk();
    window.set("sfx presence.gain", "-9");
    window.set("sfx presence.hz", "1.5k");
    assert_eq!(window.toml(), TOML.replace("hz = 1000 }", "hz = 1500, gain = -9.0 }"));
    let heard = hum(&mut window);
    assert_near(window.number_after("sfx presence: "), heard - before, 0.1);
    assert!(heard < before - 5.0);

    window.set("sfx sends.echo setting", "0");
    assert!(window.toml().contains("sends = { echo = 0.0 }"));
    assert_near(hum(&mut window), heard + 6.02, 0.05);

    let point = window.harness.get_by_label("Point of sfx presence").rect().center();
    window.drag(point, point + vec2(-14.0, -30.0));
    assert!(hum(&mut window) > before + 8.0 && !window.toml().contains("1500"));
}

#[test]
fn effects_and_sends_are_added_and_removed_and_a_compressor_shows_what_it_takes() {
    let (mut window, before) = desk();
    ["Add effect", "compressor"].into_iter().for_each(|label| window.press(label));
    assert_eq!(window.toml(), TOML.replace("radio\r\n", "radio\r\n  { type = \"compressor\" },\r\n"));
    window.wait_for("Gain reduction");
    window.listen(0.3);
    let heard = hum(&mut window);
    assert!(heard < before - 5.0);
    assert_near(window.number_after("Gain reduction: "), before - heard, 0.2);
    window.press("Remove compressor");
    assert_eq!(window.toml(), TOML);

    ["Bus echo", "Add send"].into_iter().for_each(|label| window.press_top(label));
    assert!(window.harness.query_by_role_and_label(Role::Button, "sfx").is_none(), "that would be a cycle");
    window.press("voice");
    assert!(window.toml().contains("[buses.echo]\r\nsends = { voice = -12.0 }\r\n"));
}

#[test]
fn the_master_shows_loudness_and_true_peak() {
    let (mut window, level) = desk();
    window.listen(1.0);
    assert_near(window.number_after("Momentary: "), level, 0.15);
    assert_near(window.number_after("True peak: "), level, 0.15);
}

#[test]
fn edits_go_into_a_snapshot_while_it_is_held() {
    let (mut window, before) = desk();
    window.press("pause");
    window.set("sfx gain", "-16");
    window.set("sfx presence.gain", "3");
    assert_near(hum(&mut window), before - 7.0, 0.05);
    let entry = "sfx = { trim = -10.0, presence = { gain = 3.0 } }";
    assert_eq!(window.toml(), TOML.replace("trim = -6.0 }", &format!("trim = -6.0 }}\r\n{entry}")));
    window.rebuild_with(&window.toml().replace("hz = 1000", "hz = 1000, q = 2.0"));
    assert_near(hum(&mut window), before - 7.0, 0.05);
    window.press("Release it");
    assert_near(hum(&mut window), before, 0.05);
}

#[test]
fn a_sound_is_edited_beside_its_pad_as_it_plays() {
    let (mut window, before) = desk();
    window.press("Sounds");
    window.set("hum gain", "-5");
    assert_near(hum(&mut window), before - 5.0, 0.05);
    ["Stop hum", "Add an emitter", "Play hum"].into_iter().for_each(|label| window.press(label));
    assert_near(hum(&mut window), before - 5.0 - 13.98, 0.05);
    window.set("hum full level up to", "2.5");
    assert_near(hum(&mut window), before - 5.0 - 6.02, 0.05);
    window.set("hum pitch", "12");
    window.hears(0.35, 2000.0);
    window.set("hum gain varies by", "1");
    let keys = "gain = [-6.0, -4.0]\r\ndistance = { near = 2.5 }\r\npitch = 12.0\r\n[sounds.pad]";
    assert_eq!(window.toml(), TOML.replace("[sounds.pad]", keys));
}

//! Sounds with scripts.

use super::*;

fn engine() -> Project {
    let toml = "
        [registers]\nrpm = { local = true }\ncamerazoom = { default = 127 }
        [curves]\nrise = [[0, 0], [127, 1200]]\nidling = [[0, 127], [127, 0]]\nnear = [[0, 32], [127, 127]]
        [sounds.engine]\nscript = 'engine.dsg'\ngain = -6.0
        [sounds.idle]\nsamples = '100.wav'\nloop = true\nscript = 'idle.dsg'
        [sounds.roar]\nsamples = '700.wav'\nloop = true\nscript = 'roar.dsg'";
    let script = "play idle; play roar\nbind pitch to rise(rpm)\nbind volume to near(camerazoom)
        on stop do sweep volume to 0 over 1 s";
    sounds(toml)
        .file("engine.dsg", script)
        .file("idle.dsg", "bind volume to idling(rpm)")
        .file("roar.dsg", "bind volume to rpm")
}

#[test]
fn an_engine_needs_nothing_from_the_game_but_its_rpm() {
    let heard = engine().render(
        "0 play engine as e\n0.5013 set e.rpm 127\n1.0007 set camerazoom 0\n1.5 set camerazoom 127\n2 stop e",
        3.5,
    );
    let full = CENTRED - 6.0;
    assert_near(level_at(heard.during(0.1..0.5), 100.0), full, 0.05);
    assert!(level_at(heard.during(0.1..0.5), 700.0) < -100.0);
    assert_near(cents(pitch(heard.during(0.6..1.0)), 1400.0), 0.0, 0.1);
    assert_near(level(heard.during(0.6..1.0)), full, 0.05);
    assert_near(level(heard.during(1.1..1.5)), full + 40.0 * (32.0_f64 / 127.0).log10(), 0.05);
    assert_near(level(heard.during(2.48..2.52)), full - 12.04, 0.3);
    assert_eq!(peak(heard.during(3.02..3.5)), 0.0);
    assert_near(heard.texts("sound_end", "handle").iter().find(|end| end.1 == "e").unwrap().0 as f64, 144_000.0, 480.0);
    assert_smooth(&heard);
}

#[test]
fn each_instance_has_its_own_local_registers_from_its_first_frame() {
    let heard = engine().render("0 play engine as a\n0 play engine as b\n0 set b.rpm 127", 0.5);
    let alone = engine().render("0 play engine as b\n0 set b.rpm 127", 0.5);
    assert_near(level_at(&heard.left, 100.0), CENTRED - 6.0, 0.05);
    assert_near(level_at(&heard.left, 1400.0), CENTRED - 6.0, 0.05);
    assert_near(cents(pitch(&alone.left[50..1000]), 1400.0), 0.0, 1.0);
}

#[test]
fn a_script_sees_the_writes_before_its_own_play_and_no_later_ones() {
    let toml = "[registers]\nx = {}\n[sounds.s]\nscript = 's.dsg'";
    let project = sounds(toml).file("s.dsg", "if x == 1 then emit one else emit other");
    let heard = project.render("0 set x 1\n0 play s\n0 set x 2\n0 play s", 0.1);
    assert_eq!(heard.texts("emit", "name"), [(0, "one"), (0, "other")]);
}

#[test]
fn play_and_wait_joins_sounds_with_no_gap_and_the_script_lives_that_long() {
    let toml = "[sounds.s]\nscript = 's.dsg'\n[sounds.a]\nsamples = '100.wav'\n[sounds.b]\nsamples = 'tick.wav'";
    let heard =
        sounds(toml).file("s.dsg", "play a and wait; play a and wait; wait 50 ms; play b").render("7f play s", 0.5);
    assert_eq!(heard.texts("sound_start", "sound"), [(7, "s"), (7, "a"), (4807, "a"), (12_007, "b")]);
    assert_eq!(heard.texts("sound_end", "sound").last(), Some(&(12_056, "s")));
    assert!(sinad(&heard.left[7..9607]) > 85.0);
}

#[test]
fn stops_and_pauses_never_click_and_a_pause_keeps_the_place() {
    let project = sounds("[sounds.s]\nsamples = '300.wav'\nloop = true");
    let heard = project.render("0 play s as h\n10020f pause h\n20000f resume h\n40020f stop h", 1.0);
    let straight = project.render("0 play s", 1.0);
    assert_eq!((peak(&heard.left[10_300..20_000]), peak(&heard.left[40_300..])), (0.0, 0.0));
    assert!(heard.left[21_000..40_000] == straight.left[11_020..30_020]);
    assert_smooth(&heard);
}

#[test]
fn register_jumps_on_every_parameter_are_smoothed() {
    let toml = "[registers]\nx = {}\n[sounds.s]\nsamples = '500.wav'\nloop = true\nscript = 's.dsg'";
    for bind in ["volume to x", "pan to x", "pitch to x * 10", "lowpass to 200 + x * 156", "transpose to x / 10"] {
        let jumps: String = (1..9).map(|count| format!("{}f set x {}\n", count * 5003, count % 2 * 127)).collect();
        let heard = sounds(toml).file("s.dsg", format!("bind {bind}")).render(&format!("0 play s\n{jumps}"), 1.0);
        assert!(heard.left[6000..10_000] != heard.left[1200..5200], "{bind}");
        assert_smooth(&heard);
    }
}

#[test]
fn a_stale_handle_is_harmless() {
    let project = sounds("[registers]\nrpm = { local = true }\n[sounds.s]\nsamples = '100.wav'");
    let heard = project.render("0 play s as old\n0.2 play s\n0.21 stop old\n0.21 pause old\n0.21 set old.rpm 3", 0.5);
    assert!(heard.left[9600..14_400] == heard.left[..4800]);
    assert_eq!(heard.frames("error"), [0; 0]);
}

#[test]
fn a_sound_that_plays_itself_comes_to_an_end() {
    let project = sounds("[registers]\nx = { default = 1 }\n[sounds.s]\nsamples = 'tick.wav'\nscript = 's.dsg'");
    let heard = project.file("s.dsg", "if x then play s; play s; play s").render("0 play s", 0.1);
    assert_eq!(heard.frames("sound_start").len(), heard.frames("sound_end").len());
    assert_eq!(peak(heard.during(0.05..0.1)), 0.0);
}

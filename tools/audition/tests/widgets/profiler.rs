//! The profiler: its figures against the audio, and its cursor.

use dalsegno_tests::*;
use eframe::egui::vec2;
use egui_kittest::kittest::Queryable;

use crate::Window;

const TOML: &str = "
[buses.master]
gain = -1.0
[buses.engines]
parent = 'sfx'
gain = -2.0
duck = { by = 'voice', gain = -7.0, attack = 0.01 }
[snapshots.pause]
sfx = { trim = -3.0 }
[samples.'motor.wav']
codec = 'stream'
[sounds.plane]
gain = -4.0
script = 'plane.dsg'
[sounds.motor]
samples = 'motor.wav'
loop = true
bus = 'engines'
gain = -5.0
[sounds.talk]
samples = 'talk.wav'
loop = true
bus = 'voice'
[instruments.sine]
program = 0
gain = -2.5
envelope = { decay = 0.01, sustain = 0.5 }
zones = [{ sample = 'talk.wav', root = 69, loop = true }]
[sequences.tune]
midi = 'tune.mid'
gain = -1.5
[sequences.other]
midi = 'tune.mid'
";

fn profiler() -> Window {
    let tune = Midi::new()
        .track("lead", 1)
        .control(0.0, 7, 90)
        .marker(0.0, "#volume lead 100")
        .velocity(80)
        .note(0.0, 16.0, 81);
    let project = Project::new(TOML).wav("motor.wav", &tone(100.0, 1.0)).wav("talk.wav", &tone(440.0, 0.1));
    let mut window = Window::on(project.midi("tune.mid", &tune).file("plane.dsg", "volume 90\nplay motor and wait"));
    window.press("Profiler");
    window
}

#[test]
fn the_gains_of_a_voice_add_up_to_what_is_heard() {
    let mut window = profiler();
    let calls =
        ["move p 0 0 -2", "play plane on p gain 6", "occlude p 0.25", "play talk", "snapshot pause", "start tune"];
    calls.into_iter().chain(["bus engines gain -1.5"]).for_each(|line| window.enter("Command", line));
    let (heard, sample) = (window.listen(1.0), level(&tone(100.0, 1.0).channels[0]));
    window.press("Explain motor");
    for (stage, decibels) in [
        ("Sound's gain", -5.0),
        ("Sounds that play it", -4.0 + 6.0 - 6.0),
        ("Distance and cone", -6.0),
        ("Occlusion", -3.0),
        ("Pan, on the louder side", -3.0),
        ("engines, Fader", -2.0),
        ("engines, Game", -1.5),
        ("engines, Duck", -7.0),
        ("sfx, Snapshots", -3.0),
        ("master, Fader", -1.0),
        ("In all", level_at(&heard, 100.0) - sample),
    ] {
        assert_near(window.number_after(&format!("{stage}: ")), decibels, 0.1);
    }
    assert!(!window.shows("Still on its way"));

    window.press("Explain tune / lead");
    let squared = |level: f64| 40.0 * (level / 127.0).log10();
    for (stage, decibels) in [
        ("Instrument or stem", -2.5),
        ("Velocity", squared(80.0)),
        ("Volume and expression", squared(90.0)),
        ("Envelope", -6.0),
        ("Script's volume", squared(100.0)),
        ("Sequence's gain", -1.5),
        ("In all", level_at(&heard, 880.0) - sample),
    ] {
        assert_near(window.number_after(&format!("{stage}: ")), decibels, 0.1);
    }
    assert!(!window.shows("Still on its way"));
}

#[test]
fn the_profile_is_kept_while_the_window_is_hidden() {
    let mut window = profiler();
    window.enter("Command", "play talk");
    for _ in 0..10 {
        window.harness.state_mut().render(RATE / 10);
        window.harness.state_mut().keep_up();
    }
    window.harness.state_mut().render(RATE / 10);
    window.enter("Command", "stop talk");
    let charts = window.harness.get_by_label("Charts").rect();
    window.click(charts.left_center() + vec2(charts.width() * 0.25 / 30.0, 0.0));
    // The short-term loudness was still rising then, and is 5 dB higher by now.
    assert_near(window.number_after("Loudness: "), -9.7 - 1.0 - 10.0, 0.3);
}

#[test]
fn the_charts_the_voices_and_the_log_share_one_cursor() {
    let mut window = profiler();
    for line in ["play talk", "play motor", "stop motor"] {
        window.enter("Command", line);
        (0..4).for_each(|_| _ = window.listen(0.25));
    }
    assert!(window.shows("Voices: 1 of") && window.shows("Streams: 0 of") && !window.shows("Explain motor"));
    let charts = window.harness.get_by_label("Charts").rect();
    window.click(charts.left_center() + vec2(charts.width() * 1.6 / 30.0, 0.0));
    assert!(window.shows("Voices: 2 of") && window.shows("Streams: 1 of") && window.shows("Explain motor"));
    assert!(window.shows("The cursor is at 0:01.0"));
    window.press("Look at 0:00.0");
    assert!(window.shows("Cursor at 0:00.0") && !window.shows("Explain motor"));
    window.press("Live");
    assert!(!window.shows("ursor at") && window.shows("Explain talk"));
}

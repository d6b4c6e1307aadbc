//! A key that has no effect where it stands gets a warning, and one that has gets none.

use dalsegno_tests::*;

/// The keys that are warned of.
fn idle_in(toml: &str) -> Vec<String> {
    let project = Project::new(toml).wav("a.wav", &tone(400.0, 0.1)).wav("b.wav", &tone(500.0, 0.1));
    let project = project.midi("a.mid", &Midi::new().control(0.0, 20, 5).end(4.0)).file("l.csv", "key,en\na,Ah");
    let warnings = project.build().warnings;
    let idle = warnings.iter().filter(|warning| warning.text.contains("has no effect"));
    idle.map(|warning| warning.excerpt.clone().map(|(line, span)| line[span].to_owned()).unwrap()).collect()
}

#[test]
fn each_is_warned_of_at_its_own_place() {
    for (toml, expected) in [
        ("sounds.a = { samples = 'a.wav', pick = 'random', weights = [1], limit = 'block' }", "pick weights limit"),
        ("sounds.a = { samples = '*.wav', pick = 'inorder', weights = [1, 2] }", "weights"),
        ("sounds.a = { commands = 'emit x', loop = true, offset = 1.0, tune = 'chord' }", "loop offset tune"),
        ("sounds.a = { samples = 'a.wav', cone = { inner = 360, outer = 360 } }", "cone"),
        (
            "curves.c = [[0, 127]]\nsounds.a = { samples = 'a.wav', distance = { curve = 'c', far = 9, rolloff = 'linear' } }",
            "far rolloff",
        ),
        (
            "sounds.a.samples = 'a.wav'\nsamples.'a.wav' = { quality = 3, effort = 'normal', root = 60 }",
            "quality effort root",
        ),
        ("sounds.a.samples = 'a.wav'\nsamples.'a.wav' = { loop = true, crossfade = 0.01 }", "loop crossfade"),
        ("sounds.a.samples = 'a.wav'\n[samples]\n'a.wav'.mono = true\n'a*'.mono = false", "mono"),
        ("bank = { quality = 3, room = { preset = 'ps1_hall', decay = 2.0, gain = -3.0 } }", "quality decay"),
        (
            "[registers]\na = { local = true, hold = 1.0 }\nb = { out = true, smooth = 1.0, hysteresis = 3 }",
            "hold smooth hysteresis",
        ),
        ("registers.a.controller = 21\nsequences.a.midi = 'a.mid'", "controller"),
        ("buses.a = { limit = 'block', effects = { type = 'delay', time = 0.2, beats = 1 } }", "limit time"),
        ("sequences.a = { midi = 'a.mid', stretch = true, markers = false }", "stretch markers"),
        ("sounds.a.samples = 'a.wav'\nsamples = { 'b.wav' = { mono = true }, '*.wav' = { rate = 8000 } }", "'b.wav'"),
        ("sequences.a = { bars = 1, gain = -3.0, loop_controllers = 'xmi' }", "gain loop_controllers"),
        ("[[transitions]]\n[[transitions]]\nfade = 1\nfade_in = 0\nfade_out = 2", "fade"),
        ("pitchmaps.a = { scale = 'major', glide = 0.2 }", "glide"),
        ("instruments.a = { program = 0, zones = [{ sample = 'a.wav' }], envelope.decay = 1.0 }", "decay"),
        ("instruments.a = { program = 0, lowpass = 500, zones = { sample = 'a.wav', lowpass = 900 } }", "lowpass"),
        ("instruments.a = { program = 80, playable = true, gain = -3.0 }", "gain"),
        (
            "sounds.t.loop = true\ndialogue = { lines = 'l.csv', audio = '{key}.wav', languages = 'en', extends = 't' }",
            "loop",
        ),
    ] {
        assert_eq!(idle_in(toml).join(" "), expected, "{toml}");
    }
}

#[test]
fn a_key_that_anything_uses_is_not() {
    for toml in [
        "[sounds]\nbase.pick = 'random'\na = { extends = 'base', samples = 'a.wav' }\nb = { extends = 'base', samples = '*.wav' }",
        "[sounds]\n'*.wav'.limit = 'block'\na.polyphony = 1",
        "sounds.a = { samples = 'a.wav', bus = 'voice', limit = 'block', loop = true }\nsamples.'*.wav'.crossfade = 0.01",
        "sounds.a = { samples = 'a.wav', tune = 'scale' }\nsamples.'a.wav'.root = 60",
        "sequences.a = { stems.a = 'a.wav', loop = 'file', stretch = true }\nsamples.'a.wav'.loop = [100, 4000]",
        "registers.a = { controller = 20, out = true, smooth = 0.1 }\nsequences.a.midi = 'a.mid'",
        "sounds.a.pick = 'inorder'\ndialogue = { lines = 'l.csv', audio = '{key}.wav', languages = 'en' }",
    ] {
        assert_eq!(idle_in(toml), [""; 0], "{toml}");
    }
}

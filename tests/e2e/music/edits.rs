//! After a reload, what is already playing is heard as the new files say.

use super::*;

const SOUNDS: &str = "[registers]\nx = { default = 127 }\n[snapshots.low]\nsfx = { gain = -20.0 }
    [sounds.low]\nsamples = '300.wav'\nloop = true\ngain = -12.0\n[sounds.high]\nextends = 'low'\nsamples = '700.wav'";

fn project(toml: &str, script: &str, midi: &Midi) -> Project {
    let tones = [300, 700].into_iter().map(|hz| (format!("{hz}.wav"), tone(hz.into(), 2.0)));
    let project = tones.fold(score(&format!("{SOUNDS}\n{toml}")), |project, (name, tone)| project.wav(&name, &tone));
    project.file("it.dsg", script).midi("it.mid", midi)
}

/// A reload from `old` to `new` must come to the levels that `new` has from the start, and `old` has not.
#[track_caller]
fn assert_taken_up(call: &str, old: &Project, new: &Project) {
    let bank = new.path("new.dsb");
    std::fs::write(&bank, new.build().bytes()).unwrap();
    let levels = |project: &Project, more: &str| {
        let heard = project.render(&format!("0 {call}\n{more}"), 1.5);
        [220.0, 300.0, 440.0, 600.0, 700.0, 880.0].map(|hz| level_at(heard.during(1.0..1.5), hz).max(-70.0))
    };
    let (reloaded, expected) = (levels(old, &format!("0.5 load \"{}\"", bank.display())), levels(new, ""));
    let are_alike = |a: [f64; 6], b: [f64; 6]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.2);
    assert!(are_alike(reloaded, expected) && !are_alike(levels(old, ""), expected), "{reloaded:?} {expected:?}");
}

#[test]
fn a_sound_takes_up_its_keys() {
    let sound = |keys: &str| project(&format!("[sounds.it]\n{keys}"), "", &Midi::new());
    let layers = |sounds: &str| format!("blend = {{ register = 'x', sounds = {{ {sounds} }} }}");
    let running = |level: &str| {
        format!("extends = 'low'\ncommands = '''define p(a)\nbind volume to a over 0.1 s\nenddefine\nrun p({level})'''")
    };
    let pairs = [
        ("extends = 'low'", "extends = 'low'\ngain = -30.0"),
        ("extends = 'low'", "extends = 'low'\npitch = 12.0"),
        ("extends = 'low'", "extends = 'low'\npan = 0.7"),
        ("extends = 'low'\ngain = [-20.0, -10.0]", "extends = 'low'\ngain = [-40.0, -30.0]"),
        ("samples = '300.wav'", "samples = '700.wav'"),
        (&layers("high = 0, low = 127"), &layers("low = 0, high = 127")),
        ("extends = 'low'\nlayers = [{ sound = 'high', register = 'x' }]", "extends = 'low'"),
        ("extends = 'low'", "extends = 'low'\nlayers = [{ sound = 'high', register = 'x' }]"),
        ("layers = 'low'", "layers = ['low', 'high']"),
        ("layers = ['low', 'high']", "layers = 'high'"),
        (&running("30"), &running("x - 20")),
    ];
    pairs.into_iter().for_each(|(old, new)| assert_taken_up("play it", &sound(old), &sound(new)));
}

#[test]
fn what_a_statement_did_goes_with_the_statement() {
    let sound = |script| project("[sounds.it]\nextends = 'low'\nscript = 'it.dsg'", script, &Midi::new());
    for old in ["volume 30", "bind pitch to x * 3", "play high", "bus sfx 40", "snapshot low", "pause sfx"] {
        assert_taken_up("play it", &sound(old), &sound("emit nothing"));
    }
    assert_taken_up("play it", &sound("volume 30"), &project("[sounds.it]\nextends = 'low'", "", &Midi::new()));
    let pad = Midi::new().note(0.0, 8.0, 69);
    let music = |script| project("[sequences.it]\nmidi = 'it.mid'\nscript = 'it.dsg'", script, &pad);
    for old in ["volume 1 30", "sweep volume all to 0 over 4 beats", "play high"] {
        assert_taken_up("start it", &music(old), &music("emit nothing"));
    }
}

#[test]
fn held_notes_take_up_their_file_and_their_instrument() {
    let music = |midi: Midi| project("[sequences.it]\nmidi = 'it.mid'", "", &midi.end(8.0));
    let pad = || Midi::new().note(0.0, 8.0, 69);
    let edits = [pad().note(0.0, 8.0, 57), Midi::new().note(0.0, 8.0, 81), Midi::new().note(0.0, 1.5, 69)];
    for new in edits.into_iter().chain([Midi::new().velocity(30).note(0.0, 8.0, 69)]) {
        assert_taken_up("start it", &music(pad()), &music(new));
    }
    let other = music(pad());
    let toml = std::fs::read_to_string(other.path("dalsegno.toml")).unwrap().replace("'sine.wav'", "'700.wav'");
    assert_taken_up("start it", &music(pad()), &other.file("dalsegno.toml", toml));
}

#[test]
fn statements_that_the_music_has_passed_are_chased() {
    let pad = Midi::new().note(0.0, 8.0, 69);
    let music = |script: &str| project("[sequences.it]\nmidi = 'it.mid'\nscript = 'it.dsg'", script, &pad);
    let old = music("volume 1 100\nat 1:1\nvolume 1 40\nat 2:1\nvolume 1 10");
    let edits = [
        "volume 1 70",
        "emit nothing",
        "sweep volume 1 to 70 over 0.1 s",
        "bind volume 1 to x - 50",
        "if x > 5 then bus music 60 else volume 1 0",
    ];
    for new in edits {
        assert_taken_up("start it", &old, &music(&format!("volume 1 100\nat 1:1\n{new}\nat 2:1\nvolume 1 10")));
    }
}

//! Fades, offsets, tails, layers with no register, and tuning to the music.

use super::*;

fn project(more: &str) -> Project {
    let toml =
        "[sounds.tick]\nsamples = 'tick.wav'\n[sounds.beep]\nsamples = '700.wav'\n[sounds.ring]\nsamples = 'ring.wav'
        [sounds.hum]\nsamples = '400.wav'\nloop = true\n";
    sounds(&format!("{toml}{more}")).wav("ring.wav", &tone(3000.0, 0.5))
}

#[test]
fn fades_are_defaults_that_a_call_overrules() {
    let project = project("[sounds.wind]\nextends = 'hum'\nfade_in = 0.4\nfade_out = '400 ms'");
    let by_calls = project.render("0 play hum fade 0.4\n0.5 stop hum fade 0.4\n1 play hum\n1.1 stop hum", 1.2);
    let by_keys = project.render("0 play wind\n0.5 stop wind\n1 play wind fade 0\n1.1 stop wind fade 0", 1.2);
    assert_eq!(by_keys.left, by_calls.left);
    assert_near(level(by_keys.during(0.68..0.72)), CENTRED - 6.0, 0.3);
}

#[test]
fn an_offset_is_drawn_anew_and_layers_share_it() {
    let project =
        project("[sounds.pair]\nlayers = ['ring', 'twin']\noffset = [0.3, 0.45]\n[sounds.twin]\nextends = 'ring'");
    let heard = project.render(&repeated("play pair", 4, 12_000), 1.0);
    let ends = heard.frames("sound_end");
    let lengths: Vec<_> = ends.chunks(3).zip(0..).map(|(ends, count)| ends[0] - 12_000 * count).collect();
    assert!(ends.len() == 12 && ends.chunks(3).all(|it| it[0] == it[2]), "{ends:?}");
    assert!(lengths.iter().all(|it| (2400..=9600).contains(it)) && lengths[0] != lengths[1], "{lengths:?}");
}

#[test]
fn a_tail_is_whole_through_a_fade_a_second_stop_and_a_restore() {
    let project = project("[sounds.gun]\nextends = 'hum'\ntail = 'ring'\nfade_out = 0.1");
    let heard = project.render("0 play gun\n0.2 stop gun\n0.25 save a\n0.25 restore a\n0.4 stop gun", 0.8);
    for at in [0.21, 0.3, 0.6] {
        assert_near(level_at(heard.during(at..at + 0.04), 3000.0), CENTRED, 0.2);
    }
    assert!(level_at(heard.during(0.32..0.42), 400.0) < -60.0);
    assert_eq!(heard.frames("sound_end"), [33_600; 2]);
    assert_eq!(peak(project.render("0 play gun\n0.2 stop gun\n0.4 stop sfx", 0.5).during(0.42..0.5)), 0.0);
    assert!(self::project("[sounds.gun]\nextends = 'beep'\ntail = 'hum'").messages().contains("never ends"));
    let layered = "[registers]\nx = {}\n[sounds.gun]\nextends = 'hum'\ntail = 'both'
        [sounds.both]\nextends = 'ring'\nlayers = { sound = 'beep', register = 'x' }";
    assert!(self::project(layered).messages().contains("`both` has layers that follow a register"));
}

#[test]
fn a_one_shot_of_on_stop_plays_out_and_a_loop_does_not() {
    let project = project("[sounds.gun]\nextends = 'hum'\ncommands = 'on stop do play ring; play hum'");
    let heard = project.render("0 play gun\n0.2 stop gun", 0.8);
    assert_near(level_at(heard.during(0.3..0.6), 3000.0), CENTRED, 0.2);
    assert!(level_at(heard.during(0.3..0.6), 400.0) < -60.0);
    assert_eq!(heard.frames("sound_end").len(), 3);
}

#[test]
fn layers_with_no_register_are_whole_and_end_by_themselves() {
    let project = project("[sounds.blast]\nlayers = ['beep', { sound = 'ring' }]");
    let heard = project.render("0 play blast", 0.6);
    assert_eq!(heard.left, project.render("0 play beep\n0 play ring", 0.6).left);
    assert_eq!(heard.frames("sound_end"), [4800, 24_000, 24_000]);
}

#[test]
fn a_script_plays_on_a_grid() {
    let toml = "[sequences.main]\nbars = 2\ncommands = '''\nwhen true do\nwait 100 ms\nplay beep on beat and wait
        play tick on bar\nendwhen'''";
    assert_eq!(project(toml).render("0 start main", 2.1).frames("sound_start"), [24_000, 96_000]);
}

/// The key on which a coin of 1,000 Hz, just above key 83, rings at each time. The music is on a silent bus.
fn keys_of_coin(tune: &str, commands: &str, times: &[f64]) -> Vec<f64> {
    let toml = format!(
        "[sounds.coin]\nsamples = 'coin.wav'\ntune = '{tune}'\n[buses.music]\ngain = -144.0
        [instruments.sine]\nprogram = 0\nzones = [{{ sample = '400.wav', root = 67 }}]
        [sequences.main]\nmidi = 'a.mid'\ncommands = '{commands}'"
    );
    let chords = [[60, 64, 67], [62, 65, 69], [67, 71, 74]].into_iter().zip([0.0, 1.0, 2.0]);
    let midi =
        chords.fold(Midi::new(), |midi, (keys, at)| keys.iter().fold(midi, |midi, key| midi.note(at, 0.5, *key)));
    let project = sounds(&toml).wav("coin.wav", &tone(1000.0, 0.2)).midi("a.mid", &midi.end(4.0));
    let plays: String =
        times.iter().map(|at| format!("{at} play coin\n{0} save a\n{0} restore a\n", at + 0.01)).collect();
    let heard = project.render(&format!("0 start main\n{plays}"), 1.3);
    let key = |hz: f64| (6900.0 + cents(hz, 440.0)).round() / 100.0;
    times.iter().map(|at| key(pitch(heard.during(at + 0.001..at + 0.15)))).collect()
}

#[test]
fn a_tuned_sound_takes_the_nearest_tone() {
    assert_eq!(keys_of_coin("chord", "", &[0.0, 0.3, 0.5, 1.0]), [84.0, 84.0, 81.0, 83.0]);
    assert_eq!(keys_of_coin("scale", "", &[0.1]), [83.0]);
    assert_eq!(keys_of_coin("chord", "transpose all 1", &[0.1]), [85.0]);
    assert_eq!(keys_of_coin("chord", "chord Eb; at 1:3; chord none", &[0.1, 1.1]), [82.0, 83.0]);
    let hiss = sounds("[sounds.a]\nsamples = 'a.wav'\ntune = 'chord'").wav("a.wav", &noise(1, 3000));
    assert!(hiss.messages().contains("no clear pitch"));
}

#[test]
fn chord_markers_tune_a_sound_over_stems_and_other_markers_stay_labels() {
    let toml = "[sounds.coin]\nsamples = 'coin.wav'\ntune = 'chord'\n[sequences.main]\nmidi = 'a.mid'";
    let midi = Midi::new().marker(0.0, "#chord D").marker(1.0, "chord Ab/C").marker(2.0, "#Chord solo").end(4.0);
    let project = sounds(toml).wav("coin.wav", &tone(1000.0, 0.2)).midi("a.mid", &midi);
    let heard = project.render("0 start main\n0.1 play coin\n0.6 play coin", 1.1);
    assert_near(pitch(heard.during(0.11..0.25)), 880.0, 0.2);
    assert_near(pitch(heard.during(0.61..0.75)), 1046.5, 0.2);
    assert_eq!(heard.texts("marker", "name"), [(24_000, "chord Ab/C"), (48_000, "Chord solo")]);
}

#[test]
fn a_glob_makes_a_sound_of_each_file() {
    let toml = "[sounds.'[47]00*']\ngain = -6.0\n[sounds.700]\npitch = 12\n[sounds.'what?']\nextends = '400'";
    let heard = sounds(toml).render("0 play 400\n0.2 play 700\n0.4 play \"what?\"", 0.5);
    for (at, hz) in [(0.0, 400.0), (0.2, 1400.0), (0.4, 400.0)] {
        assert_near(level_at(heard.during(at..at + 0.04), hz), CENTRED - 6.0, 0.2);
    }
    assert!(sounds("[sounds.'none/*.wav']").messages().contains("no file matches"));
    assert!(sounds("[sounds.'400.wav']\noffset = 100").messages().contains("past the end of `400.wav`"));
    assert!(sounds("[sounds.'400.wav']\noffset = [0, 100]").messages().contains("past the end of `400.wav`"));
}

#[test]
fn a_loop_among_layers_stops_with_its_emitter_and_has_its_tail() {
    let project = project("[sounds.gun]\nlayers = ['beep', 'hum']\ntail = 'ring'");
    let heard = project.render("0 play gun on a\n0.2 remove a", 0.8);
    assert_eq!(heard.texts("sound_end", "sound").last(), Some(&(33_600, "gun")));
}

#[test]
fn the_pitch_of_a_bell_and_of_a_weak_fundamental_is_measured() {
    let toml = "[sounds.a]\nsamples = 'a.wav'\ntune = 'chord'\n[sequences.main]\nbars = 1\ncommands = 'chord D5'";
    // Both are on 850 Hz, which goes to the A above. The first has no period.
    for partials in [[(1.0, 0.3), (2.76, 0.2), (5.4, 0.2)], [(1.0, 0.1), (2.0, 0.25), (3.0, 0.3)]] {
        let sample = |frame: u32| {
            let at = f64::from(frame) / 48_000.0;
            let partial = |(ratio, level): (f64, f64)| level * (std::f64::consts::TAU * 850.0 * ratio * at).sin();
            (partials.map(partial).iter().sum::<f64>() * (-8.0 * at).exp()) as f32
        };
        let project = sounds(toml).wav("a.wav", &mono((0..24_000).map(sample)));
        let lasts = project.render("0 start main\n0 play a", 0.6).frames("sound_end")[0];
        assert_near(cents(850.0 * 24_000.0 / lasts as f64, 880.0), 0.0, 1.0);
    }
}

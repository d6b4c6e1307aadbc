//! Each kind of effect is reached from a project, with the settings that it was given.

use super::*;

fn on_radio(effects: &str) -> Project {
    project(&format!("[buses.radio]\neffects = [{effects}]"))
}

#[test]
fn filters_give_what_their_formulas_say_and_a_chain_adds_up() {
    for (effects, expected) in [
        ("{ type = 'lowpass', hz = 900 }", -3.01),
        ("{ type = 'highpass', hz = 900, q = 0.25 }", -12.04),
        ("{ type = 'bell', hz = 900, gain = 5.0 }", 5.0),
        ("{ type = 'lowshelf', hz = 900, gain = -10.0 }", -5.0),
        ("{ type = 'highshelf', hz = 900, gain = 6.0 }, { type = 'LowPass', hz = 900, q = 0.5 }", -3.02),
    ] {
        assert_gains(&on_radio(effects).render("0 play hum", 0.2), [(0.15, expected)]);
    }
}

#[test]
fn a_compressor_follows_its_side_chain_and_recovers() {
    let compressor =
        "{ type = 'compressor', threshold = -29.03, ratio = 4.0, attack = 0.005, release = 0.1, sidechain = 'voice' }";
    let heard = on_radio(compressor).render("0 play hum\n0.3 play line\n0.8 stop line", 2.0);
    // The line is 20 dB over the threshold.
    for (at, expected, tolerance) in [(0.2, 0.0, 0.05), (0.7, -15.0, 0.7), (1.9, 0.0, 0.1)] {
        assert_near(gain_at(&heard, at), expected, tolerance);
    }
}

#[test]
fn distortion_adds_odd_harmonics() {
    let third = |effects| level_at(on_radio(effects).render("0 play hum", 0.2).during(0.1..0.2), 2700.0);
    assert!(third("{ type = 'distortion', drive = 24.0, gain = -6.0 }") > -30.0);
    assert!(third("{ type = 'distortion', drive = 24.0, mix = 0.0 }") < -90.0);
}

#[test]
fn a_delay_follows_the_tempo_and_keeps_it_when_the_music_ends() {
    let toml = "[sequences.song]\nmidi = 'song.mid'\n[snapshots.slap]\nradio = { delay = { time = '100 ms' } }
        [buses.radio]\neffects = [{ type = 'delay', time = '1/2 beat', feedback = 0.0 }]\n[buses.music]\ngain = -144.0";
    let project = project(toml).midi("song.mid", &Midi::new().tempo(0.0, 100.0).note(0.0, 0.1, 60).end(2.0));
    let echo = |before: &str, at: f64| {
        let heard = project.render(&format!("{before}\n{at} play tick"), at + 0.7);
        let onsets = onsets(heard.during(at..at + 0.7));
        assert_eq!(onsets.len(), 2, "{before}");
        onsets[1] as f64 / RATE as f64
    };
    for (before, at, expected) in [
        ("", 0.0, 0.25),
        ("0 start song", 0.0, 0.3),
        ("0 start song", 3.0, 0.3),
        ("0 start song\n3 save a\n3.1 restore a", 3.2, 0.3),
        ("0 start song\n0 bus radio delay.beats 1", 0.1, 0.6),
        ("0 start song\n0 bus radio delay.time 0.2", 0.1, 0.2),
        ("0 start song\n0 snapshot slap", 0.1, 0.1),
    ] {
        assert_near(echo(before, at), expected, 1e-4);
    }
}

#[test]
fn convolution_plays_its_file_at_the_level_recorded() {
    let mut left = steady(0.0, 0.3);
    let mut right = left.clone();
    (left.channels[0][100], left.channels[0][9000], right.channels[0][5000]) = (0.5, -0.25, 0.125);
    let project = on_radio("{ type = 'convolution', file = 'cave.wav' }").wav("cave.wav", &stereo(&left, &right));
    let heard = project.render("0 play tick", 0.4);
    assert_eq!((onsets(&heard.left), onsets(&heard.right)), (vec![100, 9000], vec![5000]));
    for (sample, expected) in [(heard.left[100], 0.5), (heard.left[9000], -0.25), (heard.right[5000], 0.125)] {
        assert_near(sample, expected * 0.5 * 0.5_f64.sqrt(), 1e-4);
    }
}

#[test]
fn reverbs_are_all_wet_and_end_in_exact_silence() {
    let tail = |preset: &str| {
        let heard = on_radio(&format!("{{ type = 'reverb', preset = '{preset}' }}")).render("0 play tick", 3.0);
        assert_eq!(peak(heard.during(0.0..0.002)), 0.0, "{preset}");
        (level(heard.during(0.5..0.8)), peak(heard.during(2.9..3.0)))
    };
    let [room, cave, ps1_room, ps1_hall] = ["room", "cave", "ps1_room", "ps1_hall"].map(tail);
    assert!(cave.0 > room.0 + 20.0 && ps1_hall.0 > ps1_room.0 + 10.0, "{room:?} {cave:?} {ps1_room:?} {ps1_hall:?}");
    assert!(room.1 == 0.0 && cave.1 > 0.0);
}

#[test]
fn the_shared_room_can_be_the_playstations() {
    let heard =
        |room: &str| project(&format!("[bank]\nroom = {room}\n[buses.radio]\nreverb = 1.0")).render("0 play tick", 1.0);
    let [hall, quieter, modern] = ["'ps1_hall'", "{ preset = 'ps1_hall', gain = -6.0 }", "'chamber'"].map(heard);
    assert_near(level(hall.during(0.05..0.5)) - level(quieter.during(0.05..0.5)), 6.0, 0.1);
    assert_ne!(hall.left, modern.left);
}

#[test]
fn a_ceiling_holds_the_peaks_between_the_samples() {
    let true_peak = |bank: &str| {
        let toml = format!("[bank]\n{bank}\n[sounds.s]\nsamples = 'noise.wav'\ngain = 30.0");
        let heard = Project::new(&toml).wav("noise.wav", &noise(1, RATE / 2)).render("0 play s", 0.6);
        let mut meter = ebur128::EbuR128::new(1, RATE as u32, ebur128::Mode::TRUE_PEAK).unwrap();
        meter.add_frames_f32(&heard.left).unwrap();
        20.0 * meter.true_peak(0).unwrap().log10()
    };
    assert!(true_peak("") > 1.0);
    assert_near(true_peak("ceiling = -1.0"), -1.4, 0.45);
}

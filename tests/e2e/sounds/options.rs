//! One sound, played with options and changed later, and registers with fractions.

use super::*;

/// `steps` is 300, 500 and 700 Hz for half a second each.
fn project(more: &str) -> Project {
    let steps = mono([300.0, 500.0, 700.0].into_iter().flat_map(|hz| tone(hz, 0.5).channels.remove(0)));
    let toml = "[registers]\nx = {}\ny = {}\nrpm = { local = true }\n[sequences.main]\nbars = 4\nloop = true
        [sounds.tick]\nsamples = 'tick.wav'\n[sounds.beep]\nsamples = '400.wav'\n[sounds.steps]\nsamples = 'steps.wav'
        [sounds.hum]\nsamples = '400.wav'\nloop = true\n";
    sounds(&format!("{toml}{more}")).wav("steps.wav", &steps)
}

#[test]
fn gain_pitch_and_pan_hold_from_the_first_sample() {
    let heard = project("").render("100f play beep gain -6 pitch 12 pan -1", 0.2);
    let like = project("[sounds.other]\nsamples = '400.wav'\ngain = -6.0\npitch = 12.0\npan = -1.0");
    assert_eq!(heard.left, like.render("100f play other", 0.2).left);
    assert_near(pitch(heard.during(0.01..0.05)), 800.0, 1.0);
    assert_eq!(peak(&heard.right), 0.0);
}

#[test]
fn a_sound_starts_part_way_in_every_codec_and_with_its_layers() {
    for codec in ["pcm", "adpcm", "stream"] {
        let project = project(&format!("[samples.'steps.wav']\ncodec = '{codec}'"));
        let heard = project.render("0 play steps from 0.75 loop", 1.5);
        [(0.0, 500.0), (0.3, 700.0), (0.8, 300.0)].iter().for_each(|&(at, hz)| {
            assert_near(pitch(heard.during(at + 0.02..at + 0.2)), hz, 1.0);
        });
    }
    let project = project("[sounds.bed]\nlayers = { sound = 'steps', register = 'x' }");
    let heard = project.render("0 set x 127\n0 play bed as h from 1.001\n0.3 seek h 0.5", 0.7);
    assert_near(pitch(heard.during(0.02..0.2)), 700.0, 1.0);
    assert_near(pitch(heard.during(0.32..0.6)), 500.0, 1.0);
    assert!(peak(&heard.left[..10]) < 0.02, "it does not ramp in");
}

#[test]
fn loop_and_once_overrule_the_bank() {
    let heard = project("").render("0 play hum once\n0.5 play beep as h loop\n1 stop h", 1.2);
    assert_eq!(heard.frames("sound_end"), [4800, 48_240]);
    assert_eq!(heard.during(0.5..0.6), heard.during(0.9..1.0));
    assert_eq!(clicks(heard.during(0.51..1.2)), [0; 0]);
}

#[test]
fn a_fade_in_and_a_change_take_their_time_and_wait_through_a_pause() {
    let timeline = "0 play hum as h fade 1\n0.5 pause h\n1 resume h\n2 sound h gain -20 over 1\n3.5 sound h pitch 7
        4 sound h gain -inf\n4.5 sound h gain 0 over 1";
    let heard = project("").render(timeline, 5.2);
    let full = level(heard.during(1.6..1.9));
    for (at, decibels) in [(0.25, -12.0), (1.25, -2.5), (2.5, -10.0), (3.2, -20.0), (5.0, -6.0)] {
        assert_near(level(heard.during(at - 0.02..at + 0.03)) - full, decibels, 0.3);
    }
    assert_near(cents(pitch(heard.during(3.6..3.9)), 400.0), 700.0, 1.0);
    assert_eq!(peak(heard.during(4.02..4.5)), 0.0);
    assert_eq!(clicks(&heard.left), [0; 0]);
}

#[test]
fn a_seek_does_not_click_or_end_the_sound_unless_it_is_past_the_end() {
    let timeline = "0 play steps as h\n0.2003 seek h 1.1001\n0.4 pause h\n0.5 seek h 0.6\n0.6 resume h\n0.9 seek h 99";
    let heard = project("").render(timeline, 1.0);
    assert_near(pitch(heard.during(0.22..0.38)), 700.0, 1.0);
    assert_near(pitch(heard.during(0.62..0.88)), 500.0, 1.0);
    assert_eq!((heard.frames("sound_start"), heard.frames("sound_end")), (vec![0], vec![43_200]));
    assert_smooth(&heard);
}

#[test]
fn a_sound_waits_for_its_grid_and_meets_its_limits_there() {
    let project = project("[sounds.one]\nsamples = 'tick.wav'\npolyphony = 1\nlimit = 'block'");
    let timeline = "0 play tick next bar\n0.1 start main\n0.2 play one next beat\n0.3 play one next beat\n0.4 play one
        0.7 play tick next bar\n0.8 play tick as h next bar\n0.9 stop h fade 1\n1 save s\n1.5 restore s";
    let heard = project.render(timeline, 3.0);
    assert_eq!(onsets(&heard.left), [0, 19_200, 28_800, 124_800]);
    assert_eq!(heard.frames("sound_blocked"), [28_800, 43_200]);
    assert_eq!(heard.frames("sound_end").len(), 4);
}

#[test]
fn a_script_sees_the_first_values_of_its_registers() {
    let project = project("[sounds.motor]\nextends = 'hum'\nscript = 'motor.dsg'");
    let project = project.file("motor.dsg", "bind pitch to rpm * 100\nif rpm == 11 then emit eleven");
    for clauses in ["", "on car", "next beat"] {
        let heard = project.render(&format!("0 start main\n0.4 play motor {clauses} with rpm 10.75"), 0.8);
        assert_near(cents(pitch(heard.during(0.5..0.8)), 400.0), 1075.0, 0.5);
        assert_eq!(heard.events("emit").len(), 1);
    }
}

#[test]
fn binds_and_blends_follow_fractions_and_saves_keep_them() {
    let more = "[curves]\nsteep = [[0, 0], [10, 0], [11, 600]]\n[sounds.motor]\nextends = 'hum'\nscript = 'motor.dsg'
        [sounds.high]\nsamples = '900.wav'\nloop = true
        [sounds.bed]\nblend = { register = 'x', sounds = { hum = 10, high = 11 } }";
    let project = project(more).file("motor.dsg", "bind pitch to steep(x) + y * 100");
    let timeline = "0 set x 10.25\n0 set y 1.5\n0 play motor\n0.3 save s\n0.3 set x 10.4\n0.6 restore s";
    let heard = project.render(timeline, 0.9);
    for (at, expected) in [(0.0, 300.0), (0.3, 390.0), (0.6, 300.0)] {
        assert_near(cents(pitch(heard.during(at + 0.05..at + 0.3)), 400.0), expected, 0.5);
    }
    assert_eq!(heard.numbers("register", "value"), [(0, 10), (0, 2)]);
    let heard = project.render("0 set x 10.2\n0 play bed", 0.3);
    assert_near(level_at(&heard.left, 400.0) - level_at(&heard.left, 900.0), 6.02, 0.1);
}

//! Ambience that needs no script.

use super::*;

fn birds(scatter: &str, lines: &str, seconds: f64) -> Rendering {
    let toml = format!(
        "[registers]\nlife = {{}}\n[sounds.bird]\nsamples = 'tick.wav'\ndistance = {{ near = 1, far = 1000 }}
        [sounds.wood]\nscatter = [{{ sound = 'bird', {scatter} }}]"
    );
    let options = Options { seconds: Some(seconds), rate: Some(8000), ..Options::default() };
    sounds(&toml).render_with(&format!("0 play wood as h\n{lines}"), options)
}

fn calls(heard: &Rendering) -> Vec<f64> {
    heard
        .texts("sound_start", "sound")
        .iter()
        .filter(|start| start.1 == "bird")
        .map(|start| start.0 as f64 / 8000.0)
        .collect()
}

#[test]
fn one_shots_come_at_random_times_at_a_fractional_density() {
    let calls = calls(&birds("density = 0.5", "", 600.0));
    assert_near(calls.len() as f64, 300.0, 50.0);
    // In a Poisson process, a share of 1 - 1/e of the gaps is below the mean.
    let short = calls.windows(2).filter(|pair| pair[1] - pair[0] < 2.0).count();
    assert_near(short as f64 / calls.len() as f64, 0.632, 0.08);
}

#[test]
fn the_density_follows_a_register_and_ends_with_the_bed() {
    let lines = "10 set life 127\n20 set life 32\n30 pause h\n40 resume h\n50 stop h";
    let calls = calls(&birds("density = 40.0, register = 'life'", lines, 60.0));
    for (tens, expected, tolerance) in
        [(0, 0.0, 0.0), (1, 400.0, 60.0), (2, 100.0, 30.0), (3, 0.0, 0.0), (4, 100.0, 30.0), (5, 0.0, 0.0)]
    {
        assert_near(calls.iter().filter(|call| (*call / 10.0) as u32 == tens).count() as f64, expected, tolerance);
    }
}

#[test]
fn one_shots_come_from_random_places() {
    let toml = "[sounds.bird]\nsamples = 'tick.wav'\n[sounds.wood]\nscatter = [{ sound = 'bird', density = 10.0, distance = [2, 8] }]";
    let heard = sounds(toml).render("0 play wood", 20.0);
    let places = heard.frames("sound_start").into_iter().skip(1).map(|frame| (heard.left[frame], heard.right[frame]));
    let (metres, sides): (Vec<_>, Vec<_>) = places.map(|(left, right)| (0.5 / left.hypot(right), left > right)).unzip();
    assert!(metres.iter().all(|metres| (1.99..8.01).contains(metres)));
    assert_near(metres.iter().sum::<f32>() / metres.len() as f32, 5.0, 0.4);
    assert_near(sides.iter().filter(|left| **left).count() as f64 / sides.len() as f64, 0.5, 0.12);
}

#[test]
fn a_chain_joins_fresh_picks_with_no_gap() {
    let pieces = [noise(1, 1001), noise(2, 777), noise(3, 1300)];
    let project = Project::new("[sounds.rain]\nsamples = 'r*.wav'\nchain = true");
    let project =
        (0..3).fold(project, |project, at| project.wav(&format!("r{at}.wav"), &stereo(&pieces[at], &pieces[at])));
    let heard = project.render("0 play rain", 1.0);
    let picks: Vec<usize> = samples(&heard).iter().map(|sample| sample[1..2].parse().unwrap()).collect();
    let joined: Vec<_> = picks.iter().flat_map(|pick| pieces[*pick].channels[0].clone()).take(RATE).collect();
    assert!(heard.left == joined && picks.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn beds_cross_fade_along_a_register_at_equal_power() {
    let toml = "[registers]\ndepth = {}\n[sounds.land]\nblend = { register = 'depth', sounds = { deep = 0, leafy = 64, meadow = 127 } }
        [sounds.deep]\nsamples = '200.wav'\nloop = true\n[sounds.leafy]\nextends = 'deep'\nsamples = '500.wav'
        [sounds.meadow]\nextends = 'deep'\nsamples = '800.wav'";
    let heard = sounds(toml)
        .render("0 play land\n1.0013 set depth 32\n2.0013 set depth 64\n3.0013 set depth 127\n4 stop land", 4.5);
    let powers = [[1.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for (second, powers) in powers.into_iter().enumerate() {
        for (hz, power) in [200.0, 500.0, 800.0].into_iter().zip(powers) {
            let level = level_at(heard.during(second as f64 + 0.1..second as f64 + 0.9), hz);
            assert_near(10_f64.powf((level - CENTRED) / 10.0), power, 0.005);
        }
    }
    assert_eq!(peak(heard.during(4.01..4.5)), 0.0);
    assert_smooth(&heard);
}

#[test]
fn a_restore_brings_back_the_same_future() {
    let straight = calls(&birds("density = 2.0", "", 11.0));
    let restored = calls(&birds("density = 2.0", "1 save slot\n4 restore slot", 14.0));
    let after = |calls: &[f64], from: f64| -> Vec<_> {
        calls.iter().filter(|call| **call > from).map(|call| ((call - from) * 8000.0).round()).collect()
    };
    assert!(straight.len() > 10);
    assert_eq!(after(&restored, 4.0), after(&straight, 1.0));
}

#[test]
fn a_sound_that_names_no_bus_is_on_that_of_the_sound_that_plays_it() {
    let toml = "[sounds.bed]\nscript = 'bed.dsg'\nbus = 'ambience'\n[sounds.low]\nsamples = 'a.wav'\nloop = true
        [sounds.high]\nsamples = 'b.wav'\nloop = true\nbus = 'sfx'";
    let project = Project::new(toml).wav("a.wav", &tone(500.0, 0.1)).wav("b.wav", &tone(2000.0, 0.1));
    let heard = project.file("bed.dsg", "play low; play high").render("0 play bed\n1 bus ambience gain -20", 2.0);
    let fall = |hz| level_at(heard.during(0.2..0.8), hz) - level_at(heard.during(1.2..1.8), hz);
    assert_near(fall(500.0), 20.0, 0.1);
    assert_near(fall(2000.0), 0.0, 0.1);
}

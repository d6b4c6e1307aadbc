//! How a sound chooses among its samples.

use super::*;

fn picks(keys: &str, times: usize) -> Vec<usize> {
    let heard = sounds(&format!("[sounds.s]\npolyphony = 1\n{keys}"))
        .render(&repeated("play s", times, 16), times as f64 / 3000.0);
    samples(&heard).into_iter().map(|sample| sample[..1].parse().unwrap()).collect()
}

fn share(picks: &[usize], sample: usize) -> f64 {
    picks.iter().filter(|pick| **pick == sample).count() as f64 / picks.len() as f64
}

#[test]
fn inorder_takes_each_in_turn() {
    assert_eq!(picks("samples = '[1-3]00.wav'\npick = 'inorder'", 7), [1, 2, 3, 1, 2, 3, 1]);
}

#[test]
fn norepeat_avoids_the_most_recent_half_and_stays_fair() {
    let picks = picks("samples = '[1-8]00.wav'", 6000);
    assert!(picks.windows(5).all(|window| !window[1..].contains(&window[0])));
    assert!(picks.windows(6).any(|window| window[0] == window[5]), "it avoids no more than half");
    (1..=8).for_each(|sample| assert_near(share(&picks, sample), 0.125, 0.01));
}

#[test]
fn random_follows_the_weights_and_may_repeat() {
    let picks = picks("samples = '[1-3]00.wav'\npick = 'random'\nweights = [6, 3, 1]", 6000);
    [(1, 0.6), (2, 0.3), (3, 0.1)]
        .into_iter()
        .for_each(|(sample, weight)| assert_near(share(&picks, sample), weight, 0.025));
    assert!(picks.windows(2).any(|pair| pair == [3, 3]));
}

#[test]
fn gain_pitch_and_pan_are_drawn_from_their_ranges() {
    let project =
        sounds("[sounds.s]\nsamples = '900.wav'\ngain = [-12.0, -6.0]\npitch = [-2.0, 2.0]\npan = [-1.0, 0.0]");
    let heard = project.render(&repeated("play s", 60, 9600), 12.0);
    let measure = |count: usize| {
        let [left, right] = [&heard.left, &heard.right].map(|side| &side[count * 9600 + 100..][..4000]);
        let power = 10_f64.powf(level(left) / 10.0) + 10_f64.powf(level(right) / 10.0);
        [10.0 * power.log10() + 6.02, cents(pitch(left), 900.0), (peak(right) / peak(left)).into()]
    };
    let measures: Vec<_> = (0..60).map(measure).collect();
    for (index, (low, high)) in [(-12.0, -6.0), (-200.0, 200.0), (0.0, 1.0)].into_iter().enumerate() {
        let values = || measures.iter().map(|measure| (measure[index] - low) / (high - low));
        assert!(
            (-0.01..0.15).contains(&values().fold(1.0, f64::min))
                && (0.85..1.01).contains(&values().fold(0.0, f64::max))
        );
    }
}

#[test]
fn the_seed_decides_and_other_sounds_do_not() {
    let project = sounds("[sounds.s]\nsamples = '*00.wav'\n[sounds.other]\nsamples = 'tick.wav'\ngain = [-6.0, 0.0]");
    let render = |timeline: &str, seed| {
        let heard = project.render_with(timeline, Options { seed: Some(seed), ..Options::default() });
        samples(&heard).into_iter().filter(|sample| *sample != "tick.wav").collect::<String>()
    };
    let alone = repeated("play s", 20, 100);
    let crowded: String =
        alone.lines().map(|line| format!("{}\n{line}\n", line.replace("play s", "play other"))).collect();
    assert_eq!(render(&alone, 1), render(&crowded, 1));
    assert_ne!(render(&alone, 1), render(&alone, 2));
}

#[test]
fn a_cooldown_refuses_requests_until_it_is_over() {
    let heard = sounds("[sounds.s]\nsamples = 'tick.wav'\ncooldown = 0.25").render(&repeated("play s", 7, 4000), 1.0);
    assert_eq!(onsets(&heard.left), [0, 12_000, 24_000]);
    assert_eq!(heard.frames("sound_blocked"), [4000, 8000, 16_000, 20_000]);
}

#[test]
fn a_sounds_end_is_reported_on_its_frame() {
    let project = sounds("[sounds.s]\nsamples = '100.wav'\n[sounds.low]\nextends = 's'\npitch = -12.0");
    let heard = project.render("1001f play s\n1001f play low", 1.0);
    assert_eq!(heard.texts("sound_end", "sound"), [(5801, "s"), (10_601, "low")]);
}

#[test]
fn a_script_counts_samples_and_instances_and_chooses_from_a_list() {
    let toml = "[registers]\nx = {}\nn = { out = true }\n[lists]\nall = ['one', 'two']\n[sounds.s]\nscript = 's.dsg'
        [sounds.one]\nsamples = '[1-3]00.wav'\npick = 'inorder'\n[sounds.two]\nsamples = '900.wav'";
    let project = sounds(toml).file("s.dsg", "play all[x]; set n count(one) * 10 + playing(two)");
    let heard = project.render("0 play s\n1f set x 1\n1f play s\n1f set x 77\n1f play s", 0.5);
    assert_eq!(samples(&heard), ["", "100.wav", "", "900.wav", "", "900.wav"]);
    let counts = heard.numbers("register", "value").into_iter().map(|write| write.1).collect::<Vec<_>>();
    assert_eq!(counts, [30, 1, 31, 77, 32]);
}

//! Each demo's effects and space, measured against the same passage without them.

use std::ops::Range;

use dalsegno_tests::*;
use realfft::RealFftPlanner;

use super::{demo, excerpt, options};

/// The power between two frequencies, in dB over an arbitrary reference.
fn band(samples: &[f32], hz: Range<usize>) -> f64 {
    let transform = RealFftPlanner::new().plan_fft_forward(samples.len());
    let hann = |at: usize| (std::f32::consts::PI * at as f32 / samples.len() as f32).sin().powi(2);
    let mut windowed: Vec<_> = samples.iter().enumerate().map(|(at, sample)| sample * hann(at)).collect();
    let mut bins = transform.make_output_vec();
    transform.process(&mut windowed, &mut bins).unwrap();
    let bins = &bins[hz.start * samples.len() / RATE..hz.end * samples.len() / RATE];
    10.0 * bins.iter().map(|bin| f64::from(bin.norm_sqr())).sum::<f64>().log10()
}

/// How much more `with` has in a band than `without`.
fn gain(with: &[f32], without: &[f32], hz: Range<usize>) -> f64 {
    band(with, hz.clone()) - band(without, hz)
}

fn difference(with: &Rendering, without: &Rendering) -> Vec<f32> {
    with.left.iter().zip(&without.left).map(|(with, without)| with - without).collect()
}

fn dry(seconds: f64) -> Options {
    Options { dry: true, ..options(Some(seconds)) }
}

#[test]
fn jungle_rings_for_longer_and_is_darker_while_the_cave_plays() {
    let built = demo("jungle");
    let walk = "0 bus music gain -144\n0 start main\n2 set location cave\n11 set location river";
    let heard = excerpt(&built, &format!("{walk}\n0 play hit\n9 play hit\n18 play hit"), 20.0);
    for (hit, decay) in [(0.0, 1.7), (9.0, 3.0), (18.0, 1.7)] {
        let fall = level(heard.during(hit + 0.5..hit + 0.7)) - level(heard.during(hit + 1.5..hit + 1.7));
        assert_near(60.0 / fall, decay, decay / 8.0);
    }

    let [outside, inside] = ["", "0.5 snapshot underground"]
        .map(|call| Rendering::of(&built, &format!("0 start main\n{call}"), dry(3.0)).left.split_off(RATE));
    assert_near(gain(&inside, &outside, 100..500), 0.0, 0.2);
    assert_near(gain(&inside, &outside, 8000..12_000), -6.0, 0.3);
}

#[test]
fn haunted_has_the_consoles_reverb_which_runs_at_half_the_rate() {
    let built = demo("haunted");
    let dry = Rendering::of(&built, "", dry(8.0));
    let wet = difference(&excerpt(&built, "", 8.0), &dry);
    let [low, middle, high] = [200..2000, 5000..8000, 12_000..15_000].map(|hz| gain(&wet, &dry.left, hz));
    assert_near(low, -9.5, 2.0);
    assert!(middle > low - 3.0 && high < middle - 7.0, "{low}, {middle} and {high} dB");
}

#[test]
fn circuits_echo_is_a_dotted_eighth_at_either_tempo() {
    let built = demo("circuit");
    for (charged, tempo) in [(0, 96.0), (1, 128.0)] {
        let [with, without] = ["", "0 bus echo gain -144"]
            .map(|call| excerpt(&built, &format!("{call}\n0 set chargedup {charged}\n0 start main"), 2.0));
        let echo = difference(&with, &without);
        assert_near(onsets(&echo)[0] as f64, 0.75 * 60.0 / tempo * RATE as f64, 8.0);
        assert_near(level(&echo[RATE..]) - level(&without.left[RATE..]), -12.0, 3.0);
    }
}

#[test]
fn duel_is_equalised_and_its_loud_moments_are_compressed() {
    let built = demo("duel");
    let loose = "0 bus music compressor.ratio 1";
    // Turned down, so that the limiter has no part in it.
    let [mixed, loose, flat] = ["", loose, &format!("{loose}\n0 bus music mud.gain 0\n0 bus music air.gain 0")]
        .map(|calls| excerpt(&built, &format!("{calls}\n0 bus music gain -12\n0.1 start main"), 8.0).left);
    assert_near(gain(&loose, &flat, 270..330), -2.5, 0.2);
    assert_near(gain(&loose, &flat, 8000..12_000), 2.5, 0.2);

    let moments = loose.chunks(RATE / 10).zip(mixed.chunks(RATE / 10)).skip(1);
    let mut moments: Vec<_> = moments.map(|(loose, mixed)| (level(loose), level(loose) - level(mixed))).collect();
    moments.sort_by(|a, b| a.0.total_cmp(&b.0));
    let reduction = |ten: &[(f64, f64)]| ten.iter().map(|moment| moment.1).sum::<f64>() / 10.0;
    let (quiet, loud) = (reduction(&moments[..10]), reduction(&moments[moments.len() - 10..]));
    assert!(loud > quiet + 0.5 && loud < 4.0, "{quiet} and {loud} dB");
}

#[test]
fn airfields_pilot_is_on_the_radio_and_its_mechanic_in_the_hangar() {
    let built = demo("airfield");
    let [radio, wide, clean] =
        ["", "0 bus radio highpass.hz 10\n0 bus radio lowpass.hz 20000", "0 bus radio distortion.mix 0"]
            .map(|calls| Rendering::of(&built, &format!("{calls}\n0.1 play pilot"), dry(2.0)).left);
    let [low, middle, high] = [80..250, 500..3000, 6000..10_000].map(|hz| gain(&radio, &wide, hz));
    assert!(low < middle - 8.0 && high < middle - 12.0, "{low}, {middle} and {high} dB");
    let crest = |samples: &[f32]| 20.0 * f64::from(peak(samples)).log10() - level(samples);
    assert!(crest(&radio) < crest(&clean) - 3.0, "the peaks are not flattened");

    let [outside, inside] =
        ["", "0 send joe hangar -10"].map(|call| excerpt(&built, &format!("{call}\n0 play mechanic on joe"), 3.0));
    let tail = level(inside.during(1.5..2.0));
    assert!(tail > level(outside.during(1.5..2.0)) + 40.0);
    assert_near(60.0 / (tail - level(inside.during(2.5..3.0))), 2.8, 0.3);
}

#[test]
fn airfields_engine_is_duller_from_behind_and_through_a_wall() {
    let built = demo("airfield");
    let running = "0 move plane 0 0 -9 forward 0 0 1\n0 play engine on plane\n0 set plane.rpm 127";
    let [facing, turned, walled] = ["", "0 aim plane 0 0 -1", "0 occlude plane 1"]
        .map(|call| excerpt(&built, &format!("{running}\n{call}"), 2.0).left.split_off(RATE));
    for (heard, loss) in [(turned, -6.0), (walled, -14.0)] {
        assert_near(gain(&heard, &facing, 50..200), loss, 0.3);
        assert!(gain(&heard, &facing, 4000..8000) < loss - 12.0);
    }
}

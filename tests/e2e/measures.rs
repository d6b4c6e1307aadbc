//! The measures that the other tests rely on, tried on signals whose answers are known.

use dalsegno_tests::*;

#[test]
fn a_tone_measures_as_what_it_is() {
    let samples = &tone(441.37, 0.25).channels[0];
    assert_near(cents(pitch(samples), 441.37), 0.0, 0.001);
    assert_near(level(samples), -6.02, 0.02);
    assert_near(level_at(samples, 441.37), -6.02, 0.01);
    assert!(level_at(samples, 600.0) < -130.0 && sinad(samples) > 130.0);
}

#[test]
fn sinad_counts_all_but_the_tone() {
    let (signal, hum) = (tone(1000.5, 0.25), tone(1234.5, 0.25));
    let mixed: Vec<_> = signal.channels[0].iter().zip(&hum.channels[0]).map(|(a, b)| a + b * 1e-4).collect();
    assert_near(sinad(&mixed), 80.0, 0.01);
}

#[test]
fn a_cut_clicks_and_a_fade_does_not() {
    let faded = |frames: f32| -> Vec<f32> {
        let gain = |frame: usize| ((5000.0 - frame as f32) / frames).clamp(0.0, 1.0);
        tone(1000.0, 0.2).channels[0].iter().enumerate().map(|(frame, sample)| sample * gain(frame)).collect()
    };
    assert_eq!(clicks(&faded(1.0)), [5000]);
    assert_eq!(clicks(&faded(128.0)), [0; 0]);
    assert_eq!(onsets(&[faded(1.0), faded(1.0)].concat()), [1, 9601]);
}

use std::f64::consts::TAU;
use std::ops::Range;

use super::*;

fn mono(frames: usize, looped: Option<Range<usize>>, signal: impl FnMut(f64) -> f64) -> Audio {
    let samples = (0..frames).map(|frame| frame as f64 / 44100.0).map(signal).map(|x| x as f32).collect();
    Audio { rate: 44100.0, channels: vec![samples], looped, root: None, speakers: None }
}

fn sine(pitch: f64) -> impl Fn(f64) -> f64 {
    move |time| 0.5 * (TAU * pitch * time).sin()
}

/// Low-passed noise, in which a jump is a click.
fn rumble() -> impl FnMut(f64) -> f64 {
    let (mut state, mut low, mut lower) = (1_u64, 0.0, 0.0);
    move |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        low += 0.05 * ((state >> 40) as f64 / f64::from(1 << 23) - 1.0 - low);
        lower += 0.05 * (low - lower);
        lower
    }
}

fn decibels(samples: &[f32]) -> f64 {
    10.0 * (dot(samples, samples) / samples.len() as f64).log10()
}

#[test]
fn a_note_is_looped_between_its_attack_and_its_release_and_in_tune() {
    let envelope = |time: f64| (time / 0.1).min(1.0).min((1.5 - time) / 0.3).max(0.0);
    let mut audio = mono(88200, None, |t| envelope(t) * (sine(261.63)(t) + 0.4 * sine(3.0 * 261.63)(t)));
    // Opposite channels would cancel in a mono mix.
    audio.channels.push(audio.channels[0].iter().map(|sample| -sample).collect());
    let untouched = audio.channels.clone();
    assert!(auto(&mut audio));
    let looped = audio.looped.clone().unwrap();
    assert!(looped.start > 4410 && looped.end < 52920 && looped.len() > 15000, "{looped:?}");
    assert!(seam(&audio).unwrap() < -55.0 && tuning(&audio).unwrap().abs() < 0.05);
    assert!(audio.channels == untouched);
}

#[test]
fn silence_and_scraps_have_no_loop() {
    for frames in (0..400).chain([44100]) {
        assert_eq!(find(&mono(frames, None, |_| 0.0)), None);
        assert!(find(&mono(frames, None, sine(2000.0))).is_none_or(|looped| looped.end <= frames && frames >= 128));
        let mut scrap = mono(frames, Some(0..frames), sine(2000.0));
        assert!(seam(&scrap).is_none_or(f64::is_finite) && tuning(&scrap).is_none_or(f64::is_finite));
        smooth(&mut scrap, Smoothing::Crossfade(1.0));
        smooth(&mut scrap, Smoothing::Rotations(5));
        assert!(scrap.channels[0].iter().all(|sample| sample.is_finite()));
    }
}

#[test]
fn the_seam_is_the_size_of_the_step_and_the_tuning_that_of_the_missing_part_of_a_period() {
    assert_eq!(seam(&mono(3000, Some(1000..2000), sine(441.0))), Some(-96.0));
    // A quarter of a period too long: a step of the whole amplitude, which is 3 dB above the level.
    let rough = mono(9000, Some(1000..2025), sine(441.0));
    assert!((seam(&rough).unwrap() - 3.0).abs() < 3.0, "{:?}", seam(&rough));
    assert!((tuning(&rough).unwrap() - 1200.0 * f64::log2(1000.0 / 1025.0)).abs() < 0.05);
    assert_eq!(tuning(&mono(9000, Some(0..9000), rumble())), None);
}

#[test]
fn a_crossfade_removes_the_click_and_keeps_the_level_and_the_points() {
    for looped in [10_000..30_010, 0..40_025] {
        let mut audio = mono(40_025, Some(looped.clone()), sine(441.0));
        assert!(seam(&audio).unwrap() > -10.0);
        smooth(&mut audio, Smoothing::Crossfade(0.1));
        assert!(seam(&audio).unwrap() < -50.0, "{:?}", seam(&audio));
        assert_eq!(audio.looped, Some(looped));
        let samples = &audio.channels[0];
        assert!(samples.chunks_exact(400).all(|part| (decibels(part) + 9.03).abs() < 0.5));
        assert!(samples.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.035));
    }
}

#[test]
fn rotations_hide_the_seam_of_an_ambience() {
    let mut audio = mono(100_000, Some(5000..93_000), rumble());
    let level = decibels(&audio.channels[0]);
    assert!(seam(&audio).unwrap() > -20.0);
    smooth(&mut audio, Smoothing::Rotations(4));
    assert!(seam(&audio).unwrap() < -60.0);
    assert!(audio.channels[0].chunks_exact(10_000).all(|part| (decibels(part) - level).abs() < 1.5));
    assert!(audio.channels[0].windows(3).all(|x| (x[0] - 2.0 * x[1] + x[2]).abs() < 0.01));
}

#[test]
fn a_title_stays_text_in_the_picture() {
    let svg = picture("<b>&\u{1}.wav", &mono(3000, Some(1000..2000), sine(441.0))).unwrap();
    assert!(svg.contains(">&lt;b&gt;&amp; .wav</text>"));
    assert_eq!(svg.matches("<polyline").count(), 4);
}

//! Effects, sends and mastering, from the project file to the samples.

mod effects;
mod embedded;
mod messages;
mod moving;
mod routes;

use dalsegno_tests::*;

/// The level of a test tone from a centred mono sound.
const CENTRED: f64 = -9.03;

/// A bell at the hum's pitch, so that its gain can be read from the hum's level.
const RADIO: &str = "[buses.radio]\neffects = [{ type = 'bell', name = 'presence', hz = 900, gain = -6.0, q = 2.0 }]\n";

/// A project with a looping `hum` of 900 Hz and a `tick` on the bus `radio`, and a `line` of 200 Hz on `voice`.
fn project(toml: &str) -> Project {
    let sounds = "[registers]\nx = {}\n[sounds.hum]\nsamples = '900.wav'\nloop = true\nbus = 'radio'
        [sounds.tick]\nsamples = 'tick.wav'\nbus = 'radio'\n[sounds.line]\nsamples = '200.wav'\nloop = true\nbus = 'voice'";
    let project = Project::new(&format!("{toml}\n{sounds}")).wav("tick.wav", &impulse());
    project.wav("900.wav", &tone(900.0, 0.1)).wav("200.wav", &tone(200.0, 0.1))
}

/// The hum's gain in dB around a time.
fn gain_at(heard: &Rendering, at: f64) -> f64 {
    level_at(heard.during(at - 0.02..at + 0.02), 900.0) - CENTRED
}

/// Also fails on any click after the first hundredth of a second.
#[track_caller]
fn assert_gains<const N: usize>(heard: &Rendering, expected: [(f64, f64); N]) {
    for (at, expected) in expected {
        assert!((gain_at(heard, at) - expected).abs() <= 0.15, "{} dB at {at} s, not {expected}", gain_at(heard, at));
    }
    assert_eq!(clicks(&heard.left).into_iter().filter(|frame| *frame > RATE / 100).collect::<Vec<_>>(), [0; 0]);
}

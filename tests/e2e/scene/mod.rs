//! Sounds in a world: cones, spread, air, walls, rooms, listeners and scripts that move.

mod keys;
mod listeners;
mod moving;
mod walls;

use dalsegno_tests::*;

/// The level of a test tone from a centred mono sound.
const CENTRED: f64 = -9.03;

/// A looping `hum` of 1000 Hz with these keys, and two rooms that turn it into the left or the right side alone.
fn hum(keys: &str) -> Project {
    let toml = format!(
        "[registers]\nx = {{}}\n[buses.left]\neffects = {{ type = 'convolution', file = 'left.wav' }}
        [buses.right]\neffects = {{ type = 'convolution', file = 'right.wav' }}
        [sounds.hum]\nsamples = 'hum.wav'\nloop = true\n{keys}"
    );
    // A quarter of a turn late, so that the powers of the dry and the sent sound add up.
    let (late, none) = (mono([0.0; 12].into_iter().chain([1.0])), mono([0.0; 13]));
    let project = Project::new(&toml).wav("left.wav", &stereo(&late, &none)).wav("right.wav", &stereo(&none, &late));
    project.wav("hum.wav", &tone(1000.0, 0.1))
}

/// The levels of the left and the right around a time, over that of the hum in the middle and near.
fn sides_at(heard: &Rendering, at: f64) -> [f64; 2] {
    let frames = heard.frame(at - 0.01)..heard.frame(at + 0.01);
    [&heard.left, &heard.right].map(|side| level(&side[frames.clone()]).max(-99.0 + CENTRED) - CENTRED)
}

#[track_caller]
fn assert_sides_at(heard: &Rendering, at: f64, expected: [f64; 2]) {
    let sides = sides_at(heard, at);
    assert!((0..2).all(|side| (sides[side] - expected[side]).abs() < 0.1), "{sides:.2?} at {at} s, not {expected:?}");
}

/// Plays the hum on the emitter `e` after these lines.
#[track_caller]
fn assert_sides(project: &Project, lines: &str, expected: [f64; 2]) {
    assert_sides_at(&project.render(&format!("{lines}\n0 play hum on e"), 0.1), 0.07, expected);
}

#[track_caller]
fn assert_smooth(heard: &Rendering) {
    for side in [&heard.left, &heard.right] {
        assert_eq!(clicks(side).into_iter().filter(|frame| *frame > 100).collect::<Vec<_>>(), [0; 0]);
    }
}

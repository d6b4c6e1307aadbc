//! A bank of plain tones, with a save and a recording, so that each can be told by what is heard.

use dalsegno_perform::{Input, Timeline};
use dalsegno_tests::*;

fn file(name: &str) -> std::path::PathBuf {
    in_repository("tests/release-1/tones").join(name)
}

fn engine() -> (dalsegno::Engine, dalsegno::Renderer) {
    let mut config = dalsegno::Config::default();
    config.offline = true;
    let (engine, renderer) = dalsegno::Engine::new(&config).unwrap();
    engine.load(file("game.dsb")).unwrap();
    (engine, renderer)
}

fn left(renderer: &mut dalsegno::Renderer, seconds: f64) -> Vec<f32> {
    let mut samples = vec![0.0; 2 * (seconds * RATE as f64) as usize];
    assert_no_alloc::assert_no_alloc(|| renderer.render(&mut samples));
    samples.into_iter().step_by(2).collect()
}

/// Which of the bank's tones are heard: the calm note, the battle note, the motor at rest and revving, the stem.
fn tones(samples: &[f32]) -> [bool; 5] {
    [440.0, 880.0, 1000.0, 2000.0, 100.0].map(|hz| level_at(samples, hz) > -40.0)
}

#[test]
fn the_bank_plays_its_notes_scripts_adpcm_and_stream() {
    let (engine, mut renderer) = engine();
    engine.start("main").unwrap();
    engine.set("enemies", 5);
    engine.play("motor").unwrap();
    let heard = left(&mut renderer, 3.0);
    assert_eq!(tones(&heard[10_000..40_000]), [true, false, true, false, true]);
    assert_eq!(tones(&heard[100_000..140_000]), [false, true, true, false, false]);
}

#[test]
fn the_save_goes_on_in_the_middle_of_its_note() {
    let (engine, mut renderer) = engine();
    engine.restore(&std::fs::read(file("game.save")).unwrap()).unwrap();
    let heard = left(&mut renderer, 2.0);
    assert_eq!(engine.get("enemies"), Some(5));
    assert_eq!(tones(&heard[1000..20_000]), [true, false, false, true, true]);
    assert_eq!(tones(&heard[75_000..95_000]), [false, true, false, true, false]);
}

#[test]
fn the_recording_replays() {
    let options = Options { timeline: Some(or_fail(Timeline::read(&file("game.timeline")))), ..Options::default() };
    let rendered = or_fail(dalsegno_perform::render(&Input::file(&file("game.dsb")).unwrap(), &options));
    let heard: Vec<_> = rendered.samples.into_iter().step_by(2).collect();
    assert_eq!(heard.len(), 95_872);
    assert_eq!(tones(&heard[1000..20_000]), [true, false, false, true, true]);
    assert_eq!(tones(&heard[75_000..95_000]), [false, true, false, false, false]);
}

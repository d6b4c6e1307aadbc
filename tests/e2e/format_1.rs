//! A bank, a save and a recording of format version 1. They are never made again: every later version must open them.

use dalsegno_author::perform::{self, Input, Timeline};
use dalsegno_tests::*;

fn file(name: &str) -> std::path::PathBuf {
    in_repository("tests/format-1").join(name)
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
    let rendered = or_fail(perform::render(&Input::file(&file("game.dsb")).unwrap(), &options));
    let heard: Vec<_> = rendered.samples.into_iter().step_by(2).collect();
    assert_eq!(heard.len(), 96_000);
    assert_eq!(tones(&heard[1000..20_000]), [true, false, false, true, true]);
    assert_eq!(tones(&heard[75_000..95_000]), [false, true, false, false, false]);
}

#[test]
fn zz_make() {
    if std::env::var_os("MAKE").is_none() {
        return;
    }
    let toml = "[bank]\nname = 'game'\nroom = 'hall'\n[registers]\nenemies = { values = { none = 0 } }\nrpm = { local = true }
[samples.'motor.wav']\ncodec = 'adpcm'\n[samples.'bed.wav']\ncodec = 'stream'
[instruments.sine]\nprogram = 0\ngain = -6.0\nzones = [{ sample = 'sine.wav', root = 69, loop = true }]
[pitchmaps.major]\nscale = 'major'\n[curves]\nrise = [[0, 0], [100, 1200]]\n[lists]\npieces = ['theme']\n[snapshots.low]\nmusic = { gain = -3.0 }
[sounds.motor]\nsamples = 'motor.wav'\nloop = true\ngain = -6.0\nscript = 'motor.dsg'
[sequences.theme]\nmidi = 'theme.mid'\nstems = { bed = 'bed.wav' }\n[players.main]\nsequence = 'theme'\nscript = 'main.dsg'\n[[transitions]]\non = 'end'";
    let theme = Midi::new()
        .marker(0.0, "calm")
        .marker(4.0, "#if enemies > 3 then goto battle else goto calm")
        .marker(4.0, "battle")
        .track("lead", 1)
        .note(0.0, 4.0, 69)
        .note(4.0, 4.0, 81);
    let p = Project::new(toml)
        .midi("theme.mid", &theme)
        .file("main.dsg", "pitchmap lead major\nevery bar do switch pieces[enemies]")
        .file("motor.dsg", "bind pitch to rise(rpm)")
        .wav("sine.wav", &tone(440.0, 0.025))
        .wav("motor.wav", &tone(1000.0, 0.028))
        .wav("bed.wav", &tone_at(4000.0, 100.0, 1.5));
    std::fs::create_dir_all(file("")).unwrap();
    std::fs::write(file("game.dsb"), p.build().bytes()).unwrap();
    let (engine, mut renderer) = engine();
    engine.start("main").unwrap();
    engine.set("enemies", 5);
    engine.snapshot("low", std::time::Duration::from_secs(1)).unwrap();
    let motor = engine.play("motor").unwrap();
    engine.set_local(motor, "rpm", 100);
    left(&mut renderer, 0.512);
    let save = engine.save().unwrap();
    engine.record().unwrap();
    left(&mut renderer, 1.024);
    std::fs::write(file("game.save"), save.bytes().unwrap()).unwrap();
    engine.stop(motor);
    left(&mut renderer, 0.976);
    std::fs::write(file("game.timeline"), engine.stop_recording().unwrap()).unwrap();
}
